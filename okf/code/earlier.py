"""The code as it stood at a commit, and where a symbol that is gone has moved."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from posixpath import basename
from typing import NamedTuple

from okf.bundle.git import GitError, commit_of, git, git_bytes
from okf.bundle.parallel import spread
from okf.code.analysis import Analysis
from okf.code.anchors import Code, working_code
from okf.code.languages import is_manifest, language_of
from okf.code.places import Place, last_part
from okf.code.revision import ChangedFile, analysis_before, changed_files
from okf.code.source import Source
from okf.code.source_file import SourceFile, parsed_file
from okf.code.tree import normalised, read_source

_COMMITS_BACK = 30
_NAME_PART = re.compile(r"\w+")


class Whereabouts(NamedTuple):
    """New symbols with the body of one that is gone, and new ones with its name."""

    same_body: list[str]
    same_name: list[str]


@contextmanager
def code_before(source: Source, files: Collection[ChangedFile]) -> Iterator[Code]:
    """The code with these changes undone."""
    layout, now = source.survey.listing.layout, working_code(source)
    blobs = {file.path: file.blob for file in files if language_of(file.path) or is_manifest(file.path)}

    def read(path: str) -> SourceFile | None:
        if path not in blobs:
            return now.file(path)
        return parsed_file(path, read_source(layout, path, blobs[path])) if blobs[path] else None

    with ExitStack() as stack:

        def before(analysis: Analysis) -> Analysis:
            return stack.enter_context(analysis_before(analysis, source.survey.tree(), blobs))

        yield Code(read, cache(lambda: source.with_analysis(before)))


def whereabouts(source: Source, gone: Mapping[str, Collection[str]]) -> dict[str, Whereabouts]:
    """`gone` gives the digests that each reference's body is known to have had.

    A symbol is new if it was not there in the last commit that had the old one. Where Git has no such
    commit, as in a shallow clone, any symbol may be.
    """
    search = _Search(source)
    return {reference: search.find(reference, bodies) for reference, bodies in gone.items()}


class _Search:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._layout = source.survey.listing.layout
        self._code = working_code(source)
        self._bodies: dict[str, dict[str, str]] = {}
        self._file_at = cache(self._read)
        self._changed_since = cache(self._changed)

    def find(self, reference: str, known: Collection[str]) -> Whereabouts:
        path, _, name = reference.partition("::")
        commit = self._last_seen(path, name)
        old = self._file_at(commit, path) if commit else None
        if not old:
            return Whereabouts(
                [place.code for place in self._anywhere(path, name, known)] if known else [], []
            )
        paths = self._changed_since(commit)
        same = self._with_body(paths, name, {*known, old.body(name)})
        alike = (same, self._namesakes(paths, path, name))
        new = ([place.code for place in each if self._is_new(commit, old, name, *place)] for each in alike)
        return Whereabouts(*new)

    def _anywhere(self, path: str, name: str, bodies: Collection[str]) -> list[Place]:
        """Most moves keep the name, which spares reading every symbol."""
        paths = self._changed_since("")
        namesakes = ((place, self._code.file(place.path)) for place in self._namesakes(paths, path, name))
        same = [place for place, file in namesakes if file and file.body(place.name) in bodies]
        return [place for place in same if place.name == name] or same or self._with_body(paths, name, bodies)

    def _namesakes(self, paths: list[str], path: str, name: str) -> list[Place]:
        if not name:
            return [Place(other) for other in paths if basename(other) == basename(path)]
        spans, wanted = self._source.spans(paths), last_part(name)
        named = ((other, span.name) for other in spans for span in spans[other])
        return sorted({Place(other, symbol) for other, symbol in named if last_part(symbol) == wanted})

    def _with_body(self, paths: list[str], name: str, bodies: Collection[str]) -> list[Place]:
        return [
            Place(other, symbol)
            for other, symbols in self._bodies_in(paths).items()
            for symbol, body in symbols.items()
            if body in bodies and bool(symbol) == bool(name)
        ]

    def _is_new(self, commit: str, old: SourceFile, name: str, path: str, symbol: str) -> bool:
        """Nor is one new that had a namesake beside the old symbol: it has moved along with that."""
        before = self._file_at(commit, path)
        former = {symbol, name.removesuffix(last_part(name)) + last_part(symbol)} - {name}
        return not (before and before.has(symbol)) and not any(map(old.has, former))

    def _last_seen(self, path: str, name: str) -> str:
        for commit in self._commits(path, name):
            if (file := self._file_at(commit, path)) and file.has(name):
                return commit
        return ""

    def _commits(self, path: str, name: str) -> Iterator[str]:
        """HEAD, and then the parents of the commits that may have taken the name away."""
        if head := commit_of(self._layout.repository):
            yield head
            words = "|".join(_NAME_PART.findall(name))
            log = ("log", f"-{_COMMITS_BACK}", "--format=%P", "--no-textconv", *[f"-G{words}"] * bool(words))
            with suppress(GitError):
                yield from git(self._layout.repository, *log, "--", f":(literal){path}").split()

    def _read(self, commit: str, path: str) -> SourceFile | None:
        try:
            data = git_bytes(self._layout.repository, "cat-file", "blob", f"{commit}:./{path}")
        except GitError:
            return None
        return parsed_file(path, normalised(data))

    def _changed(self, commit: str) -> list[str]:
        present = self._source.with_analysis(Analysis.paths)
        changed = {file.path for file in changed_files(self._layout, commit)} if commit else present
        return sorted(set(present).intersection(changed))

    def _bodies_in(self, paths: list[str]) -> dict[str, dict[str, str]]:
        unread = [path for path in paths if path not in self._bodies]
        self._source.spans(unread)
        files = [file for path in unread if (file := self._code.file(path))]
        found = spread("Looking for moved code", _bodies_of, files, range(len(files)), 10)
        self._bodies |= {file.path: bodies for file, bodies in zip(files, found, strict=True)}
        return {path: self._bodies[path] for path in paths if path in self._bodies}


def _bodies_of(files: list[SourceFile], number: int) -> dict[str, str]:
    return files[number].bodies()
