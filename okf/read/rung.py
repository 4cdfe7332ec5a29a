"""What a rung of the ladder does: it picks candidates. It may pick too many, never too few."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

from okf.bundle.files import read_bytes
from okf.bundle.layout import Layout
from okf.format.model import CODE_PRODUCER, Record
from okf.format.problems import Problem, UnreadableError
from okf.read.graph import Text

if TYPE_CHECKING:
    from okf.format.concept import Concept

Key = str

# A record's keys are its own names, and the names at the ends of its links behind these prefixes.
DERIVED_TO = "derived-to "
TO = "to "
FROM = "from "


class Rung(Protocol):
    def records(self, keys: Collection[Key]) -> Iterable[Record]:
        """At least every record that has one of these keys."""

    def all_records(self) -> Iterable[Record]: ...

    def texts(self, terms: Sequence[str]) -> Iterable[Text]: ...

    def unreadable(self) -> Mapping[str, str]:
        """The files that it has found it cannot read, each with the cause."""


class Entry(NamedTuple):
    """A file as a rung holds it."""

    record: Record
    text: Text


def keys_of(record: Record) -> set[Key]:
    keys = set(record.names)
    to = DERIVED_TO if record.node.generated_by == CODE_PRODUCER else TO
    for link in record.links:
        keys.update([to + name for name in link.targets])
        keys.update([FROM + name for name in link.sources])
    return keys


def load_concept(layout: Layout, path: str) -> "Concept | Problem":
    from okf.format.concept import parse_concept

    try:
        return parse_concept(path[:-3], read_bytes(layout, path), layout.site)
    except UnreadableError as error:
        return Problem("error", error.code, error.line, error.message)
    except OSError as error:
        return Problem("error", "unreadable", 1, error.strerror or "cannot be read")


def load_entry(layout: Layout, path: str) -> Entry | str:
    """A file's entry, or why it cannot be read."""
    concept = load_concept(layout, path)
    if isinstance(concept, Problem):
        return f"line {concept.line}: {concept.message}"
    node = concept.record.node
    text = Text(node.id, node.type, node.title, node.description, "\n".join(node.tags), concept.document.body)
    return Entry(concept.record, text)
