"""The hand-written concepts for a task: those that point at its code, and those that match its words."""

from collections.abc import Iterator, Sequence

from okf.format.model import Node
from okf.format.names import ConceptId
from okf.query.around import enclosing
from okf.query.context.index.documents import NOT_KNOWLEDGE
from okf.query.context.matches import Match
from okf.query.context.ranking import confidence
from okf.query.context.reasons import words_reason
from okf.query.context.results import Knowledge
from okf.query.view import View

MAX_CONCEPTS = 6
_RETIRED = frozenset(("deprecated", "superseded", "rejected"))


def convincing(view: View, matches: Sequence[Match]) -> list[Match]:
    """The few concepts that match well, of those that the view has."""
    nodes = view.graph.nodes([match.key for match in matches if confidence(match) >= 1])
    found = [match for match in matches if match.key in nodes][:MAX_CONCEPTS]
    return [match for match in found if match.score >= found[0].score / 2]


def knowledge_for(view: View, code: Sequence[Node], matches: Sequence[Match]) -> list[Knowledge]:
    """What governs the code comes first, and what is retired last. `code` is in order of importance."""
    scores = {match.key: match.score for match in matches}
    found: dict[ConceptId, tuple[Node, str]] = {}
    pointing = sorted(_pointing_at(view, code), key=lambda one: -scores.get(one[0].id, 0))
    nodes = view.graph.nodes(scores)
    for node, why in (
        *((node, f"{rel} {target}") for node, rel, target in pointing if rel == "governs"),
        *((nodes[match.key], words_reason(match)) for match in matches),
        *((node, f"{rel.replace('_', ' ')} {target}") for node, rel, target in pointing),
    ):
        found.setdefault(node.id, (node, why))
    kept = sorted(found.values(), key=lambda one: one[0].status in _RETIRED)[:MAX_CONCEPTS]
    cards = view.cards(node for node, _ in kept)
    return [Knowledge.of(card, why=why) for card, (_, why) in zip(cards, kept, strict=True)]


def _pointing_at(view: View, code: Sequence[Node]) -> Iterator[tuple[Node, str, str]]:
    """The concept, rel and target of each link to the code, or to the class, file or folder around it."""
    around = enclosing(view.graph, code, folders=True)
    targets = {node.id: node for one in code for node in (one, *around[one.id])}
    order = {concept: place for place, concept in enumerate(targets)}
    edges = view.graph.edges_to(targets, derived=False)
    sources = view.graph.nodes({edge.source for edge in edges})
    for edge in sorted(edges, key=lambda edge: order[edge.target]):
        source, target = sources[edge.source], targets[edge.target]
        if not source.code and source.type not in NOT_KNOWLEDGE:
            yield source, edge.rel, target.ref if target.code else f"the folder {target.title}"
