"""`okf tests`: the tests that reach some code."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec import Struct

from okf.code.languages import language_of
from okf.format.model import Node
from okf.format.names import ConceptId, by_code, folder_of
from okf.query.around import contents, enclosing
from okf.query.blind_spots import BlindSpot, blind_spots
from okf.query.bounds import MOST, CutFrom, shortened
from okf.query.diff import Touched
from okf.query.impact import Basis, resolve_all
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
    """`unmatched` holds the coverage contexts that ran the code and name no test of the graph.

    `total` counts the tests before a limit cut them. Then `pytest_ids` is null: a runner gets all or none.
    """

    roots: list[ConceptId]
    tests: list[ReachingTest]
    total: int
    pytest_ids: list[str] | None
    unmatched: list[str]
    blind_spots: list[BlindSpot]
    blind_spots_total: int
    provenance: Provenance
    cut_from: CutFrom = {}


class _Found(NamedTuple):
    node: Node
    basis: Evidence
    depth: int | None


def reaching_tests(
    view: View,
    refs: Sequence[str],
    *,
    basis: Basis = "all",
    coverage: Path | None = None,
    limit: int | None = MOST,
) -> ReachingTests:
    roots = resolve_all(view, refs)
    return _answer(view, roots, partial(Reach, view, roots), basis, coverage, limit, importers=False)


def reaching_tests_of_diff(
    touched: Touched, *, basis: Basis = "all", coverage: Path | None = None, limit: int | None = MOST
) -> ReachingTests:
    return _answer(touched.view, touched.roots, touched.reach, basis, coverage, limit, importers=True)


def _answer(
    view: View,
    roots: Sequence[Node],
    start: Callable[..., Reach],
    basis: Basis,
    coverage: Path | None,
    limit: int | None,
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
    if view.source:  # a test that a diff has deleted is no longer there to run
        lines = view.lines([one.node for one in ordered])
        ordered = [one for one in ordered if one.node.id in lines]
    kept = ordered[:limit]
    spots = blind_spots(view, reach.changed, [reached.node for reached in reach.hits])
    answer = ReachingTests(
        roots=[root.id for root in roots],
        tests=[
            ReachingTest.of(card, basis=one.basis, depth=one.depth, covered=card.id in covered.tests)
            for card, one in zip(view.cards(one.node for one in kept), kept, strict=True)
        ],
        total=len(ordered),
        pytest_ids=_ids(view, kept, covered) if len(kept) == len(ordered) else None,
        unmatched=covered.unmatched,
        blind_spots=spots[:limit],
        blind_spots_total=len(spots),
        provenance=view.provenance,
    )
    return shortened(answer, None if limit is None else max(limit, MOST), "roots", "unmatched")


def _ids(view: View, tests: Sequence[_Found], covered: Covered) -> list[str]:
    ids = pytest_ids(view, [one.node for one in tests]) + [id for id in covered.unmatched if ".py::" in id]
    return list(dict.fromkeys(ids))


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
    holders = _set_up(view, reach) | holders
    in_tests = [node for node, _ in holders.values() if group_of(view, node) == "test"]
    for holder, node in contents(view.graph, in_tests):
        if node.type == "Test":
            yield _Found(node, "inferred", holders[holder][1] + 1)


def _set_up(view: View, reach: Reach) -> dict[ConceptId, tuple[Node, int]]:
    """The classes and files whose tests a runner prepares with affected code, such as a `@BeforeEach` method.

    Such code stands among tests, and nothing uses it. Python's fixtures have edges of their own.
    """
    steps = [*((node, 0) for node in reach.changed), *((one.node, one.depth) for one in reach.hits)]
    depths = {
        node: depth
        for node, depth in steps
        if node.type in ("Function", "Method")
        and language_of(node.path) != "python"
        and group_of(view, node) == "test"
    }
    edges = view.graph.edges_to([node.id for node in depths])
    used = {edge.target for edge in edges if edge.rel in ("calls", "references")}
    hooks = [node for node in depths if node.id not in used]
    around = enclosing(view.graph, hooks, folders=False)
    holders: dict[ConceptId, tuple[Node, int]] = {}
    for hook in hooks:
        for holder in _package_tests(view, hook) or around[hook.id][:1]:
            holders.setdefault(holder.id, (holder, depths[hook]))
    frontier = set(holders)
    while frontier:
        heirs = {e.source: e.target for e in view.graph.edges_to(frontier) if e.rel == "inherits"}
        frontier = heirs.keys() - holders.keys()
        holders |= {id: (node, holders[heirs[id]][1] + 1) for id, node in view.graph.nodes(frontier).items()}
    return holders


def _package_tests(view: View, hook: Node) -> list[Node]:
    """The test files of a Go package, all of which its `TestMain` and each `init` prepare."""
    if language_of(hook.path) != "go" or hook.symbol not in ("TestMain", "init") or not view.source:
        return []
    paths = view.source.with_analysis(lambda analysis: analysis.paths())
    beside = [path for path in paths if path.endswith("_test.go") and folder_of(path) == folder_of(hook.path)]
    return [node for found in view.graph.named(set(map(by_code, beside))).values() for node in found]
