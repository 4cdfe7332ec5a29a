"""Telling that a file has changed without reading it."""

import os
import time
from operator import attrgetter
from zlib import crc32

Stamp = int

_SECOND = 1_000_000_000
_FINE_TICK = _SECOND // 40
_COARSE_TICK = 2 * _SECOND
# The first is the time of the last change. Off POSIX, ctime is the time of creation.
_TIMES = ("st_ctime_ns", "st_mtime_ns") if os.name == "posix" else ("st_mtime_ns", "st_ctime_ns")
_marks = attrgetter(*_TIMES, "st_size", *["st_ino"] * (os.name == "posix"))


class Stamper:
    """Stamps files as seen at one moment.

    A file written within one tick of the file system's clock could be written again with the same size
    and time. Its stamp is therefore unique to this moment, so that the next look reads the file again.
    """

    def __init__(self) -> None:
        self._now = time.time_ns()

    def stamp(self, stat: os.stat_result) -> Stamp:
        marks = _marks(stat)
        if self._now - marks[0] < (_FINE_TICK if marks[0] % _SECOND else _COARSE_TICK):
            return -self._now
        return hash(marks)

    def stamps(self, stats: list[os.stat_result]) -> list[Stamp]:
        """As `stamp` for each, but without a Python call per file where none is recent."""
        marks = list(map(_marks, stats))
        if self._now - max(marks)[0] < _COARSE_TICK:
            return list(map(self.stamp, stats))
        return list(map(hash, marks))


def is_provisional(stamp: Stamp) -> bool:
    """Whether a stamp that was just made is one of a moment. Very rarely, a lasting one passes for that."""
    return abs(stamp + time.time_ns()) < 3600 * _SECOND


def digest_of_stamps(stamps: dict[str, Stamp]) -> int:
    """One number for all of them, in any order. A cache that has kept it need not compare them one by one."""
    return hash(frozenset(zip(map(crc32, map(str.encode, stamps)), stamps.values(), strict=True)))
