"""Concepts and edges, as the rest of okf sees them."""

from collections.abc import Iterable
from typing import Any, Literal

from msgspec import Struct, structs

from okf.format.names import ConceptId, Name, qualified

Trust = Literal["unverified", "machine-confirmed", "human-reviewed"]

CODE_PRODUCER = "process:okf-code"
HISTORY_PRODUCER = "process:okf-history"
PACK_PRODUCER = "process:okf-pack"
CODE_TYPES = frozenset(
    ("SourceFile", "Class", "Function", "Method", "Interface", "TypeAlias", "Constant", "Test")
)


class Node(Struct, frozen=True, array_like=True, gc=False):
    """A concept without its body and its links."""

    id: ConceptId
    type: str
    title: str
    description: str = ""
    trust: Trust = "unverified"
    tags: tuple[str, ...] = ()
    status: str = ""
    family: str = ""
    code: str = ""  # `path` or `path::Name`, on code concepts only
    generated_by: str = ""
    stale_after: str = ""
    member: str = ""  # in a federation or a store, where `id` is `member:id` and `code` takes no prefix

    @property
    def ref(self) -> str:
        """What to type to name this concept."""
        return qualified(self.member, self.code) if self.code else self.id

    @property
    def local_id(self) -> ConceptId:
        """Its id in its own bundle."""
        return self.id[len(self.member) + 1 :] if self.member else self.id

    def in_member(self, member: str) -> "Node":
        """As a federation has it. Without a member, as its own bundle does."""
        return structs.replace(self, id=qualified(member, self.local_id), member=member)

    @property
    def path(self) -> str:
        """The source file of a code concept."""
        return self.code.partition("::")[0]

    @property
    def symbol(self) -> str:
        return self.code.partition("::")[2]


class Edge(Struct, frozen=True, rename={"source": "from", "target": "to"}):
    """One edge of the graph. `facts` are its own: an anchor, a confidence, the Edge `concept` and so on."""

    source: ConceptId
    target: ConceptId
    rel: str
    basis: str
    facts: dict[str, Any] = {}

    @property
    def key(self) -> tuple[ConceptId, str, ConceptId]:
        return self.source, self.rel, self.target

    def in_member(self, member: str) -> "Edge":
        """An edge of one bundle, as a federation has it."""
        facts = self.facts
        if "concept" in facts:
            facts = facts | {"concept": qualified(member, facts["concept"])}
        return Edge(
            qualified(member, self.source), qualified(member, self.target), self.rel, self.basis, facts
        )


def ends_of(edges: Iterable[Edge]) -> set[ConceptId]:
    return {end for edge in edges for end in (edge.source, edge.target)}


class Link(Struct, frozen=True, array_like=True, omit_defaults=True):
    """An edge as one file states it. Each end is a list of names, and the first that is known decides."""

    targets: tuple[Name, ...]
    rel: str
    basis: str
    facts: dict[str, Any] | None = None
    sources: tuple[Name, ...] = ()  # none: the concept that states it


class Record(Struct, frozen=True, array_like=True):
    """What the graph needs of one file."""

    node: Node
    names: tuple[Name, ...]
    links: tuple[Link, ...]


class Document(Struct, frozen=True):
    """A concept's text."""

    frontmatter: dict[str, Any]
    body: str


class Site(Struct, frozen=True):
    """Where a bundle stands in its repository, which decides what its links mean."""

    prefix: str = ""  # the bundle's path from the repository root
    code_dir: str = "code"
