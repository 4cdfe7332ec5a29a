"""Frontmatter that a writer asks for: read from `KEY=VALUE`, and held to the ontology."""

import json
import re
from collections.abc import Iterable
from typing import Any

from okf.errors import InputError, RefusedError
from okf.format.concept import Concept
from okf.format.frontmatter import parse_envelope, split_tags
from okf.format.mentions import malformed_entries
from okf.format.problems import UnreadableError
from okf.format.record import text_of
from okf.format.yaml_scalars import field_name
from okf.format.yaml_spans import Step
from okf.ontology.check import check_fields
from okf.query.stale_checks import parse_moment
from okf.write.actors import is_person
from okf.write.change import Change
from okf.write.rules import check_rel, is_generated, type_named, why_not_authored

_ALWAYS_TEXT = frozenset(("type", "title", "description", "id", "status", "family", "author", "commit"))
_LITERAL = re.compile(r"true|false|-?(0|[1-9][0-9]{0,14})(\.[0-9]{0,14}[1-9])?|[01]\.0")


def read_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    """`KEY=VALUE` as it is typed. A value is text unless it is a number, a switch, `[a, b]` or `{a: b}`."""
    fields = {}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        if not equals or not key.strip():
            raise InputError("usage", f'expected KEY=VALUE, not "{assignment}"')
        fields[key.strip()] = _value(field_name(key.strip()), text)
    return fields


def _value(key: str, text: str) -> Any:
    if not text:
        return None
    if key == "tags":
        return split_tags(text)
    if key in _ALWAYS_TEXT:
        return text
    if _LITERAL.fullmatch(text):
        return json.loads(text)
    if text[0] + text[-1] in ("[]", "{}", '""') and "\n" not in text:
        try:
            return (parse_envelope(f"---\nvalue: {text}\n---\n".encode()).fields or {})["value"]
        except UnreadableError:
            return text
    return text


def steps_of(key: str) -> tuple[Step, ...]:
    """`links.0.rel` names a field within others."""
    first, *rest = key.split(".")
    if not first or "" in rest:
        raise InputError("usage", f'"{key}" names no field')
    return (field_name(first), *(int(step) if step.isdecimal() else step for step in rest))


def check_written(change: Change, old: Concept | None, new: Concept) -> None:
    """Refuse what `okf validate --strict` would find in the new frontmatter and did not in the old."""
    node, fields = new.record.node, new.document.frontmatter
    before = old.document.frontmatter if old else {}
    ontology = change.view.ontology
    for key in ("type", "title"):
        if not text_of(fields.get(key)) and (not old or text_of(before.get(key))):
            raise InputError("bad-field", f"a concept needs a `{key}`")
    if any(fields.get(key) != before.get(key) for key in ("type", "family")):
        kind = type_named(ontology, f"{node.family}:{node.type}" if node.family else node.type)
        if old and (why := why_not_authored(kind)) and old.record.node.type != node.type:
            raise RefusedError("generated", f"a concept cannot be made a {kind.name}: {why}")
    if is_generated(node) and not (old and is_generated(old.record.node)):
        message = f"{node.generated_by} marks files that okf may rewrite or remove. Name another producer"
        raise RefusedError("generated", message)
    known = set(check_fields(ontology, before))
    faults = [
        each.message
        for each in check_fields(ontology, fields)
        if each.severity != "info" and each not in known
    ]
    if (
        node.stale_after != text_of(before.get("stale_after"))
        and node.stale_after
        and not parse_moment(node.stale_after)
    ):
        faults = faults or ["`stale_after` is not a date such as 2030-01-31"]
    if set(malformed_entries(fields)) - set(malformed_entries(before)):
        faults.append("a `links` entry needs a `target`")
    if faults:
        way = "" if old else ". Give a field with --set KEY=VALUE"
        raise InputError("bad-field", f"that would be no valid {node.type}: {'; '.join(faults)}{way}")
    was_reviewed = old is not None and old.record.node.trust == "human-reviewed"
    if node.trust == "human-reviewed" and not was_reviewed and not is_person(change.actor):
        raise RefusedError("not-allowed", f"{change.actor} cannot vouch for a person. Use `okf verify`")
    _check_places(old, new)
    _check_new_links(change, old, new)


def _check_places(old: Concept | None, new: Concept) -> None:
    known = {mention.text for mention in old.mentions} if old else set()
    for mention in new.mentions:
        if mention.target.escapes and mention.text not in known:
            raise InputError("path-escapes", f"the link to {mention.text} would leave the repository")


def _check_new_links(change: Change, old: Concept | None, new: Concept) -> None:
    node, graph = new.record.node, change.view.files
    is_retyped = old is not None and old.record.node.type != node.type
    stated = {(link.sources, link.rel, link.targets) for link in old.record.links} if old else set()
    for link in new.record.links:
        if link.rel in ("lists", "links_to") or (
            (link.sources, link.rel, link.targets) in stated and not is_retyped
        ):
            continue
        sources = graph.meant_by(link.sources) if link.sources else [node]
        if sources:
            check_rel(change.view, sources[0], link.rel, next(iter(graph.meant_by(link.targets)), None))
