"""From a bundle to its facts.

Whatever holds for a concept or an edge whichever walk meets it is decided here, by the command line's
own functions. Only the walks themselves are written again in the pages.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from okf.format import names
from okf.format.markdown import escape
from okf.format.model import CODE_PRODUCER, Edge, Node
from okf.format.names import ConceptId
from okf.format.secrets import redact
from okf.playground.facts import (
    About,
    Around,
    Concept,
    Concepts,
    EdgeKind,
    EdgeNote,
    Edges,
    Facts,
    Health,
    Kind,
    Number,
    Packing,
    Table,
)
from okf.playground.progress import with_progress
from okf.playground.texts import texts_of
from okf.playground.traces import traces_of
from okf.playground.vocabulary import vocabulary_of
from okf.query import impact, pack
from okf.query.around import BYSTANDERS, enclosing, may_hold_code
from okf.query.briefing import Briefing, Step, quote_of, write_briefing
from okf.query.card_lines import card_line, label
from okf.query.reach import group_of, is_constructor
from okf.query.results import Provenance, describe_rel
from okf.query.tokens import WINDOW_TOKENS
from okf.query.view import BundleView, View
from okf.read.index import INDEX_VERSION

HUBS = 12

_Numbers = Mapping[ConceptId, Number]
_DEFAULTS = {
    "hops": pack.HOPS,
    "nodes": pack.MAX_NODES,
    "tinyHops": pack.TINY_HOPS,
    "tinyNodes": pack.TINY_NODES,
    "budget": WINDOW_TOKENS // 4,
    "excluded": pack.MAX_EXCLUDED,
    "citations": pack.MAX_REFERENCED_BY,
    "depth": impact.DEPTH,
    "limit": impact.LIMIT,
}


def extract(
    bundle: BundleView, *, name: str = "", flags: Sequence[str] = (), live: bool = True, source: bool = False
) -> Facts:
    """`flags` go into each command that the pages offer, and `source` puts source bodies in the pages.

    Without `live`, nothing outside the bundle is read, so an edit that changes no concept changes no fact.
    """
    view = bundle if live else _without_source(bundle)
    everything = view.graph.all_nodes()
    nodes = [node for node in everything if not (node.type == "Edge" and node.generated_by == CODE_PRODUCER)]
    edges = view.graph.all_edges()
    by_id = {node.id: node for node in nodes}
    numbers = {concept: number for number, concept in enumerate(by_id)}
    flags = [*flags, *(word for glob in bundle.options.only for word in ("--only", glob))]
    name = name or (by_id["index"].title if "index" in by_id else "Knowledge")
    notices = list(_notices(bundle, view, len(everything) - len(nodes), source))
    return Facts(
        format=1,
        about=About(redact(name), flags, live, notices, _DEFAULTS),
        concepts=_concepts(view, nodes),
        edges=_edges(view, by_id, numbers, edges),
        around=_around(view, nodes, numbers),
        packing=list(_packing(view, nodes)),
        texts=texts_of(view.graph, bundle.layout.site, nodes, numbers, view.source if source else None),
        health=_health(by_id, numbers, edges),
        vocabulary=vocabulary_of(view, bundle.layout.settings, by_id, edges),
        traces=list(traces_of(bundle, numbers, live=live)),
    )


def _without_source(bundle: BundleView) -> View:
    view = View(bundle.graph, bundle.ontology, lambda: Provenance(None, INDEX_VERSION, "none", "fresh"))
    view.layout = bundle.layout
    return view


def _notices(bundle: BundleView, view: View, restated: int, source: bool) -> Iterator[str]:
    if bundle.options.only:
        yield "An excerpt: only the concepts that match the --only globs of the commands are here."
    if view.provenance.freshness == "stale":
        yield "The code layer was behind the source, so edges may be missing. Run okf sync."
    if unreadable := bundle.unreadable():
        yield redact(f"Files that could not be read: {len(unreadable):,}, such as {min(unreadable)}.")
    if restated:
        yield f"Generated Edge concepts ({restated:,}) are shown only as the edges that they state."
    if bundle.layout.has_code and not view.source:
        yield "Made from the bundle alone: source bodies are left out, and only dates mark knowledge stale."
    elif bundle.layout.has_code and not source:
        yield "Source bodies are left out. okf playground --source puts them in."


def _concepts(view: View, nodes: Sequence[Node]) -> Concepts:
    kinds, places, rows = Table[Kind](), Table[str](), []
    stale, levels = view.stale(nodes), impact.criticality_levels(view, nodes)
    for node in nodes:
        declared = view.type_of(node)
        kind = Kind(
            type=redact(node.type),
            family=declared.family if declared else "",
            group=group_of(view, node),
            trust=node.trust,
            status=node.status and redact(node.status),
            stale=node.id in stale,
            criticality=levels[node.id],
            holds_code=may_hold_code(node),
            is_constructor=is_constructor(node),
            is_bystander=node.type in BYSTANDERS,
        )
        name = node.id.rpartition("/")[2]
        rows.append(
            Concept(
                kind=kinds.number(kind),
                folder=places.number(names.folder_of(node.id)),
                title=redact(node.title),
                description=node.description and redact(node.description),
                name=None if name == node.title else redact(name),
                path=places.number(node.path) if node.code else None,
                symbol=None if not node.code or node.symbol == node.title else redact(node.symbol),
            )
        )
    return Concepts(list(kinds), list(map(redact, places)), rows)


def _edges(view: View, nodes: Mapping[ConceptId, Node], numbers: _Numbers, edges: Sequence[Edge]) -> Edges:
    kinds, notes = Table[EdgeKind](), []
    rows: list[list[int]] = [[] for _ in nodes]
    types = {concept: view.type_of(node) for concept, node in nodes.items()}
    known: dict[tuple[str, str, str], int] = {}
    for position, edge in enumerate(edges):
        flow = view.ontology.flow(edge.rel, types[edge.source], types[edge.target])
        if (key := (edge.rel, edge.basis, flow)) not in known:
            is_free, size = edge.rel in pack.FREE_RELS, len(escape(describe_rel(edge)))
            known[key] = kinds.number(EdgeKind(redact(edge.rel), redact(edge.basis), flow, is_free, size))
        rows[numbers[edge.source]] += known[key], numbers[edge.target]
        if edge.facts and (note := _note(position, edge, numbers)):
            notes.append(note)
    return Edges(list(kinds), notes, rows)


def _note(position: int, edge: Edge, numbers: _Numbers) -> EdgeNote | None:
    shown = [
        f"{key}: {fact}" for key, fact in edge.facts.items() if key not in ("anchor", "basis", "concept")
    ]
    concept = numbers.get(str(edge.facts.get("concept", "")))
    return EdgeNote(position, concept, redact("\n".join(shown))) if shown or concept is not None else None


def _around(view: View, nodes: Sequence[Node], numbers: _Numbers) -> Around:
    chains, around = Table[tuple[Number, ...]](), enclosing(view.graph, nodes, folders=True)
    rows = [chains.number(tuple(numbers[outer.id] for outer in around.get(node.id, ()))) for node in nodes]
    return Around(list(chains), rows)


def _packing(view: View, nodes: Sequence[Node]) -> Iterator[Packing]:
    ranks = {node.id: rank for rank, node in enumerate(pack.best_first(view, nodes))}
    for node, card in zip(with_progress("Sizing packs", nodes), view.cards(nodes), strict=True):
        alone = write_briefing(view, Briefing([Step(node, 0, None)], [], [], 0, [], 0))
        yield Packing(ranks[node.id], *map(len, (alone, card_line(card), label(card), quote_of(view, node))))


def _health(nodes: Mapping[ConceptId, Node], numbers: _Numbers, edges: Sequence[Edge]) -> Health:
    links = [edge for edge in edges if edge.rel != "lists"]
    linked = {end for edge in links for end in (edge.source, edge.target)}
    inbound = Counter(
        edge.target
        for edge in links
        if edge.rel not in ("contains", "co_changes")
        and edge.basis != "inferred"
        and nodes[edge.target].type != "Catalog"
    )
    return Health(
        bases={redact(basis): count for basis, count in Counter(e.basis for e in edges).most_common()},
        hubs=[(numbers[concept], count) for concept, count in inbound.most_common(HUBS)],
        orphans=[
            numbers[node.id]
            for node in nodes.values()
            if not (node.code or node.id in linked or node.type in ("Catalog", "Edge", *BYSTANDERS))
        ],
    )
