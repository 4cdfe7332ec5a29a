"""A graph as GraphML, which Gephi, yEd, Cytoscape and NetworkX read."""

import re
from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from okf.query.lookup import Subgraph

_KEYS = {
    "node": ("label", "type", "description", "trust", "code", "status", "stale"),
    "edge": ("rel", "basis", "concept"),
}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def to_graphml(graph: Subgraph) -> str:
    root = Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    for holder, names in _KEYS.items():
        for name in names:
            kind = "boolean" if name == "stale" else "string"
            SubElement(root, "key", {"id": name, "for": holder, "attr.name": name, "attr.type": kind})
    body = SubElement(root, "graph", id="okf", edgedefault="directed")
    for card in graph.nodes:
        values = card.title, card.type, card.description, card.trust, card.code, card.status
        _add_data(SubElement(body, "node", id=card.id), (*values, "true" * card.stale))
    for edge in graph.edges:
        element = SubElement(body, "edge", source=edge.source, target=edge.target)
        _add_data(element, (edge.rel, edge.basis, edge.facts.get("concept")))
    indent(root)
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n' + _NOT_XML.sub("\ufffd", tostring(root, "unicode")) + "\n"
    )


def _add_data(element: Element, values: Iterable[object]) -> None:
    for name, value in zip(_KEYS[element.tag], values, strict=True):
        if value:
            SubElement(element, "data", key=name).text = str(value)
