"""What a task says: its words, and the paths, frames, names and messages in it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from okf.code.languages import language_of
from okf.errors import InputError
from okf.format.names import composed
from okf.query.context.index.terms import WORD, count_terms, phrases_of, spellings, terms_of

MAX_TASK_CHARACTERS = 1_000_000
MAX_TERMS = 500  # of each kind; a task says what it is about before it pastes its logs

_HEADLINE_LENGTH = 300
_PATH = re.compile(r"""([\w@.+/-]+)(?:", line (\d{1,7})|(?::|#L|:line )(\d{1,7})|::([\w.]+))?""")
_DOTTED = re.compile(r"\w+(?:(?:\.|::|#)\w+)*")
_LOOKS_LIKE_CODE = re.compile(r"[._]|.[A-Z]")
_PASTED = re.compile(
    r'\t|    | *(?:>>>|\.\.\.|\$ |In \[|Out\[|File "|at \S+[ (]|import |from \S+ import|[\w.]+ ?= ?\S)'
)
_ABOUT_TESTS = re.compile(
    r"\b(?:flaky|(?:add|write|fix|update|missing|more|failing|unit|integration)(?: \w+){0,2}"
    r" (?:tests?|specs?)|tests? (?:for|of|coverage))\b|^tests?\b[:(]",
    re.IGNORECASE,
)


class Place(NamedTuple):
    """A source path as the task spells it, with a line or a symbol if it gives one."""

    path: str
    line: int
    symbol: str
    in_headline: bool


class Mention(NamedTuple):
    """A word or a dotted name, which may be a symbol's or a module's."""

    parts: tuple[str, ...]
    is_code: bool  # spelt or quoted as no plain word is
    in_headline: bool


class Task(NamedTuple):
    words: dict[str, str]  # each term, as it is first spelt
    counts: dict[str, int]
    headline: frozenset[str]  # the terms of the first line
    prose: frozenset[str]  # the terms outside pasted code and logs
    phrases: list[str]
    places: list[Place]  # the innermost frame of a traceback comes first
    mentions: list[Mention]
    is_about_tests: bool


def read_task(text: str) -> Task:
    if len(text) > MAX_TASK_CHARACTERS:
        raise InputError(
            "too-large", f"the task is longer than {MAX_TASK_CHARACTERS:,} characters. Shorten it"
        )
    text = composed(text.encode(errors="replace").decode()).strip("\ufeff \t\r\n")
    if not text:
        raise InputError("usage", "context needs a task: say in plain words what is to be done")
    lines = text.splitlines()
    headline = lines[0][:_HEADLINE_LENGTH]
    words: dict[str, str] = {}
    for word in dict.fromkeys(WORD.findall(text)):
        if len(words) < MAX_TERMS:
            words |= {term: part for term, part in spellings(word).items() if term not in words}
    return Task(
        words=words,
        counts=count_terms(text),
        headline=frozenset(count_terms(headline).keys() & words.keys()),
        prose=frozenset(count_terms("\n".join(_prose(lines)))),
        phrases=list(dict.fromkeys(phrase for line in lines for phrase in phrases_of(line)))[: 4 * MAX_TERMS],
        places=_places(text, len(headline))[:MAX_TERMS],
        mentions=_mentions(text, len(headline))[:MAX_TERMS],
        is_about_tests=bool(_ABOUT_TESTS.search(headline)),
    )


def _prose(lines: list[str]) -> Iterator[str]:
    is_fenced = False
    for line in lines:
        if line.lstrip().startswith(("```", "~~~")):
            is_fenced = not is_fenced
        elif not is_fenced and not _PASTED.match(line):
            yield line


def _places(text: str, headline_length: int) -> list[Place]:
    places = [
        Place(
            path,
            int(found[2] or found[3] or 0),
            (found[4] or "").rstrip("."),
            found.start() < headline_length,
        )
        for found in _PATH.finditer(text.replace("\\", "/"))
        if language_of(path := found[1].rstrip("."))
    ]
    return list(dict.fromkeys(reversed(places) if "most recent call last" in text else places))


def _mentions(text: str, headline_length: int) -> list[Mention]:
    mentions: dict[tuple[str, ...], Mention] = {}
    for found in _DOTTED.finditer(text):
        parts = tuple(WORD.findall(found[0]))
        is_code = len(parts) > 1 or text.startswith(("(", "`"), found.end())
        is_code = is_code or bool(_LOOKS_LIKE_CODE.search(found[0]))
        first = mentions.get(parts) or Mention(parts, is_code, found.start() < headline_length)
        mentions[parts] = first._replace(is_code=True) if is_code else first
    return [mention for mention in mentions.values() if mention.is_code or terms_of(mention.parts[0])]
