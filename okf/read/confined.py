"""A Graph confined to the concepts whose source or bundle path matches some globs."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from okf.format.markdown import BEGIN, END, relative_url, split_block
from okf.format.model import Document, Edge, Node, ends_of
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

    def edges_from(self, concepts: Collection[ConceptId], *, derived: bool = True) -> list[Edge]:
        return self._between(self._whole.edges_from(concepts, derived=derived))

    def edges_to(self, concepts: Collection[ConceptId], *, derived: bool = True) -> list[Edge]:
        return self._between(self._whole.edges_to(concepts, derived=derived))

    def document(self, concept: ConceptId) -> Document:
        document, hidden = self._whole.document(concept), self._hidden_from([concept]).get(concept, [])
        fields, targets = dict(document.frontmatter), [f"/{target}.md" for target in hidden]
        if isinstance(links := fields.get("links"), list):
            fields["links"] = [e for e in links if not (isinstance(e, dict) and e.get("target") in targets)]
        return Document(fields, _unlisted(concept, document.body, hidden))

    def body(self, concept: ConceptId) -> str:
        return _unlisted(concept, self._whole.body(concept), self._hidden_from([concept]).get(concept, []))

    def texts(self, terms: Sequence[str]) -> Iterable[Text]:
        texts = list(self._whole.texts(terms))
        inside = self.nodes([text.concept for text in texts])
        hidden = self._hidden_from(list(inside))
        return [
            text._replace(body=_unlisted(text.concept, text.body, hidden.get(text.concept, [])))
            for text in texts
            if text.concept in inside
        ]

    def all_nodes(self) -> list[Node]:
        return self._inside(self._whole.all_nodes())

    def all_edges(self) -> list[Edge]:
        return self._between(self._whole.all_edges())

    def _hidden_from(self, concepts: Collection[ConceptId]) -> dict[ConceptId, list[ConceptId]]:
        """What each concept points at that lies outside."""
        edges = self._whole.edges_from(concepts)
        inside = self.nodes({edge.target for edge in edges})
        hidden: dict[ConceptId, list[ConceptId]] = {}
        for edge in edges:
            if edge.target not in inside:
                hidden.setdefault(edge.source, []).append(edge.target)
        return hidden

    def _inside(self, nodes: Iterable[Node]) -> list[Node]:
        return [node for node in nodes if any(map(self._matches, self._paths(node)))]

    def _paths(self, node: Node) -> Iterable[str]:
        yield from filter(None, (node.path, node.id + ".md", self._prefix and f"{self._prefix}/{node.id}.md"))

    def _between(self, edges: list[Edge]) -> list[Edge]:
        inside = self.nodes(ends_of(edges))
        return [edge for edge in edges if edge.source in inside and edge.target in inside]


def _unlisted(concept: ConceptId, body: str, hidden: Collection[ConceptId]) -> str:
    """A body whose generated lists lack these concepts. What people wrote stays."""
    if not hidden or not (parts := split_block(body)):
        return body
    urls = {relative_url(concept, target + ".md") for target in hidden}
    lines = parts.block.splitlines(keepends=True)
    kept = "".join(line for line in lines if urls.isdisjoint(re.findall(r"\]\(([^()\s]+)\)", line)))
    return f"{parts.before}{BEGIN}\n{kept}{END}\n{parts.after}"
