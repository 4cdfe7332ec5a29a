"""A Graph confined to the concepts whose source or bundle path matches some globs."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from okf.format.model import Document, Edge, Node
from okf.format.names import ConceptId, Name
from okf.read.graph import Graph, Text


class ConfinedGraph:
    def __init__(self, whole: Graph, matches: Callable[[str], bool], prefix: str) -> None:
        self._whole = whole
        self._matches = matches
        self._prefix = prefix

    def nodes(self, concepts: Collection[ConceptId]) -> Mapping[ConceptId, Node]:
        return {node.id: node for node in self._inside(self._whole.nodes(concepts).values())}

    def named(self, names: Collection[Name]) -> Mapping[Name, Sequence[Node]]:
        return {name: self._inside(nodes) for name, nodes in self._whole.named(names).items()}

    def edges_from(self, concepts: Collection[ConceptId]) -> list[Edge]:
        return self._between(self._whole.edges_from(concepts))

    def edges_to(self, concepts: Collection[ConceptId], *, derived: bool = True) -> list[Edge]:
        return self._between(self._whole.edges_to(concepts, derived=derived))

    def document(self, concept: ConceptId) -> Document:
        return self._whole.document(concept)

    def body(self, concept: ConceptId) -> str:
        return self._whole.body(concept)

    def texts(self, terms: Sequence[str]) -> Iterable[Text]:
        texts = list(self._whole.texts(terms))
        inside = self.nodes([text.concept for text in texts])
        return [text for text in texts if text.concept in inside]

    def all_nodes(self) -> list[Node]:
        return self._inside(self._whole.all_nodes())

    def all_edges(self) -> list[Edge]:
        return self._between(self._whole.all_edges())

    def _inside(self, nodes: Iterable[Node]) -> list[Node]:
        return [node for node in nodes if any(map(self._matches, self._paths(node)))]

    def _paths(self, node: Node) -> Iterable[str]:
        yield from filter(None, (node.path, node.id + ".md", self._prefix and f"{self._prefix}/{node.id}.md"))

    def _between(self, edges: list[Edge]) -> list[Edge]:
        inside = self.nodes({end for edge in edges for end in (edge.source, edge.target)})
        return [edge for edge in edges if edge.source in inside and edge.target in inside]
