"""Concepts and edges, as the rest of okf sees them."""

from typing import Any, Literal

from msgspec import Struct

from okf.format.names import ConceptId, Name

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
