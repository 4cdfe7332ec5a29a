"""The Graph of a federation: each member's own, with prefixed ids, and the edges between them."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from okf.format.model import Document, Edge, Node
from okf.format.names import ConceptId, Name, member_of, qualified
from okf.query.federation.crossings import Crossings
from okf.read.files import merge_edges
from okf.read.graph import Graph, Text


class FederatedGraph:
    """A name of `okf.format.names.in_member` is asked of that member, and any other of them all."""

    def __init__(self, graphs: Mapping[str, Graph], crossings: Crossings) -> None:
        self._graphs = graphs
        self._crossings = crossings

    def nodes(self, concepts: Collection[ConceptId]) -> Mapping[ConceptId, Node]:
        found = {
            qualified(member, concept): node.in_member(member)
            for member, graph, own in self._by_member(concepts)
            for concept, node in graph.nodes(own).items()
        }
        return {concept: found[concept] for concept in concepts if concept in found}

    def named(self, names: Collection[Name]) -> Mapping[Name, Sequence[Node]]:
        asked: dict[str, list[tuple[Name, Name]]] = {member: [] for member in self._graphs}
        found: dict[Name, list[Node]] = {name: [] for name in names}
        for name in found:
            member, inner = member_of(name)
            for one in asked.keys() & {member} if member else asked:
                asked[one].append((name, inner))
        for member, pairs in asked.items():
            answers = self._graphs[member].named({inner for _, inner in pairs}) if pairs else {}
            for name, inner in pairs:
                found[name] += (node.in_member(member) for node in answers[inner])
        return {name: sorted(nodes, key=lambda node: node.id) for name, nodes in found.items()}

    def edges_from(self, concepts: Collection[ConceptId], *, derived: bool = True) -> list[Edge]:
        inside = [
            edge.in_member(member)
            for member, graph, own in self._by_member(concepts)
            for edge in graph.edges_from(own)
        ]
        return self._with(inside, self._crossings.leaving(concepts, derived=derived))

    def edges_to(self, concepts: Collection[ConceptId], *, derived: bool = True) -> list[Edge]:
        inside = [
            edge.in_member(member)
            for member, graph, own in self._by_member(concepts)
            for edge in graph.edges_to(own, derived=derived)
        ]
        return self._with(inside, self._crossings.entering(concepts, derived=derived))

    def document(self, concept: ConceptId) -> Document:
        member, _, own = concept.partition(":")
        return self._graphs[member].document(own)

    def body(self, concept: ConceptId) -> str:
        member, _, own = concept.partition(":")
        return self._graphs[member].body(own)

    def texts(self, terms: Sequence[str]) -> Iterable[Text]:
        for member, graph in self._graphs.items():
            yield from (text._replace(concept=qualified(member, text.concept)) for text in graph.texts(terms))

    def all_nodes(self) -> list[Node]:
        nodes = (
            node.in_member(member) for member, graph in self._graphs.items() for node in graph.all_nodes()
        )
        return sorted(nodes, key=lambda node: node.id)

    def all_edges(self) -> list[Edge]:
        inside = [
            edge.in_member(member) for member, graph in self._graphs.items() for edge in graph.all_edges()
        ]
        return self._with(
            inside, self._crossings.leaving([node.id for node in self.all_nodes()], derived=True)
        )

    def _by_member(self, concepts: Iterable[ConceptId]) -> Iterator[tuple[str, Graph, list[ConceptId]]]:
        own: dict[str, list[ConceptId]] = {}
        for concept in concepts:
            member, _, inner = concept.partition(":")
            own.setdefault(member, []).append(inner)
        return ((member, self._graphs[member], own[member]) for member in own if member in self._graphs)

    def _with(self, inside: list[Edge], crossing: list[Edge]) -> list[Edge]:
        ends = self.nodes({end for edge in crossing for end in (edge.source, edge.target)})
        return merge_edges(
            inside + [edge for edge in crossing if edge.source in ends and edge.target in ends]
        )
