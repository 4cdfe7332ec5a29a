"""What a task says: its words, and the paths, frames, names and messages in it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar, get_args

from okf.code.languages import language_of
from okf.errors import InputError
from okf.format.names import composed
from okf.query.context.index.terms import WORD, count_terms, phrases_of, spellings, terms_of
from okf.query.context.zones import LINE_START, Line, Zone, is_function_above, zoned

T = TypeVar("T")

MAX_TASK_CHARACTERS = 1_000_000
MAX_TERMS = 500  # of each kind; what the writer says comes before what they paste

_ROUTE = (
    r"(?<=/)(?:\$|\[{1,2}[\w.=-]{1,60}\]{1,2}|\([\w-]{1,60}\)(?=/))"  # as web frameworks name their files
)
_PATH = re.compile(
    rf"((?:[\w@.+/-]++|{_ROUTE})++)" r"""(?:", line (\d{1,7})|(?::|#L|:line )(\d{1,7})|::([\w.]+))?"""
)
_FUNCTION = re.compile(r"(?:, in |:in [`'](?:[\w:]+[#.])?)(\w+)|^\s*at (?:async |new )?\S*?\b(\w+) ?[(\[]")
_LAST_NAME = re.compile(r"\b(\w+)(?:\([^()]*\))?\s*$")
_JAVA_PACKAGE = re.compile(r"\s*at (?:\S*/)?((?:[a-z]\w*\.)+)[A-Z]")
_DOTTED = re.compile(r"\w+(?:(?:\.|::|#)\w+)*")
_LOOKS_LIKE_CODE = re.compile(r"[._:#]|.[A-Z]")
_TWO_WORDS = re.compile(r"\b(?=([A-Za-z]{1,30})[ -]([A-Za-z]{1,30})\b)")
_ADDRESS = re.compile(r"\bhttps?://[\w.:-]+|\b(?:com|org|javax?)\.(?:[a-z]\w*\.){1,8}(?=[A-Z])")
_URL = re.compile(r"\bhttps?://\S+")
_COLOUR = re.compile(r"\x1b\[[\d;]*[mK]")
_SOURCE_ROOT = re.compile(r"^@?(?:\./)?src/")
_TICKET = re.compile(r"\bhttps?://\S{1,300}?/(?:issues|pulls?|merge_requests|discussions)/\d+\S*")
_THROWN = re.compile(r'(?<![\w.])[\w.]*(?:Error|Exception):|^Exception in thread "[^"]*"')
_FOLDERS = re.compile(r"""(?<![^\s"(])[^\s"(]*/""")
_ABOUT_TESTS = re.compile(
    r"\b(?:flaky|(?:add|write|fix|update|missing|more|failing|unit|integration)(?: \w+){0,2}"
    r" (?:tests?|specs?)|tests? (?:for|of|coverage))\b|^tests?\b[:(]",
    re.IGNORECASE,
)


class Word(NamedTuple):
    """A term as the task first spells it, in the weightiest zone that has it."""

    spelling: str
    zone: Zone
    times: int


class Place(NamedTuple):
    """A source path or a folder as the task spells it, with a line and a symbol if it gives them."""

    path: str
    line: int
    symbol: str
    zone: Zone


class Mention(NamedTuple):
    """A name that is spelt or quoted as no plain word is, and may be a symbol's or a module's."""

    parts: tuple[str, ...]
    zone: Zone


class Task(NamedTuple):
    words: dict[str, Word]  # by term; two words in a row are also one, as `QuerySet` is for "query set"
    headline: frozenset[str]  # the terms of the first line
    phrases: list[str]
    places: list[Place]  # the innermost frame of a traceback comes first
    mentions: list[Mention]
    is_about_tests: bool


def read_task(text: str) -> Task:
    if len(text) > MAX_TASK_CHARACTERS:
        raise InputError(
            "too-large", f"the task is longer than {MAX_TASK_CHARACTERS:,} characters. Shorten it"
        )
    text = _COLOUR.sub("", composed(text.encode(errors="replace").decode())).lstrip("\ufeff").strip()
    if not text:
        raise InputError("usage", "context needs a task: say in plain words what is to be done")
    if "\n" not in text:  # the words of a link would be taken for what it leads to
        text = _TICKET.sub("#", text)
    lines = zoned(text.replace("\\", "/"))
    places = list(_places(lines))
    zones = _by_zone(lines, has_frames=any(place.line and place.zone == "log" for place in places))
    words = _words(zones)
    said = (_URL.sub("", line.text) for line in lines if line.zone != "log")
    return Task(
        words=words,
        headline=frozenset(term for term, word in words.items() if word.zone == "headline"),
        phrases=_first((phrase for line in said for phrase in phrases_of(line)), 4 * MAX_TERMS),
        places=_first(reversed(places) if "most recent call last" in text else places),
        mentions=_mentions(zones),
        is_about_tests=bool(_ABOUT_TESTS.search(zones[0].text)),
    )


