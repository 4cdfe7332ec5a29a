"""`okf show`, `okf links` and the whole graph."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from okf.format.model import Edge, ends_of
from okf.format.names import ConceptId
from okf.query.bounds import MOST, in_turns
from okf.query.refs import resolve
from okf.query.results import Card, Provenance
from okf.query.view import View

HOPS = 2


class Shown(Card, frozen=True, kw_only=True):
    frontmatter: dict[str, Any]
    body: str
    provenance: Provenance


class Links(Struct, frozen=True):
    """`nodes` are the other ends of `edges`. The totals count the edges before a limit cut them."""

    root: Card
    edges: list[Edge]
    nodes: list[Card]
    total: int
    outbound_total: int
    inbound_total: int
    provenance: Provenance


class Subgraph(Struct, frozen=True):
    nodes: list[Card]
    edges: list[Edge]
    provenance: Provenance


def show(view: View, ref: str) -> Shown:
    node = resolve(view, ref)
    document = view.graph.document(node.id)
    return Shown.of(
        view.card(node), frontmatter=document.frontmatter, body=document.body, provenance=view.provenance
    )


def links(
    view: View,
    ref: str,
    *,
    inbound: bool = True,
    outbound: bool = True,
    rels: Sequence[str] = (),
    limit: int = MOST,
) -> Links:
    """`limit` cuts each direction."""
    root = resolve(view, ref)
    found = view.graph.edges_from([root.id]) if outbound else []
    if inbound:
        found += [
            edge for edge in view.graph.edges_to([root.id]) if not (outbound and edge.source == root.id)
        ]
    found = [edge for edge in found if not rels or edge.rel in rels]
    leaving = [edge for edge in found if edge.source == root.id]
    arriving = [edge for edge in found if edge.source != root.id]
    edges = [edge for way in (leaving, arriving) for edge in in_turns(way, lambda edge: edge.rel, limit)]
    others = view.graph.nodes(
        sorted({edge.target if edge.source == root.id else edge.source for edge in edges})
    )
    cards = view.cards(others.values())
    return Links(view.card(root), edges, cards, len(found), len(leaving), len(arriving), view.provenance)


def subgraph(view: View, root: str | None = None, *, hops: int = HOPS) -> Subgraph:
    """The whole graph, or what lies within `hops` of `root` in either direction, never through a catalog."""
    if root is None:
        nodes = [node for node in view.graph.all_nodes() if node.type != "Edge"]
        return Subgraph(view.cards(nodes), view.graph.all_edges(), view.provenance)
    frontier = [resolve(view, root).id]
    kept: set[ConceptId] = set(frontier)
    for _ in range(hops):
        edges = view.graph.edges_from(frontier) + view.graph.edges_to(frontier)
        reached = view.graph.nodes(ends_of(edges) - kept)
        kept.update(reached)
        if not (frontier := [node.id for node in reached.values() if node.type != "Catalog"]):
            break
    between = [edge for edge in view.graph.edges_from(kept) if edge.target in kept]
    return Subgraph(view.cards(view.graph.nodes(sorted(kept)).values()), between, view.provenance)
