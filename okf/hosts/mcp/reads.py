"""The tools that only read. A method's docstring is what the model is told of it."""

import sys
from typing import Annotated, Literal

from pydantic import Field

from okf.errors import InputError
from okf.hosts.mcp.access import Access, Ref, SessionId, Tool, flags
from okf.hosts.mcp.replies import reply
from okf.query.diff import touched_since
from okf.query.federation.context import context_across
from okf.query.federation.impact import impact_across, impact_of_diff_across
from okf.query.history import history
from okf.query.impact import DEPTH
from okf.query.lookup import links, show
from okf.query.pack import HOPS, MAX_NODES, pack
from okf.query.reaching_tests import reaching_tests, reaching_tests_of_diff
from okf.query.search import search
from okf.query.stale import stale
from okf.query.status import find_status

Refs = Annotated[str | list[str], Field(description="One reference or several; leave out with `diff`")]
Diff = Annotated[str, Field(description="Start from what differs from this revision, such as HEAD or main")]
Count = Annotated[int, Field(ge=1)]


class Reads:
    def __init__(self, access: Access) -> None:
        self._access = access

    def reading(self) -> list[Tool]:
        return [
            self.search,
            self.show,
            self.links,
            self.pack,
            self.impact,
            self.context,
            self.tests,
            self.history,
            self.stale,
            self.status,
        ]

    def search(
        self, text: str, type: str = "", tag: str = "", limit: Count = 10, session: SessionId = ""
    ) -> str:
        """Find decisions, requirements and symbols whose title, doc comment or text holds every term.
        Function bodies are not searched: use plain text search for those."""
        types, tags = [type] * bool(type), [tag] * bool(tag)
        return self._access.span(
            lambda view: search(view, text, types=types, tags=tags, limit=limit),
            ["search", text, *flags(type=type, tag=tag, limit=limit)],
            session,
        )

    def show(self, ref: Ref, session: SessionId = "") -> str:
        """One concept as it is written: its frontmatter and body."""
        return self._access.span(lambda view: show(view, ref), ["show", ref], session)

    def links(
        self,
        ref: Ref,
        direction: Literal["in", "out", "both"] = "both",
        rel: str = "",
        session: SessionId = "",
    ) -> str:
        """A concept's direct edges. Direction `in` with rel `calls` gives a function's callers."""
        inbound, outbound, rels = direction != "out", direction != "in", [rel] * bool(rel)
        return self._access.span(
            lambda view: links(view, ref, inbound=inbound, outbound=outbound, rels=rels),
            ["links", ref, *[f"--{direction}"] * (direction != "both"), *flags(rel=rel)],
            session,
        )

    def pack(
        self,
        ref: Ref,
        hops: Annotated[int, Field(ge=0)] = HOPS,
        max_nodes: Count = MAX_NODES,
        session: SessionId = "",
    ) -> str:
        """A briefing on one symbol, file or concept: its source or text, the decisions that govern it and
        what it depends on."""
        sizes = flags(
            hops=None if hops == HOPS else hops, max_nodes=None if max_nodes == MAX_NODES else max_nodes
        )
        return self._access.span(
            lambda view: pack(view, ref, hops=hops, max_nodes=max_nodes, max_tokens=sys.maxsize),
            ["pack", ref, *sizes],
            session,
        )

    def impact(
        self,
        ref: Refs = "",
        diff: Diff = "",
        depth: Count = DEPTH,
        limit: Count = 12,
        session: SessionId = "",
    ) -> str:
        """What may break if this changes: code, tests, systems and decisions, nearest first. `limit` cuts
        each group and `totals` counts all. `blind_spots` are where a dependency may have been missed."""
        refs = _start(ref, diff)
        return self._access.span(
            lambda view: (
                impact_across(view, refs, depth=depth, limit=limit)
                if refs
                else impact_of_diff_across(view, diff, depth=depth, limit=limit)
            ),
            ["impact", *refs, *flags(diff=diff, depth=depth, limit=limit)],
            session,
        )

    def context(self, task: str, limit: Count = 10) -> str:
        """Start here. From a task in plain words to the files, symbols, tests and decisions that it
        concerns."""
        return self._access.span(
            lambda view: context_across(view, task, limit=limit), ["context", task[:300], *flags(limit=limit)]
        )

    def tests(self, ref: Refs = "", diff: Diff = "") -> str:
        """The tests that reach this code, which are the ones to run after changing it."""
        refs = _start(ref, diff)
        return self._access.read(
            lambda view: (
                reaching_tests(view, refs) if refs else reaching_tests_of_diff(touched_since(view, diff))
            ),
            ["tests", *refs, *flags(diff=diff)],
        )

    def history(self, ref: Ref, limit: Count = 10) -> str:
        """The commits that touched this code, and the files that tend to change with it."""
        return self._access.read(
            lambda view: history(view, ref, limit=limit), ["history", ref, *flags(limit=limit)]
        )

    def stale(self, base: str | None = None) -> str:
        """Knowledge whose code has changed, moved or gone since it was confirmed, or that has expired.
        With `base`, such as main, only what this branch has made stale."""
        return self._access.read(lambda view: stale(view, base=base), ["stale", *flags(base=base)])

    def status(self) -> str:
        """Whether the graph is ready and current, and what to do if it is not."""
        return reply(find_status(self._access.bundle, self._access.options), None)


def _start(ref: str | list[str], diff: str) -> list[str]:
    refs = list(filter(None, [ref] if isinstance(ref, str) else ref))
    if bool(refs) == bool(diff):
        raise InputError("usage", "give either `ref` or `diff`")
    return refs