def _first(items: Iterable[T], count: int = MAX_TERMS) -> list[T]:
    return list(dict.fromkeys(items))[:count]


def _by_zone(lines: Sequence[Line], *, has_frames: bool) -> list[Line]:
    """Each zone as one text. The class that a traceback throws is seldom to blame, and goes with the log."""
    texts: dict[Zone, list[str]] = {zone: [] for zone in get_args(Zone)}
    for text, zone in lines:
        texts[zone].append(_THROWN.sub("", text) if has_frames else text)
        texts["log"] += _THROWN.findall(text) if has_frames else ()
    return [Line("\n".join(same), zone) for zone, same in texts.items()]


def _words(zones: Sequence[Line]) -> dict[str, Word]:
    texts = {zone: _wording(text, zone) for text, zone in zones}
    said = "\n".join(text for zone, text in texts.items() if zone != "log")
    counts = count_terms(said)
    words: dict[str, Word] = {}
    for zone, text in texts.items():
        for word in dict.fromkeys(WORD.findall(text)):
            for term, part in spellings(word).items() if len(words) < MAX_TERMS else ():
                words.setdefault(term, Word(part, zone, counts.get(term, 1)))
    for first, second in _first(_TWO_WORDS.findall(said)):
        for term in terms_of((first + second).lower()):
            words.setdefault(term, Word(f"{first} {second}", "prose", 1))
    return words


def _wording(text: str, zone: Zone) -> str:
    """Hosts, file extensions and outer folders say nothing of the task."""
    text = _ADDRESS.sub(" ", _FOLDERS.sub("", text) if zone == "log" else text)
    return _PATH.sub(_last_parts, text)


def _last_parts(found: re.Match[str]) -> str:
    parts = _source_path(found).rpartition(".")[0].split("/")
    return " ".join([*parts[-2:], found[4] or ""]) if parts[-1] else _SOURCE_ROOT.sub("", found[0])


def _source_path(found: re.Match[str]) -> str:
    path = found[1].rstrip(".").removeprefix("./")
    return path if "." in path and language_of(path) else ""


def _places(lines: Sequence[Line]) -> Iterator[Place]:
    for before, (text, zone) in zip([lines[0], *lines], lines, strict=False):
        function, package = _frame(before.text[:LINE_START], text[:LINE_START])
        for found in _PATH.finditer(text):
            if path := _source_path(found):
                line = int(found[2] or found[3] or 0)
                symbol = (found[4] or "").rstrip(".") or function * bool(line)
                yield Place(package * path.endswith(".java") + path, line, symbol, zone)
            elif zone in {"headline", "prose"} and "/" in (folder := found[1].rstrip(".")).strip("/"):
                yield Place(folder.rstrip("/") + "/", 0, "", zone)


def _frame(before: str, line: str) -> tuple[str, str]:
    """The function that a line of a traceback names, and the folder of its Java package."""
    package = _JAVA_PACKAGE.match(line)
    folder = package[1].replace(".", "/") if package else ""
    if is_function_above(before, line):
        return "".join(_LAST_NAME.findall(before)), folder
    named = _FUNCTION.search(line)
    return named[1] or named[2] if named else "", folder


def _mentions(zones: Sequence[Line]) -> list[Mention]:
    """A plain word counts too, if the task has it as code somewhere."""
    first: dict[tuple[str, ...], Zone] = {}
    as_code = set()
    for whole, zone in zones:
        text = _PATH.sub(lambda found: " " if _source_path(found) else found[0], whole)
        for found in _DOTTED.finditer(text):
            parts = tuple(WORD.findall(found[0]))
            first.setdefault(parts, zone)
            if text.startswith(("(", "`"), found.end()) or _LOOKS_LIKE_CODE.search(found[0]):
                as_code.add(parts)
    return _first(Mention(parts, zone) for parts, zone in first.items() if parts in as_code)
