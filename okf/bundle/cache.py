"""The cache folder and its SQLite databases. Deleting any of it is always safe."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from unicodedata import unidata_version
from zlib import crc32

from okf.bundle.files import scratch_folder
from okf.bundle.head_start import drop_sweeps
from okf.bundle.layout import CACHE_NAME, Layout
from okf.errors import RefusedError

WRITE_WAIT_SECONDS = 600.0
_SEAL = 1_000_000_000
_FILE_ENDINGS = (".sqlite", "-wal", "-shm", ".lock", ".journal", ".gitignore")


def cache_file(layout: Layout, name: str) -> Path:
    """A path in the cache folder, which is made if need be. Raises OSError where that cannot be done."""
    folder = layout.root / CACHE_NAME
    folder.mkdir(exist_ok=True)
    entries = list(os.scandir(folder))
    # A clone can hold links here, and SQLite would write through them.
    if folder.is_symlink() or any(entry.is_symlink() for entry in entries):
        raise PermissionError(0, "the cache must hold no symbolic link; delete it", str(folder))
    for entry in entries:
        if entry.name.endswith(_FILE_ENDINGS) and entry.is_dir():
            from shutil import rmtree

            rmtree(entry.path, ignore_errors=True)
    ignore = folder / ".gitignore"
    if not ignore.is_file() or ignore.read_bytes() != b"*\n":
        try:
            ignore.write_bytes(b"*\n")
        except OSError as error:  # that of a full disk names no file
            raise OSError(error.errno, error.strerror, str(ignore)) from error
    return folder / name


def _make_folder(folder: Path) -> None:
    if folder.is_file() and not folder.is_symlink():
        folder.unlink(missing_ok=True)
    folder.mkdir(exist_ok=True)


def program_digest(*packages: str) -> int:
    """Changes with the code of these packages, so that a cache never outlives the okf that wrote it."""
    return crc32(f"{unidata_version} {[_package_digest(package) for package in packages]}".encode())


@cache
def _package_digest(package: str) -> int:
    digest = 0
    for folder, inner, files in os.walk(Path(__file__).parent.parent / package):
        inner[:] = sorted(name for name in inner if name != "__pycache__")
        for name in sorted(files):
            with open(f"{folder}/{name}", "rb", buffering=0) as file:
                digest = crc32(file.readall(), digest)
    return digest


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


@contextmanager
def write_lock(layout: Layout, wait: float = WRITE_WAIT_SECONDS) -> Iterator[None]:
    """One writer to a bundle at a time. SQLite's lock works on every system and dies with its process."""
    _make_folder(layout.root / CACHE_NAME)
    file = cache_file(layout, "write.lock")
    if file.exists() and not os.access(file, os.W_OK):  # SQLite would open it to read, and lock nobody out
        raise PermissionError(
            0, "the cache cannot be written; delete it, or correct its owner", str(file.parent)
        )
    if file.exists() and file.stat().st_size:
        os.truncate(file, 0)
    with closing(sqlite3.connect(file, isolation_level=None)) as db:
        if not _take(db, 0):
            drop_sweeps()  # the other writer is changing what it saw
            if not _take(db, wait):
                raise RefusedError("busy", f"another okf is writing to {layout.root}. Try again later")
        _make_folder(scratch_folder(layout))
        for left_behind in scratch_folder(layout).iterdir():
            with suppress(OSError):
                left_behind.unlink()
        yield


def _take(lock: sqlite3.Connection, wait: float) -> bool:
    lock.execute(f"PRAGMA busy_timeout = {int(wait * 1000)}")
    try:
        lock.execute("PRAGMA journal_mode = OFF")
        lock.execute("BEGIN IMMEDIATE")
    except sqlite3.OperationalError as error:
        if is_busy(error):
            return False
        raise
    return True


@contextmanager
def resuming(layout: Layout, job: str) -> Iterator[bool]:
    """Whether the last run of a job was cut short. The caller holds the write lock."""
    mark = cache_file(layout, f"{job}.journal")
    was_cut_short = is_unfinished(layout, job)
    mark.touch()
    yield was_cut_short
    mark.unlink(missing_ok=True)


def is_unfinished(layout: Layout, job: str) -> bool:
    """Whether a job that runs under `resuming` is running, or was cut short."""
    return os.path.exists(layout.root / CACHE_NAME / f"{job}.journal")
