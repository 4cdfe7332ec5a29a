"""Adding a hand-written concept to a change."""

import os
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from okf.errors import InputError, RefusedError
from okf.format.edit import set_field
from okf.format.fences import with_lf
from okf.format.markdown import code_span, escape, link_to, one_line
from okf.format.model import Node
from okf.format.names import ConceptId, fold
from okf.format.portable import portable_stem, slug, suffix_for
from okf.format.yaml_text import dump_fields
from okf.ontology.ontology import ConceptType
from okf.write.change import Change
from okf.write.fields import check_written, steps_of
from okf.write.rules import check_typed, type_named, why_not_authored

_BASE_32 = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"


def new_ulid() -> str:
    number = time.time_ns() // 1_000_000 << 80 | int.from_bytes(os.urandom(10))
    return "".join(_BASE_32[number >> shift & 31] for shift in range(125, -1, -5))


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def add_concept(
    change: Change,
    type_name: str,
    title: str,
    *,
    fields: Mapping[str, Any] | None = None,
    links: Sequence[tuple[str, Node]] = (),
    body: str | None = None,
    folder: str | None = None,
    name: str | None = None,
) -> Node:
    """A new concept in `folder` (its type's catalog), with a file `name` (from its title) that is free.

    `links` holds (rel, target) pairs. Without a `body` it gets the outline of its type.
    """
    kind, title = type_named(change.view.ontology, type_name), one_line(title)
    if why := why_not_authored(kind):
        raise RefusedError("generated", f"a {kind.name} is not written by hand: {why}")
    if not title:
        raise InputError("bad-field", "a concept needs a `title`")
    if re.match(r"\s*---\s*\n\w+:", body or ""):
        raise InputError(
            "usage", "the body starts with frontmatter. Take it out, and give its fields with --set"
        )
    check_typed("the title", title)
    check_typed("the body", body or "")
    concept = _free_place(change, kind.catalog if folder is None else folder, name or slug(title), title)
    links = list({(rel, target.id): (rel, target) for rel, target in links}.values())
    text = "\n\n".join(_sections(concept, kind, title, body, links))
    data = f"---\n{dump_fields(_own_fields(change, kind, title))}---\n{text}\n".encode(errors="replace")
    for key, value in (fields or {}).items():
        if steps_of(key)[0] in ("type", "title", "family", "generated", *["links"] * bool(links)):
            raise InputError("usage", f"`{key}` of a new concept cannot be given as a field")
        data = data if value is None else set_field(data, steps_of(key), value)
    if links:
        data = set_field(data, "links", [link_entry(change, rel, target) for rel, target in links])
    written = change.parse(concept, data)
    check_written(change, None, written)
    change.put(concept, data)
    return written.record.node


def link_entry(change: Change, rel: str, target: Node) -> dict[str, str]:
    """A `links:` entry of a hand-written concept."""
    anchor = change.anchor(None, target)
    return {"target": f"/{target.id}.md", "rel": rel} | ({"anchor": anchor} if anchor else {})


def label_of(node: Node) -> str:
    return code_span(node.title) if node.code else escape(node.title)


def is_taken(change: Change, concept: ConceptId) -> bool:
    """Also by a name that differs only in case, which another disk would take for the same."""
    folder, _, name = f"{concept}.md".rpartition("/")
    return f"{concept}.md" in change.files or fold(name) in change.names_in(folder)


def _own_fields(change: Change, kind: ConceptType, title: str) -> dict[str, str]:
    is_shared_name = len(change.view.ontology.types_named(kind.name)) > 1
    return {
        "type": kind.name,
        **({"family": kind.family} if is_shared_name else {}),
        "title": title,
        "id": ".".join(filter(None, (kind.id_prefix, new_ulid()))),
        "author": change.actor,
        "timestamp": now(),
    }


def _free_place(change: Change, folder: str, name: str, title: str) -> ConceptId:
    """Another title with the same slug takes a suffix. The same title again is most likely a repeat."""
    first = f"{folder}/{portable_stem(name or 'untitled')}".lstrip("/")
    for concept in (first, first + suffix_for(title)):
        if not is_taken(change, concept):
            return concept
        holder = change.view.graph.nodes([concept]).get(concept)
        if holder and fold(holder.title) == fold(title):
            break
    raise RefusedError(
        "exists", f"{concept}.md is already there. Change it with `okf set`, or choose another title"
    )


def _sections(
    concept: ConceptId, kind: ConceptType, title: str, body: str | None, links: Sequence[tuple[str, Node]]
) -> Iterator[str]:
    text = with_lf(body or "").strip("\n")
    if not re.match(r"# \S", text):
        yield f"# {escape(title)}"
    if body is None:
        yield from (f"## {escape(heading)}" for heading in kind.outline)
    elif text.strip():
        yield text
    if links:
        yield "## Links"
        yield "\n".join(f"- {escape(rel)} {link_to(concept, to.id, label_of(to))}" for rel, to in links)
