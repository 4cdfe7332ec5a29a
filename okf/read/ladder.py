"""Taking the first rung that works. A bad cache never fails a read."""

import sqlite3
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import TypeVar

import msgspec

from okf.bundle.cache import cache_file
from okf.bundle.database import discard_database, is_damaged
from okf.bundle.settings import Engine
from okf.bundle.walk import Listing
from okf.errors import InputError
from okf.format.model import Record
from okf.format.names import ConceptId
from okf.read.graph import Text
from okf.read.index import INDEX_NAME, Index
from okf.read.rung import Key, Rung

T = TypeVar("T")

_WAIT_WHEN_NAMED = 120.0
_WAIT_BEFORE_DROPPING = 2.0
_CACHE_FAULTS = (sqlite3.Error, OSError, msgspec.DecodeError)


class Ladder:
    """A rung that stands on the best one there is, and steps down even in the middle of a read."""

    def __init__(self, listing: Listing, wanted: Engine = "auto") -> None:
        self._listing = listing
        self._wanted = wanted
        self.engine = ""
        self.rebuilt = False
        self._rung = self._index() if wanted in ("auto", "index") else self._below_index()

    def close(self) -> None:
        if isinstance(self._rung, Index):
            self._rung.close()

    def records(self, keys: Collection[Key]) -> Iterable[Record]:
        return self._ask(lambda rung: rung.records(keys))

    def all_records(self) -> Iterable[Record]:
        return self._ask(lambda rung: rung.all_records())

    def texts(self, terms: Sequence[str]) -> Iterable[Text]:
        return self._ask(lambda rung: list(rung.texts(terms)))

    def unreadable(self) -> Mapping[str, str]:
        return self._ask(lambda rung: rung.unreadable())

    def bm25(self, terms: Sequence[str]) -> Mapping[ConceptId, float]:
        def ask(rung: Rung) -> Mapping[ConceptId, float]:
            if not isinstance(rung, Index):
                raise InputError("engine-unavailable", "ranking by bm25 needs the index")
            return rung.bm25(terms)

        return self._ask(ask)

    def _ask(self, question: Callable[[Rung], T]) -> T:
        try:
            return question(self._rung)
        except _CACHE_FAULTS as fault:
            if not isinstance(self._rung, Index):
                raise
            self._rung.close()
            self._rung = self._after(fault)
        return self._ask(question)

    def _index(self) -> Rung:
        wait = _WAIT_WHEN_NAMED if self._wanted == "index" else _WAIT_BEFORE_DROPPING
        try:
            index = Index(self._listing, cache_file(self._listing.layout, INDEX_NAME), wait)
        except _CACHE_FAULTS as fault:
            return self._after(fault)
        self.engine = "index"
        return index

    def _after(self, fault: Exception) -> Rung:
        if is_damaged(fault) and not self.rebuilt:
            self.rebuilt = True
            discard_database(cache_file(self._listing.layout, INDEX_NAME))
            return self._index()
        if self._wanted == "index":
            raise InputError("engine-unavailable", f"the index is not available: {fault}. Use --engine auto")
        return self._below_index()

    def _below_index(self) -> Rung:
        from okf.read.ripgrep import Ripgrep, find_ripgrep
        from okf.read.scan import Scan

        if self._wanted != "scan" and (program := find_ripgrep()):
            self.engine = "rg"
            return Ripgrep(self._listing, program)
        if self._wanted == "rg":
            raise InputError(
                "engine-unavailable", "ripgrep (rg) is not on PATH. Install it, or use --engine auto"
            )
        self.engine = "scan"
        return Scan(self._listing)
