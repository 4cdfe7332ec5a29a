"""What lies around a code concept, and what lies in it."""

from collections.abc import Collection, Iterable, Iterator

from okf.format import names
from okf.format.model import Node
from okf.format.names import ConceptId
from okf.read.graph import Graph

# Logs and saved packs mention many concepts and depend on none.
BYSTANDERS = frozenset(("ContextPack", "WriteEvent"))


def enclosing(graph: Graph, nodes: Collection[Node], *, folders: bool) -> dict[ConceptId, list[Node]]:
    """For each code concept: the class, the file and perhaps the folders around it, innermost first."""
    wanted = {
        node.id: [names.in_member(node.member, name) for name in _enclosing_names(node, folders)]
        for node in nodes
        if node.code
    }
    found = graph.named({name for listed in wanted.values() for name in listed})
    # A store asks other domains for a name that this one lacks, and their files enclose nothing here.
    member = {node.id: node.member for node in nodes}
    return {
        concept: [node for name in listed for node in found[name] if node.member == member[concept]]
        for concept, listed in wanted.items()
    }


def _enclosing_names(node: Node, folders: bool) -> Iterator[names.Name]:
    symbol = node.symbol
    while symbol:
        symbol = symbol.rpartition(".")[0]
        yield names.by_code(f"{node.path}::{symbol}" if symbol else node.path)
    if folders and node.generated_by:
        folder = names.folder_of(names.folder_of(node.local_id) if node.symbol else node.local_id)
        for _ in range(node.path.count("/") + 1):
            yield names.by_id(names.catalog_of(folder))
            folder = names.folder_of(folder)


def contents(graph: Graph, nodes: Iterable[Node]) -> Iterator[tuple[ConceptId, Node]]:
    """All the code that files, classes and source folders stand for, each with the concept that holds it."""
    holders = {node.id: node.id for node in nodes if may_hold_code(node)}
    frontier = list(holders)
    while frontier:
        edges = [edge for edge in graph.edges_from(frontier) if edge.rel in ("contains", "lists")]
        inner = graph.nodes({edge.target for edge in edges} - holders.keys())
        frontier = []
        for edge in edges:
            node = inner.get(edge.target)
            if node and node.id not in holders and (node.code or node.type == "Catalog"):
                holders[node.id] = holders[edge.source]
                frontier += [node.id] * may_hold_code(node)
                if node.code:
                    yield holders[node.id], node


def may_hold_code(node: Node) -> bool:
    return node.type == "Catalog" or (bool(node.code) and node.type not in ("Function", "Method"))
