"""Text that looks like a credential: found by line, or replaced by a marker.

Each pattern starts at a literal or at the edge of a word and never backtracks far, so time is linear.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from msgspec import Struct

from okf.format.splices import spliced

_EDGE = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))"  # in JSON, a line starts after the two characters `\n`
_TOKENS = {
    "AWS access key": r"(?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Za-z0-9])",
    "GitHub token": r"gh[pousr]_[A-Za-z0-9]{30,}+|github_pat_[\w-]{30,}+",
    "GitLab token": r"gl(?:pat|dt|rt|ptt)-[\w-]{20,}+",
    "Slack token": r"xox[abeprs]-\d[\w-]{9,}+|xapp-\d[\w-]{20,}+",
    "Slack webhook": r"https://hooks\.slack\.com/services/T[\w/]{20,}+",
    "Stripe key": r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}+",
    "Google API key": r"AIza[\w-]{35}",
    "API key": r"sk-(?:(?:ant|proj|svcacct)-[\w-]{20,}+|[A-Za-z0-9]{20,}+)",
    "npm token": r"npm_[A-Za-z0-9]{36,}+",
    "PyPI token": r"pypi-AgE[\w-]{40,}+",
    "Hugging Face token": r"hf_[A-Za-z0-9]{34,}+",
    "SendGrid key": r"SG\.[\w-]{22}\.[\w-]{43}",
    "JSON web token": r"(?<![-\x5f])eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{8,}+",
}
_KEY_FENCE = r"-----{} [A-Z ]{{0,20}}PRIVATE KEY(?: BLOCK)?-----"
_GAP = r"(?:\\[rn]|[\s>\"'])++"
_PRIVATE_KEY = (  # up to its last line or, where that was cut off, as far as the base64 goes
    rf"{_KEY_FENCE.format('BEGIN')}(?:{_GAP}[A-Za-z0-9+/](?:[^`-]|-(?!----))*+{_KEY_FENCE.format('END')}"
    rf"|(?:{_GAP}[A-Za-z0-9+/=]{{20,}}+)++)"
)
_IN_URL = r"://[^\s:/@]{0,100}+:(?P<value>[^\s/@]{3,200}+)@"
_IN_HEADER = r"\b(?:[Bb]earer|[Aa]uthorization[\"']?: ?[\"']?(?:Basic|token)) (?P<value>[\w.~+/=-]{16,}+)"
_ASSIGNED = (
    r"(?i:pass(?:word|wd|phrase)|secret(?:[_-]?key)?|token|(?:api|access|private|account)[_ -]?key)"
    r"\\?[\"'*`]{0,2}[ \t]{0,20}(?::=|=>|[:=])[ \t*]{0,20}(?P<quote>\\?[\"'`])?"
    r"(?P<value>(?!\\)(?:[^\s\"'`,;\\]|\\[_*~|$]){8,}+)"
)
_PLACEHOLDER = (
    r"(?i)^[$%<{\[(/.~]|[<>{}]|\$\(|://|\*{3}|x{4}|\.{3}|redacted|^example|placeholder|change.?me|^your"
    r"|^(?:my)?(?:pass(?:word|wd)?|pwd|secret|token)$"
)
_CODE = r"[A-Za-z_][\w.]*+[(\[]|[A-Za-z_]\w*+(?:\.\w++)++[):]*$|[a-z]++\d{0,3}(?:_[a-z]++\d{0,3})++[):]*$"


class Secret(Struct, frozen=True):
    """`line` counts from 1. The text itself is left out, so that a report can be shown."""

    line: int
    kind: str


class _Span(NamedTuple):
    start: int
    end: int
    kind: str


def find_secrets(text: str) -> list[Secret]:
    found, line, counted = [], 1, 0
    for span in _spans(text):
        line += text.count("\n", counted, span.start)
        counted = span.start
        found.append(Secret(line, span.kind))
    return found


def redact(text: str) -> str:
    """The text with `[REDACTED kind]` for each secret. Every other line keeps its number."""
    markers = [
        (start, end, f"[REDACTED {kind}]" + "\n" * text.count("\n", start, end))
        for start, end, kind in _spans(text)
    ]
    return spliced(text, markers)


def _spans(text: str) -> Iterator[_Span]:
    """In order, and without overlap. Of two that start together, the more specific kind is named."""
    last = None
    for span in sorted(_candidates(text), key=lambda span: span.start):
        if last and span.start < last.end:
            last = last._replace(end=max(last.end, span.end))
            continue
        if last:
            yield last
        last = span
    if last:
        yield last


def _candidates(text: str) -> Iterator[_Span]:
    kinds = list(_TOKENS)
    for match in _token_pattern().finditer(text):
        if not match[0].lower().endswith("x" * 12):
            yield _Span(*match.span(), kinds[(match.lastindex or 1) - 1])
    for match in re.finditer(_PRIVATE_KEY, text):
        yield _Span(*match.span(), "private key")
    for match in re.finditer(_IN_URL, text):
        if not re.search(_PLACEHOLDER, match["value"]):
            yield _Span(*match.span("value"), "password in a URL")
    for match in re.finditer(_IN_HEADER, text):
        if _looks_chosen(match["value"]):
            yield _Span(*match.span("value"), "authorization header")
    for match in re.finditer(_ASSIGNED, text):
        if _looks_chosen(match["value"]) and (match["quote"] or not re.match(_CODE, match["value"])):
            yield _Span(*match.span("value"), "password or key")


@cache
def _token_pattern() -> re.Pattern[str]:
    """Markdown may have put a backslash before any underscore."""
    tokens = "|".join(f"({pattern})" for pattern in _TOKENS.values())
    tokens = tokens.replace("_", r"\\?_").replace(r"[\w-]", r"(?:[\w-]|\\_)")
    return re.compile(f"{_EDGE}(?:{tokens})", re.ASCII)


def _looks_chosen(value: str) -> bool:
    """Words, numbers and placeholders follow `password:` far more often than passwords do."""
    is_mixed = re.search(r"\d", value) and re.search(r"[A-Za-z]", value)
    return bool(is_mixed) and not re.search(_PLACEHOLDER, value)
