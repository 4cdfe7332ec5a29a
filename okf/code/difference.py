"""How the code differs from a commit: the symbols that were edited, and the uses that lost their target."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from okf.bundle.globs import matcher
from okf.bundle.layout import Layout
from okf.code.analysis import Analysis
from okf.code.edits import Edit, Part, Parts, edits_between, parts_of, reassigned, runs_differently
from okf.code.facts import Dependency, Facts
from okf.code.languages import is_manifest, language_of, reader_of
from okf.code.parsing import facts_of
from okf.code.pending import drafts_in
from okf.code.places import Place
from okf.code.revision import ChangedFile, analysis_before, read_blobs
from okf.code.skipping import skipped_by_content, skipped_by_path
from okf.code.tree import SourceTree, normalised, read_source
from okf.format.draft import Draft
from okf.format.names import dotted


class Use(NamedTuple):
    """A dependency on the change that the source has no edge for. It `dangles` if it names what is gone."""

    user: Place
    rel: str
    used: Place
    basis: str
    dangles: bool


class Difference(NamedTuple):
    edits: list[Edit]
    read: set[str]  # the changed files that are source files of the layer
    imported: set[str]  # those of them that have changed for their importers
    lost: list[Use]
    gone: list[Draft]  # the concepts, as they were, of what was deleted or renamed


def difference(now: Analysis, tree: SourceTree, files: Sequence[ChangedFile]) -> Difference:
    layout = now.layout
    blobs = {file.path: file.blob for file in files if file.path in tree.stamps or _was_read(layout, file)}
    sources = {path: blob for path, blob in blobs.items() if language_of(path)}
    old = read_blobs(layout, set(filter(None, sources.values())))
    before = _parts(layout, ((path, normalised(old[blob])) for path, blob in sources.items() if blob))
    after = _parts(layout, _current(layout, tree, sources))
    edits = edits_between(before, after, {file.path: file.was for file in files if file.was})
    read = {place.path for place in (*before, *after)}
    imported = {path for path in read if _changed_for_importers(layout, Place(path), before, after)}
    gone = before.keys() - after.keys()
    if not gone and not any(edit.kind == "changed" and not edit.place.name for edit in edits):
        return Difference(edits, read, imported, [], [])
    with analysis_before(now, tree, blobs) as then:
        codes = {place.code for place in gone}
        drafts = [d for d in drafts_in(then, {place.path for place in gone}) if d.fields.get("code") in codes]
        lost = list(_Losses(edits, before, after).between(then, now))
    return Difference(edits, read, imported, [*lost, *_readers(imported, before, after)], drafts)


def _readers(paths: Iterable[str], before: Parts, after: Parts) -> Iterator[Use]:
    """The symbols that spell a variable which their file now assigns otherwise."""
    files = [file for file in map(Place, paths) if file in before and file in after]
    variables = {file.path: reassigned(before[file], after[file]) for file in files}
    for place, part in after.items():
        if place.name and (names := variables.get(place.path)) and part.spells(names):
            yield Use(place, "references", Place(place.path), "inferred", dangles=False)


def _was_read(layout: Layout, file: ChangedFile) -> bool:
    settings, path = layout.settings.code, file.path
    wanted = matcher(settings.include)(path) if language_of(path) else is_manifest(path)
    left_out = matcher(settings.exclude)(path) or skipped_by_path(path, settings.skip)
    return bool(file.blob) and wanted and not left_out and not path.startswith(layout.prefix + "/")


def _current(layout: Layout, tree: SourceTree, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
    return ((p, read_source(layout, p, tree.blobs.get(p, ""))) for p in paths if p in tree.stamps)


def _parts(layout: Layout, sources: Iterable[tuple[str, bytes]]) -> Parts:
    parts: dict[Place, Part] = {}
    for path, source in sources:
        if not skipped_by_content(path, source, layout.settings.code.skip):
            facts = Facts()
            if _has_symbols(layout, path) and b"\0" not in source:
                with suppress(RecursionError):
                    facts = facts_of(path, source)
            parts |= parts_of(path, source, facts)
    return parts


def _has_symbols(layout: Layout, path: str) -> bool:
    return reader_of(path) is not None and matcher(layout.settings.code.symbols)(path)


def _changed_for_importers(layout: Layout, file: Place, before: Parts, after: Parts) -> bool:
    if file not in before or file not in after or not _has_symbols(layout, file.path):
        return before.get(file) != after.get(file)
    return runs_differently(before[file], after[file])


class _Losses:
    """Finds the edges that an edit has cut."""

    def __init__(self, edits: Sequence[Edit], before: Parts, after: Parts) -> None:
        self._before = before
        self._after = after
        self._gone = before.keys() - after.keys()
        self._became = {edit.was: edit.place for edit in edits if edit.was}
        self._tops = {edit.place.path for edit in edits if edit.kind == "changed" and not edit.place.name}

    def between(self, then: Analysis, now: Analysis) -> Iterator[Use]:
        old = then.resolutions({*then.unrendered(), *self._tops})
        held: dict[Place, dict[Place, str]] = {}
        for path, resolution in now.resolutions({*old, *(place.path for place in self._after)}).items():
            for edge in resolution.dependencies:
                held.setdefault(Place(path, edge.source), {})[Place(edge.path, edge.name)] = edge.basis
        imported_by: dict[str, str] = {}
        for top in sorted(self._tops & old.keys()):
            imported_by |= {edge.path: top for edge in old[top].dependencies if edge.rel == "imports"}
        for path in sorted(old):
            for edge in old[path].dependencies:
                was = Place(path, edge.source)
                user = self._became.get(was, was)
                if user not in self._gone and Place(edge.path, edge.name) not in held.get(user, ()):
                    top = path if path in self._tops else imported_by.get(edge.path, "")
                    yield from self._loss(was, user, edge, held.get(user, {}), top)

    def _loss(
        self, was: Place, user: Place, edge: Dependency, held: Mapping[Place, str], top: str
    ) -> Iterator[Use]:
        """`top` is a file whose changed imports may have led to the target."""
        used, is_same = Place(edge.path, edge.name), self._before.get(was) == self._after.get(user)
        if used not in self._gone:
            if top and is_same and edge.basis == "resolved" and edge.rel != "imports":
                yield Use(user, "references", Place(top), "resolved", dangles=False)
        elif self._became.get(used) not in held and (is_same or self._spells(user, used)):
            namesakes = (place for place, basis in held.items() if basis == "resolved" and place.name)
            replaced = any(place.last_name == used.last_name for place in namesakes)
            yield Use(user, edge.rel, used, edge.basis, dangles=not replaced)

    def _spells(self, user: Place, used: Place) -> bool:
        name = used.last_name or dotted(used.path).rpartition(".")[2]
        return user in self._after and self._after[user].spells({name})
