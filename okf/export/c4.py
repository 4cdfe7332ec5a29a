"""The container view of C4, in Mermaid: what runs or stores data, and what each talks to."""

import re
from collections.abc import Callable, Mapping
from posixpath import dirname

from okf.format.names import ConceptId
from okf.format.record import text_of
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
_BY_ROLE = {"database": "ContainerDb", "cache": "ContainerDb", "queue": "ContainerQueue"}
_NOT_TALK = ("links_to", "related_to", "lists", "maps_to", "c4_contains")
_SPECIAL = re.compile(r"[^\w .,/@'-]")

Fields = Mapping[str, object]


def to_c4(graph: Subgraph, fields_of: Callable[[ConceptId], Fields]) -> str:
    """`fields_of` gives a concept's frontmatter, which says what it is deployed with and what role it has."""
    cards = [card for card in graph.nodes if card.type in _SHAPES]
    keys = {card.id: f"c{number}" for number, card in enumerate(cards)}
    groups: dict[str, list[str]] = {}
    for card in cards:
        fields = fields_of(card.id)
        shape = _BY_ROLE.get(text_of(fields.get("role")), _SHAPES[card.type])
        line = f'  {shape}({keys[card.id]}, "{_label(card.title)}", "{card.type}")'
        groups.setdefault(_deployment(fields), []).append(line)
    lines = ["C4Container", "  title Containers", *groups.pop("", ())]
    for number, (name, members) in enumerate(sorted(groups.items())):
        lines += [
            f'  Container_Boundary(b{number}, "{_label(name)}") {{',
            *("  " + m for m in members),
            "  }",
        ]
    rels: dict[tuple[str, str], list[str]] = {}
    for edge in graph.edges:
        if edge.source in keys and edge.target in keys and edge.rel not in _NOT_TALK:
            said = _label(edge.rel.replace("_", " ")) + ", inferred" * (edge.basis == "inferred")
            rels.setdefault((keys[edge.source], keys[edge.target]), []).append(said)
    lines += [f'  Rel({source}, {target}, "{" / ".join(said)}")' for (source, target), said in rels.items()]
    return "\n".join(lines) + "\n"


def _deployment(fields: Fields) -> str:
    """What a captured container is deployed with, since one system is often described in several ways."""
    source, kind, namespace = (text_of(fields.get(key)) for key in ("source_file", "kind", "namespace"))
    if kind == "compose" or source.endswith(".tf"):
        return f"{'Compose' if kind == 'compose' else 'Terraform'} in {dirname(source) or 'the root'}"
    return f"Kubernetes {namespace}".strip() if kind and source.endswith((".yaml", ".yml")) else ""


def _label(text: str) -> str:
    """Mermaid's C4 syntax has no escapes, so what could be markup becomes a space."""
    return _SPECIAL.sub(" ", text)
