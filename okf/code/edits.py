"""Which symbols differ between two versions of some source files."""

import re
from collections.abc import Iterable, Iterator, Mapping, Set
from typing import Literal, NamedTuple

from okf.code.facts import Facts
from okf.code.languages import language_of
from okf.code.places import Place

Kind = Literal["added", "changed", "deleted", "renamed"]

_HASH_COMMENT = re.compile(r"#")
_SLASH_COMMENT = re.compile(r"//|/\*|\*(/|\s|$)")
_IMPORT = re.compile(r"(import|from|(pub(\(\w+\))? )?(use|mod)|using|require\w*|package|# *include)\b")
_ACTS = re.compile(r"[=(]")
_BINDING = re.compile(r"\s*(?:[\w$]+ +){0,4}([\w$]+) *(?:[:\[.][^=]*)?[-+|]?=(?!=|.*,$)")
_WORD = re.compile(r"[\w$]+")
_SIMILAR = 0.6  # the share of its lines that a symbol or file keeps, if it counts as renamed
_COMMON = 50  # a line that more symbols than this have says nothing about where one went


class Edit(NamedTuple):
    place: Place
    kind: Kind
    was: Place | None = None


class Part(NamedTuple):
    """A symbol or a file without the symbols in it."""

    doc: str
    lines: tuple[str, ...]

    def spells(self, names: Set[str]) -> bool:
        return any(not names.isdisjoint(_WORD.findall(line)) for line in self.lines)


Parts = Mapping[Place, Part]


def parts_of(path: str, source: bytes, facts: Facts) -> dict[Place, Part]:
    """Blank lines and comments between symbols belong to no part."""
    lines = source.decode().split("\n")
    owned = {"": set(range(1, len(lines) + 1))}
    owned.update((symbol.name, set()) for symbol in facts.symbols)
    for span in facts.spans:
        owned.get(span.name, set()).update(range(span.first, min(span.last, len(lines)) + 1))
    holders = {""}
    for span in facts.spans:
        holder = span.name
        while holder:
            holder = holder.rpartition(".")[0]
            holders.add(holder)
            owned.get(holder, set()).difference_update(range(span.first, span.last + 1))
    for span in facts.spans:  # a class on one line shares it with its members
        owned.get(span.name, set()).add(min(span.line, len(lines)))
    comment = _HASH_COMMENT if language_of(path) in ("python", "ruby", "shell") else _SLASH_COMMENT
    docs, parts = {"": facts.doc} | {symbol.name: symbol.doc for symbol in facts.symbols}, {}
    for name, numbers in owned.items():
        own = [lines[number - 1].rstrip() for number in sorted(numbers)]
        if name in holders:
            own = [line for line in own if line and not comment.match(line.lstrip())]
        parts[Place(path, name)] = Part(docs[name], tuple(own))
    return parts


def runs_differently(before: Part, after: Part) -> bool:
    """Whether a file's own lines differ in more than imports, so that importing it may do something else."""
    return _statements(before) != _statements(after)


def reassigned(before: Part, after: Part) -> set[str]:
    """The variables that a file's changed statements assign. They are not symbols, so have no edges."""
    changed = set(_statements(before)) ^ set(_statements(after))
    return {found[1] for lines in changed for line in lines if (found := _BINDING.match(line))}


def _statements(file: Part) -> list[tuple[str, ...]]:
    """The top-level statements that call or assign, told apart by their indentation."""
    doc = {line.strip() for line in file.doc.split("\n")}
    blocks: list[list[str]] = []
    for line in file.lines:
        if line.strip(" \t\"'") not in doc:
            if not blocks or line[0] not in " \t)]}":
                blocks.append([])
            blocks[-1].append(line)
    return [tuple(lines) for lines in blocks if not _IMPORT.match(lines[0]) and any(map(_acts, lines))]


def _acts(line: str) -> bool:
    return bool(_ACTS.search(line)) and not _IMPORT.match(line.lstrip()) and "require(" not in line


def edits_between(before: Parts, after: Parts, moved: Mapping[str, str]) -> list[Edit]:
    """`moved` gives the old path of each file that is known to have moved."""
    gone = {place: part for place, part in before.items() if place not in after}
    new = {place: part for place, part in after.items() if place not in before}
    origins = _origins(gone, new, {**_moved_files(gone, new), **moved})
    edits = [Edit(place, "changed") for place, part in after.items() if before.get(place, part) != part]
    edits += [Edit(place, "renamed" if place in origins else "added", origins.get(place)) for place in new]
    edits += [Edit(place, "deleted") for place in gone.keys() - origins.values()]
    return sorted(edits, key=lambda edit: edit.place)


def _moved_files(gone: Parts, new: Parts) -> dict[str, str]:
    """Git sees no move to a path that it does not track yet."""

    def whole(parts: Parts) -> dict[Place, set[str]]:
        files: dict[Place, set[str]] = {place: set() for place in parts if not place.name}
        for place, part in parts.items():
            files.get(Place(place.path), set()).update(part.lines)
        return files

    return {now.path: was.path for now, was in _pairs(whole(gone), whole(new))}


def _origins(gone: Parts, new: Parts, moved: Mapping[str, str]) -> dict[Place, Place]:
    """Where each new symbol came from: along with the file or class around it, else from one like it."""
    origins = {place: was for place in new if (was := Place(moved.get(place.path, ""), place.name)) in gone}
    for depth in sorted({place.name.count(".") for place in new}):
        level = [place for place in new if place.name and place.name.count(".") == depth]
        for place in level:
            holder = origins.get(place.holder)
            if depth and holder and (was := Place(holder.path, f"{holder.name}.{place.last_name}")) in gone:
                origins.setdefault(place, was)
        taken = set(origins.values())
        left = _texts((place for place in gone if place.name and place not in taken), gone)
        origins.update(_pairs(left, _texts((place for place in level if place not in origins), new)))
    return origins


def _texts(places: Iterable[Place], parts: Parts) -> dict[Place, set[str]]:
    """Each symbol's lines and those of its members, without its own name."""
    texts: dict[Place, set[str]] = {place: set() for place in places}
    for place, part in parts.items():
        for owner in (place, place.holder):
            if owner in texts:
                texts[owner].update(_without(owner.last_name, line.strip()) for line in part.lines)
    return texts


def _without(name: str, line: str) -> str:
    return _WORD.sub(lambda word: "" if word[0] == name else word[0], line) if name in line else line


def _pairs(gone: Mapping[Place, set[str]], new: Mapping[Place, set[str]]) -> Iterator[tuple[Place, Place]]:
    """Each new place with the old one that it most resembles. A symbol keeps its file or its name."""
    having: dict[str, list[Place]] = {}
    for place, lines in gone.items():
        for line in lines:
            having.setdefault(line, []).append(place)
    scored = []
    for now, lines in new.items():
        found = (having.get(line, ()) for line in lines)
        for was in {place for places in found if len(places) <= _COMMON for place in places}:
            share = len(lines & gone[was]) / max(len(lines), len(gone[was]))
            if share >= _SIMILAR and (was.path == now.path or was.last_name == now.last_name):
                scored.append((-share, now, was))
    paired: set[Place] = set()
    for _, now, was in sorted(scored):
        if paired.isdisjoint((now, was)):
            paired.update((now, was))
            yield now, was
