import pytest

from gen.committed import keep
from tests.folders import Folder


def test_a_check_names_missing_changed_and_leftover_files_and_writes_nothing(tmp_path, monkeypatch):
    def contents():
        return {file.name: file.read_bytes() for file in tmp_path.iterdir()}

    Folder(tmp_path).write({"same.json": "1", "changed.json": "1", "left.json": "1", "other.txt": "1"})
    before, files = contents(), {"same.json": b"1", "changed.json": b"2", "new.json": b"3"}
    monkeypatch.setattr("sys.argv", ["script.py", "--check"])
    with pytest.raises(SystemExit) as exited:
        keep(lambda: files, "*.json", root=tmp_path)
    named = [str(tmp_path / f"{name}.json") for name in ("changed", "left", "new")]
    assert exited.value.code.splitlines()[1:] == named and contents() == before
    monkeypatch.setattr("sys.argv", ["script.py"])
    keep(lambda: files, "*.json", root=tmp_path)
    assert contents() == {**files, "other.txt": b"1"}
