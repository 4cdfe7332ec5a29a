"""The decisions that govern some code."""

from typing import NamedTuple

from okf.format.markdown import code_span
from okf.format.model import Node
from okf.format.names import ConceptId
from okf.hosts.economy import card_lines
from okf.query.around import contents, enclosing
from okf.query.ties import is_in_force
from okf.query.view import View


class Ruling(NamedTuple):
    decision: Node
    code: Node


def rulings_on(view: View, code: Node) -> list[Ruling]:
    """What governs the code, anything in it or anything around it, and the decisions that link to those.

    The nearest come first. A decision that was withdrawn governs nothing.
    """
    inside = (node for _, node in contents(view.graph, [code]))
    around = enclosing(view.graph, [code], folders=True).get(code.id, ())
    targets = {node.id: node for node in (code, *inside, *around)}
    nearness = {concept: place for place, concept in enumerate(targets)}
    edges = view.graph.edges_to(targets, derived=False)
    sources = view.graph.nodes({edge.source for edge in edges})
    best: dict[ConceptId, Ruling] = {}
    for edge in sorted(edges, key=lambda edge: (edge.rel != "governs", nearness[edge.target])):
        source = sources[edge.source]
        governs = edge.rel == "governs" or source.type in ("DecisionRecord", "Decision")
        if governs and is_in_force(source):
            best.setdefault(source.id, Ruling(source, targets[edge.target]))
    return list(best.values())


def ruling_lines(view: View, rulings: list[Ruling]) -> list[str]:
    lines = card_lines(view.cards(ruling.decision for ruling in rulings))
    return [
        f"- on {code_span(code.symbol or code.path or code.title)}: {line.removeprefix('- ')}"
        for (_, code), line in zip(rulings, lines, strict=True)
    ]
