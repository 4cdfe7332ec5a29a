"""Changing several concept files all or not at all, even if the process is killed half-way."""

import os
from collections.abc import Callable, Collection
from contextlib import suppress
from zlib import crc32

from msgspec import DecodeError, Struct, msgpack

from okf.bundle.files import (
    Changes,
    apply_changes,
    prune_folders,
    read_if_present,
    scratch_folder,
    write_atomically,
)
from okf.bundle.layout import CACHE_NAME, Layout
from okf.errors import InputError, OkfError, RefusedError
from okf.format.targets import leaves_root

JOURNAL = f"{CACHE_NAME}/change.journal"

# Brings the catalogs in line with the files at these paths.
Follow = Callable[[Collection[str]], object]


class _Entry(Struct, frozen=True):
    path: str
    old: bytes | None
    new: bytes | None


def apply_together(layout: Layout, changes: Changes, seen: Changes, follow: Follow) -> None:
    """The caller holds the write lock. A failure is undone at once, and a kill by the next writer.

    `seen` holds the texts from which the changes were made. People's editors take no lock.
    """
    entries = [_Entry(path, read_if_present(layout, path), new) for path, new in changes.items()]
    if edited := [entry.path for entry in entries if entry.old != seen.get(entry.path, entry.old)]:
        raise RefusedError("busy", f"{layout.root / edited[0]} was changed meanwhile. Try again")
    body = msgpack.encode(entries)
    write_atomically(layout.root / JOURNAL, _checksum(body) + body, scratch_folder(layout))
    try:
        _apply_in_order(layout, entries)
    except BaseException:
        with suppress(OSError, OkfError):  # then the journal stays for the next writer
            undo_unfinished(layout)
        raise
    try:
        follow(changes)
    except InputError as error:
        message = f"{error.message}. The change itself is made, and `okf sync` lists it in the catalogs"
        raise InputError(error.code, message) from error
    (layout.root / JOURNAL).unlink(missing_ok=True)


def has_unfinished(layout: Layout) -> bool:
    return os.path.isfile(layout.root / JOURNAL)


def undo_unfinished(layout: Layout, follow: Follow | None = None) -> None:
    """Take back a change that a killed writer half made. A whole one stays, as does a file edited since."""
    if not has_unfinished(layout):
        return
    entries = _journal(layout)
    now = {entry.path: read_if_present(layout, entry.path) for entry in entries}
    if any(now[entry.path] == entry.old for entry in entries):
        made = [entry for entry in entries if now[entry.path] == entry.new]
        _apply_in_order(layout, [_Entry(entry.path, entry.new, entry.old) for entry in made])
    prune_folders(layout, now)
    if follow:
        follow(now)
    (layout.root / JOURNAL).unlink()


def _journal(layout: Layout) -> list[_Entry]:
    """Empty if it is damaged. A clone can bring a journal with it, so its paths are not trusted."""
    data, entries = (layout.root / JOURNAL).read_bytes(), []
    if data[:4] == _checksum(data[4:]):
        with suppress(DecodeError):
            entries = msgpack.decode(data[4:], type=list[_Entry])
    return [entry for entry in entries if entry.path.endswith(".md") and not leaves_root(entry.path)]


def _checksum(body: bytes) -> bytes:
    return crc32(body).to_bytes(4)


def _apply_in_order(layout: Layout, entries: Collection[_Entry]) -> None:
    """New files, then edits, then removals: so no link ever dangles, and no text is in the journal alone.

    A name that changes in case alone is removed in the first turn, since some disks ignore case.
    """
    turns = {entry.path.casefold(): entry.old is not None for entry in entries if entry.new is not None}
    turns |= {entry.path.casefold(): False for entry in entries if entry.old is None}
    for turn in (False, True, None):
        apply_changes(layout, {e.path: e.new for e in entries if turns.get(e.path.casefold()) is turn})
