"""`okf pack`: one concept in full, with the nearest of what it points at, within a token budget."""

from collections.abc import Collection, Iterator, Mapping

from msgspec import Struct

from okf.errors import InputError, RefusedError
from okf.format.model import Edge, Node
from okf.format.names import ConceptId
from okf.query.around import BYSTANDERS, enclosing
from okf.query.briefing import Briefing, Citation, Step, write_briefing
from okf.query.refs import resolve
from okf.query.results import Card, Provenance
from okf.query.tokens import count_tokens, token_budget
from okf.query.view import View

HOPS, MAX_NODES = 2, 20
TINY_HOPS, TINY_NODES = 1, 8
MAX_EXCLUDED, MAX_REFERENCED_BY = 15, 10

# A finding is nothing without its claims, nor a claim without its evidence, so these cost no hop.
FREE_RELS = frozenset(("asserts", "evidenced_by"))
_TIERS = {"high": 0, "medium": 1, "low": 2}


class PackNode(Card, frozen=True, kw_only=True):
    hop: int


class Pack(Struct, frozen=True):
    root: ConceptId
    nodes: list[PackNode]
    edges: list[Edge]
    excluded: list[Card]
    excluded_total: int
    referenced_by: list[Card]
    referenced_by_total: int
    tokens: int
    budget: int
    markdown: str
    provenance: Provenance


def pack(
    view: View,
    ref: str,
    *,
    hops: int | None = None,
    max_nodes: int | None = None,
    max_tokens: int | None = None,
    tiny: bool = False,
) -> Pack:
    """Raises `RefusedError` if the pack is over its budget."""
    root, budget = resolve(view, ref), token_budget(max_tokens)
    hops = (TINY_HOPS if tiny else HOPS) if hops is None else hops
    max_nodes = (TINY_NODES if tiny else MAX_NODES) if max_nodes is None else max_nodes
    if max_nodes < 1:
        raise InputError("usage", "a pack holds at least its root, so max_nodes must be 1 or more")
    steps, edges = _walk(view, root, hops)
    citations = _citations(view, root)

    def packed(size: int) -> Pack:
        return _assemble(view, steps, edges, citations, size, budget)

    result = packed(max_nodes)
    if result.tokens <= budget:
        return result
    # Each try reads the root again, which is slow if the root is what is too large.
    is_hopeless = count_tokens(view.graph.body(root.id)) > budget and packed(1).tokens > budget
    sizes = range(0 if is_hopeless else min(len(result.nodes) - 1, 50), 0, -1)
    fits = next((f", or --max-nodes {size}" for size in sizes if packed(size).tokens <= budget), None)
    raise RefusedError(
        "over-budget",
        f"the pack of {root.ref} takes {result.tokens} tokens, and the budget is {budget}."
        f" It would fit with --max-tokens {result.tokens}{fits or '; fewer nodes would not be enough'}",
    )


def _walk(view: View, root: Node, hops: int) -> tuple[list[Step], list[Edge]]:
    """Everything within `hops`, best first, and the edges that were followed.

    A node comes after the one that led to it, so every start of the list is connected.
    """
    steps = {root.id: Step(root, 0, None)}
    edges: list[Edge] = []
    waiting: list[Edge] = []  # those that cost a hop, from nodes of this hop
    level, hop, order = [root], 0, {root.id: 0}
    while level or (waiting and hop < hops):
        if level:
            found = view.graph.edges_from(
                [node.id for node in level if node is root or node.type != "Catalog"]
            )
            found = [edge for edge in found if edge.rel != "co_changes"]
            edges += found
            waiting += [edge for edge in found if edge.rel not in FREE_RELS]
            followed = [edge for edge in found if edge.rel in FREE_RELS]
        else:
            followed, waiting, hop = waiting, [], hop + 1
        reached = list(_ranked(view, followed, order, hop))
        order |= {step.node.id: place for place, step in enumerate(reached, len(order))}
        steps |= {step.node.id: step for step in reached}
        level = [step.node for step in reached]
    return list(steps.values()), edges


def _ranked(view: View, edges: list[Edge], order: Mapping[ConceptId, int], hop: int) -> Iterator[Step]:
    """`order` has the place of each concept that is reached already."""
    via: dict[ConceptId, Edge] = {}
    for edge in sorted(edges, key=lambda edge: (edge.basis == "inferred", order[edge.source])):
        if edge.target not in order:
            via.setdefault(edge.target, edge)
    nodes = [node for node in view.graph.nodes(via).values() if node.type not in BYSTANDERS]
    return (Step(node, hop, via[node.id]) for node in best_first(view, nodes))


def best_first(view: View, nodes: Collection[Node]) -> list[Node]:
    """The order within one hop."""
    verified = view.verified(nodes)

    def rank(node: Node) -> tuple[bool, int, str, str]:
        kind = view.type_of(node)
        return node.id not in verified, _TIERS[kind.impact if kind else "low"], node.title.casefold(), node.id

    return sorted(nodes, key=rank)


def _citations(view: View, root: Node) -> list[Citation]:
    """Hand-written concepts that point at the root or at what is around it, those that govern it first."""
    targets = [root, *enclosing(view.graph, [root], folders=False).get(root.id, ())]
    nearness = {node.id: place for place, node in enumerate(targets)}
    edges = view.graph.edges_to(nearness, derived=False)
    sources = view.graph.nodes({edge.source for edge in edges})
    best: dict[ConceptId, Citation] = {}
    for edge in sorted(
        edges, key=lambda e: (e.rel != "governs", nearness[e.target], sources[e.source].title)
    ):
        node = sources[edge.source]
        if not (node.code or node.id == root.id or node.type == "Catalog" or node.type in BYSTANDERS):
            best.setdefault(node.id, Citation(node, edge, targets[nearness[edge.target]]))
    return list(best.values())


def _assemble(
    view: View, steps: list[Step], edges: list[Edge], citations: list[Citation], size: int, budget: int
) -> Pack:
    kept, cut = steps[:size], steps[size:]
    inside = {step.node.id for step in kept}
    briefing = Briefing(
        kept=kept,
        edges=sorted((e for e in edges if e.source in inside and e.target in inside), key=lambda e: e.key),
        excluded=[step.node for step in cut[:MAX_EXCLUDED]],
        excluded_total=len(cut),
        citations=citations[:MAX_REFERENCED_BY],
        citations_total=len(citations),
    )
    markdown = write_briefing(view, briefing)
    cards = view.cards(step.node for step in kept)
    return Pack(
        root=kept[0].node.id,
        nodes=[PackNode.of(card, hop=step.hop) for card, step in zip(cards, kept, strict=True)],
        edges=briefing.edges,
        excluded=view.cards(briefing.excluded),
        excluded_total=len(cut),
        referenced_by=view.cards(citation.node for citation in briefing.citations),
        referenced_by_total=len(citations),
        tokens=count_tokens(markdown),
        budget=budget,
        markdown=markdown,
        provenance=view.provenance,
    )
