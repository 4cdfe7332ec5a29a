"""What an earlier sync left behind: a layer in another folder, or work that was cut short."""

import shutil

import pytest

from okf.write import sync
from tests.folders import LATE_FEE, LIBRARY, Folder, repository


@pytest.mark.parametrize(
    ("old", "new"),
    [("gen/code", "gen/source"), ("gen/code", "code"), ("gen", "gen/code"), ("gen/code", "gen")],
)
def test_a_new_nested_code_dir_takes_the_old_layer_away(tmp_path, old, new):
    moved = repository(tmp_path / "moved", LIBRARY | {"okf.toml": f'[code]\ndir = "{old}"\n'})
    config = {"okf.toml": f'[code]\ndir = "{new}"\n'}
    moved.write(config).okf("sync")
    assert moved.markdown() == repository(tmp_path / "new", LIBRARY | config).markdown()
    assert list(moved.path.rglob(".generator")) == [moved.path / "knowledge" / new / ".generator"]


def test_the_layer_of_a_bundle_inside_this_one_stays(library):
    shutil.copytree(library.path / "knowledge/code", library.path / "knowledge/theirs/code")
    theirs = library.markdown("knowledge/theirs/code").keys()
    library.okf("sync")
    assert library.markdown("knowledge/theirs/code").keys() >= theirs


def test_a_sync_that_stopped_after_the_code_layer_is_finished_by_the_next(tmp_path, monkeypatch):
    files = LIBRARY | {
        ".gitignore": "late_fee*\n",
        "okf.toml": '[capture]\nrun = ["architecture"]\n',
        "src/pyproject.toml": '[project]\nname = "library"\n',
    }
    repo = Folder(tmp_path / "stopped").write(files).commit()

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(sync, "_keep_in_git", interrupt)
        repo.okf("init", status=130)
    repo.okf("sync")
    assert repo.markdown() == repository(tmp_path / "whole", files).markdown()
    assert repo.commit().git("ls-files", repo.file_of(LATE_FEE))
