import sqlite3
from contextlib import closing
from pathlib import PureWindowsPath
from urllib.parse import urlsplit

from okf.bundle.database import sqlite_uri


def test_any_path_reaches_sqlite_as_it_is(tmp_path):
    file = tmp_path / "a #1 %41 é&b.sqlite"
    with closing(sqlite3.connect(file)) as db:
        db.execute("PRAGMA user_version = 7")
    with closing(sqlite3.connect(sqlite_uri(file, "ro"), uri=True)) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (7,)
    assert not urlsplit(sqlite_uri(PureWindowsPath(r"\\wsl$\Debian\a.sqlite"), "ro")).netloc
