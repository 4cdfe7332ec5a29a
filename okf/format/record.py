"""What the graph keeps of a concept: the names that it answers to, and its links."""

from collections.abc import Iterator, Mapping
from typing import Any

from okf.format import names
from okf.format.markdown import one_line
from okf.format.model import Link, Node, Record
from okf.format.names import ConceptId, Name

_KEY_FIELDS = (
    "id",
    "worklog_id",
    "requirement_id",
    "external_id",
    "source_hash",
    "claim_key",
    "evidence_key",
    "finding_key",
)


def record_of(node: Node, fields: Mapping[str, Any], links: list[Link]) -> Record:
    listing = () if node.type == "Edge" else _listing(node.id)
    return Record(node, tuple(dict.fromkeys(_names(node, fields))), (*links, *listing))


def text_of(value: object) -> str:
    return one_line(str(value)) if isinstance(value, str | int | float) else ""


def _names(node: Node, fields: Mapping[str, Any]) -> Iterator[Name]:
    yield names.by_id(node.id)
    if node.code:
        yield names.by_code(node.code)
        yield names.by_symbol(node.title)
        if not node.symbol:
            yield names.by_symbol(node.path.rpartition("/")[2])
        yield names.by_symbol(names.dotted(node.code).rpartition(".")[2])
        return
    yield names.by_title(node.title)
    yield names.by_title(node.id.rpartition("/")[2])
    folders = node.id.split("/")[:-1]
    for field in _KEY_FIELDS:
        if key := text_of(fields.get(field)):
            yield names.by_key(key)
            if len(folders) > 1 and folders[0] == "trace":
                yield names.by_key(f"{folders[1]}/{key}")


def _listing(concept: ConceptId) -> Iterator[Link]:
    """Each file states its own place in the catalog, so the graph is right while the catalog's text lags."""
    if catalog := names.parent_catalog(concept):
        yield Link((names.by_id(concept),), "lists", "resolved", None, (names.by_id(catalog),))
