"""`okf tests`: the tests that reach some code."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec import Struct

from okf.format.model import Node
from okf.format.names import ConceptId
from okf.query.around import contents
from okf.query.blind_spots import BlindSpot, blind_spots
from okf.query.diff import Touched
from okf.query.impact import LIMIT, Basis, resolve_all
from okf.query.pytest_ids import Covered, covering_tests, pytest_ids
from okf.query.reach import Reach, group_of
from okf.query.results import Card, Provenance
from okf.query.view import View

Evidence = Literal["resolved", "inferred", "coverage"]


class ReachingTest(Card, frozen=True, kw_only=True):
    """`depth` counts the edges from the code, if there is a way. `covered`: coverage saw the test run it."""

    basis: Evidence
    depth: int | None = None
    covered: bool = False


class ReachingTests(Struct, frozen=True):
    """`unmatched` holds the coverage contexts that ran the code and name no test of the graph."""

    roots: list[ConceptId]
    tests: list[ReachingTest]
    pytest_ids: list[str]
    unmatched: list[str]
    blind_spots: list[BlindSpot]
    blind_spots_total: int
    provenance: Provenance


class _Found(NamedTuple):
    node: Node
    basis: Evidence
    depth: int | None


def reaching_tests(
    view: View, refs: Sequence[str], *, basis: Basis = "all", coverage: Path | None = None
) -> ReachingTests:
    roots = resolve_all(view, refs)
    return _answer(view, roots, partial(Reach, view, roots), basis, coverage, importers=False)


def reaching_tests_of_diff(
    touched: Touched, *, basis: Basis = "all", coverage: Path | None = None
) -> ReachingTests:
    return _answer(touched.view, touched.roots, touched.reach, basis, coverage, importers=True)


def _answer(
    view: View,
    roots: Sequence[Node],
    start: Callable[..., Reach],
    basis: Basis,
    coverage: Path | None,
    *,
    importers: bool,
) -> ReachingTests:
    reach = _to_the_end(start(guesses=basis == "all"))
    walks = [reach]
    if any(reached.inferred for reached in reach.hits):  # a longer way may have no guess on it
        walks.append(_to_the_end(start(guesses=False)))
    found = {one.node.id: one for one in _inside(view, reach, importers)} if basis == "all" else {}
    found |= {one.node.id: one for walk in walks for one in _reached(walk)}
    covered = covering_tests(view, reach.changed, coverage) if coverage else Covered({}, [])
    for node in covered.tests.values():
        known = found.get(node.id)
        if not known or known.basis == "inferred":
            found[node.id] = _Found(node, "coverage", known.depth if known else None)
    ordered = sorted(found.values(), key=_rank)
    cards = view.cards(one.node for one in ordered)
    # A test that a diff has deleted is no longer there to run.
    kept = [(card, one) for card, one in zip(cards, ordered, strict=True) if card.line or not view.source]
    ids = pytest_ids(view, [one.node for _, one in kept]) + [id for id in covered.unmatched if ".py::" in id]
    spots = blind_spots(view, reach.changed, [reached.node for reached in reach.hits])
    return ReachingTests(
        roots=[root.id for root in roots],
        tests=[
            ReachingTest.of(card, basis=one.basis, depth=one.depth, covered=card.id in covered.tests)
            for card, one in kept
        ],
        pytest_ids=list(dict.fromkeys(ids)),
        unmatched=covered.unmatched,
        blind_spots=spots[:LIMIT],
        blind_spots_total=len(spots),
        provenance=view.provenance,
    )


def _to_the_end(reach: Reach) -> Reach:
    while reach.advance():
        pass
    return reach


def _rank(found: _Found) -> tuple[bool, bool, int, str]:
    return found.basis == "inferred", found.depth is None, found.depth or 0, found.node.code


def _reached(reach: Reach) -> Iterator[_Found]:
    yield from (_Found(node, "resolved", 0) for node in reach.changed if node.type == "Test" and node.code)
    for one in reach.hits:
        if one.node.type == "Test" and one.node.code:
            yield _Found(one.node, "inferred" if one.inferred else "resolved", one.depth)


def _inside(view: View, reach: Reach, importers: bool) -> Iterator[_Found]:
    """The tests in a class or file whose own statements are affected. That they need those is a guess."""
    holders = {node.id: (node, 0) for node in reach.changed if node.type in ("Class", "Test")}
    for one in reach.hits:
        only_imports = one.via is not None and one.via.rel == "imports"
        if one.node.type in ("Class", "SourceFile", "Test") and (
            not only_imports or (importers and one.depth == 1)
        ):
            holders[one.node.id] = one.node, one.depth
    in_tests = [node for node, _ in holders.values() if group_of(view, node) == "test"]
    for holder, node in contents(view.graph, in_tests):
        if node.type == "Test":
            yield _Found(node, "inferred", holders[holder][1] + 1)
