"""What one conversation has been told, and how many syncs it has started."""

import os
import shutil
import time
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from okf.bundle.cache import cache_file
from okf.bundle.layout import Layout

_KEPT_SECONDS = 30 * 86_400


class Conversation:
    """A fact is an empty file, so that of two hooks that fire together just one can claim it.

    With no name, or a cache that cannot be written, nothing is remembered.
    """

    def __init__(self, layout: Layout, name: str) -> None:
        self._folder: Path | None = None
        with suppress(OSError):
            self._folder = cache_file(layout, "conversations") / _digest(name) if name else None
        if self._folder and self._folder.is_symlink():
            self._folder = None

    def has_heard(self, topic: str) -> bool:
        return bool(self._folder and (self._folder / f"told-{_digest(topic)}").exists())

    def tell(self, topic: str) -> bool:
        """Whether this is news. From now on it is not."""
        return self._claim(f"told-{_digest(topic)}")

    def may_sync(self, limit: int) -> bool:
        """Whether one more sync is allowed, which is then counted."""
        return any(self._claim(f"sync-{number}") for number in range(limit))

    def forget(self) -> None:
        """The host has dropped the conversation's text, so everything is news again."""
        for file in self._folder.glob("told-*") if self._folder else ():
            file.unlink(missing_ok=True)

    def drop_old_ones(self) -> None:
        if self._folder:
            with suppress(OSError):
                for entry in os.scandir(self._folder.parent):
                    if entry.stat().st_mtime < time.time() - _KEPT_SECONDS:
                        shutil.rmtree(entry.path)

    def _claim(self, name: str) -> bool:
        if self._folder:
            with suppress(OSError):
                self._folder.mkdir(parents=True, exist_ok=True)
                try:
                    (self._folder / name).touch(exist_ok=False)
                except FileExistsError:
                    return False
        return True


def _digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:24]
