"""The files that history ties to some code, as the graph holds them. They are hints, and never walked."""

from collections.abc import Sequence

from msgspec import Struct

from okf.format.model import Node
from okf.format.names import by_code, in_member, qualified
from okf.query.view import View


class CoChange(Struct, frozen=True, rename={"partner": "with"}):
    """`path` and `partner` share `commits` commits."""

    path: str
    partner: str
    commits: int


def recorded_co_changes(view: View, changed: Sequence[Node]) -> list[CoChange]:
    """Files outside the change that often change with a file in it, most often first."""
    named = view.graph.named({in_member(node.member, by_code(node.path)) for node in changed if node.code})
    files = {node.id: node for found in named.values() for node in found}
    edges = [*view.graph.edges_from(files, derived=False), *view.graph.edges_to(files, derived=False)]
    ways = [
        (here, there, edge.facts.get("commits"))
        for edge in edges
        if edge.rel == "co_changes"
        for here, there in ((edge.source, edge.target), (edge.target, edge.source))
        if there not in files
    ]
    others = view.graph.nodes({there for _, there, _ in ways})
    found = [
        CoChange(_file_of(others[there]), _file_of(files[here]), count if isinstance(count, int) else 0)
        for here, there, count in ways
    ]
    return sorted(found, key=lambda one: (-one.commits, one.path, one.partner))


def _file_of(node: Node) -> str:
    return qualified(node.member, node.path) if node.code else node.id
