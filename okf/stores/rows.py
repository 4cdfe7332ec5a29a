"""A bundle as the rows that a store holds."""

from collections import defaultdict
from hashlib import blake2b
from typing import NamedTuple

from msgspec import Struct, json

from okf.bundle.files import read_bytes
from okf.format.fences import split_file
from okf.format.model import CODE_PRODUCER, Edge, Node, Record
from okf.format.names import ConceptId, Name, by_id, fold, in_member, qualified
from okf.query.federation.border import Wanted, published, wanted
from okf.query.view import BundleView


class Stored(Struct, frozen=True, array_like=True, gc=False):
    """All that a walk needs of a concept. `names` are its own, and `exports` those that it publishes."""

    node: Node
    names: tuple[Name, ...]
    exports: tuple[Name, ...]


class ConceptRow(Struct, frozen=True, gc=False):
    """okf reads `record`, `text` and `folded`. The rest is for people's own queries."""

    id: str
    domain: str
    type: str
    title: str
    description: str
    tags: str
    code: str
    trust: str
    status: str
    record: str
    text: str
    folded: str  # for search, where lowering the case is not enough


class EdgeRow(Struct, frozen=True, gc=False):
    source: str
    target: str
    rel: str
    basis: str
    facts: str
    derived: bool


class ExportRow(Struct, frozen=True, gc=False):
    source: str
    name: Name
    rel: str = ""
    wanted: str = ""


class Unit(NamedTuple):
    """A concept with all that leaves it. It is sent whole or not at all."""

    concept: ConceptRow
    edges: list[EdgeRow]
    wants: list[ExportRow]
    exports: list[ExportRow]

    @property
    def digest(self) -> str:
        return blake2b(json.encode(tuple(self)), digest_size=12).hexdigest()


class Projection(NamedTuple):
    units: dict[str, Unit]
    names: dict[Name, str]  # the ids that answer to each, as JSON


def as_json(value: object) -> str:
    return json.encode(value).decode()


def project(view: BundleView, domain: str) -> Projection:
    edges: dict[ConceptId, list[Edge]] = defaultdict(list)
    wants: dict[ConceptId, list[Wanted]] = defaultdict(list)
    exports: dict[ConceptId, set[Name]] = defaultdict(set)
    for want in wanted(view):
        wants[want.concept].append(want)
    for offer in published(view):
        exports[offer.concept].add(offer.name)
    for edge in view.files.all_edges():
        edges[edge.source].append(edge)
    units, answering = {}, defaultdict(list)
    for record in view.files.all_records():
        node, own = record.node, qualified(domain, record.node.id)
        offered = tuple(sorted(exports.get(node.id, ())))
        units[own] = Unit(
            _concept_row(view, domain, record, offered),
            [_edge_row(domain, node, edge) for edge in edges.get(node.id, ())],
            [ExportRow(own, name, w.rel, as_json(w)) for w in wants.get(node.id, ()) for name in w.names],
            [ExportRow(own, name) for name in offered],
        )
        for name in record.names:
            if name != by_id("") + node.id:  # that one is the concept's own key
                answering[in_member(domain, name)].append(own)
    return Projection(units, {name: as_json(ids) for name, ids in answering.items()})


def _concept_row(view: BundleView, domain: str, record: Record, exports: tuple[Name, ...]) -> ConceptRow:
    node, tags = record.node, "\n".join(record.node.tags)
    data = read_bytes(view.layout, node.id + ".md")
    text = data.decode() if data.isascii() and b"\r" not in data else split_file(data).text
    searched = "\n".join((node.title, node.description, tags, text))
    return ConceptRow(
        id=qualified(domain, node.id),
        domain=domain,
        type=node.type,
        title=node.title,
        description=node.description,
        tags=tags,
        code=node.code,
        trust=node.trust,
        status=node.status,
        record=as_json(Stored(node.in_member(domain), record.names, exports)),
        text=text,
        folded="" if searched.isascii() else fold(searched),
    )


def _edge_row(domain: str, source: Node, edge: Edge) -> EdgeRow:
    derived = source.generated_by == CODE_PRODUCER and edge.basis != "asserted" and not edge.facts
    ends = qualified(domain, edge.source), qualified(domain, edge.target)
    return EdgeRow(*ends, edge.rel, edge.basis, as_json(edge.facts) if edge.facts else "", derived)
