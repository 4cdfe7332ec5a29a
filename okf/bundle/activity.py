"""Who is writing to a bundle at this moment."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Literal

from okf.bundle.database import databases_of, discard_database
from okf.bundle.files import scratch_folder
from okf.bundle.journal import undo_unfinished
from okf.bundle.layout import Layout, lacks_code_layer
from okf.bundle.lock import write_lock
from okf.bundle.sparse import refuse_part_of_bundle
from okf.errors import RefusedError

Activity = Literal["indexing", "rebuilding", "syncing", "busy"]

_SYNCS: tuple[Activity, ...] = ("indexing", "rebuilding", "syncing")
_GLIMPSE_SECONDS = 0.1  # long enough to outlast another process that is only looking


@contextmanager
def syncing(layout: Layout, *, rebuild: bool = False) -> Iterator[None]:
    """Hold the write lock for a sync, and say so. With `rebuild`, the caches start afresh."""
    refuse_part_of_bundle(layout)
    kind: Activity = "indexing" if lacks_code_layer(layout) else "syncing"
    with announced(layout, "rebuilding" if rebuild else kind):
        undo_unfinished(layout)
        if rebuild:
            for file in databases_of(layout):
                discard_database(file)
        yield


@contextmanager
def announced(layout: Layout, kind: Activity) -> Iterator[None]:
    """Hold the write lock, with a sign that says what for."""
    with write_lock(layout):
        # The next writer empties the scratch folder, so the sign of a killed one misleads nobody.
        sign = scratch_folder(layout) / kind
        sign.touch()
        try:
            yield
        finally:
            sign.unlink(missing_ok=True)


def activity(layout: Layout) -> Activity | None:
    """What the holder of the write lock is doing, if anyone holds it."""
    try:
        with suppress(OSError, sqlite3.Error), write_lock(layout, _GLIMPSE_SECONDS):
            pass
    except RefusedError:
        return next((kind for kind in _SYNCS if (scratch_folder(layout) / kind).exists()), "busy")
    return None


def is_indexing(layout: Layout) -> bool:
    """Whether a first sync is under way. The sign is quicker to look for than the lock."""
    return os.path.exists(scratch_folder(layout) / "indexing") and activity(layout) == "indexing"
