"""The Graph of a bundle's files. Which rung picks the candidates makes no difference to the answers."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Literal, TypeVar

from okf.bundle.layout import Layout
from okf.errors import InputError
from okf.format.model import CODE_PRODUCER, Document, Edge, Link, Node, Record
from okf.format.names import ConceptId, Name, by_id
from okf.format.problems import Problem
from okf.read.graph import Text
from okf.read.rung import DERIVED_TO, FROM, TO, Rung, load_concept, load_text

T = TypeVar("T")
_Statement = tuple[Record, Link]
_End = Literal["sources", "targets"]
_FEW_LINKS = 200


class FileGraph:
    def __init__(self, layout: Layout, rung: Rung) -> None:
        self.layout = layout
        self.rung = rung
        self._answering: dict[Name, list[Record]] = {}
        self._held: dict[ConceptId, Record] = {}
        self._all: list[Record] | None = None
        self._places: dict[tuple[ConceptId, _End], dict[Name, list[int]]] = {}

    def records(self, concepts: Collection[ConceptId]) -> dict[ConceptId, Record]:
        self._look_up([by_id(concept) for concept in concepts if concept not in self._held])
        return {concept: self._held[concept] for concept in concepts if concept in self._held}

    def nodes(self, concepts: Collection[ConceptId]) -> Mapping[ConceptId, Node]:
        return {concept: record.node for concept, record in self.records(concepts).items()}

    def named(self, names: Collection[Name]) -> Mapping[Name, Sequence[Node]]:
        self._look_up(names)
        return {name: [record.node for record in self._answering[name]] for name in names}

    def edges_from(self, concepts: Collection[ConceptId], *, derived: bool = True) -> list[Edge]:
        records = self.records(concepts)
        names = {name for record in records.values() for name in record.names}
        own = [
            (record, link)
            for record in records.values()
            for link in record.links
            if not link.sources and (derived or link.basis == "asserted" or not _is_generated(record))
        ]
        elsewhere = self._picked([FROM + name for name in names])
        stated = [(other, link) for other in elsewhere for link in self._links_at(other, "sources", names)]
        return [edge for edge in self._edges(own + stated) if edge.source in records]

    def edges_to(self, concepts: Collection[ConceptId], *, derived: bool = True) -> list[Edge]:
        records = self.records(concepts)
        names = {name for record in records.values() for name in record.names}
        others = self._picked([to + name for to in (TO, DERIVED_TO)[: 1 + derived] for name in names])
        stated = [(other, link) for other in others for link in self._links_at(other, "targets", names)]
        return [edge for edge in self._edges(stated) if edge.target in records]

    def document(self, concept: ConceptId) -> Document:
        return _readable(concept, load_concept(self.layout, concept + ".md")).document

    def body(self, concept: ConceptId) -> str:
        return _readable(concept, load_text(self.layout, concept + ".md"))[1]

    def texts(self, terms: Sequence[str]) -> Iterable[Text]:
        return self.rung.texts(terms)

    def all_records(self) -> list[Record]:
        if self._all is None:
            self._all = sorted(self.rung.all_records(), key=lambda record: record.node.id)
            self._answering = {}
            for record in self._all:
                self._held[record.node.id] = record
                for name in record.names:
                    self._answering.setdefault(name, []).append(record)
        return self._all

    def all_nodes(self) -> list[Node]:
        return [record.node for record in self.all_records()]

    def all_edges(self) -> list[Edge]:
        records = self.all_records()
        self._look_up(name for each in records for link in each.links for name in link.targets + link.sources)
        return merge_edges(self._resolved((record, link) for record in records for link in record.links))

    def meant_by(self, names: Sequence[Name]) -> Sequence[Node]:
        """The concepts that a link with these names may mean. It is an edge if there is exactly one."""
        self._look_up(names)
        return [record.node for record in self._first_known(names)]

    def _links_at(self, record: Record, end: _End, names: set[Name]) -> list[Link]:
        """Those with one of the names at this end. A walk may meet a hub at every level, so it is indexed."""
        if len(record.links) <= max(len(names), _FEW_LINKS):
            return [link for link in record.links if not names.isdisjoint(getattr(link, end))]
        if (places := self._places.get((record.node.id, end))) is None:
            places = self._places[record.node.id, end] = {}
            for place, link in enumerate(record.links):
                for name in getattr(link, end):
                    places.setdefault(name, []).append(place)
        return [
            record.links[place] for place in sorted({at for name in names for at in places.get(name, ())})
        ]

    def _picked(self, keys: Collection[str]) -> list[Record]:
        records = [self._held.setdefault(record.node.id, record) for record in self.rung.records(keys)]
        return sorted(records, key=lambda record: record.node.id)

    def _look_up(self, names: Iterable[Name]) -> None:
        found: dict[Name, list[Record]] = {name: [] for name in names if name not in self._answering}
        if found and self._all is None:  # else all that have an answer are known
            for record in self._picked(found):
                for name in record.names:
                    if name in found:
                        found[name].append(record)
        self._answering |= found

    def _first_known(self, names: Sequence[Name]) -> Sequence[Record]:
        for name in names:
            if records := self._answering[name]:
                return records
        return ()

    def _edges(self, statements: list[_Statement]) -> list[Edge]:
        self._look_up([name for _, link in statements for name in link.targets + link.sources])
        return merge_edges(self._resolved(statements))

    def _resolved(self, statements: Iterable[_Statement]) -> Iterator[Edge]:
        for record, link in statements:
            sources = self._first_known(link.sources) if link.sources else (record,)
            targets = self._first_known(link.targets)
            if len(sources) == 1 == len(targets):
                source, target = sources[0].node, targets[0].node
                if source.type != "Edge" != target.type and (
                    source.id != target.id or link.rel != "links_to"
                ):
                    yield Edge(source.id, target.id, link.rel, link.basis, link.facts or {})


def _is_generated(record: Record) -> bool:
    return record.node.generated_by == CODE_PRODUCER


def _readable(concept: ConceptId, loaded: T | Problem) -> T:
    if isinstance(loaded, Problem):
        raise InputError(loaded.code, f"{concept}.md:{loaded.line}: {loaded.message}")
    return loaded


def merge_edges(stated: Iterable[Edge]) -> list[Edge]:
    """One edge per `(from, rel, to)`. An Edge concept's facts win; a typed edge absorbs a plain link."""
    by_source: dict[ConceptId, list[Edge]] = {}  # merged apart, a whole graph takes far less memory
    for edge in stated:
        by_source.setdefault(edge.source, []).append(edge)
    return [edge for source in sorted(by_source) for edge in _merged(by_source[source])]


def _merged(stated: list[Edge]) -> list[Edge]:
    """The edges are of one source."""
    merged: dict[tuple[str, str], Edge] = {}
    for edge in stated:
        key = edge.rel, edge.target
        if held := merged.get(key):
            loser, winner = sorted((edge, held), key=_authority)
            edge = Edge(winner.source, winner.target, winner.rel, winner.basis, loser.facts | winner.facts)
        merged[key] = edge
    live = [merged[key] for key in sorted(merged) if merged[key].facts.get("retracted") is not True]
    typed = {edge.target for edge in live if edge.rel != "links_to"}
    return [edge for edge in live if edge.rel != "links_to" or edge.target not in typed]


def _authority(edge: Edge) -> tuple[bool, bool, str]:
    """An Edge concept outranks a link, and a written one outranks one that restates a derived edge."""
    concept = edge.facts.get("concept")
    return concept is not None, concept is not None and edge.basis == "asserted", str(concept)
