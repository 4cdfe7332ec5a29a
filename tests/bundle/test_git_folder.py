import shutil

from tests.folders import Folder, note


def test_a_committed_folder_that_passes_for_a_git_folder_runs_no_program(tmp_path):
    files = {"okf.toml": "", "a.py": "x = 1", "knowledge/x.md": note("X"), ".gitattributes": "* filter=x"}
    inner = Folder(tmp_path / "outer" / "inner").write(files).commit()
    for name in ("HEAD", "index", "objects", "refs"):
        (inner.path / ".git" / name).rename(inner.path / name)
    shutil.rmtree(inner.path / ".git")
    config = '[core]\nrepositoryformatversion = 0\nworktree = .\n[filter "x"]\nclean = "touch ran; cat"\n'
    Folder(tmp_path / "outer").write({"inner/config": config}).commit()
    inner.write({"a.py": "x = 2"}).okf("impact", "--diff", status=None)
    assert not (inner.path / "ran").exists()
