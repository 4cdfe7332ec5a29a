"""Anchors: digests of code as it stood when someone tied knowledge to it.

An anchor is `v1:`, a digest of the symbol's words without its name, and a short one for each constant that
it used. It holds while the words are the same and each of those constants is still there with its value.
So the first part alone tells where a symbol went, and a constant that only a later okf sees changes nothing.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import cache, cached_property
from hashlib import sha256
from typing import NamedTuple

from okf.bundle.layout import Layout
from okf.code.analysis import Analysis
from okf.code.facts import Span
from okf.code.source import Source
from okf.code.survey import survey
from okf.code.wording.definitions import definition_words, file_words
from okf.code.wording.dialects import dialect_of

_BODY_DIGITS = 16
_CONSTANT_DIGITS = 8
_ANCHOR = re.compile(rf"v1:([0-9a-f]{{{_BODY_DIGITS}}})((?:[0-9a-f]{{{_CONSTANT_DIGITS}}})*)")


class Anchor(NamedTuple):
    body: str
    constants: tuple[str, ...]

    def __str__(self) -> str:
        return "v1:" + self.body + "".join(self.constants)


def parse_anchor(text: object) -> Anchor | None:
    """None for anything that this okf cannot check, such as the anchor of a later version."""
    found = _ANCHOR.fullmatch(text) if isinstance(text, str) else None
    return Anchor(found[1], tuple(re.findall("." * _CONSTANT_DIGITS, found[2]))) if found else None


class SourceFile:
    """One version of a source file. The empty name stands for all of it."""

    def __init__(self, path: str, lines: Sequence[str], spans: Sequence[Span]) -> None:
        self.path = path
        self._lines = lines
        self._spans = spans
        self._words: dict[str, list[str]] = {}

    @cached_property
    def spans(self) -> dict[str, list[Span]]:
        by_name: dict[str, list[Span]] = {}
        for span in self._spans:
            by_name.setdefault(span.name, []).append(span)
        return by_name

    def has(self, name: str) -> bool:
        return not name or name in self.spans

    def words(self, name: str) -> list[str]:
        if name not in self._words:
            dialect = dialect_of(self.path)
            self._words[name] = (
                [
                    word
                    for span in self.spans.get(name, ())
                    for word in definition_words(self._lines, span, self._next_name(span), dialect)
                ]
                if name
                else file_words(self._lines, dialect)
            )
        return self._words[name]

    def body(self, name: str) -> str:
        return _digest(self.words(name), _BODY_DIGITS)

    def constant(self, name: str) -> str:
        return _digest([_last(name), *self.words(name)], _CONSTANT_DIGITS)

    def is_within(self, name: str, outer: str) -> bool:
        """Whether the words of `outer` hold those of `name`."""
        if not outer or name == outer:
            return True
        inner = self.spans.get(name, ()) if name.startswith(outer + ".") else ()
        return any(span.first <= each.line <= span.last for each in inner for span in self.spans[outer])

    @cached_property
    def _by_line(self) -> dict[int, list[Span]]:
        by_line: dict[int, list[Span]] = {}
        for span in self._spans:
            by_line.setdefault(span.line, []).append(span)
        return by_line

    def _next_name(self, span: Span) -> str:
        sharing = self._by_line.get(span.last, [])
        later = sharing[sharing.index(span) + 1 :] if span in sharing else sharing
        names = (each.name for each in later if not f"{each.name}.".startswith(f"{span.name}."))
        return _last(next(names, ""))


class Code:
    """One version of the source tree. `analysis` is asked for only when a file alone cannot answer."""

    def __init__(self, read: Callable[[str], SourceFile | None], analysis: Callable[[], Analysis]) -> None:
        self._read = read
        self._analysis = analysis
        self._files: dict[str, SourceFile | None] = {}

    def file(self, path: str) -> SourceFile | None:
        if path not in self._files:
            self._files[path] = self._read(path)
        return self._files[path]

    def holder(self, reference: str) -> SourceFile | None:
        """The file of `path` or `path::Name`, if that is there."""
        path, _, name = reference.partition("::")
        file = self.file(path)
        return file if file and file.has(name) else None

    def anchor(self, reference: str) -> Anchor | None:
        file, name = self.holder(reference), reference.partition("::")[2]
        if not file:
            return None
        return Anchor(file.body(name), tuple(sorted(self._digests(self._used_constants(file, name)))))

    def holds_by_file(self, reference: str, anchor: Anchor) -> bool | None:
        """Whether an anchor holds, if the symbol's own file is enough to tell."""
        file, name = self.holder(reference), reference.partition("::")[2]
        if not file or file.body(name) != anchor.body:
            return False
        return not anchor.constants or _covers(map(file.constant, _mentioned(file, name)), anchor) or None

    def holds(self, reference: str, anchor: Anchor) -> bool:
        if (verdict := self.holds_by_file(reference, anchor)) is not None:
            return verdict
        file, name = self.holder(reference), reference.partition("::")[2]
        assert file
        used = self._used_constants(file, name)
        if _covers(self._digests(used), anchor):
            return True
        # Another okf may have followed an import that this one cannot, so look everywhere for the rest.
        unplaced = set(file.words(name)) - {_last(constant) for _, constant in used}
        return _covers(self._digests(used | self._constants_named(unplaced)), anchor)

    def _digests(self, constants: Iterable[tuple[str, str]]) -> Iterator[str]:
        for path, name in constants:
            if (file := self.file(path)) and file.has(name):
                yield file.constant(name)

    def _used_constants(self, file: SourceFile, name: str) -> set[tuple[str, str]]:
        analysis = self._analysis()
        resolution = analysis.resolutions([file.path]).get(file.path)
        used = {
            (edge.path, edge.name)
            for edge in (resolution.dependencies if resolution else ())
            if edge.name and edge.basis == "resolved" and file.is_within(edge.source, name)
        }
        used |= {(file.path, other) for other in _mentioned(file, name) if _last(other).isupper()}
        constants = _constants_in(analysis, {path for path, _ in used})
        return {
            (path, other)
            for path, other in used & constants
            if path != file.path or not file.is_within(other, name)
        }

    def _constants_named(self, names: set[str]) -> set[tuple[str, str]]:
        return {(path, name) for path, name in self._all_constants if _last(name) in names}

    @cached_property
    def _all_constants(self) -> set[tuple[str, str]]:
        return _constants_in(self._analysis(), self._analysis().paths())


