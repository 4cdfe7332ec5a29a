"""One writer to a bundle at a time."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from okf.bundle.cache import cache_file
from okf.bundle.database import is_busy
from okf.bundle.files import scratch_folder
from okf.bundle.head_start import drop_sweeps
from okf.bundle.layout import CACHE_NAME, Layout
from okf.errors import RefusedError

WRITE_WAIT_SECONDS = 600.0


@contextmanager
def write_lock(layout: Layout, wait: float = WRITE_WAIT_SECONDS) -> Iterator[None]:
    """It is SQLite's lock, which works on every system and dies with its process."""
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


def _make_folder(folder: Path) -> None:
    if folder.is_file() and not folder.is_symlink():
        folder.unlink(missing_ok=True)
    folder.mkdir(exist_ok=True)
