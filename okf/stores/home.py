"""A store's Graph as one of its domains sees it: its own ids have no prefix, as in its files."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from okf.format.model import Document, Edge, Node
from okf.format.names import FEDERATED, ConceptId, Name, in_member, qualified
from okf.read.graph import Text
from okf.stores.graph import StoreGraph


class HomeGraph:
    def __init__(self, whole: StoreGraph, home: str, domains: Collection[str]) -> None:
        self._whole = whole
        self._home = home
        self._others = set(domains) - {home}

    def nodes(self, concepts: Collection[ConceptId]) -> Mapping[ConceptId, Node]:
        return {node.id: node for node in map(self._node, self._whole.nodes(self._full(concepts)).values())}

    def named(self, names: Collection[Name]) -> Mapping[Name, Sequence[Node]]:
        """A name without a member is asked of the other domains only if this one does not know it."""
        keys = {name: name if name.startswith(FEDERATED) else in_member(self._home, name) for name in names}
        here = self._whole.named(keys.values())
        beyond = self._whole.named([name for name, key in keys.items() if not here[key]])
        return {name: self._nodes(here[key] or beyond[name]) for name, key in keys.items()}

    def edges_from(self, concepts: Collection[ConceptId], *, derived: bool = True) -> list[Edge]:
        return self._edges(self._whole.edges_from(self._full(concepts), derived=derived))

    def edges_to(self, concepts: Collection[ConceptId], *, derived: bool = True) -> list[Edge]:
        return self._edges(self._whole.edges_to(self._full(concepts), derived=derived))

    def document(self, concept: ConceptId) -> Document:
        return self._whole.document(self._full([concept])[0])

    def body(self, concept: ConceptId) -> str:
        return self._whole.body(self._full([concept])[0])

    def texts(self, terms: Sequence[str]) -> Iterable[Text]:
        return (text._replace(concept=self._bare(text.concept)) for text in self._whole.texts(terms))

    def all_nodes(self) -> list[Node]:
        return self._nodes(self._whole.all_nodes())

    def all_edges(self) -> list[Edge]:
        return self._edges(self._whole.all_edges())

    def _full(self, concepts: Iterable[ConceptId]) -> list[ConceptId]:
        return [
            one if ":" in one and one.partition(":")[0] in self._others else qualified(self._home, one)
            for one in concepts
        ]

    def _bare(self, concept: ConceptId) -> ConceptId:
        return concept.removeprefix(self._home + ":")

    def _node(self, node: Node) -> Node:
        return node.in_member("") if node.member == self._home else node

    def _nodes(self, nodes: Iterable[Node]) -> list[Node]:
        return sorted(map(self._node, nodes), key=lambda node: node.id)

    def _edges(self, edges: Iterable[Edge]) -> list[Edge]:
        return sorted(map(self._edge, edges), key=lambda edge: edge.key)

    def _edge(self, edge: Edge) -> Edge:
        facts = edge.facts
        if "concept" in facts:
            facts = facts | {"concept": self._bare(facts["concept"])}
        return Edge(self._bare(edge.source), self._bare(edge.target), edge.rel, edge.basis, facts)
