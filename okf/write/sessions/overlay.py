"""`--session ID` on a read: the shared truth, with one session's changes laid over it.

The session's worktree is that already, but for what has landed since it began. Those files come from Git.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from okf.bundle.layout import Layout
from okf.format.concept import Concept, parse_concept
from okf.format.model import Document, Record
from okf.format.names import ConceptId
from okf.format.problems import UnreadableError
from okf.query.view import BundleView, ReadOptions, open_view
from okf.read.confined import ConfinedGraph
from okf.read.files import FileGraph
from okf.read.graph import Text
from okf.read.rung import Key, Rung, keys_of
from okf.write.sessions.clone import Clone
from okf.write.sessions.opening import open_record
from okf.write.sessions.work import (
    bundle_in,
    changed_paths,
    files_at,
    inner_path,
    is_concept_path,
    paths_between,
)

Landed = Mapping[ConceptId, Concept | None]  # None: removed


class _OverlaidRung:
    def __init__(self, rung: Rung, landed: Landed) -> None:
        self._rung = rung
        self._landed = landed
        self._concepts = [concept for concept in landed.values() if concept]
        self._by_key: dict[Key, list[Record]] = {}
        for concept in self._concepts:
            for key in keys_of(concept.record):
                self._by_key.setdefault(key, []).append(concept.record)

    def records(self, keys: Collection[Key]) -> Iterable[Record]:
        added = {record.node.id: record for key in keys for record in self._by_key.get(key, ())}
        return [*self._kept(self._rung.records(keys)), *added.values()]

    def all_records(self) -> Iterable[Record]:
        return [*self._kept(self._rung.all_records()), *(concept.record for concept in self._concepts)]

    def texts(self, terms: Sequence[str]) -> Iterable[Text]:
        yield from (text for text in self._rung.texts(terms) if text.concept not in self._landed)
        for concept in self._concepts:
            node = concept.record.node
            yield Text(
                node.id, node.type, node.title, node.description, "\n".join(node.tags), concept.document.body
            )

    def unreadable(self) -> Mapping[str, str]:
        return self._rung.unreadable()

    def _kept(self, records: Iterable[Record]) -> Iterator[Record]:
        return (record for record in records if record.node.id not in self._landed)


class _OverlaidGraph(FileGraph):
    def __init__(self, layout: Layout, rung: Rung, landed: Landed) -> None:
        super().__init__(layout, _OverlaidRung(rung, landed))
        self._landed = landed

    def document(self, concept: ConceptId) -> Document:
        landed = self._landed.get(concept)
        return landed.document if landed else super().document(concept)


@contextmanager
def open_session_view(
    layout: Layout, session: str, options: ReadOptions | None = None
) -> Iterator[BundleView]:
    """The shared truth is the session's target as it was last fetched. A read asks no remote."""
    clone = Clone(layout)
    record = open_record(clone, session)
    own, fork, local = bundle_in(record.folder, record), clone.fork(record), f"refs/heads/{record.target}"
    shared = local if clone.contains(local, record.target_ref) else record.target_ref
    paths = paths_between(clone.home, fork, shared) if clone.contains(shared, fork) else set()
    wanted = [
        path for path in paths - changed_paths(record, fork) if is_concept_path(inner_path(record, path))
    ]
    landed: dict[ConceptId, Concept | None] = {}
    for path, data in files_at(clone.home, shared, wanted).items():
        concept = inner_path(record, path)[:-3]
        with suppress(UnreadableError):
            landed[concept] = None if data is None else parse_concept(concept, data, own.site)
    with open_view(own, options) as view:
        view.files = _OverlaidGraph(own, view.ladder, landed)
        view.graph = ConfinedGraph(view.files, view.shows, own.prefix) if view.options.only else view.files
        yield view
