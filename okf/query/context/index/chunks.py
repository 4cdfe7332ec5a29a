"""A source file or a concept, cut into function-sized chunks with their terms."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct, msgpack

from okf.code.facts import Span
from okf.format.names import composed
from okf.query.context.index.terms import DEFINES, NAME, PATH, count_terms, quoted_phrases
from okf.read.graph import Text

MAX_CHUNK_LINES = 100

_COMMENT_STARTS = ("//", "#", "/*", "*")
_LINK_TARGET = re.compile(r"\]\([^()\s]{0,600}\)")


class Chunk(Struct, frozen=True, array_like=True, gc=False):
    """A symbol without the symbols in it, or a stretch of one. Top-level code has an empty name."""

    name: str
    line: int
    last: int
    length: int  # in terms


class Chunked(NamedTuple):
    """A posting is a term, its count, the number of chunks that hold it, and its count by chunk."""

    chunks: list[Chunk]
    postings: list[tuple[str, int, int, bytes]]


class _Piece(NamedTuple):
    name: str
    line: int
    last: int
    text: str


def chunk_source(path: str, source: str, spans: Sequence[Span]) -> Chunked:
    pieces = list(_pieces(composed(source).split("\n"), spans))
    marked = [
        [*quoted_phrases(piece.text), *[DEFINES + piece.name.rpartition(".")[2]] * bool(piece.name)]
        for piece in pieces
    ]
    return _chunked(path.rpartition(".")[0], pieces, marked)


def chunk_concept(text: Text) -> Chunked:
    head = f"{text.title}\n{text.description}\n{text.tags}\n"
    lines = composed(_LINK_TARGET.sub("]", text.body)).split("\n")
    pieces = [_Piece(text.title, 1, 1, head + piece.text) for piece in _pieces(lines, ())]
    return _chunked(text.concept.rpartition("/")[2], pieces, [[] for _ in pieces])


def _pieces(lines: list[str], spans: Sequence[Span]) -> Iterator[_Piece]:
    owners: list[Span | None] = [None] * len(lines)
    for span in sorted(spans, key=lambda span: (span.first, -span.last)):
        start, end = min(span.first, len(lines)) - 1, min(span.last, len(lines))
        around = owners[start]
        while start and owners[start - 1] is around and lines[start - 1].lstrip().startswith(_COMMENT_STARTS):
            start -= 1
        owners[start:end] = [span] * (end - start)
    owned: dict[Span | None, list[int]] = defaultdict(list)
    for index, owner in enumerate(owners):
        owned[owner].append(index)
    for owner, indexes in owned.items():
        count = -(-len(indexes) // MAX_CHUNK_LINES)
        for part in range(count):
            stretch = indexes[part * len(indexes) // count : (part + 1) * len(indexes) // count]
            text = "\n".join([lines[index] for index in stretch])
            if owner:
                yield _Piece(owner.name, owner.line, owner.last, text)
            else:
                yield _Piece("", stretch[0] + 1, stretch[-1] + 1, text)


def _chunked(path: str, pieces: list[_Piece], marked: list[list[str]]) -> Chunked:
    chunks = []
    found: dict[str, dict[int, int]] = defaultdict(dict)
    for number, (piece, extra) in enumerate(zip(pieces, marked, strict=True)):
        counts = count_terms(piece.text)
        chunks.append(Chunk(piece.name, piece.line, piece.last, sum(counts.values())))
        for term, count in counts.items():
            found[term][number] = count
        for term in (*extra, *(NAME + term for term in count_terms(piece.name))):
            found[term][number] = 1
    for term in count_terms(composed(path)):
        found[PATH + term] = {0: 1}
    encode = msgpack.encode
    return Chunked(chunks, [(term, sum(by.values()), len(by), encode(by)) for term, by in found.items()])
