"""`okf lineage`: where data comes from, and where it goes."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from msgspec import Struct

from okf.format.model import Edge, ends_of
from okf.format.names import ConceptId
from okf.query.refs import resolve
from okf.query.results import Card, Provenance
from okf.query.view import View

DEPTH, LIMIT = 10, 200

# Data moves along the first, and against the second.
_ALONG = frozenset(
    ("feeds", "transforms_to", "writes_to", "promotes_to", "lands_as", "lands_into", "refreshes")
)
_AGAINST = frozenset(
    ("reads_from", "queries", "sourced_from", "derived_from", "visualizes", "consumes_stream", "ingests_from")
)


class Hop(Card, frozen=True, kw_only=True):
    depth: int
    via: Edge
    parent: ConceptId


class Lineage(Struct, frozen=True):
    """`cut` is true if the depth or the limit left something out. The totals are within the depth."""

    root: Card
    upstream: list[Hop]
    downstream: list[Hop]
    upstream_total: int
    downstream_total: int
    cut: bool
    provenance: Provenance


class _Step(NamedTuple):
    concept: ConceptId
    depth: int
    via: Edge
    parent: ConceptId


def data_flows(view: View, edges: Iterable[Edge]) -> list[tuple[ConceptId, ConceptId, Edge]]:
    """Those of the edges that carry data, each with where it moves from and to."""
    edges = [edge for edge in edges if edge.rel in _ALONG | _AGAINST or edge.rel == "ingested_by"]
    nodes = view.graph.nodes(ends_of(edges))
    flows = []
    for edge in edges:
        source, target = nodes[edge.source], nodes[edge.target]
        is_along = edge.rel in _ALONG or (
            edge.rel == "ingested_by" and source.type in ("SourceSystem", "Stream")
        )
        if not {"Layer", "LineagePath"} & {source.type, target.type}:  # these describe flows, and carry none
            flows.append((edge.source, edge.target, edge) if is_along else (edge.target, edge.source, edge))
    return flows


def lineage(
    view: View, ref: str, *, up: bool = True, down: bool = True, depth: int = DEPTH, limit: int = LIMIT
) -> Lineage:
    root = resolve(view, ref)
    upstream = _follow(view, root.id, "up", depth + 1) if up else []
    downstream = _follow(view, root.id, "down", depth + 1) if down else []
    above, below = ([step for step in steps if step.depth <= depth] for steps in (upstream, downstream))
    return Lineage(
        root=view.card(root),
        upstream=_hops(view, above[:limit]),
        downstream=_hops(view, below[:limit]),
        upstream_total=len(above),
        downstream_total=len(below),
        cut=len(above[:limit]) + len(below[:limit]) < len(upstream) + len(downstream),
        provenance=view.provenance,
    )


def _follow(view: View, root: ConceptId, way: Literal["up", "down"], depth: int) -> list[_Step]:
    steps: list[_Step] = []
    seen, frontier = {root}, {root}
    for level in range(1, depth + 1):
        flows = data_flows(view, view.graph.edges_from(frontier) + view.graph.edges_to(frontier))
        pairs = [(end, start, edge) if way == "up" else (start, end, edge) for start, end, edge in flows]
        # A table reads the columns that choose its rows, but its own chain is one of tables.
        kinds = {
            node.id: node.type for node in view.graph.nodes({far for _, far, _ in pairs} | frontier).values()
        }
        reached = set()
        for near, far, edge in sorted(pairs, key=lambda pair: pair[:2]):
            is_detail = kinds[far] == "Column" != kinds.get(near) and way == "up"
            if near in frontier and far not in seen and not is_detail:
                seen.add(far)
                reached.add(far)
                steps.append(_Step(far, level, edge, near))
        if not (frontier := reached):
            break
    return steps


def _hops(view: View, steps: list[_Step]) -> list[Hop]:
    nodes = view.graph.nodes([step.concept for step in steps])
    cards = view.cards(nodes[step.concept] for step in steps)
    return [
        Hop.of(card, depth=depth, via=via, parent=parent)
        for card, (_, depth, via, parent) in zip(cards, steps, strict=True)
    ]
