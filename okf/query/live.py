"""A view in which the code concepts are those of the source as it is now, synced or not."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from copy import copy

from okf.bundle.layout import Layout
from okf.code.pending import pending_concepts
from okf.format.model import Record
from okf.format.names import ConceptId
from okf.query.view import BundleView
from okf.read.files import FileGraph
from okf.read.graph import Text
from okf.read.rung import Key, Rung, keys_of


class _Overlay:
    """A rung in which some concepts are replaced, and those that map to None are absent."""

    def __init__(self, below: Rung, replaced: Mapping[ConceptId, Record | None]) -> None:
        self._below = below
        self._replaced = replaced
        self._by_key: dict[Key, list[Record]] = {}
        for record in filter(None, replaced.values()):
            for key in keys_of(record):
                self._by_key.setdefault(key, []).append(record)

    def records(self, keys: Collection[Key]) -> Iterable[Record]:
        own = {record.node.id: record for key in keys for record in self._by_key.get(key, ())}
        return [*own.values(), *self._kept(self._below.records(keys))]

    def all_records(self) -> Iterable[Record]:
        return [*filter(None, self._replaced.values()), *self._kept(self._below.all_records())]

    def texts(self, terms: Sequence[str]) -> Iterable[Text]:
        return [text for text in self._below.texts(terms) if self._replaced.get(text.concept, True)]

    def unreadable(self) -> Mapping[str, str]:
        return self._below.unreadable()

    def _kept(self, records: Iterable[Record]) -> list[Record]:
        return [record for record in records if record.node.id not in self._replaced]


def overlaid(view: BundleView, replaced: Mapping[ConceptId, Record | None]) -> BundleView:
    """The view with these records in place of the bundle's. It lasts as long as `view` is open."""
    if not replaced:
        return view
    over = copy(view)
    over.files = FileGraph(view.layout, _Overlay(view.files.rung, replaced))
    over.graph = view.confined(over.files)
    return over


def live_view(view: BundleView) -> BundleView:
    """The view as it would be after `okf sync`, as far as nodes and edges go."""
    if view.freshness == "fresh":
        return view
    pending = view.source.with_analysis(lambda analysis: pending_concepts(analysis, view.listing))
    records = {id: parse_record(view.layout, id, text) if text else None for id, text in pending.items()}
    return overlaid(view, records)


def parse_record(layout: Layout, concept: ConceptId, text: bytes) -> Record:
    from okf.format.concept import parse_concept

    return parse_concept(concept, text, layout.site).record
