"""Anchors: digests of code as it stood when someone tied knowledge to it.

An anchor is `v1:`, a digest of the symbol's words without its name, and a short one for each constant that
it used. It holds while the words are the same and each of those constants is still there with its value.
So the first part alone tells where a symbol went, and a constant that only a later okf sees changes nothing.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache, cached_property
from itertools import pairwise
from typing import NamedTuple

from okf.code.analysis import Analysis
from okf.code.facts import Dependency
from okf.code.places import Place, last_part
from okf.code.source import Source
from okf.code.source_file import BODY_DIGITS, CONSTANT_DIGITS, SourceFile, parsed_file
from okf.code.tree import read_source

_ANCHOR = re.compile(rf"v1:([0-9a-f]{{{BODY_DIGITS}}})((?:[0-9a-f]{{{CONSTANT_DIGITS}}})*)")


class Anchor(NamedTuple):
    body: str
    constants: tuple[str, ...]

    def __str__(self) -> str:
        return "v1:" + self.body + "".join(self.constants)


def parse_anchor(text: object) -> Anchor | None:
    """None for anything that this okf cannot check, such as the anchor of a later version."""
    found = _ANCHOR.fullmatch(text) if isinstance(text, str) else None
    return Anchor(found[1], tuple(re.findall("." * CONSTANT_DIGITS, found[2]))) if found else None


class Code:
    """One version of the source tree. `analysis` is asked for only when a file alone cannot answer."""

    def __init__(self, read: Callable[[str], SourceFile | None], analysis: Callable[[], Analysis]) -> None:
        self._read = read
        self._analysis = analysis
        self._files: dict[str, SourceFile | None] = {}
        self._resolved: dict[str, list[Dependency]] = {}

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

    def holds_by_file(self, reference: str, anchor: Anchor | None) -> bool | None:
        """Whether an anchor holds, if the symbol's own file is enough to tell."""
        file, name = self.holder(reference), reference.partition("::")[2]
        if not file or not anchor:
            return file is not None
        if file.body(name) != anchor.body:
            return False
        return not anchor.constants or _covers(map(file.constant, file.mentioned_by(name)), anchor) or None

    def holds(self, reference: str, anchor: Anchor | None) -> bool:
        """Without an anchor, whether the code is there."""
        if (verdict := self.holds_by_file(reference, anchor)) is not None:
            return verdict
        file, name = self.holder(reference), reference.partition("::")[2]
        assert file and anchor
        used = self._used_constants(file, name)
        if _covers(self._digests(used), anchor):
            return True
        # Another okf may have followed an import that this one cannot, so look everywhere for the rest.
        unplaced = set(file.words(name)) - {place.last_name for place in used}
        used.update(place for place in self._all_constants if place.last_name in unplaced)
        return _covers(self._digests(used), anchor)

    def _digests(self, constants: Iterable[Place]) -> Iterator[str]:
        return (file.constant(name) for path, name in constants if (file := self.file(path)))

    def _used_constants(self, file: SourceFile, name: str) -> set[Place]:
        edges = [edge for edge in self._dependencies(file.path) if file.is_within(edge.source, name)]
        used = {Place(edge.path, edge.name) for edge in edges if edge.name}
        near = {other for other in file.mentioned_by(name) if last_part(other).isupper()}
        constants = self._constants_in({file.path, *(path for path, _ in used)})
        found = constants & (used | {Place(file.path, other) for other in near})
        found.update(self._members(file, name, used - constants))
        return {place for place in found if place.path != file.path or not file.is_within(place.name, name)}

    def _members(self, file: SourceFile, name: str, used: set[Place]) -> Iterator[Place]:
        """Those that a symbol names of the class that it is in, and of the classes and enums that it uses."""
        words = file.words(name)
        named = {word for before, word in pairwise(words) if before in (".", ":")}
        own = Place(file.path, name if name and file.members(name) else name.rpartition(".")[0])
        for start in (own, *sorted(place for place in used if place.last_name in words)):
            wanted = set(named)
            for path, owner in self._lineage(start):
                holder = self.file(path)
                for member in holder.members(owner) if holder else ():
                    if last_part(member) in wanted:
                        wanted.remove(last_part(member))
                        yield Place(path, member)

    def _lineage(self, start: Place) -> list[Place]:
        """A class and its ancestors, nearest first."""
        found = [start]
        for path, name in found:
            edges = (edge for edge in self._dependencies(path) if edge.source == name)
            bases = [Place(edge.path, edge.name) for edge in edges if edge.rel == "inherits"]
            found += [base for base in bases if base not in found]
        return found

    def _dependencies(self, path: str) -> list[Dependency]:
        if path not in self._resolved:
            found = self._analysis().resolutions([path]).values()
            self._resolved[path] = [edge for each in found for edge in each.dependencies]
        return self._resolved[path]

    def _constants_in(self, paths: Collection[str]) -> set[Place]:
        return {
            Place(path, symbol.name)
            for path, outline in self._analysis().outlines(paths).items()
            for symbol in outline.symbols
            if symbol.type == "Constant"
        }

    @cached_property
    def _all_constants(self) -> set[Place]:
        return self._constants_in(self._analysis().paths())


def working_code(source: Source) -> Code:
    """The source as it stands now, whether or not the code layer has been synced."""

    def read(path: str) -> SourceFile | None:
        if (lines := source.lines(path)) is not None:
            return SourceFile(path, lines, source.spans([path]).get(path, ()))
        layout = source.survey.listing.layout
        blob = source.survey.tree().blobs.get(path)  # of a file that a sparse checkout leaves out
        return parsed_file(path, read_source(layout, path, blob)) if blob else None

    return Code(read, cache(lambda: source.with_analysis(lambda analysis: analysis)))


def anchor_in(source: Source, code_ref: str) -> str | None:
    """The anchor of `path` or `path::Name` as it stands now, or None if it is not there."""
    anchor = working_code(source).anchor(code_ref)
    return str(anchor) if anchor else None


def _covers(digests: Iterable[str], anchor: Anchor) -> bool:
    return Counter(anchor.constants) <= Counter(digests)
