"""The map of a task, as data."""

from typing import Literal

from msgspec import Struct

from okf.format.model import Edge
from okf.query.results import Card, Provenance

Quality = Literal["good", "weak", "none"]
Role = Literal["anchor", "match", "related"]


class Symbol(Struct, frozen=True):
    """Lines are those of the working tree, and `last` is included."""

    name: str
    line: int
    last: int


class File(Struct, frozen=True):
    """Anchors are the best matches. `via` is the edge that led to any other file, if one did."""

    path: str
    score: float
    why: str
    symbols: list[Symbol]
    role: Role
    via: Edge | None


class Knowledge(Card, frozen=True, kw_only=True):
    why: str


class TestFile(Struct, frozen=True):
    """`total` counts the file's tests that reach the anchors' symbols, of which `names` has the first few."""

    path: str
    names: list[str]
    total: int


class Context(Struct, frozen=True):
    """`match` says how well anything matched, and `left_out` counts the entries that the budget cut.

    `nearby` has the best related files for which the limit left no room in `files`.
    """

    match: Quality
    files: list[File]
    nearby: list[File]
    knowledge: list[Knowledge]
    tests: list[TestFile]
    left_out: int
    tokens: int
    budget: int
    markdown: str
    provenance: Provenance
