"""Starting a new worktree from another checkout's caches, so that it parses only what differs."""

import sqlite3
from collections.abc import Callable
from contextlib import closing

from okf.bundle.cache import cache_file
from okf.bundle.database import discard_database, transaction
from okf.bundle.files import read_bytes
from okf.bundle.layout import CACHE_NAME, Layout
from okf.bundle.stamps import Stamp
from okf.bundle.walk import sweep
from okf.code.analysis import ANALYSIS_NAME
from okf.read.index import INDEX_NAME


def seed_caches(source: Layout, target: Layout) -> None:
    """The analysis knows files by content. The index goes by stamps, so it is told which are the same."""
    _copy(source, target, ANALYSIS_NAME, lambda _: None)
    _copy(source, target, INDEX_NAME, lambda db: _restamp(db, source, target))


def _copy(source: Layout, target: Layout, name: str, adapt: Callable[[sqlite3.Connection], None]) -> None:
    file, copy = source.root / CACHE_NAME / name, cache_file(target, name)
    if not file.is_file() or file.is_symlink() or copy.exists():
        return
    try:
        with (
            closing(sqlite3.connect(file)) as old,
            closing(sqlite3.connect(copy, isolation_level=None)) as new,
        ):
            old.execute("BEGIN")
            old.execute("SELECT 1 FROM files LIMIT 1")  # fails on a locked cache, where a backup would wait
            old.backup(new)
            adapt(new)
    except (sqlite3.Error, OSError):
        discard_database(copy)


def _restamp(index: sqlite3.Connection, source: Layout, target: Layout) -> None:
    """The target is stamped before the files are compared and the source after, so no edit slips between."""
    new = _stamps(target)
    rows = index.execute("SELECT id, path, stamp FROM files").fetchall()
    same = [row for row in rows if row[1] in new and _is_same(source, target, row[1])]
    old = _stamps(source)
    with transaction(index):
        current = [(new[path], file) for file, path, stamp in same if old.get(path) == stamp]
        index.executemany("UPDATE files SET stamp = ? WHERE id = ?", current)


def _is_same(source: Layout, target: Layout, path: str) -> bool:
    try:
        return read_bytes(source, path) == read_bytes(target, path)
    except OSError:
        return False


def _stamps(layout: Layout) -> dict[str, Stamp]:
    listing = sweep(layout)
    return {path: stamp for folder in listing.folders for path, stamp in listing.stamps(folder).items()}
