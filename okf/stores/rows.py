"""A bundle as the rows that a store holds."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from hashlib import blake2b
from typing import Any, NamedTuple

from msgspec import Struct, json

from okf.bundle.files import read_bytes
from okf.format.fences import split_file
from okf.format.model import CODE_PRODUCER, Edge, Node, Record
from okf.format.names import ConceptId, Name, by_id, fold, in_member, qualified
from okf.query.federation.border import Published, Wanted, published, wanted
from okf.query.federation.matching import ending, endings, package_of, packages_in
from okf.query.view import BundleView

_UNINDEXED = re.compile(r"[\x00-\x1f\x7f]| \Z")
_LONGEST_KEY = 500


class Stored(Struct, frozen=True, array_like=True, gc=False):
    """The record of a concept. `names` are its own, `exports` the ids of those that it publishes."""

    node: Node
    names: tuple[Name, ...]
    exports: tuple[str, ...]
    wanted: tuple[str, ...]  # the packages that it wants, with an empty one for links


class Answer(Struct, frozen=True, array_like=True, gc=False):
    """The record of a name, which is one of `okf.format.names.in_member`. The ids have no prefix."""

    name: Name
    meant: Published


StoredEdge = tuple[ConceptId, ConceptId, str, str, dict[str, Any]]
StoredWant = tuple[str, Wanted]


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
    record: str


class ExportRow(Struct, frozen=True, gc=False):
    source: str
    target: str


class WantRow(ExportRow, frozen=True, gc=False):
    rel: str
    record: str


class Unit(NamedTuple):
    """A concept with all that leaves it. It is sent whole or not at all."""

    concept: ConceptRow
    edges: list[EdgeRow]
    wants: list[WantRow]
    exports: list[ExportRow]

    @property
    def digest(self) -> str:
        return blake2b(json.encode(tuple(self)), digest_size=12).hexdigest()


class Projection(NamedTuple):
    units: dict[str, Unit]
    names: dict[Name, str]  # the record of each
    packages: tuple[str, ...] = ()


def as_json(value: object) -> str:
    return json.encode(value).decode()


def key_of(name: str) -> str:
    """A node's `id`. FalkorDB's index misses one that is long, has a control character or ends in a space."""
    if len(name) <= _LONGEST_KEY and not _UNINDEXED.search(name):
        return name
    digest = blake2b(name.encode(errors="replace"), digest_size=12).hexdigest()
    return f"{_UNINDEXED.sub('', name[:_LONGEST_KEY])}#{digest}"


def project(view: BundleView, domain: str) -> Projection:
    edges: dict[ConceptId, list[Edge]] = defaultdict(list)
    wants: dict[ConceptId, list[Wanted]] = defaultdict(list)
    for want in wanted(view):
        wants[want.concept].append(want)
    for edge in view.files.all_edges():
        edges[edge.source].append(edge)
    records, offers = view.files.all_records(), published(view)
    exports, units = endings(offers), {}
    for record in records:
        node, own = record.node, key_of(qualified(domain, record.node.id))
        offered, asked = tuple(sorted(exports.get(node.id, ()))), wants.get(node.id, ())
        packages = tuple(sorted({package_of(name) for want in asked for name in want.names}))
        units[own] = Unit(
            _concept_row(view, node, Stored(node.in_member(domain), record.names, offered, packages)),
            [_edge_row(domain, node, edge) for edge in edges.get(node.id, ())],
            [row for want in asked for row in _want_rows(domain, want)],
            [ExportRow(own, key_of(export)) for export in offered],
        )
    answers = (Answer(in_member(domain, name), meant) for name, meant in _names(records, offers))
    return Projection(units, {key_of(one.name): as_json(one) for one in answers}, tuple(packages_in(offers)))


def _names(records: Sequence[Record], offers: Mapping[Name, Published]) -> Iterator[tuple[Name, Published]]:
    answering = defaultdict(list)
    for record in records:
        for name in record.names:
            if name != by_id("") + record.node.id:  # that one is the concept's own key
                answering[name].append(record.node.id)
    yield from ((name, Published(tuple(ids))) for name, ids in answering.items())
    known = {record.node.id for record in records}  # a stale layer lacks some that the source offers
    for name, offer in offers.items():
        yield name, Published(tuple(one for one in offer.concepts if one in known), offer.holders)


def _want_rows(domain: str, want: Wanted) -> list[WantRow]:
    source, record = key_of(qualified(domain, want.concept)), as_json((domain, want))
    exports = dict.fromkeys(map(ending, want.names))
    return [WantRow(source, key_of(export), want.rel, record) for export in exports]


def _concept_row(view: BundleView, node: Node, stored: Stored) -> ConceptRow:
    tags = "\n".join(node.tags)
    data = read_bytes(view.layout, node.id + ".md")
    text = data.decode() if data.isascii() and b"\r" not in data else split_file(data).text
    searched = "\n".join((node.title, node.description, tags, text))
    return ConceptRow(
        id=key_of(stored.node.id),
        domain=stored.node.member,
        type=node.type,
        title=node.title,
        description=node.description,
        tags=tags,
        code=node.code,
        trust=node.trust,
        status=node.status,
        record=as_json(stored),
        text=text,
        folded="" if searched.isascii() else fold(searched),
    )


def _edge_row(domain: str, source: Node, edge: Edge) -> EdgeRow:
    derived = source.generated_by == CODE_PRODUCER and edge.basis != "asserted" and not edge.facts
    whole = edge.in_member(domain)
    record = as_json((whole.source, whole.target, whole.rel, whole.basis, whole.facts))
    facts = as_json(edge.facts) if edge.facts else ""
    return EdgeRow(key_of(whole.source), key_of(whole.target), edge.rel, edge.basis, facts, derived, record)
