"""Recording that a concept still holds, and for which state of the code."""

from functools import partial

from okf.format.edit import append_item, remove_field, set_field
from okf.format.mentions import Mention
from okf.format.model import Node
from okf.query.staleness import has_expired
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
    for mention in change.parse(node.id, data).mentions:
        meant = change.view.files.meant_by(mention.target.names) if mention.rel else ()
        if len(meant) != 1 or not (anchor := change.anchor(node, meant[0])):
            continue
        if mention.field[:1] == ("links",):
            data = _with_anchor(data, mention, anchor)
            held.add(meant[0].id)
        else:
            unheld.setdefault(meant[0].id, (mention.rel, meant[0]))
    for rel, target in unheld.values():
        if target.id not in held:
            data = append_item(data, "links", link_entry(change, rel, target))
    return data


def _with_anchor(data: bytes, mention: Mention, anchor: str) -> bytes:
    if mention.field == ("links",):  # a lone path where a list was expected
        return set_field(data, "links", [{"target": mention.text, "anchor": anchor}])
    entry = mention.field if isinstance(mention.field[-1], int) else mention.field[:-1]
    return set_field(data, (*entry, "anchor"), anchor)
