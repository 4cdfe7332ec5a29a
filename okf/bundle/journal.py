"""Changing several concept files all or not at all, even if the process is killed half-way."""

from contextlib import suppress

from msgspec import DecodeError, Struct, msgpack

from okf.bundle.files import Changes, apply_changes, read_if_present, write_atomically
from okf.bundle.layout import CACHE_NAME, Layout
from okf.errors import OkfError
from okf.format.targets import leaves_root

JOURNAL = f"{CACHE_NAME}/unfinished-change"


class _Entry(Struct, frozen=True):
    path: str
    old: bytes | None
    new: bytes | None


def apply_together(layout: Layout, changes: Changes) -> None:
    """The caller holds the write lock. A failure is undone at once, and a kill by the next writer."""
    entries = [_Entry(path, read_if_present(layout, path), new) for path, new in changes.items()]
    write_atomically(layout.root / JOURNAL, msgpack.encode(entries))
    try:
        _apply_removals_last(layout, changes)
    except BaseException:
        with suppress(OSError, OkfError):  # then the journal stays for the next writer
            undo_unfinished(layout)
        raise
    (layout.root / JOURNAL).unlink()


def undo_unfinished(layout: Layout) -> None:
    """Take back the half of a change that a killed writer left. A file that was edited since stays."""
    try:
        entries = msgpack.decode((layout.root / JOURNAL).read_bytes(), type=list[_Entry])
    except FileNotFoundError:
        return
    except DecodeError:
        entries = []
    # A clone can bring a journal with it, so its paths are not trusted.
    entries = [entry for entry in entries if entry.path.endswith(".md") and not leaves_root(entry.path)]
    now = {entry.path: read_if_present(layout, entry.path) for entry in entries}
    if any(now[entry.path] == entry.old for entry in entries):
        _apply_removals_last(layout, {each.path: each.old for each in entries if now[each.path] == each.new})
    (layout.root / JOURNAL).unlink()


def _apply_removals_last(layout: Layout, changes: Changes) -> None:
    """So no text is only in the journal, unless a name changes in case alone, which some disks ignore."""
    written = {path.casefold() for path, data in changes.items() if data is not None}
    for is_written in (True, False):
        apply_changes(
            layout, {p: data for p, data in changes.items() if (p.casefold() in written) == is_written}
        )
