"""`okf why`: the decisions, meetings and changes behind a symbol or a feature."""

from collections.abc import Callable, Collection, Iterator

from msgspec import Struct

from okf.format.model import Edge, Node
from okf.format.names import ConceptId
from okf.format.record import text_of
from okf.query.around import BYSTANDERS, contents, enclosing
from okf.query.refs import resolve
from okf.query.results import Card, Provenance
from okf.query.ties import has_taken_over, is_in_force
from okf.query.view import View

LIMIT = 20

_TICKETS = ("TicketLink", "Epic", "Story", "Task", "Subtask", "Bug")
_GROUPS = {
    "DecisionRecord": "decisions",
    "Meeting": "meetings",
    "CodeChange": "changes",
    **dict.fromkeys(_TICKETS, "tickets"),
}
_AIMS = ("Feature", "Requirement")
_ORIGINS = ("Meeting", "Experiment", "Discovery", "Assumption")


class Reason(Card, frozen=True, kw_only=True):
    """`via` is the edge that brought it into the story, and `about` names that edge's other end."""

    via: Edge
    about: str
    date: str = ""
    superseded_by: tuple[ConceptId, ...] = ()


class Why(Struct, frozen=True):
    """Each list has what is in force first, and then the newest. `left_out` counts what `limit` cut."""

    root: Card
    decisions: list[Reason]
    meetings: list[Reason]
    changes: list[Reason]
    tickets: list[Reason]
    related: list[Reason]
    left_out: int
    provenance: Provenance


class _Story:
    def __init__(self, view: View, subjects: Collection[Node]) -> None:
        self._view = view
        self.nodes = {node.id: node for node in subjects}
        self.found: dict[ConceptId, Edge] = {}

    def of_type(self, *types: str) -> list[ConceptId]:
        return [node.id for node in self.nodes.values() if node.type in types]

    def add(self, concepts: Collection[ConceptId], wanted: Callable[[Edge, Node], bool]) -> list[ConceptId]:
        """Take in the neighbours of these concepts that are wanted, and return the new ones."""
        graph = self._view.graph
        pairs = [(edge, edge.source) for edge in graph.edges_to(concepts, derived=False)]
        pairs += [(edge, edge.target) for edge in graph.edges_from(concepts)]
        others, new = graph.nodes({other for _, other in pairs} - self.nodes.keys()), []
        for edge, other in sorted(pairs, key=lambda pair: pair[0].rel in ("links_to", "related_to")):
            node = others.get(other)
            if (
                node
                and other not in self.nodes
                and node.type not in (*BYSTANDERS, "Catalog")
                and wanted(edge, node)
            ):
                self.nodes[other], self.found[other] = node, edge
                new.append(other)
        return new


def why(view: View, ref: str, *, limit: int = LIMIT) -> Why:
    root = resolve(view, ref)
    story = _gather(view, root)
    groups: dict[str, list[Reason]] = {name: [] for name in (*_GROUPS.values(), "related")}
    for reason in sorted(_reasons(view, story), key=lambda reason: reason.date, reverse=True):
        groups[_GROUPS.get(reason.type, "related")].append(reason)
    for group in groups.values():
        group.sort(key=lambda reason: bool(reason.superseded_by) or not is_in_force(story.nodes[reason.id]))
    return Why(
        root=view.card(root),
        **{name: group[:limit] for name, group in groups.items()},
        left_out=sum(len(group[limit:]) for group in groups.values()),
        provenance=view.provenance,
    )


def _gather(view: View, root: Node) -> _Story:
    own = [root, *(node for _, node in contents(view.graph, [root]))]
    around = enclosing(view.graph, [root], folders=True).get(root.id, [])
    story = _Story(view, [*own, *around])
    story.add([node.id for node in own], lambda _, node: not node.code)
    for holder in around:
        # A change that is known to have edited only the rest of a file says nothing of this symbol.
        story.add([holder.id], lambda e, n: not n.code and (n.type != "CodeChange" or e.basis != "resolved"))
    if root.type in _AIMS:
        code = story.add([root.id], lambda _, node: bool(node.code))
        story.add(code, lambda _, node: node.type in ("DecisionRecord", "CodeChange"))
        story.add(story.of_type(*_TICKETS), lambda _, node: node.type == "CodeChange")
    story.add(story.of_type("CodeChange"), lambda edge, node: edge.rel == "implements" and not node.code)
    story.add(story.of_type(*_AIMS), lambda _, node: node.type == "DecisionRecord")
    decisions = story.of_type("DecisionRecord")
    while decisions:
        decisions = story.add(decisions, lambda edge, _: edge.rel == "supersedes")
    story.add(story.of_type("DecisionRecord", *_TICKETS), lambda _, node: node.type in _ORIGINS)
    return story


def _reasons(view: View, story: _Story) -> Iterator[Reason]:
    nodes = [story.nodes[concept] for concept in story.found if not story.nodes[concept].code]
    newer: dict[ConceptId, list[ConceptId]] = {}
    for edge in view.graph.edges_to([node.id for node in nodes]):
        successor = story.nodes.get(edge.source)
        if edge.rel == "supersedes" and successor and has_taken_over(successor):
            newer.setdefault(edge.target, []).append(edge.source)
    for card in view.cards(nodes):
        via, fields = story.found[card.id], view.graph.document(card.id).frontmatter
        other = story.nodes[via.target if via.source == card.id else via.source]
        dates = (text_of(fields.get(key)) for key in ("date", "merged_at", "timestamp"))
        date = next(filter(None, dates), "")[:10]
        superseded_by = tuple(newer.get(card.id, ()))
        yield Reason.of(
            card, via=via, about=other.code or other.title, date=date, superseded_by=superseded_by
        )
