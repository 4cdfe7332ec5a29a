"""The container view of C4, in Mermaid: what runs or stores data, and what each talks to."""

import re

from okf.query.lookup import Subgraph

_SHAPES = {
    **dict.fromkeys(
        ("Service", "Deployment", "Job", "ServerlessFunction", "SoftwareContainer", "Bff"), "Container"
    ),
    **dict.fromkeys(
        ("WebApp", "MobileApp", "DesktopApp", "AdminApp", "LoadBalancer", "ApiGateway"), "Container"
    ),
    **dict.fromkeys(
        ("Database", "DataStore", "Cache", "ObjectStorage", "SearchIndex", "VectorStore"), "ContainerDb"
    ),
    **dict.fromkeys(("MessageQueue", "Topic", "EventStream"), "ContainerQueue"),
    "ExternalSystem": "System_Ext",
    "Person": "Person",
}
_NOT_TALK = ("links_to", "related_to", "lists", "maps_to", "c4_contains")
_SPECIAL = re.compile(r"[^\w .,/@'-]")


def to_c4(graph: Subgraph) -> str:
    cards = [card for card in graph.nodes if card.type in _SHAPES]
    keys = {card.id: f"c{number}" for number, card in enumerate(cards)}
    lines = ["C4Container", "  title Containers"]
    lines += [
        f'  {_SHAPES[card.type]}({keys[card.id]}, "{_label(card.title)}", "{card.type}")' for card in cards
    ]
    rels: dict[tuple[str, str], list[str]] = {}
    for edge in graph.edges:
        if edge.source in keys and edge.target in keys and edge.rel not in _NOT_TALK:
            said = _label(edge.rel.replace("_", " ")) + ", inferred" * (edge.basis == "inferred")
            rels.setdefault((keys[edge.source], keys[edge.target]), []).append(said)
    lines += [f'  Rel({source}, {target}, "{" / ".join(said)}")' for (source, target), said in rels.items()]
    return "\n".join(lines) + "\n"


def _label(text: str) -> str:
    """Mermaid's C4 syntax has no escapes, so what could be markup becomes a space."""
    return _SPECIAL.sub(" ", text)
