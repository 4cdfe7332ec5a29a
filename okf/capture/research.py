"""Research sources and their claims: keys that say when two are the same, and finding a quote."""

import re
from bisect import bisect_right
from hashlib import sha256
from itertools import accumulate
from typing import Annotated, Literal, get_args

import msgspec
from msgspec import Meta, Struct

from okf.errors import InputError
from okf.format.names import composed

Words = Annotated[str, Meta(pattern=r"\S", max_length=20_000)]
ClaimKind = Literal["factual", "numeric", "definitional", "predictive", "causal"]

_STRAIGHT = str.maketrans("‘’“”", "''\"\"")


class Claim(Struct, frozen=True):
    text: Words
    claim_kind: ClaimKind
    quote: Words


class FindingText(Struct, frozen=True):
    title: str = ""
    text: str = ""
    summary: str = ""


class Claims(Struct, frozen=True):
    claims: list[Claim]
    finding: str | FindingText | None = None


def parse_claims(text: str, name: str) -> Claims:
    try:
        return msgspec.json.decode(text, type=Claims)
    except (msgspec.DecodeError, RecursionError) as error:
        shape = '{"claims": [{"text", "claim_kind", "quote"}], "finding"}'
        kinds = "a claim_kind is one of " + ", ".join(get_args(ClaimKind))
        raise InputError("bad-claims", f"{name}: {error}. Its shape is {shape}, and {kinds}") from None


def claim_key(text: str, kind: str, subject: str) -> str:
    """The key that the research plugin publishes, so that bundles from either tool agree."""
    plain = " ".join(text.lower().split()).strip(".,;:!?\"'`")
    return "claimkey.sha256:" + sha256(f"{plain}|{kind}|{subject}".encode()).hexdigest()


class Quotable:
    """A source in which a quote is found whatever its line breaks, and whichever way its quote marks curl."""

    def __init__(self, text: str) -> None:
        lines = [
            (number, plain)
            for number, line in enumerate(re.split(r"\r\n?|\n", text), 1)
            if (plain := _plain(line))
        ]
        self._numbers = [number for number, _ in lines]
        self._starts = [0, *accumulate(len(plain) + 1 for _, plain in lines)]
        self._text = " ".join(plain for _, plain in lines)

    def lines_of(self, quote: str) -> tuple[int, int] | None:
        """The first and the last line of the quote's first occurrence."""
        start = self._text.find(_plain(quote))
        if start < 0:
            return None
        first, last = (bisect_right(self._starts, at) - 1 for at in (start, start + len(_plain(quote)) - 1))
        return self._numbers[first], self._numbers[last]


def _plain(text: str) -> str:
    return " ".join(composed(text).translate(_STRAIGHT).split())
