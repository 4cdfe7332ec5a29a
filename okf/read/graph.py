"""The Graph seam: every query is written once, against this."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol

from okf.format.model import Document, Edge, Node
from okf.format.names import ConceptId, Name


class Text(NamedTuple):
    """What search looks at, as it was written. Tags are one to a line."""

    concept: ConceptId
    type: str
    title: str
    description: str
    tags: str
    body: str


class Graph(Protocol):
    """Each method takes a whole batch, so that a walk costs one round trip a level.

    Lists come sorted: nodes by id, edges by `Edge.key`. An Edge concept can be found as a node, but is
    never the end of an edge.
    """

    def nodes(self, concepts: Collection[ConceptId]) -> Mapping[ConceptId, Node]:
        """Those of the concepts that exist."""

    def named(self, names: Collection[Name]) -> Mapping[Name, Sequence[Node]]:
        """The concepts that answer to each name (see `okf.format.names`). Every name is a key."""

    def edges_from(self, concepts: Collection[ConceptId], *, derived: bool = True) -> list[Edge]:
        """`derived` is as in `edges_to`."""

    def edges_to(self, concepts: Collection[ConceptId], *, derived: bool = True) -> list[Edge]:
        """Without `derived`, edges that only the code layer states may be left out."""

    def document(self, concept: ConceptId) -> Document: ...

    def body(self, concept: ConceptId) -> str:
        """The body of `document`, which may be quicker to get alone."""

    def texts(self, terms: Sequence[str]) -> Iterable[Text]:
        """At least every concept whose folded text holds all of these folded terms."""

    def all_nodes(self) -> list[Node]: ...

    def all_edges(self) -> list[Edge]: ...
