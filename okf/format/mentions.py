"""Every place where a concept file points at something, in each dialect."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from okf.format.body import find_links
from okf.format.model import Site
from okf.format.names import ConceptId
from okf.format.record import text_of
from okf.format.targets import Target, field_target, path_target, wiki_target

FieldPath = tuple[str | int, ...]

MAX_RELS = 16  # in one entry
TARGET_KEYS = ("target", "to", "href")
_ENTRY_KEYS = frozenset((*TARGET_KEYS, "rel", "type"))
_AGENT_FIELDS = (
    *("compensation", "entry", "failure_policy", "input_schema", "instructions", "knowledge"),
    *("loop_policy", "output_schema", "retry_policy", "scratchpad", "state_schema", "target"),
    *("judge_pool", "nodes", "retrievals", "rubrics", "worker_pool"),
)


class Mention(NamedTuple):
    """One pointer. Without a `rel` it is checked, but is no edge."""

    text: str
    target: Target
    rel: str
    field: FieldPath = ()  # where in the frontmatter; empty for the body
    line: int = 0  # of the file, for a body link
    facts: dict[str, Any] | None = None
    may_be_words: bool = False  # so that naming nothing is no fault


def in_body(body: str, first_line: int, source: ConceptId, site: Site) -> Iterator[Mention]:
    for link in find_links(body):
        locate = wiki_target if link.kind == "wikilink" else path_target
        rel = "" if link.kind == "image" else "links_to"
        yield Mention(
            link.destination, locate(link.destination, source, site), rel, (), first_line + link.line
        )


def in_fields(fields: Mapping[str, Any], source: ConceptId, site: Site) -> Iterator[Mention]:
    for text, rel, field, facts in (*_link_entries(fields), *_path_fields(fields)):
        yield Mention(text, field_target(text.strip(), source, site), rel, field, 0, facts)
    for value, rel, field in _path_values(fields):
        if rel == "derived_from" and isinstance(value, str) and _may_be_id(value):
            yield Mention(value, Target(field_target(value, source, site).names), rel, field, 0, None, True)


def malformed_entries(fields: Mapping[str, Any]) -> Iterator[FieldPath]:
    for entry, field in _items(fields.get("links"), "links"):
        if not isinstance(entry, str) and (not _target_key(entry) or len(_rels(entry)) > MAX_RELS):
            yield field


_Found = tuple[str, str, FieldPath, dict[str, Any] | None]


def _link_entries(fields: Mapping[str, Any]) -> Iterator[_Found]:
    for entry, field in _items(fields.get("links"), "links"):
        if isinstance(entry, str):
            yield entry, "related_to", field, None
        elif key := _target_key(entry):
            facts = {name: value for name, value in entry.items() if name not in _ENTRY_KEYS}
            for rel in _rels(entry)[:MAX_RELS] or ["related_to"]:
                yield str(entry[key]), rel, (*field, key), facts or None
    if isinstance(by_rel := fields.get("rel"), dict):
        for rel, targets in by_rel.items():
            for text, field in _items(targets, "rel", rel):
                if isinstance(text, str):
                    yield text, rel, field, None


def _rels(entry: Mapping[str, Any]) -> list[str]:
    return [rel for value, _ in _items(entry.get("rel") or entry.get("type")) if (rel := text_of(value))]


def _target_key(entry: object) -> str:
    if isinstance(entry, dict):
        for key in TARGET_KEYS:
            if isinstance(entry.get(key), str | int) and entry[key] != "":
                return key
    return ""


def _path_fields(fields: Mapping[str, Any]) -> Iterator[_Found]:
    for value, rel, field in _path_values(fields):
        if isinstance(value, str) and _is_path(value):
            yield value, rel, field, None


def _path_values(fields: Mapping[str, Any]) -> Iterator[tuple[object, str, FieldPath]]:
    for entry, field in _items(fields.get("sources"), "sources"):
        if isinstance(entry, dict):
            yield entry.get("resource"), "derived_from", (*field, "resource")
        else:
            yield entry, "derived_from", field
    for key in ("resource", "computation"):
        if key in fields:
            yield fields[key], "", (key,)
    for key in ("executor", "attester"):
        if isinstance(fields.get(key), dict):
            yield fields[key].get("resource"), "", (key, "resource")
    if "ager_version" in fields:
        for key in _AGENT_FIELDS:
            for value, field in _items(fields.get(key), key):
                yield value, key, field


def _is_path(text: str) -> bool:
    """These fields may also hold a description, or a name in some other system."""
    return "\n" not in text and (
        text.startswith(("/", "./", "../")) or text.endswith(".md") or ".md#" in text or _is_file(text)
    )


def _may_be_id(text: str) -> bool:
    """A source such as `tables/orders` is a concept if one has that id, and otherwise a description."""
    return len(text.split()) == 1 and not _is_path(text)


def _is_file(text: str) -> bool:
    folder, _, name = text.rpartition("/")
    return bool(folder) and "." in name and " " not in text


def _items(value: object, *field: str) -> Iterator[tuple[Any, FieldPath]]:
    """The entries of a list, or a lone value where a list was expected."""
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield item, (*field, index)
    elif value not in (None, ""):
        yield value, field