def working_code(source: Source) -> Code:
    """The source as it stands now, whether or not the code layer has been synced."""

    def read(path: str) -> SourceFile | None:
        lines = source.lines(path)
        return None if lines is None else SourceFile(path, lines, source.spans([path]).get(path, ()))

    return Code(read, cache(lambda: source.with_analysis(lambda analysis: analysis)))


def anchor_of(layout: Layout, code_ref: str) -> str | None:
    """The anchor of `path` or `path::Name` as it stands now, or None if it is not there."""
    with closing(Source(survey(layout))) as source:
        return anchor_in(source, code_ref)


def anchor_in(source: Source, code_ref: str) -> str | None:
    """As `anchor_of`, for a caller that has the source open already."""
    anchor = working_code(source).anchor(code_ref)
    return str(anchor) if anchor else None


def _constants_in(analysis: Analysis, paths: Iterable[str]) -> set[tuple[str, str]]:
    outlines = analysis.outlines(list(paths)).items()
    return {
        (path, each.name) for path, outline in outlines for each in outline.symbols if each.type == "Constant"
    }


def _mentioned(file: SourceFile, name: str) -> Iterator[str]:
    """The file's other symbols that a symbol names: bare, or as members of something around it."""
    words = file.words(name)
    bare = {word for before, word in zip(["", *words], words, strict=False) if before != "."}
    everywhere = set(words)
    for other in file.spans:
        owner, _, last = other.rpartition(".")
        is_near = not owner or name.startswith(owner + ".")
        is_named = last in (everywhere if owner else bare) and (is_near or _last(owner) in everywhere)
        if is_named and not file.is_within(other, name):
            yield other


def _covers(digests: Iterable[str], anchor: Anchor) -> bool:
    return Counter(anchor.constants) <= Counter(digests)


def _last(name: str) -> str:
    return name.rpartition(".")[2]


def _digest(words: Iterable[str], digits: int) -> str:
    return sha256("".join(f"{len(word)}:{word}" for word in words).encode()).hexdigest()[:digits]
