"""A pack as Markdown that reads like a colleague's briefing."""

import shlex
from collections.abc import Iterator
from typing import NamedTuple

from okf.format.markdown import code_span, escape, outside_block, prose, shorten, split_block
from okf.format.model import Edge, Node
from okf.query.card_lines import card_facts, card_line, label
from okf.query.results import Card, Provenance, describe_rel
from okf.query.source_text import source_text
from okf.query.trees import in_tree_order
from okf.query.view import View

_QUOTE_LENGTH = 600
_DISPUTES = 10
_FRESHNESS = {
    "fresh": "",
    "stale": " The code layer is behind the source, so edges may be missing: run `okf sync`.",
    "unknown": " Whether the code layer is current is not known: run `okf status`.",
}


class Step(NamedTuple):
    node: Node
    hop: int
    via: Edge | None


class Citation(NamedTuple):
    node: Node
    edge: Edge
    target: Node


class Briefing(NamedTuple):
    kept: list[Step]
    edges: list[Edge]
    excluded: list[Node]
    excluded_total: int
    citations: list[Citation]
    citations_total: int


def write_briefing(view: View, briefing: Briefing) -> str:
    root = briefing.kept[0].node
    shown = [
        *(step.node for step in briefing.kept),
        *briefing.excluded,
        *(c.node for c in briefing.citations),
    ]
    cards = {card.id: card for card in view.cards(shown)}
    parts = [
        f"# {label(cards[root.id])}",
        card_facts(cards[root.id]),
        *_root(view, root),
        *_referenced_by(briefing, cards),
        *_neighbours(view, briefing, cards),
        *_excluded(briefing, cards),
        _closing(root, view.provenance),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _root(view: View, root: Node) -> Iterator[str]:
    body = view.graph.body(root.id)
    source = list(source_text(view.within(root.member), root)) if root.code else []
    if source:
        yield from (*source, outside_block(body).strip())
        return
    if root.code:
        yield "The source is not in this checkout, so this is the concept as it was last synced."
    if parts := split_block(body):  # a catalog's list follows as cards
        body = parts.before + parts.block * (root.type != "Catalog") + parts.after
    heading, _, rest = body.strip("\n").partition("\n")
    if root.description and root.description not in body:
        yield prose(root.description)
    yield quote_of(view, root)
    if root.type == "Edge":
        fields = view.graph.document(root.id).frontmatter
        yield " ".join(code_span(str(fields.get(key, ""))) for key in ("from", "rel", "to"))
    is_title = heading.startswith("# ") and heading[2:].strip() in (
        root.title,
        escape(root.title),
        f"`{root.title}`",
    )
    yield (rest if is_title else body).strip("\n").rstrip()


def _referenced_by(briefing: Briefing, cards: dict[str, Card]) -> Iterator[str]:
    if not briefing.citations:
        return
    root = briefing.kept[0].node
    yield "## What points here"
    lines = []
    for node, edge, target in briefing.citations:
        where = "" if target.id == root.id else f" {code_span(target.title)}"
        lines.append(f"- {escape(edge.rel)}{where or ' this'}: {card_line(cards[node.id])}")
    if rest := briefing.citations_total - len(lines):
        lines.append(f"- and {rest} more: {_command('links --in', root)}")
    yield "\n".join(lines)


def _neighbours(view: View, briefing: Briefing, cards: dict[str, Card]) -> Iterator[str]:
    """Each node under the one that led to it, so that the list reads as a tree."""
    rels: dict[tuple[str, str], list[str]] = {}
    for edge in briefing.edges:
        rels.setdefault((edge.source, edge.target), []).append(describe_rel(edge))
    ways, lines = [step.via for step in briefing.kept[1:] if step.via], []
    nodes = {step.node.id: step.node for step in briefing.kept}
    for via, margin in in_tree_order(ways, lambda via: via.target, lambda via: via.source):
        said = escape(", ".join(rels[via.source, via.target]))
        lines.append(f"{margin}- {said} {card_line(cards[via.target])}")
        if quote := quote_of(view, nodes[via.target]):
            lines.append(f"{margin}  {quote}")
    if lines:
        yield from ("## What it points at", "\n".join(lines))
    yield from _disputes(view, briefing)


def _disputes(view: View, briefing: Briefing) -> Iterator[str]:
    claims = [step.node.id for step in briefing.kept if step.node.type == "Claim"]
    edges = view.graph.edges_from(claims) + view.graph.edges_to(claims) if claims else []
    pairs = sorted({(edge.source, edge.target) for edge in edges if edge.rel == "contradicts"})
    if pairs:
        shown, rest = pairs[:_DISPUTES], len(pairs) - _DISPUTES
        nodes = view.graph.nodes({claim for pair in shown for claim in pair})
        cards = {card.id: card for card in view.cards(nodes.values())}
        lines = [
            f"- {card_line(cards[one])}\n  contradicts {card_line(cards[other])}" for one, other in shown
        ]
        yield from ("## Disputed", "\n".join(lines + [f"- and {rest} more"] * (rest > 0)))


def quote_of(view: View, node: Node) -> str:
    quote = view.graph.document(node.id).frontmatter.get("text") if node.type == "Evidence" else None
    return f"> {escape(shorten(quote, _QUOTE_LENGTH))}" if isinstance(quote, str) else ""


def _excluded(briefing: Briefing, cards: dict[str, Card]) -> Iterator[str]:
    if not briefing.excluded:
        return
    lines = [
        f"- {code_span(node.ref)}" if node.code else f"- {label(cards[node.id])} ({code_span(node.id)})"
        for node in briefing.excluded
    ]
    if rest := briefing.excluded_total - len(lines):
        lines.append(f"- and {rest} more")
    yield from ("## Excluded (available on request)", "\n".join(lines))


def _closing(root: Node, provenance: Provenance) -> str:
    commit = f"As of commit {provenance.commit[:10]} and the working tree. " if provenance.commit else ""
    notes = "".join(f" {prose(note)}" for note in provenance.notes()) or _FRESHNESS[provenance.freshness]
    return f"---\n{commit}What depends on this: {_command('impact', root)}.{notes}"


def _command(name: str, node: Node) -> str:
    return code_span(f"okf {name} {shlex.quote(node.ref)}")
