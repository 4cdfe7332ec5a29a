"""The Python API: a thin view of the same operations that the command line runs."""

import os
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Literal, get_args

from okf.bundle.layout import Layout, find_layout, layout_at
from okf.bundle.settings import Engine
from okf.errors import InputError
from okf.format.model import Edge
from okf.query.context import Context, context
from okf.query.diff import touched_since
from okf.query.history import History, history
from okf.query.impact import DEPTH, LIMIT, Basis, Impact, impact, impact_of_diff
from okf.query.lineage import Lineage, lineage
from okf.query.lookup import Links, Shown, Subgraph, links, show, subgraph
from okf.query.pack import Pack, pack
from okf.query.reaching_tests import ReachingTests, reaching_tests
from okf.query.report import Report, report
from okf.query.results import Card, to_json
from okf.query.review import Review, review
from okf.query.search import SearchResult, search
from okf.query.stale import Staleness, stale
from okf.query.status import Status, status
from okf.query.validate import Validation, validate
from okf.query.view import BundleView, ReadOptions, open_view
from okf.query.why import Why, why
from okf.write import authoring
from okf.write.fix import validate_and_fix
from okf.write.init import set_up
from okf.write.sync import SyncReport, sync

__all__ = ["Bundle", "init", "open", "to_json"]

PathLike = str | os.PathLike[str]


class Bundle:
    """A bundle on disk. It holds nothing open, and each call sees the files as they are then."""

    def __init__(self, layout: Layout, options: ReadOptions, actor: str | None = None) -> None:
        self._layout = layout
        self._options = options
        self._actor = actor

    def __repr__(self) -> str:
        return f"okf.open({str(self.root)!r})"

    @property
    def root(self) -> Path:
        return self._layout.root

    def sync(self, *, check: bool = False, rebuild: bool = False, history: bool = False) -> SyncReport:
        return sync(self._layout, check=check, rebuild=rebuild, history=history)

    def status(self) -> Status:
        return status(self._layout, self._options)

    def search(
        self, text: str, *, type: str | Sequence[str] = (), tag: str | Sequence[str] = (), limit: int = 20
    ) -> SearchResult:
        with self._view() as view:
            return search(view, text, types=_several(type), tags=_several(tag), limit=limit)

    def show(self, ref: str) -> Shown:
        with self._view() as view:
            return show(view, ref)

    def links(
        self, ref: str, *, inbound: bool = True, outbound: bool = True, rel: str | Sequence[str] = ()
    ) -> Links:
        with self._view() as view:
            return links(view, ref, inbound=inbound, outbound=outbound, rels=_several(rel))

    def pack(
        self,
        ref: str,
        *,
        hops: int | None = None,
        max_nodes: int | None = None,
        max_tokens: int | None = None,
        tiny: bool = False,
    ) -> Pack:
        with self._view() as view:
            return pack(view, ref, hops=hops, max_nodes=max_nodes, max_tokens=max_tokens, tiny=tiny)

    def impact(self, *refs: str, depth: int = DEPTH, limit: int = LIMIT, basis: Basis = "all") -> Impact:
        with self._view() as view:
            return impact(view, refs, depth=depth, limit=limit, basis=basis)

    def impact_of_diff(
        self, base: str | None = None, *, depth: int = DEPTH, limit: int = LIMIT, basis: Basis = "all"
    ) -> Impact:
        with self._view() as view:
            return impact_of_diff(touched_since(view, base), depth=depth, limit=limit, basis=basis)

    def tests(self, *refs: str, basis: Basis = "all", coverage: PathLike | None = None) -> ReachingTests:
        with self._view() as view:
            return reaching_tests(view, refs, basis=basis, coverage=Path(coverage) if coverage else None)

    def history(self, ref: str) -> History:
        with self._view() as view:
            return history(view, ref)

    def report(self) -> Report:
        with self._view() as view:
            return report(view)

    def why(self, ref: str) -> Why:
        with self._view() as view:
            return why(view, ref)

    def lineage(self, ref: str, *, up: bool = True, down: bool = True) -> Lineage:
        with self._view() as view:
            return lineage(view, ref, up=up, down=down)

    def context(self, task: str, *, limit: int = 10, max_tokens: int | None = None) -> Context:
        with self._view() as view:
            return context(view, task, limit=limit, max_tokens=max_tokens)

    def stale(self, *, base: str | None = None) -> Staleness:
        with self._view() as view:
            return stale(view, base=base)

    def review(self, base: str | None = None) -> Review:
        with self._view() as view:
            return review(view, base)

    def validate(self, *, strict: bool = False, fix: bool = False) -> Validation:
        if fix:
            return validate_and_fix(self._layout, self._options, strict=strict)
        with self._view() as view:
            return validate(view, strict=strict)

    def export(self, root: str | None = None, *, hops: int = 2) -> Subgraph:
        with self._view() as view:
            return subgraph(view, root, hops=hops)

    def new(
        self,
        type: str,
        title: str,
        *,
        links: Sequence[tuple[str, str]] = (),
        fields: Mapping[str, Any] | None = None,
        body: str | None = None,
    ) -> Card:
        """`links` holds (rel, REF) pairs."""
        return authoring.new(
            self._layout, type, title, links=links, fields=fields, body=body, actor=self._actor
        )

    def link(
        self,
        source: str,
        rel: str,
        target: str,
        *,
        reason: str = "",
        confidence: float | None = None,
        retract: bool = False,
    ) -> Edge:
        return authoring.link(
            self._layout,
            source,
            rel,
            target,
            reason=reason,
            confidence=confidence,
            retract=retract,
            actor=self._actor,
        )

    def set(self, ref: str, fields: Mapping[str, Any], *, force: bool = False) -> Card:
        """A value of None takes its key out."""
        return authoring.set_fields(self._layout, ref, fields, actor=self._actor, force=force)

    def mv(self, ref: str, path: str, *, force: bool = False) -> Card:
        return authoring.move(self._layout, ref, path, actor=self._actor, force=force)

    def rm(self, ref: str, *, force: bool = False) -> Card:
        return authoring.remove(self._layout, ref, actor=self._actor, force=force)

    def verify(self, ref: str, *, force: bool = False) -> Card:
        return authoring.verify(self._layout, ref, actor=self._actor, force=force)

    def _view(self) -> AbstractContextManager[BundleView]:
        return open_view(self._layout, self._options)


def open(
    path: PathLike | None = None,
    *,
    engine: Literal["auto", "index", "rg", "scan", "fts"] | None = None,
    require_fresh: bool = False,
    only: str | Sequence[str] = (),
    actor: str | None = None,
) -> Bundle:
    """Open a bundle or the repository that has one. Without a path, find it as the command line does."""
    if engine not in (None, *get_args(Engine), "fts"):
        raise InputError("usage", f"engine {engine!r} is none of {', '.join(get_args(Engine))}, fts")
    layout = find_layout() if path is None else layout_at(Path(path))
    return Bundle(layout, ReadOptions(engine=engine, require_fresh=require_fresh, only=_several(only)), actor)


def init(repository: PathLike = ".", *, local_code: bool = False) -> Bundle:
    """Do what `okf init` does, and open the bundle."""
    bundle = Bundle(set_up(Path(repository), local_code=local_code), ReadOptions())
    bundle.sync()
    return bundle


def _several(values: str | Sequence[str]) -> tuple[str, ...]:
    return (values,) if isinstance(values, str) else tuple(values)
