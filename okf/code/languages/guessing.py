"""The method that a call on a receiver of unknown type most likely means."""

import re
from collections.abc import Callable, Sequence
from typing import TypeVar

T = TypeVar("T")


def likeliest_method(candidates: Sequence[T], receiver: str, name_of: Callable[[T], str]) -> T | None:
    """The only candidate whose class the receiver is named after, or else the only one of all.

    The second holds only for a name of several words: too many outside types have a `send` or a `render`.
    `name_of` gives a candidate's qualified name.
    """
    namesakes = [one for one in candidates if receiver and _class_of(name_of(one)) == name_words(receiver)]
    if len(namesakes) == 1:
        return namesakes[0]
    if len(candidates) == 1 and re.search(r"[a-z][A-Z_][^.]+$", name_of(candidates[0])):
        return candidates[0]
    return None


def name_words(name: str) -> str:
    """A name without its case and punctuation, so that `@line_item` is `LineItem`."""
    return re.sub(r"[\W_]", "", name).lower()


def _class_of(method: str) -> str:
    return name_words(method.rpartition(".")[0].rpartition(".")[2])
