"""`okf status`: what a bundle holds, and whether it can be trusted to be current."""

from msgspec import Struct

from okf.bundle.layout import Layout
from okf.query.results import Provenance
from okf.query.view import ReadOptions, open_view


class Status(Struct, frozen=True):
    state: str
    bundle: str
    concepts: int
    edges: int
    unreadable: int
    provenance: Provenance


def status(layout: Layout, options: ReadOptions | None = None) -> Status:
    with open_view(layout, options) as view:
        view.freshness = view.source.freshness(find_out=True)
        concepts, edges = len(view.graph.all_nodes()), len(view.graph.all_edges())
        state = "clean" if view.freshness == "fresh" else "drift"
        return Status(state, str(layout.root), concepts, edges, len(view.unreadable()), view.provenance)
