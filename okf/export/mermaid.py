"""A graph as a Mermaid flowchart."""

import re

from okf.query.lookup import Subgraph

_SPECIAL = re.compile(r"[^\w .,/'-]")


def to_mermaid(graph: Subgraph) -> str:
    keys = {card.id: f"n{number}" for number, card in enumerate(graph.nodes)}
    lines = ["flowchart LR"]
    lines += [f'  {keys[card.id]}["{label(card.title)}<br>{label(card.type)}"]' for card in graph.nodes]
    for edge in graph.edges:
        arrow, rel = ("-.->", f"{edge.rel} (inferred)") if edge.basis == "inferred" else ("-->", edge.rel)
        lines.append(f'  {keys[edge.source]} {arrow}|"{label(rel)}"| {keys[edge.target]}')
    return "\n".join(lines) + "\n"


def label(text: str) -> str:
    """Text for a quoted label, with anything that Mermaid could take for markup as an entity code."""
    return _SPECIAL.sub(lambda found: f"#{ord(found[0])};", text)
