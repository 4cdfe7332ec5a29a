"""`okf watch --sync`: a sync after each burst of edits."""

import sqlite3
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import NoReturn

from okf.bundle.activity import activity
from okf.bundle.layout import find_layout
from okf.code.source import Source
from okf.code.survey import survey
from okf.errors import OkfError
from okf.hosts.background import start_job

_QUIET_SECONDS = 0.2
_RETRY_SECONDS = 15.0
_REST_AFTER_FAULT = 1.0
_REST_PER_LOOK = 10  # where no watcher answers, a look is a sweep, and this bounds their share of a core


class _Keeper:
    def __init__(self, root: Path, say: Callable[[str], None]) -> None:
        self._root = root
        self._say = say
        self._seen: object = None
        self._due = 0.0
        self.rest = _QUIET_SECONDS  # until the next look

    def look(self) -> None:
        """Act only on a state that has lasted since the look before."""
        started, layout = time.monotonic(), find_layout(self._root)
        seen = survey(layout)
        state = seen.tree().digest, seen.listing.layer_digest, seen.commit(), layout.settings
        self.rest = min(max(_QUIET_SECONDS, _REST_PER_LOOK * (time.monotonic() - started)), _RETRY_SECONDS)
        if state != self._seen:
            self._seen, self._due = state, 0.0
        elif time.monotonic() >= self._due:
            with closing(Source(seen)) as source:
                is_fresh = source.freshness() == "fresh"
            if is_fresh:
                self._due = float("inf")
                self._say("The code layer is current.")
            elif not activity(layout):
                self._say("Syncing, unless Git is in the middle of a merge, a rebase or a bisection.")
                start_job("sync", layout.repository)
                self._due = time.monotonic() + _RETRY_SECONDS


def keep_in_step(root: Path, say: Callable[[str], None]) -> NoReturn:
    """It asks as any reader does, so it works whichever process is the watcher, or if none is."""
    keeper = _Keeper(root, say)
    while True:
        keeper.rest = _REST_AFTER_FAULT
        with suppress(OkfError, OSError, sqlite3.Error):  # what is broken now may be whole at the next look
            keeper.look()
        time.sleep(keeper.rest)
