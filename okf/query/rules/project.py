"""The rules of the project family."""

from collections.abc import Iterator, Sequence

from okf.format.model import Node, ends_of
from okf.format.names import ConceptId
from okf.query.findings import Finding
from okf.query.ties import has_taken_over
from okf.query.view import View

_IN_FORCE = ("accepted", "active", "approved")


def findings(view: View, nodes: Sequence[Node]) -> Iterator[Finding]:
    checked = {node.id for node in nodes if node.type in ("DecisionRecord", "Feature")}
    features = {edge.target for edge in view.graph.edges_from(checked) if edge.rel == "decides"}
    features |= {node.id for node in nodes if node.type == "Feature"}
    edges = [edge for edge in view.graph.edges_to(features) if edge.rel == "decides"]
    replacing = [edge for edge in view.graph.edges_to({e.source for e in edges}) if edge.rel == "supersedes"]
    ends = view.graph.nodes(ends_of((*edges, *replacing)))
    replaced = {e.target for e in replacing if has_taken_over(ends[e.source])}
    deciding: dict[ConceptId, list[ConceptId]] = {}
    for edge in edges:
        decision = ends[edge.source]
        is_in_force = decision.status.lower() in _IN_FORCE and decision.id not in replaced
        if decision.type == "DecisionRecord" and is_in_force and ends[edge.target].type == "Feature":
            deciding.setdefault(edge.target, []).append(decision.id)
    for feature, decisions in deciding.items():
        if len(decisions) > 1:
            message = (
                f"{len(decisions)} accepted decisions decide this feature: {', '.join(decisions[:10])}. "
                "If one replaces another, run `okf link NEW supersedes OLD`"
            )
            yield Finding("warning", "conflicting-decisions", feature + ".md", 1, message)
