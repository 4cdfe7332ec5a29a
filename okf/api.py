"""The Python API: a thin view of the same operations that the command line runs."""

import os
import warnings
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, get_args

from okf.bundle.layout import Layout, find_layout, layout_at, layout_if_any
from okf.errors import InputError
from okf.format.model import Edge
from okf.query import history, lineage, report, why
from okf.query.bounds import MOST
from okf.query.context import LIMIT as CONTEXT_LIMIT
from okf.query.context import Context
from okf.query.diff import touched_since
from okf.query.federation.context import context_across
from okf.query.federation.impact import impact_across, impact_of_diff_across
from okf.query.federation.view import open_workspace
from okf.query.history import History
from okf.query.impact import DEPTH, LIMIT, Basis, Impact
from okf.query.lineage import Lineage
from okf.query.lookup import HOPS, Links, Shown, Subgraph, links, show, subgraph
from okf.query.pack import Pack, pack
from okf.query.reaching_tests import ReachingTests, reaching_tests, reaching_tests_of_diff
from okf.query.report import Report
from okf.query.results import Card, to_json
from okf.query.review import Review, review
from okf.query.search import LIMIT as SEARCH_LIMIT
from okf.query.search import SearchResult, search
from okf.query.stale import Staleness, stale
from okf.query.status import Status, status
from okf.query.validate import Validation, validate
from okf.query.view import BundleView, ReadEngine, ReadOptions, View, open_view
from okf.query.why import Why
from okf.stores.view import open_store_view
from okf.write import authoring
from okf.write.fix import validate_and_fix
from okf.write.following import follow_moves
from okf.write.init import set_up
from okf.write.sessions import opening
from okf.write.sessions.closing import Closed, close_session
from okf.write.sessions.opening import Session, Sessions
from okf.write.sessions.overlay import open_session_view
from okf.write.sync import SyncReport, sync

__all__ = ["Bundle", "init", "open", "to_json"]

PathLike = str | os.PathLike[str]


