import pytest

from okf.code.languages import is_manifest, language_of, reader_of


@pytest.mark.parametrize(
    ("path", "language"),
    [
        ("a.py", "python"),
        ("src/types.d.ts", "typescript"),
        ("run.sh", "shell"),
        ("schema.sql", None),
        ("Makefile", None),
        ("three.js/LICENSE", None),
        ("src/.c", None),
    ],
)
def test_a_language_is_told_by_the_ending_of_the_file_name(path, language):
    assert language_of(path) == language


def test_manifests_are_matched_by_their_whole_name():
    assert all(map(is_manifest, ["go.mod", "a/Cargo.toml", "a/tsconfig.json", "tsconfig.base.json"]))
    assert not any(map(is_manifest, ["cargo.mod", "a/my-package.json", "tsconfig/data.json", "a.py"]))


def test_a_language_without_a_module_has_no_reader():
    assert reader_of("Main.kt") is None
