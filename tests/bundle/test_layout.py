import os

import pytest

from tests.folders import LATE_FEE, Folder, note


def test_the_bundle_is_found_from_a_folder_below(library):
    assert Folder(library.path / "src/library").json("show", "fines.py::late_fee")["code"] == LATE_FEE


@pytest.mark.parametrize("name", ["knowledge", ".okf"])
def test_a_usual_folder_needs_no_config(tmp_path, name):
    repo = (
        Folder(tmp_path).write({f"{name}/a.md": note("Wren"), f"{name}/.hidden/b.md": note("Wren")}).commit()
    )
    assert repo.json("search", "wren")["total"] == 1


def test_a_flag_outranks_the_environment(library, notes):
    notes.write({"a.md": note("Wren")})
    assert library.json("search", "wren", env={"SECOND_BRAIN_ROOT": str(notes.path)})["total"] == 1
    assert notes.json("show", "late_fee", "--bundle", library.path / "knowledge")["line"] == 6


def test_a_missing_bundle_is_one_line(tmp_path):
    error = Folder(tmp_path).okf("search", "x", status=2).err
    assert error.count("\n") == 1
    assert "okf init" in error


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ('[code]\nedges = "many"', "use one of concepts, links"),
        ("[code]\ninclude = 3", "code.include = 3"),
        ('[code]\ndir = "../out"', "code.dir"),
        ("code = 1", "must be a table"),
        ("a = = b", "not valid TOML"),
        ("format = 2", "needs a newer okf"),
        ('bundle = "../elsewhere"', "outside the repository"),
        (r"bundle = '\\host\share'", "outside the repository"),
        ('bundle = ".git/hooks"', "outside the repository"),
    ],
)
def test_a_bad_setting_names_the_file_and_the_cause(library, config, cause):
    error = library.write({"okf.toml": config}).okf("sync", status=2).err
    assert "okf.toml" in error
    assert cause in error


def test_an_unknown_setting_only_warns(library):
    library.write({"okf.toml": b"\xef\xbb\xbfbundle = 'knowledge'\r\n[code]\r\ncolour = 1\r\n"})
    assert "unknown setting code.colour" in library.okf("search", "fee").err


def test_settings_layer_from_the_user_to_the_flag(library, tmp_path):
    def engine(*flags, **env):
        return library.json("search", "fee", *flags, env={"XDG_CONFIG_HOME": str(tmp_path), **env})

    Folder(tmp_path).write({"okf/config.toml": 'engine = "scan"'})
    assert engine()["provenance"]["engine"] == "scan"
    library.write({"okf.toml": 'engine = "index"'})
    assert engine()["provenance"]["engine"] == "index"
    assert engine(OKF_ENGINE="scan")["provenance"]["engine"] == "scan"
    assert engine("--engine", "index", OKF_ENGINE="scan")["provenance"]["engine"] == "index"


def test_sync_never_writes_through_a_link_that_leaves_the_repository(library, tmp_path):
    library.git("rm", "-rq", "knowledge/code/tests")
    (tmp_path / "outside").mkdir()
    (library.path / "knowledge/code/tests").symlink_to(tmp_path / "outside")
    library.okf("sync", status=3)
    assert not os.listdir(tmp_path / "outside")
