"""The fact file: all that the pages know of one bundle.

Concepts are numbered in the order of their ids, and edges in the order of their keys. So the pages sort
by number wherever the command line sorts by text. What many rows share is stated once, in a table.
"""

from collections.abc import Hashable, Iterator
from typing import Generic, Literal, TypeVar

import msgspec
from msgspec import Struct

from okf.errors import InputError
from okf.format.model import Trust
from okf.ontology.family import Flow, Group, Impact, Rel

T = TypeVar("T", bound=Hashable)

Number = int  # of a concept
Token = str | int | tuple[int | str, ...]  # see okf.playground.prose


class Table(Generic[T]):
    """Numbers each distinct value as it first comes."""

    def __init__(self) -> None:
        self._numbers: dict[T, int] = {}

    def number(self, value: T) -> int:
        return self._numbers.setdefault(value, len(self._numbers))

    def __iter__(self) -> Iterator[T]:
        return iter(self._numbers)


class About(Struct, frozen=True):
    """`flags` make a command read what the pages hold. `live`: the source tree was read too."""

    name: str
    flags: list[str]
    live: bool
    notices: list[str]
    defaults: dict[str, int]


class Kind(Struct, frozen=True):
    """All that a concept has in common with others."""

    type: str
    family: str
    group: Group
    trust: Trust
    status: str
    stale: bool
    criticality: int
    holds_code: bool
    is_constructor: bool
    is_bystander: bool


class Concept(Struct, frozen=True, array_like=True, omit_defaults=True):
    """`folder` and `path` number `Concepts.places`. A `name` or `symbol` of None is the title."""

    kind: int
    folder: int
    title: str
    description: str = ""
    name: str | None = None
    path: int | None = None
    symbol: str | None = None


class Concepts(Struct, frozen=True):
    kinds: list[Kind]
    places: list[str]
    rows: list[Concept]


class EdgeKind(Struct, frozen=True):
    """`size` is the characters that a pack spends on naming it."""

    rel: str
    basis: str
    flow: Flow
    is_free: bool
    size: int


class EdgeNote(Struct, frozen=True, array_like=True):
    edge: int
    concept: Number | None
    facts: str


class Edges(Struct, frozen=True):
    """A row for each concept: the kind and the target of each edge that leaves it, by turns."""

    kinds: list[EdgeKind]
    notes: list[EdgeNote]
    rows: list[list[int]]


class Around(Struct, frozen=True):
    """A row for each concept, which numbers `chains`: the class, file and folders around it."""

    chains: list[tuple[Number, ...]]
    rows: list[int]


class Packing(Struct, frozen=True, array_like=True, omit_defaults=True):
    """A concept's rank within a hop, and the characters that it takes in each role in a pack."""

    rank: int
    as_root: int
    as_card: int
    as_label: int
    as_quote: int = 0


class Text(Struct, frozen=True, array_like=True, omit_defaults=True):
    """`lines` holds the first and last line of each definition, where the source was asked for."""

    prose: list[Token]
    fields: str = ""
    lines: tuple[tuple[int, int], ...] = ()


class Texts(Struct, frozen=True):
    rows: list[Text]
    sources: dict[str, str]


class Health(Struct, frozen=True):
    """`hubs` holds each concept with the number of edges that reach it."""

    bases: dict[str, int]
    hubs: list[tuple[Number, int]]
    orphans: list[Number]


class DeclaredType(Struct, frozen=True, array_like=True):
    name: str
    tier: Impact
    catalog: str
    group: Group


class Family(Struct, frozen=True):
    """`owners` are the actors to whom the settings give it."""

    name: str
    description: str
    owners: list[str]
    captures: list[str]
    skill: str
    skill_description: str
    types: list[DeclaredType]
    rels: dict[str, Rel]


class Use(Struct, frozen=True, array_like=True):
    """How often a rel joins two types, each with its family. `fault` says why it may not."""

    rel: str
    source: tuple[str, str]
    target: tuple[str, str]
    count: int
    fault: str


class Vocabulary(Struct, frozen=True):
    families: list[Family]
    uses: list[Use]


class TraceLink(Struct, frozen=True):
    rel: str
    code: str
    concept: Number | None
    status: str
    remark: str


class TracedRequirement(Struct, frozen=True):
    feature: str
    id: str
    concept: Number
    links: list[TraceLink]


class Facts(Struct, frozen=True):
    format: Literal[1]
    about: About
    concepts: Concepts
    edges: Edges
    around: Around
    packing: list[Packing]
    texts: Texts
    health: Health
    vocabulary: Vocabulary
    traces: list[TracedRequirement]


def encode_facts(facts: Facts) -> bytes:
    return msgspec.json.encode(facts) + b"\n"


def decode_facts(text: str, file: str) -> Facts:
    try:
        facts = msgspec.json.decode(text, type=Facts)
    except (msgspec.DecodeError, RecursionError) as error:
        problem = str(error)
    else:
        parallel = (facts.concepts.rows, facts.edges.rows, facts.around.rows, facts.packing, facts.texts.rows)
        if len({len(rows) for rows in parallel}) == 1:
            return facts
        problem = "its tables differ in length"
    raise InputError(
        "bad-facts", f"{file}: not a fact file ({problem}). Write one with `okf playground --extract FILE`"
    )
