import pytest

from okf.code.owners import MAX_BYTES, CodeOwners, parse_rules
from tests.folders import FINES, LATE_FEE, Folder


def owners(text, path, **options):
    return CodeOwners(parse_rules(text, **options)).owners_of(path)


@pytest.mark.parametrize(
    ("pattern", "owned", "unowned"),
    [
        ("*.js", "a/b/c.js", "a/b.json"),
        ("/build/logs/", "build/logs/a/b.txt", "a/build/logs/b.txt"),
        ("docs/*", "docs/start.md", "docs/app/faults.md"),
        ("apps/", "x/apps/y/z.py", "x/apps"),
        ("**/logs", "deep/er/logs/a.txt", "catalogs/a.txt"),
        ("/docs/**/*.md", "docs/a.md", "docs/a/b.txt"),
        ("src/api", "src/api/v1.py", "lib/src/api/v1.py"),
        ("/app/[id]/", "app/[id]/page.tsx", "app/i/page.tsx"),
        (r"my\ notes/", "my notes/a.md", "my/a.md"),
        (r"\#1.rb", "#1.rb", "1.rb"),
    ],
)
def test_patterns_match_as_on_github(pattern, owned, unowned):
    assert owners(f"{pattern} @a", owned) == ["@a"]
    assert owners(f"{pattern} @a", unowned) == []


def test_the_last_match_wins_and_may_leave_a_file_unowned():
    text = "# who\n* @all\n/apps/ @a dev@example.com # not @b\n/apps/open\n"
    assert owners(text, "x.py") == ["@all"]
    assert owners(text, "apps/x.py") == ["@a", "dev@example.com"]
    assert owners(text, "apps/open/x.py") == []


def test_sections_add_up_with_their_defaults_and_exclusions():
    text = "* @all\n[Back end][2] @back\n*.py\n!gen/\n^[Docs]\n*.md @docs\n[BACK END]\n/db/ @dba\n"
    assert owners(text, "a.py") == ["@all", "@back"]
    assert owners(text, "db/a.py") == ["@all", "@dba"]
    assert owners(text, "db/gen/a.py") == ["@all"]
    assert owners(text, "db/a.md") == ["@all", "@docs", "@dba"]


def test_gitlab_anchors_only_by_a_leading_slash():
    assert owners("src/api @a", "lib/src/api/v1.py", gitlab=True) == ["@a"]


@pytest.mark.parametrize(
    "location", [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"]
)
def test_impact_names_the_owners_of_what_changes_and_of_what_is_affected(library, location):
    library.write({location: b"\xef\xbb\xbffines.py @money\r\n/tests/ @qa\r\n/docs/ @docs\r\n"})
    assert library.json("impact", LATE_FEE)["owners"] == [
        {"owner": "@money", "paths": [FINES]},
        {"owner": "@qa", "paths": ["tests/test_fines.py"]},
    ]
    assert "@qa  tests/test_fines.py" in library.okf("impact", LATE_FEE).out


def test_a_project_in_a_subfolder_takes_the_rules_of_its_checkout(tmp_path):
    Folder(tmp_path).write({"CODEOWNERS": "/app/a.py @app\n", "app/a.py": "", "app/okf.toml": ""}).commit()
    app = Folder(tmp_path / "app").write({"knowledge/index.md": "# Notes\n"})
    app.okf("sync")
    assert app.json("impact", "a.py")["owners"] == [{"owner": "@app", "paths": ["a.py"]}]


def test_a_link_out_of_the_checkout_is_not_read_and_a_huge_file_is_refused(library, tmp_path):
    (tmp_path / "outside").write_text("* @outside\n")
    (library.path / "CODEOWNERS").symlink_to(tmp_path / "outside")
    assert library.json("impact", LATE_FEE)["owners"] == []
    library.write({".github/CODEOWNERS": b"#" * (MAX_BYTES + 1)})
    assert "CODEOWNERS is larger" in library.okf("impact", LATE_FEE, status=2).err
