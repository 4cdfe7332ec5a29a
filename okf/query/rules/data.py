"""The rules of the data family."""

from collections.abc import Iterator, Sequence
from functools import cache

from okf.format.model import Node, ends_of
from okf.format.names import ConceptId
from okf.format.record import text_of
from okf.query.findings import Finding
from okf.query.lineage import data_flows
from okf.query.view import View

_LAYERS = ("raw", "bronze", "silver", "gold", "platinum")
_RELATIONS = ("Table", "View", "Dataset")
_DEFINING = ("BusinessObject", "GlossaryTerm")


def findings(view: View, nodes: Sequence[Node]) -> Iterator[Finding]:
    tables = {node.id: node for node in nodes if node.type in _RELATIONS and node.status != "deprecated"}
    edges = view.graph.edges_from(tables) + view.graph.edges_to(tables)
    ends = view.graph.nodes(ends_of(edges))
    flows = data_flows(view, edges)

    @cache
    def layer(table: ConceptId) -> str:
        return text_of(view.graph.document(table).frontmatter.get("layer")).lower()

    for start, end in {flow[:2] for flow in flows if flow[1] in tables and ends[flow[0]].type in _RELATIONS}:
        if layer(start) in _LAYERS and layer(end) in _LAYERS[: _LAYERS.index(layer(start))]:
            message = f"this {layer(end)} table is filled from {ends[start].title}, which is {layer(start)}"
            yield Finding("warning", "layer-order", end + ".md", 1, message)
    filled = {end for _, end, _ in flows}
    defined = {edge.target for edge in edges if ends[edge.source].type in _DEFINING}
    defined |= {edge.source for edge in edges if ends[edge.target].type in _DEFINING}
    for table in (table for table in tables.values() if layer(table.id) == "gold"):
        if not table.description and table.id not in defined:
            message = "a gold table needs a description, or a link with a BusinessObject or GlossaryTerm"
            yield Finding("warning", "gold-without-definition", table.id + ".md", 1, message)
        if table.id not in filled:
            yield Finding(
                "warning", "gold-without-source", table.id + ".md", 1, "nothing fills this gold table"
            )
