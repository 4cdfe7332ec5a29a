"""A graph in Graphviz's DOT language."""

from okf.format.markdown import one_line, shorten
from okf.query.lookup import Subgraph

# Graphviz reads entities and backslash escapes in a label.
_IN_LABEL = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
_IN_ID = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r"})
_LABEL_LENGTH = 200


def to_dot(graph: Subgraph) -> str:
    lines = ["digraph okf {", "  rankdir=LR;", "  node [shape=box];"]
    lines += [f"  {_id(card.id)} [label={_label(card.title, card.type)}];" for card in graph.nodes]
    for edge in graph.edges:
        is_guess = edge.basis == "inferred"
        style = f"label={_label(edge.rel + ' (inferred)' * is_guess)}" + ", style=dashed" * is_guess
        lines.append(f"  {_id(edge.source)} -> {_id(edge.target)} [{style}];")
    return "\n".join([*lines, "}"]) + "\n"


def _id(concept: str) -> str:
    return f'"{concept.translate(_IN_ID)}"'


def _label(*lines: str) -> str:
    return (
        '"' + "\\n".join(shorten(one_line(line), _LABEL_LENGTH).translate(_IN_LABEL) for line in lines) + '"'
    )
