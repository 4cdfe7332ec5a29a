"""Replacing some spans of a text in one pass."""

from collections.abc import Iterable
from typing import AnyStr


def spliced(text: AnyStr, splices: Iterable[tuple[int, int, AnyStr]]) -> AnyStr:
    """Each splice is a start, an end and what goes between them. They come in order, and do not overlap."""
    pieces: list[AnyStr] = []
    done = 0
    for start, end, new in splices:
        pieces += [text[done:start], new]
        done = end
    return text[:0].join([*pieces, text[done:]])
