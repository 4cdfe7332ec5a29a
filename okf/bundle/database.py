"""The cache's SQLite databases: opening one, telling that it is damaged, and discarding it."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Literal
from urllib.parse import quote
from zlib import crc32

from okf.bundle.layout import CACHE_NAME, Layout

_SEAL = 1_000_000_000  # the time of last change that `_Database` leaves
_CHECK_WAIT_SECONDS = 0.1


class _Database(sqlite3.Connection):
    """SQLite can misread a damaged page without a word, and to check every page at every read is too slow.

    So okf leaves its databases with a time that any other write replaces, and checks those that lack it.
    """

    file: Path | None = None

    def close(self) -> None:
        super().close()
        if self.file and not _is_sealed(self.file):
            with suppress(OSError):
                os.utime(self.file, (_SEAL, _SEAL))
        self.file = None


def _is_sealed(file: Path) -> bool:
    try:
        return os.stat(file).st_mtime == _SEAL
    except OSError:
        return False


def _is_being_written(file: Path) -> bool:
    try:
        return os.path.getsize(f"{file}-wal") > 0
    except OSError:
        return False


def open_database(file: Path | None, schema: str, version: str, wait: float) -> sqlite3.Connection:
    """A database that has `schema`, started afresh unless it was made under `version`. None: in memory."""
    is_suspect = file and not _is_sealed(file) and not _is_being_written(file)
    db = sqlite3.connect(
        file or ":memory:", timeout=wait, isolation_level=None, check_same_thread=False, factory=_Database
    )
    wanted = crc32((schema + version).encode()) >> 1 | 1
    try:
        db.execute("PRAGMA synchronous = NORMAL")
        if is_suspect and (verdict := db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
            raise sqlite3.DatabaseError(verdict)
        if db.execute("PRAGMA user_version").fetchone()[0] != wanted:
            db.execute("PRAGMA page_size = 16384")
            _use_write_ahead_log(db, wait)
            with transaction(db):
                if db.execute("PRAGMA user_version").fetchone()[0] != wanted:
                    _reset(db, schema)
                    db.execute(f"PRAGMA user_version = {wanted}")
    except sqlite3.Error:
        db.close()
        raise
    db.file = file
    return db


def _use_write_ahead_log(db: sqlite3.Connection, wait: float) -> None:
    deadline = time.monotonic() + wait
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL").fetchall()  # it commits, or fails, after its row
            return
        except sqlite3.OperationalError as error:  # SQLite does not wait for this lock by itself
            if not is_busy(error) or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def _reset(db: sqlite3.Connection, schema: str) -> None:
    query = "SELECT type, name FROM sqlite_master WHERE type IN ('table', 'view') ORDER BY rootpage"
    for kind, name in db.execute(query).fetchall():
        if not name.startswith("sqlite_"):
            quoted = name.replace('"', '""')
            db.execute(f'DROP {kind} IF EXISTS "{quoted}"')
    for statement in schema.split(";"):
        db.execute(statement)


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    db.execute("PRAGMA cache_size = -64000")
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


def is_busy(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED)


def is_damaged(fault: Exception) -> bool:
    """Whether starting afresh would help, as it would not with a cache that is locked, full or read-only."""
    if isinstance(fault, OSError) or (isinstance(fault, sqlite3.Error) and is_busy(fault)):
        return False
    code = getattr(fault, "sqlite_errorcode", 0) & 0xFF
    return code not in (
        sqlite3.SQLITE_FULL,
        sqlite3.SQLITE_READONLY,
        sqlite3.SQLITE_CANTOPEN,
        sqlite3.SQLITE_IOERR,
    )


def discard_database(file: Path) -> None:
    for ending in ("", "-wal", "-shm"):
        with suppress(OSError):
            os.unlink(f"{file}{ending}")


def sqlite_uri(file: Path, mode: Literal["ro", "rw"]) -> str:
    """What opens a file without making it.

    Not `Path.as_uri`: SQLite refuses the host that it gives a Windows network path or a WSL folder.
    """
    return f"file:{quote(os.fsencode(file), safe='')}?mode={mode}"


def databases_of(layout: Layout) -> list[Path]:
    folder = layout.root / CACHE_NAME
    return [] if folder.is_symlink() else sorted(f for f in folder.glob("*.sqlite") if not f.is_symlink())


def damaged_caches(layout: Layout, *, thorough: bool) -> list[str]:
    """The names of the databases that SQLite cannot read. `thorough` reads every page of each."""
    return [file.name for file in databases_of(layout) if not _is_sound(file, thorough)]


def _is_sound(file: Path, thorough: bool) -> bool:
    query = "PRAGMA quick_check(1)" if thorough else "SELECT 'ok', count(*) FROM sqlite_master"
    try:
        with closing(sqlite3.connect(sqlite_uri(file, "rw"), timeout=_CHECK_WAIT_SECONDS, uri=True)) as db:
            return bool(db.execute(query).fetchone()[0] == "ok")
    except sqlite3.Error as fault:
        return not is_damaged(fault)