class Bundle:
    """What `open` and `init` give. It holds nothing open, and each call sees the files as they are then."""

    def __init__(
        self,
        here: Layout | None,
        options: ReadOptions,
        *,
        actor: str | None = None,
        session: str | None = None,
        workspace: Path | None = None,
        store: str | None = None,
    ) -> None:
        self._here = here
        self._options = options
        self._actor = actor
        self._session = session
        self._workspace = workspace
        self._store = store

    def __repr__(self) -> str:
        return f"<okf.Bundle {self._here.root if self._here else 'without a checkout'}>"

    @property
    def root(self) -> Path:
        return self._layout.root

    def sync(self, *, check: bool = False, rebuild: bool = False, history: bool = False) -> SyncReport:
        return sync(self._layout, check=check, rebuild=rebuild, history=history)

    def status(self) -> Status:
        return status(self._layout, self._options)

    def search(
        self,
        text: str,
        *,
        type: str | Sequence[str] = (),
        tag: str | Sequence[str] = (),
        limit: int = SEARCH_LIMIT,
    ) -> SearchResult:
        with self._span() as view:
            return search(view, text, types=_several(type), tags=_several(tag), limit=limit)

    def show(self, ref: str) -> Shown:
        with self._span() as view:
            return show(view, ref)

    def links(
        self,
        ref: str,
        *,
        inbound: bool = True,
        outbound: bool = True,
        rel: str | Sequence[str] = (),
        limit: int = MOST,
    ) -> Links:
        with self._span() as view:
            return links(view, ref, inbound=inbound, outbound=outbound, rels=_several(rel), limit=limit)

    def pack(
        self,
        ref: str,
        *,
        hops: int | None = None,
        max_nodes: int | None = None,
        max_tokens: int | None = None,
        tiny: bool = False,
    ) -> Pack:
        with self._span() as view:
            return pack(view, ref, hops=hops, max_nodes=max_nodes, max_tokens=max_tokens, tiny=tiny)

    def impact(self, *refs: str, depth: int = DEPTH, limit: int = LIMIT, basis: Basis = "all") -> Impact:
        _check_choice("basis", basis, Basis)
        with self._span() as view:
            return impact_across(view, refs, depth=depth, limit=limit, basis=basis)

    def impact_of_diff(
        self, base: str | None = None, *, depth: int = DEPTH, limit: int = LIMIT, basis: Basis = "all"
    ) -> Impact:
        _check_choice("basis", basis, Basis)
        with self._span() as view:
            return impact_of_diff_across(view, base, depth=depth, limit=limit, basis=basis)

    def tests(
        self, *refs: str, basis: Basis = "all", coverage: PathLike | None = None, limit: int = MOST
    ) -> ReachingTests:
        _check_choice("basis", basis, Basis)
        with self._view() as view:
            return reaching_tests(view, refs, basis=basis, coverage=_path(coverage), limit=limit)

    def tests_of_diff(
        self,
        base: str | None = None,
        *,
        basis: Basis = "all",
        coverage: PathLike | None = None,
        limit: int = MOST,
    ) -> ReachingTests:
        _check_choice("basis", basis, Basis)
        with self._view() as view:
            touched = touched_since(view, base)
            return reaching_tests_of_diff(touched, basis=basis, coverage=_path(coverage), limit=limit)

    def history(self, ref: str, *, limit: int = history.LIMIT) -> History:
        with self._view() as view:
            return history.history(view, ref, limit=limit)

    def report(self, *, limit: int = report.LIMIT) -> Report:
        with self._view() as view:
            return report.report(view, limit=limit)

    def why(self, ref: str, *, limit: int = why.LIMIT) -> Why:
        with self._view() as view:
            return why.why(view, ref, limit=limit)

    def lineage(
        self,
        ref: str,
        *,
        up: bool = True,
        down: bool = True,
        depth: int = lineage.DEPTH,
        limit: int = lineage.LIMIT,
    ) -> Lineage:
        with self._view() as view:
            return lineage.lineage(view, ref, up=up, down=down, depth=depth, limit=limit)

    def context(self, task: str, *, limit: int = CONTEXT_LIMIT, max_tokens: int | None = None) -> Context:
        with self._span() as view:
            return context_across(view, task, limit=limit, max_tokens=max_tokens)

    def stale(
        self, *, base: str | None = None, fix: bool = False, force: bool = False, limit: int = MOST
    ) -> Staleness:
        if fix:
            return follow_moves(
                self._layout, self._options, base=base, actor=self._actor, force=force, limit=limit
            )
        with self._view() as view:
            return stale(view, base=base, limit=limit)

    def review(self, base: str | None = None, *, limit: int = MOST) -> Review:
        with self._view() as view:
            return review(view, base, limit=limit)

    def validate(self, *, strict: bool = False, fix: bool = False, limit: int = MOST) -> Validation:
        if fix:
            return validate_and_fix(self._layout, self._options, strict=strict, limit=limit)
        members = open_workspace(self._workspace, None) if self._workspace else nullcontext()
        with self._view() as view, members as workspace:
            return validate(view, strict=strict, limit=limit, workspace=workspace)

    def export(self, root: str | None = None, *, hops: int = HOPS) -> Subgraph:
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
    ) -> authoring.Written:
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
        facts: Mapping[str, Any] | None = None,
        retract: bool = False,
        force: bool = False,
    ) -> Edge:
        return authoring.link(
            self._layout,
            source,
            rel,
            target,
            reason=reason,
            confidence=confidence,
            facts=facts,
            retract=retract,
            actor=self._actor,
            force=force,
        )

    def set(self, ref: str, fields: Mapping[str, Any], *, force: bool = False) -> authoring.Written:
        """A value of None takes its key out."""
        return authoring.set_fields(self._layout, ref, fields, actor=self._actor, force=force)

    def mv(self, ref: str, path: str, *, force: bool = False) -> Card:
        return authoring.move(self._layout, ref, path, actor=self._actor, force=force)

    def rm(self, ref: str, *, force: bool = False) -> Card:
        return authoring.remove(self._layout, ref, actor=self._actor, force=force)

    def verify(self, ref: str, *, until: str | None = None, force: bool = False) -> Card:
        return authoring.verify(self._layout, ref, until=until, actor=self._actor, force=force)

    def session_open(self, *, base: str | None = None) -> Session:
        return opening.open_session(self._checkout, self._actor, base=base)

    def session_close(self, id: str | None = None, *, merge: bool = False) -> Closed:
        return close_session(self._checkout, id or self._session, merge=merge)

    def session_list(self) -> Sessions:
        return opening.list_sessions(self._checkout)

    def session_abort(self, id: str, *, force: bool = False) -> Session:
        return opening.abort_session(self._checkout, id, force=force)

    @property
    def _checkout(self) -> Layout:
        if self._here is None:
            raise InputError("no-bundle", "this needs a checkout: give `okf.open` the path of one")
        return self._here

    @property
    def _layout(self) -> Layout:
        """Where writes go."""
        return opening.session_layout(self._checkout, self._session) if self._session else self._checkout

    def _view(self) -> AbstractContextManager[BundleView]:
        if self._session:
            return open_session_view(self._checkout, self._session, self._options)
        return open_view(self._checkout, self._options)

    def _span(self) -> AbstractContextManager[View]:
        """The view for a read whose answer can span repositories."""
        if self._store is not None:
            return open_store_view(self._store, self._here, self._options)
        if self._workspace:
            return open_workspace(self._workspace, self._here, self._options)
        return self._view()


def open(
    path: PathLike | None = None,
    *,
    engine: ReadEngine | None = None,
    require_fresh: bool = False,
    only: str | Sequence[str] = (),
    actor: str | None = None,
    session: str | None = None,
    workspace: PathLike | None = None,
    store: str | None = None,
) -> Bundle:
    """Open a bundle or the repository that has one. Without a path, find it as the command line does."""
    if engine is not None:
        _check_choice("engine", engine, ReadEngine)
    if sum(map(bool, (session, workspace, store))) > 1:
        raise InputError("usage", "give only one of session, workspace and store")
    find = layout_if_any if workspace or store else find_layout
    here = find() if path is None else layout_at(Path(path))
    for warning in here.config.warnings if here else ():
        warnings.warn(warning, stacklevel=2)
    options = ReadOptions(engine=engine, require_fresh=require_fresh, only=_several(only))
    return Bundle(here, options, actor=actor, session=session, workspace=_path(workspace), store=store)


def init(repository: PathLike = ".", *, local_code: bool = False) -> Bundle:
    """Do what `okf init` does, and open the bundle."""
    bundle = Bundle(set_up(Path(repository), local_code=local_code), ReadOptions())
    bundle.sync()
    return bundle


def _check_choice(name: str, value: str, choices: object) -> None:
    if value not in get_args(choices):
        raise InputError("usage", f"{name} {value!r} is none of {', '.join(get_args(choices))}")


def _path(given: PathLike | None) -> Path | None:
    return Path(given).expanduser().absolute() if given else None


def _several(values: str | Sequence[str]) -> tuple[str, ...]:
    return (values,) if isinstance(values, str) else tuple(values)
