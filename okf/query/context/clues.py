"""The files that a task points at outright: by path, frame, module, symbol or a message that it quotes."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from okf.format.names import dotted
from okf.query.context.index.documents import CONCEPT
from okf.query.context.index.store import ChunkIndex, counts_by_chunk
from okf.query.context.index.terms import DEFINES, PHRASE, terms_of
from okf.query.context.task import Mention, Place, Task
from okf.query.context.zones import Zone

Kind = Literal["path", "folder", "frame", "module", "symbol", "message"]

MAX_NAMESAKES = 8  # a name or a phrase that more files than this have points at none of them

_NAME_SHARES: dict[Zone, float] = {"headline": 1.0, "prose": 0.4, "code": 0.4, "log": 0.4}
_PATH_SHARES: dict[Zone, float] = {**_NAME_SHARES, "prose": 0.6}
# Code imports a module to reach a fault. A sentence names it to blame it.
_MODULE_SHARES: dict[Zone, float] = {"headline": 1.0, "prose": 1.0, "code": 0.15, "log": 0.15}
_SCRIPT = re.compile(r"\.[cm]?[jt]sx?$")


class Clue(NamedTuple):
    """`strength` is at most 1. The clue may be to a chunk, to a line, or to both."""

    document: int
    kind: Kind
    strength: float
    text: str
    chunk: int | None = None
    line: int = 0


def find_clues(index: ChunkIndex, task: Task) -> list[Clue]:
    paths = {number: one.key for number, one in index.documents.items() if not one.key.startswith(CONCEPT)}
    return [
        *_places(index, paths, task.places),
        *_folders(paths, task.places),
        *_modules(index, paths, task.mentions),
        *_symbols(index, task),
        *_messages(index, task.phrases),
    ]


def _places(index: ChunkIndex, paths: Mapping[int, str], places: Sequence[Place]) -> Iterator[Clue]:
    by_name = defaultdict(list)
    for document, path in paths.items() if places else ():
        by_name[_parts(path)[-1]].append(document)
    frames = 0
    for place in places:
        meant = _files_meant(index, {one: paths[one] for one in by_name[_parts(place.path)[-1]]}, place)
        frames += bool(meant and place.line)
        defined = _definitions(index, place.symbol) if meant and place.line and place.symbol else {}
        for document in meant if len(meant) <= MAX_NAMESAKES else ():
            chunk = next(iter(defined.get(document, ())), None)
            if place.line and place.zone != "headline":
                strength = frames**-0.5 / len(meant)
                yield Clue(document, "frame", strength, place.symbol, chunk, place.line)
            else:
                strength = _PATH_SHARES[place.zone] / len(meant)
                yield Clue(document, "path", strength, place.symbol, chunk, place.line)


def _unmarked(path: str) -> str:
    """Agents' hosts put `@` before a path. A folder may start with one too, so neither side keeps it."""
    return path.replace("@", "")


def _parts(path: str) -> list[str]:
    """A script has one name, whether it is the source or what was built from it."""
    return _SCRIPT.sub(".js", _unmarked(path)).split("/")


def _files_meant(index: ChunkIndex, namesakes: Mapping[int, str], place: Place) -> list[int]:
    """Where the folders differ it is another project's file, unless ours has no folder or was built."""
    parts = _parts(place.path)
    shared = {one: _shared_ending(parts, _parts(path)) for one, path in namesakes.items()}
    longest = max(shared.values(), default=0)
    meant = [one for one, count in shared.items() if count == longest]
    meant = [one for one in meant if namesakes[one].endswith(place.path[-3:])] or meant
    if longest != 1 or len(parts) == 1:
        return meant
    is_built = parts[-1].endswith(".js") and place.symbol
    meant = [one for one in meant if is_built or "/" not in namesakes[one]]
    for term in terms_of(place.symbol)[-1:] if meant else ():
        holders = {posting[0] for posting in index.postings(term)}
        meant = [one for one in meant if one in holders]
    return meant


def _folders(paths: Mapping[int, str], places: Sequence[Place]) -> Iterator[Clue]:
    folders = {
        _unmarked(one.path).removeprefix("./"): one.zone for one in places[::-1] if one.path[-1] == "/"
    }
    inside = defaultdict(list)
    for document, path in paths.items() if folders else ():
        inside[_unmarked(path[: path.rfind("/") + 1])].append(document)
    for folder, zone in folders.items():
        yield from (Clue(one, "folder", _PATH_SHARES[zone], folder) for one in inside[folder])


