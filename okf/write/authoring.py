"""`okf new`, `link`, `set`, `mv`, `rm` and `verify`."""

from collections.abc import Mapping, Sequence
from typing import Any

from okf.bundle.layout import Layout
from okf.format.concept import Concept
from okf.format.edit import remove_field, set_field
from okf.format.model import Edge, Node
from okf.format.names import ConceptId
from okf.query.refs import resolve
from okf.query.results import Card
from okf.query.view import open_view
from okf.write.change import Change, changing
from okf.write.concepts import add_concept
from okf.write.edges import add_edge
from okf.write.fields import check_written, steps_of
from okf.write.moving import move_concept, remove_concept
from okf.write.rules import generated_error, generated_keys, type_named
from okf.write.verifying import add_verification

Fields = Mapping[str, Any]


class Written(Card, frozen=True, kw_only=True, omit_defaults=True):
    """`warnings` names each link that was just written and leads nowhere, or to several concepts."""

    warnings: tuple[str, ...] = ()


def new(
    layout: Layout,
    type_name: str,
    title: str,
    *,
    links: Sequence[tuple[str, str]] = (),
    fields: Fields | None = None,
    body: str | None = None,
    actor: str | None = None,
) -> Written:
    """`links` holds (rel, reference) pairs."""
    with changing(layout, actor) as change:
        targets = [(rel, resolve(change.view, ref)) for rel, ref in links]
        node = add_concept(change, type_name, title, fields=fields, links=targets, body=body)
        added = _mentioned(change.parsed(node.id))
    return _written(layout, node.id, added)


def link(
    layout: Layout,
    source: str,
    rel: str,
    target: str,
    *,
    reason: str = "",
    confidence: float | None = None,
    facts: Fields | None = None,
    retract: bool = False,
    actor: str | None = None,
    force: bool = False,
) -> Edge:
    facts = {**(facts or {}), **({} if confidence is None else {"confidence": confidence})}
    with changing(layout, actor, force=force) as change:
        start, end = resolve(change.view, source), resolve(change.view, target)
        return add_edge(change, start, rel, end, facts=facts, reason=reason, retract=retract)


def set_fields(
    layout: Layout, ref: str, fields: Fields, *, actor: str | None = None, force: bool = False
) -> Written:
    """A value that is None takes its key out. A key with dots, such as `links.0.rel`, reaches into others."""
    with changing(layout, actor, force=force) as change:
        node = resolve(change.view, ref)
        known = _mentioned(change.parsed(node.id))
        _assign(change, node, fields)
        added = _mentioned(change.parsed(node.id)) - known
    return _written(layout, node.id, added)


def move(layout: Layout, ref: str, path: str, *, actor: str | None = None, force: bool = False) -> Card:
    with changing(layout, actor, force=force) as change:
        concept = move_concept(change, resolve(change.view, ref), path)
    return _card(layout, concept)


def remove(layout: Layout, ref: str, *, actor: str | None = None, force: bool = False) -> Card:
    with changing(layout, actor, force=force) as change:
        node = resolve(change.view, ref)
        remove_concept(change, node)
        return change.view.card(node)


def verify(
    layout: Layout, ref: str, *, until: str | None = None, actor: str | None = None, force: bool = False
) -> Card:
    """`until` is the new `stale_after`."""
    with changing(layout, actor, force=force) as change:
        node = resolve(change.view, ref)
        if until:
            node = _assign(change, node, {"stale_after": until})
        add_verification(change, node)
    return _card(layout, node.id)


def _assign(change: Change, node: Node, fields: Fields) -> Node:
    fields = dict(fields)
    if ":" in str(fields.get("type", "")):
        kind = type_named(change.view.ontology, fields["type"])
        fields |= {"type": kind.name, "family": kind.family}
    old = change.parsed(node.id)
    for key in fields:
        if steps_of(key)[0] in generated_keys(old):
            raise generated_error(node, f"a change to `{key}`")

    def edit(data: bytes) -> bytes:
        for key, value in fields.items():
            data = (
                remove_field(data, steps_of(key)) if value is None else set_field(data, steps_of(key), value)
            )
        return data

    node = change.edit(node.id, edit)
    check_written(change, old, change.parsed(node.id))
    return node


def _mentioned(concept: Concept) -> set[str]:
    return {mention.text for mention in concept.mentions}


def _written(layout: Layout, concept: ConceptId, added: set[str]) -> Written:
    """A broken link is not refused, since what it names may be written next."""
    with open_view(layout) as view:
        card, path = view.card(resolve(view, concept + ".md")), concept + ".md"
        if not added:
            return Written.of(card)
        from okf.query.validate import validate

        starts = tuple(f"{text} " for text in added)
        warnings = tuple(
            f"{path}:{finding.line}: {finding.message}"
            for finding in validate(view, paths=[path]).findings
            if finding.code in ("broken-link", "ambiguous-link") and finding.message.startswith(starts)
        )
        return Written.of(card, warnings=warnings)


def _card(layout: Layout, concept: ConceptId) -> Card:
    with open_view(layout) as view:
        return view.card(resolve(view, concept + ".md"))
