"""The files that a task points at outright: by path, frame, module, symbol or a message that it quotes."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from okf.format.names import dotted
from okf.query.context.index.documents import CONCEPT
from okf.query.context.index.store import ChunkIndex, counts_by_chunk
from okf.query.context.index.terms import DEFINES, PHRASE
from okf.query.context.task import Mention, Place, Task

Kind = Literal["path", "frame", "module", "symbol", "word", "message"]

MAX_NAMESAKES = 8  # a name or a phrase that more files than this have points at none of them
BODY_SHARE = 0.4  # of a name's strength, when the first line does not have it


class Clue(NamedTuple):
    """`strength` is at most 1. The clue is to a line, to a chunk, or to neither."""

    document: int
    kind: Kind
    strength: float
    text: str
    chunk: int | None = None
    line: int = 0


def find_clues(index: ChunkIndex, task: Task) -> list[Clue]:
    paths = {number: one.key for number, one in index.documents.items() if not one.key.startswith(CONCEPT)}
    return [
        *_places(paths, task.places),
        *_modules(paths, task.mentions),
        *_symbols(index, task),
        *_messages(index, task.phrases),
    ]


def _places(paths: Mapping[int, str], places: Sequence[Place]) -> Iterator[Clue]:
    by_name = defaultdict(list)
    for document, path in paths.items() if places else ():
        by_name[path.rpartition("/")[2]].append(document)
    frames = 0
    for place in places:
        parts = place.path.split("/")
        shared = {one: _shared_ending(parts, paths[one].split("/")) for one in by_name.get(parts[-1], ())}
        longest = max(shared.values(), default=0)
        meant = [one for one, count in shared.items() if count == longest]
        if longest == 1 < len(parts):  # the folders differ, so it is another project's file
            meant = [one for one in meant if "/" not in paths[one]]
        frames += bool(meant and place.line)
        for document in meant if len(meant) <= MAX_NAMESAKES else ():
            if place.line and not place.in_headline:
                yield Clue(document, "frame", frames**-0.5 / len(meant), place.path, line=place.line)
            else:
                share = 1.0 if place.in_headline else BODY_SHARE
                yield Clue(document, "path", share / len(meant), place.path, line=place.line)


def _shared_ending(ours: Sequence[str], theirs: Sequence[str]) -> int:
    pairs = list(zip(reversed(ours), reversed(theirs), strict=False))
    return next((count for count, (one, other) in enumerate(pairs) if one != other), len(pairs))


def _modules(paths: Mapping[int, str], mentions: Sequence[Mention]) -> Iterator[Clue]:
    """`shop.cart.Cart.total` names the longest module that it starts with."""
    by_ending = defaultdict(list)
    for document, path in paths.items():
        module = dotted(path).split(".")
        by_ending[tuple(module[-2:])].append((document, module))
    for mention in mentions:
        for length in range(min(len(mention.parts), 12), 1, -1):
            start = list(mention.parts[:length])
            meant = [one for one, module in by_ending.get(tuple(start[-2:]), ()) if module[-length:] == start]
            if meant:
                share = (1.0 if mention.in_headline else BODY_SHARE) / len(meant)
                yield from (Clue(one, "module", share, ".".join(start)) for one in meant[:MAX_NAMESAKES])
                break


def _symbols(index: ChunkIndex, task: Task) -> Iterator[Clue]:
    typed = [Mention(tuple(place.symbol.split(".")), True, True) for place in task.places if place.symbol]
    for mention in (*typed, *task.mentions):
        for at, name in list(enumerate(mention.parts))[:-4:-1]:
            found = {
                posting[0]: list(counts_by_chunk(posting[3])) for posting in index.postings(DEFINES + name)
            }
            owner = mention.parts[at - 1] if at else ""
            members = _members(index, found, owner, name)
            meant = members or {document: chunks[0] for document, chunks in found.items()}
            if len(meant) <= MAX_NAMESAKES:
                share = 1.0 if mention.in_headline else BODY_SHARE
                kind: Kind = "symbol" if mention.is_code else "word"
                text = f"{owner}.{name}" if members else name
                yield from (Clue(one, kind, share / len(meant), text, chunk) for one, chunk in meant.items())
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
            yield Clue(document, "message", min(1.0, sum(found.values()) / 4), _joined(list(found)), chunk)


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
