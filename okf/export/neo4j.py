"""A graph as the two CSV files of `neo4j-admin database import`."""

import csv
import io
import json
from collections.abc import Iterable, Sequence

from okf.format.names import qualified
from okf.query.lookup import Subgraph

_NODE_HEADER = ("id:ID", "domain", "type", "title", "description", "trust", "code", "status", ":LABEL")
_EDGE_HEADER = (":START_ID", ":END_ID", ":TYPE", "basis", "facts")


def to_neo4j(graph: Subgraph, domain: str) -> dict[str, str]:
    """Each file by its name. Ids start with the domain, so several bundles can be imported together."""
    nodes = (
        (
            qualified(domain, card.id),
            *(domain, card.type, card.title, card.description, card.trust, card.code, card.status),
            "Concept;" + card.type.replace(";", "_"),  # a semicolon would start another label
        )
        for card in graph.nodes
    )
    edges = (
        (edge.source, edge.target, edge.rel, edge.basis, json.dumps(edge.facts) if edge.facts else None)
        for edge in (own.in_member(domain) for own in graph.edges)
    )
    return {"nodes.csv": _csv(_NODE_HEADER, nodes), "edges.csv": _csv(_EDGE_HEADER, edges)}


def _csv(header: Sequence[str], rows: Iterable[Sequence[str | None]]) -> str:
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows([header, *rows])
    return out.getvalue()
