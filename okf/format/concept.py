"""One concept file to objects."""

from collections.abc import Iterator, Mapping
from posixpath import normpath
from typing import Any

from msgspec import Struct

from okf.format import mentions, names
from okf.format.body import first_heading
from okf.format.frontmatter import parse_envelope
from okf.format.markdown import one_line, split_block
from okf.format.mentions import Mention
from okf.format.model import CODE_TYPES, PACK_PRODUCER, Document, Link, Node, Record, Site, Trust
from okf.format.names import ConceptId
from okf.format.problems import Problem
from okf.format.record import record_of, text_of
from okf.format.targets import field_target, leaves_root

_NOT_EDGE_FACTS = frozenset(("type", "title", "from", "to", "rel", "basis", "links", "generated", "family"))


class Concept(Struct, frozen=True):
    record: Record
    document: Document
    mentions: tuple[Mention, ...]
    problems: tuple[Problem, ...]  # those of the envelope
    has_frontmatter: bool


def parse_concept(concept: ConceptId, data: bytes, site: Site) -> Concept:
    """Read a file in any dialect. Raises `UnreadableError` if it cannot be read at all."""
    envelope = parse_envelope(data)
    fields = envelope.fields or {}
    node = _node(concept, fields, envelope.body)
    found = [
        *mentions.in_fields(fields, concept, site),
        *mentions.in_body(_own_text(node, envelope.body), envelope.body_line, concept, site),
    ]
    if node.type == "Edge":
        ends = [_end(fields, key, concept, site) for key in ("from", "to")]
        found += ends
        links = list(_stated_edge(node, fields, *ends))
    else:
        links = list(_links(node, found))
    return Concept(
        record_of(node, fields, links),
        Document(fields, envelope.body),
        tuple(found),
        envelope.problems,
        envelope.fields is not None,
    )


def _node(concept: ConceptId, fields: Mapping[str, Any], body: str) -> Node:
    kind = "Catalog" if names.is_catalog(concept) else text_of(fields.get("type")) or "Document"
    generated = fields.get("generated")
    return Node(
        id=concept,
        type=kind,
        title=text_of(fields.get("title")) or one_line(first_heading(body)) or _file_name(concept),
        description=text_of(fields.get("description")),
        trust=_trust(fields.get("verified")),
        tags=_tags(fields.get("tags")),
        status=text_of(fields.get("status")),
        family=text_of(fields.get("family")),
        code=_code(fields.get("code")) if kind in CODE_TYPES else "",
        generated_by=text_of(generated.get("by")) if isinstance(generated, dict) else "",
        stale_after=text_of(fields.get("stale_after")),
    )


def _file_name(concept: ConceptId) -> str:
    return concept.removesuffix("/index").rpartition("/")[2]


def _code(value: object) -> str:
    if not isinstance(value, str) or not value:
        return ""
    path, separator, symbol = value.partition("::")
    return "" if leaves_root(path) else normpath(path) + separator + symbol


def _trust(verified: object) -> Trust:
    if verified is True or verified == "true":
        return "machine-confirmed"
    entries = verified if isinstance(verified, list) else [verified]
    actors = [str(entry["by"]) for entry in entries if isinstance(entry, dict) and entry.get("by")]
    if any(actor.startswith("human:") for actor in actors):
        return "human-reviewed"
    return "machine-confirmed" if actors else "unverified"


def _tags(value: object) -> tuple[str, ...]:
    return tuple(filter(None, map(text_of, value if isinstance(value, list) else [value])))


def _own_text(node: Node, body: str) -> str:
    """The body with okf's block blanked: its links only show edges that are stated elsewhere."""
    if node.generated_by == PACK_PRODUCER:  # it quotes a body whose relative links start elsewhere
        return ""
    is_generated = node.type == "Catalog" or node.generated_by.startswith("process:okf")
    if is_generated and (parts := split_block(body)):
        return parts.before + "\n" * (parts.block.count("\n") + 2) + parts.after
    return body


def _links(node: Node, found: list[Mention]) -> Iterator[Link]:
    for mention in found:
        if mention.rel and mention.target.names:
            facts = dict(mention.facts) if mention.facts else None
            default = "resolved" if node.code and mention.field else "asserted"
            basis = text_of(facts.pop("basis", None)) if facts else ""
            yield Link(mention.target.names, mention.rel, basis or default, facts or None)


def _end(fields: Mapping[str, Any], key: str, concept: ConceptId, site: Site) -> Mention:
    text = text_of(fields.get(key))
    return Mention(text, field_target(text, concept, site), "", (key,))


def _stated_edge(node: Node, fields: Mapping[str, Any], source: Mention, target: Mention) -> Iterator[Link]:
    rel = text_of(fields.get("rel"))
    if rel and source.text and target.text and source.target.names and target.target.names:
        facts = {key: value for key, value in fields.items() if key not in _NOT_EDGE_FACTS}
        basis = text_of(fields.get("basis")) or "asserted"
        yield Link(target.target.names, rel, basis, {**facts, "concept": node.id}, source.target.names)
