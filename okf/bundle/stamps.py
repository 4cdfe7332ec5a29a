"""Telling that a file has changed without reading it."""

import os
import time

Stamp = int

_SECOND = 1_000_000_000
_FINE_TICK = _SECOND // 40
_COARSE_TICK = 2 * _SECOND


class Stamper:
    """Stamps files as seen at one moment.

    A file written within one tick of the file system's clock could be written again with the same size
    and time. Its stamp is therefore unique to this moment, so that the next look reads the file again.
    """

    def __init__(self) -> None:
        self._now = time.time_ns()

    def stamp(self, stat: os.stat_result) -> Stamp:
        changed, modified = stat.st_ctime_ns, stat.st_mtime_ns
        latest = changed if os.name == "posix" else modified  # elsewhere, ctime is the time of creation
        if self._now - latest < (_FINE_TICK if latest % _SECOND else _COARSE_TICK):
            return -self._now
        return hash((modified, changed, stat.st_size, stat.st_ino))
