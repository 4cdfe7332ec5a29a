"""Replacing some spans of a text in one pass."""

from collections.abc import Iterable
from typing import AnyStr


def spliced(text: AnyStr, splices: Iterable[tuple[int, int, AnyStr]]) -> AnyStr:
    """Each splice is a start, an end and what goes between them. They come in order, and do not overlap."""
    pieces, done = list[AnyStr](), 0
    for start, end, new in splices:
        pieces += [text[done:start], new]
        done = end
    pieces.append(text[done:])
    return text[:0].join(pieces)
