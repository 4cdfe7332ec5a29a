"""A survey that follows the disk, for as long as it can be sure of missing nothing."""

import os
import threading

from msgspec.structs import astuple

from okf.bundle.layout import Layout, find_layout
from okf.bundle.watcher_client import PATIENCE_SECONDS
from okf.code.survey import Snapshot, scope_of
from okf.errors import OkfError
from okf.hosts.watcher.bundle_mirror import BundleMirror
from okf.hosts.watcher.events import Changes, Events
from okf.hosts.watcher.tree_mirror import TreeMirror

_HURRIED_SECONDS = PATIENCE_SECONDS / 3
_UNHURRIED_SECONDS = 10.0


class Mirror:
    def __init__(self, layout: Layout, events: Events) -> None:
        """`events` must have started already, so that nothing falls between it and the first sweep."""
        self.layout = layout
        self._events = events
        self._scope = scope_of(layout)
        self._lock = threading.Lock()
        self._bundle, self._tree = BundleMirror(layout), TreeMirror(layout)
        self._snapshot: Snapshot | None = None
        self._apply(Changes(set(), {""}))

    @property
    def is_sound(self) -> bool:
        return not self._events.is_lost

    def abandon(self) -> None:
        self._events.lose()

    def snapshot(self, scope: str) -> Snapshot | None:
        """The disk as it is now, or None if that cannot be told surely and at once."""
        snapshot = self._current(_HURRIED_SECONDS) if scope == self._scope else None
        if not snapshot:
            self._events.stirred.set()
        return snapshot

    def follow(self, socket: str) -> None:
        """Catch up after each burst of changes, so that no read has to.

        Returns once it is unsound, or once its socket has gone, as when /tmp is tidied.
        """
        while self._current(_UNHURRIED_SECONDS):
            self._events.wait_for_a_lull()
            if not (self._has_same_layout() and os.path.exists(socket)):
                break
        self.abandon()

    def _has_same_layout(self) -> bool:
        try:
            layout = find_layout(self.layout.root)
        except (OkfError, OSError):
            return False
        return scope_of(layout) == self._scope

    def _current(self, seconds: float) -> Snapshot | None:
        if not (self.is_sound and self._lock.acquire(timeout=seconds)):
            return None
        caught_up = False
        try:
            changes = self._events.flush(seconds) if self.is_sound else None
            snapshot = self._apply(changes) if changes else None
            caught_up = True
        except (OkfError, OSError):
            return None
        finally:
            if not caught_up:  # changes were taken and not applied
                self.abandon()
            self._lock.release()
        return snapshot

    def _apply(self, changes: Changes) -> Snapshot:
        if self._bundle.catch_up(changes) | self._tree.catch_up(changes) or not self._snapshot:
            bundle, tree = self._bundle, self._tree.tree
            self._snapshot = Snapshot(
                os.urandom(12),
                dict(bundle.folders),
                dict(bundle.passed_over),
                astuple(tree),
                self._tree.commit,
                (bundle.digest, bundle.layer_digest, tree.digest),
            )
        return self._snapshot
