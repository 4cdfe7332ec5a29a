"""The source tree as a read sees it: lines, text, gaps and freshness. It writes only to the cache."""

import os
import sqlite3
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from typing import Literal, TypeVar

import msgspec

from okf.bundle.activity import activity
from okf.bundle.cache import cache_file, is_unfinished
from okf.bundle.database import discard_database, is_damaged, transaction
from okf.bundle.git import GitError
from okf.bundle.journal import has_unfinished
from okf.bundle.layout import CACHE_NAME
from okf.bundle.stamps import Stamper
from okf.code.analysis import ANALYSIS_NAME, Analysis
from okf.code.facts import Gap, Span
from okf.code.layer import Layer
from okf.code.parsing import digest_of, facts_of
from okf.code.survey import Survey
from okf.code.tree import SourceTree, read_source

T = TypeVar("T")
Freshness = Literal["fresh", "stale", "unknown"]

# Past these, a read says `unknown` rather than keep its caller waiting.
FEW_FILES = 50
FEW_FOLDERS = 300

_SHORT_WAIT = 0.5
_LONG_WAIT = 120.0
_CACHE_FAULTS = (sqlite3.Error, OSError, msgspec.DecodeError)


class Source:
    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        self._listing = survey.listing
        self._layout = survey.listing.layout
        self._analysis: Analysis | None = None
        self._spans: dict[str, Sequence[Span]] = {}

    def close(self) -> None:
        if self._analysis:
            self._analysis.db.close()
            self._analysis = None

    def freshness(self, *, find_out: bool = False) -> Freshness:
        """Whether `sync` would change a code concept. Without `find_out`, only if that is quick to tell."""
        if has_unfinished(self._layout) and not activity(self._layout):
            return "stale"  # a killed writer's half of a change may show until `sync` takes it back
        if not self._layout.has_code:
            return "fresh"
        if find_out:
            return self.with_analysis(self._compare)
        try:
            tree = self.survey.tree()
        except GitError:
            return "unknown"
        found = self._cached(lambda analysis: self._compare_if_quick(analysis, tree)) or "unknown"
        return "stale" if found == "unknown" and is_unfinished(self._layout, "sync") else found

    def with_analysis(self, work: Callable[[Analysis], T]) -> T:
        """Run `work` on an analysis of the tree as it is now. Where the cache cannot serve, one in memory."""
        tree = self.survey.tree()

        def updated(analysis: Analysis) -> T:
            if analysis.changed_files(tree):
                with transaction(analysis.db):
                    analysis.update(tree)
            return work(analysis)

        for _ in range(2):
            try:
                return updated(self._open(_LONG_WAIT))
            except _CACHE_FAULTS as fault:
                if not self._recover(fault):
                    break
        self._analysis = Analysis(self._layout, None, 0)
        return updated(self._analysis)

    def spans(self, paths: Collection[str]) -> Mapping[str, Sequence[Span]]:
        """Where each file's symbols stand now. A file that cannot be read is left out."""
        wanted = {path for path in paths if path not in self._spans}
        if not wanted:
            return {path: self._spans[path] for path in paths}
        cached = self._cached(lambda analysis: list(analysis.spans(wanted)))
        known = {path: (stamp, digest, spans) for path, stamp, digest, spans in cached or ()}
        stamper = Stamper()
        for path in wanted:
            stamp, digest, spans = known.get(path, (None, None, ()))
            with suppress(OSError, ValueError, RecursionError):
                if stamp != stamper.stamp(os.lstat(f"{self._layout.repository}/{path}")):
                    source = read_source(self._layout, path)
                    spans = spans if digest_of(source) == digest else facts_of(path, source).spans
                self._spans[path] = spans
        return {path: self._spans[path] for path in paths if path in self._spans}

    def lines(self, path: str) -> list[str] | None:
        """A source file's lines, or None if it is not in the repository."""
        try:
            return read_source(self._layout, path).decode().removesuffix("\n").split("\n")
        except (OSError, ValueError):
            return None

    def gaps(self, called: Collection[str]) -> tuple[list[tuple[str, Gap]], dict[str, str]]:
        """What the analysis could not see: `Analysis.gaps`, and the files that it could not read whole."""
        if not self._layout.has_code:
            return [], {}
        try:
            return self.with_analysis(lambda analysis: (analysis.gaps(called), analysis.problems()))
        except GitError as error:
            return [], {".": f"the source was not searched for blind spots: {error.message}"}

    def _compare(self, analysis: Analysis) -> Freshness:
        layer = Layer(analysis, self._listing)
        if layer.touched_folders() or layer.has_unrendered_files() or not layer.was_checked:
            with transaction(analysis.db):
                layer.compare(known_differences=False)
        return "stale" if layer.differs else "fresh"

    def _compare_if_quick(self, analysis: Analysis, tree: SourceTree) -> Freshness:
        layer = Layer(analysis, self._listing)
        changed = analysis.changed_files(tree)
        touched = layer.touched_folders()
        if not layer.was_checked or len(changed) > FEW_FILES or len(touched) > FEW_FOLDERS:
            return "unknown"
        if not (changed or touched or layer.has_unrendered_files()):
            return "stale" if layer.differs else "fresh"
        if changed:
            with transaction(analysis.db):
                analysis.update(tree)
        return self._compare(analysis)

    def _cached(self, work: Callable[[Analysis], T]) -> T | None:
        """Run `work` on the cache as it is, if there is one and it can serve at once."""
        exists = self._analysis or (self._layout.root / CACHE_NAME / ANALYSIS_NAME).exists()
        if not (exists and self._layout.has_code):
            return None
        try:
            return work(self._open(_SHORT_WAIT))
        except _CACHE_FAULTS as fault:
            self._recover(fault)
            return None

    def _open(self, wait: float) -> Analysis:
        if not self._analysis:
            self._analysis = Analysis(self._layout, cache_file(self._layout, ANALYSIS_NAME), wait)
        self._analysis.db.execute(f"PRAGMA busy_timeout = {int(wait * 1000)}")
        return self._analysis

    def _recover(self, fault: Exception) -> bool:
        """Drop a cache that failed. Returns whether a new one is worth trying."""
        self.close()
        if damaged := is_damaged(fault):
            discard_database(self._layout.root / CACHE_NAME / ANALYSIS_NAME)
        return damaged
