"""Recording that a concept still holds, and for which state of the code."""

from collections.abc import Sequence
from functools import partial

from okf.format.edit import append_item, remove_field, set_each, set_field
from okf.format.frontmatter import parse_envelope
from okf.format.mentions import FieldPath, Mention
from okf.format.model import Node
from okf.query.stale_checks import has_expired
from okf.write.change import Change
from okf.write.concepts import link_entry, now
from okf.write.edges import edge_concepts
from okf.write.rules import is_generated


def add_verification(change: Change, node: Node) -> None:
    """A `stale_after` that has passed goes too: the review that it asked for has happened."""
    change.edit(node.id, lambda data: append_item(data, "verified", {"by": change.actor, "at": now()}))
    if has_expired(node):
        change.edit(node.id, lambda data: remove_field(data, "stale_after"))
    if node.code:
        return
    if node.type == "Edge":
        _anchor_edge(change, node.id)
        return
    if not is_generated(node):
        change.edit(node.id, partial(_with_anchors, change, node))
    for edge in edge_concepts(change.view, node):
        _anchor_edge(change, edge.facts["concept"])


def _anchor_edge(change: Change, concept: str) -> None:
    meant_by, stating = change.view.files.meant_by, change.parsed(concept)
    for link in stating.record.links:
        ends = [*meant_by(link.sources), *meant_by(link.targets)]
        is_live = len(ends) == 2 and stating.document.frontmatter.get("retracted") is not True
        if is_live and (anchor := change.anchor(*ends)):
            change.edit(concept, partial(set_field, path="anchor", value=anchor))


def _with_anchors(change: Change, node: Node, data: bytes) -> bytes:
    """Each `links:` entry to code gets its anchor, and a link of any other form gets an entry to hold one."""
    held = {edge.target for edge in edge_concepts(change.view, node)}
    unheld: dict[str, tuple[str, Node]] = {}
    anchors: dict[FieldPath, object] = {}
    for mention in change.parse(node.id, data).mentions:
        meant = change.view.files.meant_by(mention.target.names) if mention.rel else ()
        if len(meant) != 1 or not (anchor := change.anchor(node, meant[0])):
            continue
        if mention.field[:1] == ("links",):
            anchors |= _anchoring(mention, anchor)
            held.add(meant[0].id)
        else:
            unheld.setdefault(meant[0].id, (mention.rel, meant[0]))
    entries = [link_entry(change, rel, target) for rel, target in unheld.values() if target.id not in held]
    return _with_entries(set_each(data, anchors), entries)


def _with_entries(data: bytes, entries: Sequence[object]) -> bytes:
    if not entries:
        return data
    data = append_item(data, "links", entries[0])  # which makes a list of whatever is there
    length = len((parse_envelope(data).fields or {})["links"])
    return set_each(data, {("links", at): entry for at, entry in enumerate(entries[1:], length)})


def _anchoring(mention: Mention, anchor: str) -> dict[FieldPath, object]:
    if mention.field == ("links",):  # a lone path where a list was expected
        return {mention.field: [{"target": mention.text, "anchor": anchor}]}
    entry = mention.field if isinstance(mention.field[-1], int) else mention.field[:-1]
    return {(*entry, "anchor"): anchor}
