"""Which paths of a repository have changed, up to this very moment."""

import errno
import logging
import os
import sys
import threading
import time
import warnings
from contextlib import suppress
from itertools import count
from typing import NamedTuple

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from okf.bundle.cache import cache_file
from okf.bundle.layout import CACHE_NAME, Layout
from okf.errors import InputError

# macOS drops events in a flood, and watchdog does not pass that on. By now a sweep costs no more anyway.
_FLOOD = 2000
_QUIET_SECONDS = 0.3
_LONGEST_BURST_SECONDS = 3.0
_FILE_EVENTS = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileAttribEvent,
    events.FileClosedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
]
_FOLDER_EVENTS = [events.DirCreatedEvent, events.DirDeletedEvent]
# After these, some folder may have no watch: one that moved, or one that could not be entered before.
_UPSETS = [events.DirMovedEvent, events.DirAttribEvent]


class Changes(NamedTuple):
    """Paths from the repository root. A folder stands for all that is or was in it."""

    files: set[str]
    folders: set[str]


class Events(events.FileSystemEventHandler):
    """Once `is_lost` is set, changes may have gone unseen, and only a new object can be trusted."""

    def __init__(self, layout: Layout) -> None:
        self.is_lost = False
        self.stirred = threading.Event()
        self._layout = layout
        self._top = os.path.join(layout.repository, "")
        self._cache = f"{layout.prefix}/{CACHE_NAME}/".lstrip("/")
        self._lock = threading.Lock()
        self._changes = Changes(set(), set())
        self._markers = (f"flush-{os.getpid()}-{time.time_ns()}-{number}" for number in count())
        self._awaited = ("", threading.Event())
        self._complaints = _Complaints(self)
        logging.getLogger("watchdog").addHandler(self._complaints)
        self._observer = _observer()
        try:
            wanted = [*_FILE_EVENTS, *_FOLDER_EVENTS, *_UPSETS, events.EventsLostEvent]
            self._observer.schedule(self, str(layout.repository), recursive=True, event_filter=wanted)
            self._observer.start()
        except OSError as error:
            self.close()
            if error.errno not in (errno.ENOSPC, errno.EMFILE):
                raise
            advice = "Raise fs.inotify.max_user_watches or max_user_instances with sysctl"
            raise InputError("cannot-watch", f"{layout.repository}: {error.strerror}. {advice}") from error

    def close(self) -> None:
        self.lose()
        self._observer.stop()
        logging.getLogger("watchdog").removeHandler(self._complaints)

    def lose(self) -> None:
        self.is_lost = True
        self.stirred.set()

    def wait_for_a_lull(self) -> None:
        """Return when something has happened and is over, or has gone on for long."""
        self.stirred.wait()
        deadline = time.monotonic() + _LONGEST_BURST_SECONDS
        while self.stirred.is_set() and time.monotonic() < deadline:
            self.stirred.clear()
            time.sleep(_QUIET_SECONDS)

    def flush(self, seconds: float) -> Changes | None:
        """What has changed since the last flush that worked. One thread at a time may call it.

        Events come in order, so once that of a new file has come, so has that of every earlier edit.
        """
        name, arrived = next(self._markers), threading.Event()
        self._awaited = self._cache + name, arrived
        marker = cache_file(self._layout, name)
        os.close(os.open(marker, os.O_CREAT | os.O_EXCL, 0o600))
        try:
            if not arrived.wait(seconds) or self.is_lost:
                return None
        finally:
            with suppress(FileNotFoundError):
                marker.unlink()
        with self._lock:
            changes, self._changes = self._changes, Changes(set(), set())
        return Changes(set(), {""}) if len(changes.files) + len(changes.folders) > _FLOOD else changes

    def on_events_lost(self, event: events.EventsLostEvent) -> None:
        self.lose()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        for whole in filter(None, (event.src_path, event.dest_path)):
            path = os.fsdecode(whole)[len(self._top) :]
            awaited, arrived = self._awaited
            if path.startswith(self._cache):
                if path == awaited:
                    arrived.set()
                continue
            if not path.startswith(".git/"):  # Git's files are looked at for each answer
                self._note(path, event)
            self.stirred.set()

    def _note(self, path: str, event: events.FileSystemEvent) -> None:
        if type(event) in _UPSETS:
            self.lose()
        with self._lock:
            (self._changes.folders if event.is_directory else self._changes.files).add(path)


class _Complaints(logging.Handler):
    """watchdog only logs a watch that it could not add."""

    def __init__(self, watching: Events) -> None:
        super().__init__(logging.WARNING)
        self._watching = watching

    def emit(self, record: logging.LogRecord) -> None:
        self._watching.lose()


def _observer() -> BaseObserver:
    if sys.platform != "linux":
        return Observer()
    from watchdog.observers.inotify import InotifyObserver
    from watchdog.observers.inotify_move_event_grouper import InotifyMoveEventGrouper

    # By default, every later event waits half a second for the other end of a rename, which is of no use
    # here. With full events, a folder that leaves still counts as moved and not as deleted.
    InotifyMoveEventGrouper.delay = 0
    warnings.filterwarnings("ignore", "Callback with id", RuntimeWarning)  # a folder that was made twice
    return InotifyObserver(generate_full_events=True)
