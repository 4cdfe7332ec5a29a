"""Reach: the files within two hops of the anchors, ranked by personalized PageRank."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from heapq import nlargest
from typing import NamedTuple

from okf.format.model import Edge, Node
from okf.format.names import ConceptId, by_code, in_member, qualified
from okf.query.context.matches import Match
from okf.read.graph import Graph

REL_WEIGHTS = {
    "co_changes": 3.0,
    "inherits": 1.0,
    "implements": 1.0,
    "overrides": 1.0,
    "calls": 1.0,
    "references": 0.5,
    "imports": 0.5,
}
GUESS_SHARE = 0.5  # of an edge's weight, when it is inferred from names
ONWARD = 0.5  # the chance that the walk goes on, rather than back to an anchor
HUB_DAMPING = 0.5
ANCHOR_FALLOFF = 4.0
SECOND_HOP_FILES = 12
_ROUNDS = 8


class Tie(NamedTuple):
    """An edge with the nodes at its ends."""

    edge: Edge
    source: Node
    target: Node

    @property
    def weight(self) -> float:
        return REL_WEIGHTS[self.edge.rel] * (GUESS_SHARE if self.edge.basis == "inferred" else 1.0)

    def end_in(self, file: str) -> Node:
        return self.source if file_of(self.source) == file else self.target


class Neighbour(NamedTuple):
    rank: float  # 1 for the best that is no anchor
    tie: Tie  # the strongest that leads to it from nearer the anchors


_Ties = Mapping[str, Mapping[str, Sequence[Tie]]]  # by the files at both ends, either way round


def file_of(node: Node) -> str:
    """A code concept's file as the map spells it, which is as a `Match.key` does."""
    return qualified(node.member, node.path)


def code_of(graph: Graph, matches: Sequence[Match]) -> list[Node]:
    """The concepts of these files and of their matching symbols."""
    files = [(one.member, one.local) for one in matches]
    symbols = [(one.member, f"{one.local}::{c.name}") for one in matches for c in one.chunks if c.name]
    return _named(graph, files + symbols)


def _named(graph: Graph, references: Iterable[tuple[str, str]]) -> list[Node]:
    names = [in_member(member, by_code(code)) for member, code in references]
    return [node for nodes in graph.named(names).values() for node in nodes]


def neighbours(graph: Graph, anchors: Sequence[Match]) -> dict[str, Neighbour]:
    seeds = {anchor.key: (anchor.score / anchors[0].score) ** ANCHOR_FALLOFF for anchor in anchors}
    first = _ties(graph, [node.id for node in code_of(graph, anchors)], callers=True)
    near = _by_file(first)
    ranks = _page_rank(near, seeds)
    onward = set(nlargest(SECOND_HOP_FILES, sorted(ranks.keys() - seeds.keys()), key=ranks.__getitem__))
    ends = [node for tie in first for node in (tie.source, tie.target) if file_of(node) in onward]
    ends += _named(graph, {(node.member, node.path) for node in ends})
    second = _ties(graph, {node.id for node in ends}, callers=False)
    ties = _by_file(list({tie.edge.key: tie for tie in (*first, *second)}.values()))
    ranks = _page_rank(ties, seeds)
    reached = sorted(ranks.keys() - seeds.keys())
    best = max((ranks[path] for path in reached), default=0) or 1.0
    return {
        path: Neighbour(
            ranks[path] / best, _leading_tie(ties[path], seeds if path in near else onward, ranks)
        )
        for path in reached
    }


def linked_code(graph: Graph, concepts: Sequence[Match]) -> dict[str, Neighbour]:
    """The files that these concepts link to."""
    ranks = {match.key: match.score / concepts[0].score for match in concepts}
    edges = graph.edges_from(ranks)
    nodes = graph.nodes({*ranks, *(edge.target for edge in edges)})
    return {
        file_of(nodes[edge.target]): Neighbour(
            ranks[edge.source], Tie(edge, nodes[edge.source], nodes[edge.target])
        )
        for edge in sorted(edges, key=lambda edge: (edge.rel == "governs", ranks[edge.source]))
        if nodes[edge.target].code
    }


def _ties(graph: Graph, concepts: Collection[ConceptId], *, callers: bool) -> list[Tie]:
    edges = graph.edges_from(concepts) + graph.edges_to(concepts, derived=callers)
    inside = set(concepts)
    kept = {
        edge.key: edge
        for edge in edges
        if edge.rel in REL_WEIGHTS and (callers or edge.source in inside or edge.rel == "co_changes")
    }
    nodes = graph.nodes({end for edge in kept.values() for end in (edge.source, edge.target)})
    ties = (Tie(edge, nodes[edge.source], nodes[edge.target]) for edge in kept.values())
    in_code = (tie for tie in ties if tie.source.code and tie.target.code)
    return [tie for tie in in_code if file_of(tie.source) != file_of(tie.target)]


def _by_file(ties: Sequence[Tie]) -> _Ties:
    found: dict[str, dict[str, list[Tie]]] = {}
    for tie in ties:
        ends = file_of(tie.source), file_of(tie.target)
        for here, there in (ends, ends[::-1]):
            found.setdefault(here, {}).setdefault(there, []).append(tie)
    return found


def _page_rank(ties: _Ties, seeds: Mapping[str, float]) -> dict[str, float]:
    """A hub gathers rank from every side, so each file's is damped by its number of neighbours."""
    steps: dict[str, list[tuple[str, float]]] = {}
    for here, others in ties.items():
        weights = {
            there: sum({tie.edge.rel: tie.weight for tie in between}.values())
            for there, between in others.items()
        }
        total = sum(weights.values())
        steps[here] = [(there, ONWARD * weight / total) for there, weight in weights.items()]
    ranks = dict(seeds)
    for _ in range(_ROUNDS):
        moved = defaultdict(float, seeds)
        for here, rank in ranks.items():
            for there, chance in steps.get(here, ()):
                moved[there] += rank * chance
        ranks = moved
    return {path: rank / len(ties[path]) ** HUB_DAMPING for path, rank in ranks.items() if path in ties}


def _leading_tie(
    ties: Mapping[str, Sequence[Tie]], nearer: Collection[str], ranks: Mapping[str, float]
) -> Tie:
    ways = [(ranks[other] * tie.weight, tie) for other in ties if other in nearer for tie in ties[other]]
    return max(ways, key=lambda way: way[0])[1]
