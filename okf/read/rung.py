"""What a rung of the ladder does: it picks candidates. It may pick too many, never too few."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeVar

from okf.bundle.files import read_bytes
from okf.bundle.layout import Layout
from okf.format.generated import parse_generated
from okf.format.model import CODE_PRODUCER, Record, Site
from okf.format.names import ConceptId
from okf.format.problems import Problem, UnreadableError
from okf.read.graph import Text

if TYPE_CHECKING:
    from okf.format.concept import Concept

T = TypeVar("T")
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
        for name in link.targets:
            keys.add(to + name)
        for name in link.sources:
            keys.add(FROM + name)
    return keys


def load_concept(layout: Layout, path: str) -> "Concept | Problem":
    return _loaded(layout, path, _parse_concept)


def load_text(layout: Layout, path: str) -> tuple[Record, str] | Problem:
    """A file's record and body, for a caller that needs no more."""
    return _loaded(layout, path, _parse_text)


def load_entry(layout: Layout, path: str) -> Entry | str:
    """A file's entry, or why it cannot be read."""
    loaded = load_text(layout, path)
    if isinstance(loaded, Problem):
        return f"line {loaded.line}: {loaded.message}"
    node = loaded[0].node
    return Entry(
        loaded[0], Text(node.id, node.type, node.title, node.description, "\n".join(node.tags), loaded[1])
    )


def _loaded(layout: Layout, path: str, parse: Callable[[ConceptId, bytes, Site], T]) -> T | Problem:
    try:
        return parse(path[:-3], read_bytes(layout, path), layout.site)
    except UnreadableError as error:
        return Problem("error", error.code, error.line, error.message)
    except OSError as error:
        return Problem("error", "unreadable", 1, error.strerror or "cannot be read")


def _parse_concept(concept: ConceptId, data: bytes, site: Site) -> "Concept":
    from okf.format.concept import parse_concept

    return parse_concept(concept, data, site)


def _parse_text(concept: ConceptId, data: bytes, site: Site) -> tuple[Record, str]:
    if generated := parse_generated(concept, data, site.code_dir):
        return generated
    parsed = _parse_concept(concept, data, site)
    return parsed.record, parsed.document.body