def _definitions(index: ChunkIndex, name: str) -> dict[int, list[int]]:
    return {posting[0]: list(counts_by_chunk(posting[3])) for posting in index.postings(DEFINES + name)}


def _shared_ending(ours: Sequence[str], theirs: Sequence[str]) -> int:
    pairs = list(zip(reversed(ours), reversed(theirs), strict=False))
    return next((count for count, (one, other) in enumerate(pairs) if one != other), len(pairs))


def _modules(index: ChunkIndex, paths: Mapping[int, str], mentions: Sequence[Mention]) -> Iterator[Clue]:
    """`shop.cart.Cart.total` names the longest module that it starts with."""
    by_ending = defaultdict(list)
    for document, path in paths.items() if mentions else ():
        module = dotted(path).split(".")
        by_ending[tuple(module[-2:])].append((document, module))
    for parts, zone in mentions:
        for length in range(min(len(parts), 12), 1, -1):
            start = list(parts[:length])
            meant = [one for one, module in by_ending.get(tuple(start[-2:]), ()) if module[-length:] == start]
            if meant:
                name = ".".join(start)
                meant = _exported(index, paths, name, parts[length]) or meant if parts[length:] else meant
                share = _MODULE_SHARES[zone] / len(meant)
                yield from (Clue(one, "module", share, name) for one in meant[:MAX_NAMESAKES])
                break


def _exported(index: ChunkIndex, paths: Mapping[int, str], package: str, name: str) -> list[int]:
    """The files of a package that define a name, which the package itself may only pass on."""
    return [one for one in _definitions(index, name) if f".{package}." in f".{dotted(paths[one])}."]


def _symbols(index: ChunkIndex, task: Task) -> Iterator[Clue]:
    typed = [
        Mention(tuple(one.symbol.split(".")), "headline")
        for one in task.places
        if one.symbol and not one.line
    ]
    for mention in (*typed, *task.mentions):
        for at, name in list(enumerate(mention.parts))[:-4:-1]:
            found = _definitions(index, name)
            owner = mention.parts[at - 1] if at else ""
            members = _members(index, found, owner, name)
            meant = members or {document: chunks[0] for document, chunks in found.items()}
            if len(meant) <= MAX_NAMESAKES:
                share = _NAME_SHARES[mention.zone]
                text = f"{owner}.{name}" if members else name
                yield from (
                    Clue(one, "symbol", share / len(meant), text, chunk) for one, chunk in meant.items()
                )
            if members:
                break


def _members(index: ChunkIndex, found: Mapping[int, list[int]], owner: str, name: str) -> dict[int, int]:
    """Those of the definitions of `name` that lie in `owner`."""
    owners = {posting[0] for posting in index.postings(DEFINES + owner)} if owner else set()
    return {
        document: chunk
        for document, chunks in index.chunks(owners & found.keys()).items()
        for chunk in found[document]
        if f".{chunks[chunk].name}".endswith(f".{owner}.{name}")
    }


def _messages(index: ChunkIndex, phrases: Sequence[str]) -> Iterator[Clue]:
    """One shared phrase may be chance. Each further one in the same chunk makes a quotation likelier."""
    shared: dict[tuple[int, int], dict[str, float]] = defaultdict(dict)
    for phrase in phrases:
        postings = index.postings(phrase)
        for document, _, _, by_chunk in postings if len(postings) <= MAX_NAMESAKES else ():
            for chunk in counts_by_chunk(by_chunk):
                shared[document, chunk][phrase.removeprefix(PHRASE)] = len(postings) ** -0.5
    for (document, chunk), found in shared.items():
        if len(found) > 1 or len(phrases) == 1:
            yield Clue(document, "message", min(1.0, sum(found.values()) / 8), _joined(list(found)), chunk)


def _joined(phrases: Sequence[str]) -> str:
    """The longest run of words that overlapping phrases make."""
    runs: list[list[str]] = []
    for words in map(str.split, phrases):
        if runs and runs[-1][-2:] == words[:2]:
            runs[-1].append(words[2])
        else:
            runs.append(words)
    longest = max(runs, key=len)
    return " ".join(longest)
