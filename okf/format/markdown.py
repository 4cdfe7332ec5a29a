"""Writing Markdown in which users' text stays text, and the block that okf owns in a file."""

import re
from functools import lru_cache
from typing import NamedTuple

from okf.format.names import ConceptId

BEGIN = "<!-- okf:begin -->"
END = "<!-- okf:end -->"

_MARKUP = re.compile(r"[\\`*\[\]<>|~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|^[#+=-]|#$")
_ITEM_NUMBER = re.compile(r"^[0-9]{1,9}(?=[.)](?: |$))")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f]")
_NOT_IN_URL = re.compile(r"[\x00-\x20%#?()<>\[\]\\&\"|`:]")
_SPAN = re.compile(r"(?<!`)(`[^`]+`|``[^`]+``)(?!`)")
_TICKS = re.compile(r"`+")
_BEGIN_LINE = re.compile(rf"^{BEGIN}[ \t]*\n", re.MULTILINE)
_END_LINE = re.compile(rf"^{END}[ \t]*(\n|\Z)", re.MULTILINE)


class Blocked(NamedTuple):
    """A body cut at okf's marked block. The marker lines belong to none of the parts."""

    before: str
    block: str
    after: str


def split_block(body: str) -> Blocked | None:
    begin = _BEGIN_LINE.search(body)
    end = begin and _END_LINE.search(body, begin.end())
    if not begin or not end:
        return None
    return Blocked(body[: begin.start()], body[begin.end() : end.start()], body[end.end() :])


def marked(block: str) -> str:
    """Text between okf's markers. A marker inside the text is indented, so that it ends nothing."""
    inert = f"\n{block}".replace("\n<!-- okf:", "\n <!-- okf:")
    return f"{BEGIN}{inert.rstrip()}\n\n{END}\n"


def outside_block(body: str) -> str:
    """What people wrote in a body."""
    parts = split_block(body)
    return parts.before + parts.after if parts else body


def one_line(text: str) -> str:
    text = " ".join(text.split())
    return text if text.isprintable() else " ".join(_CONTROL.sub("", text).split())


def shorten(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1].rsplit(" ", 1)[0] + "…"


def escape(text: str) -> str:
    """One line of Markdown that renders as exactly this text."""
    return _inert(one_line(text))


def prose(text: str) -> str:
    """As `escape`, but what the writer set in backticks stays a code span, which is as inert."""
    parts = _SPAN.split(one_line(text))
    return "".join(part if at % 2 else _inert(part) for at, part in enumerate(parts))


def _inert(text: str) -> str:
    text = _MARKUP.sub(r"\\\g<0>", text)
    return _ITEM_NUMBER.sub(r"\g<0>\\", text) if text[:1].isdigit() else text


def code_span(text: str) -> str:
    text = one_line(text)
    if "`" not in text:
        return f"`{text}`"
    ticks = _longest_ticks(text) + "`"
    return f"{ticks} {text} {ticks}"


def fenced(text: str, language: str = "") -> str:
    fence = max(_longest_ticks(text) + "`", "```", key=len)
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def _longest_ticks(text: str) -> str:
    return max(_TICKS.findall(text), key=len, default="")


def url_for(path: str) -> str:
    return _NOT_IN_URL.sub(lambda found: f"%{ord(found[0]):02X}", path)


def relative_url(source: ConceptId, path: str) -> str:
    """How `source` spells a path that starts at the bundle root, so that it works on a forge."""
    folder, _, name = path.rpartition("/")
    return _way(source.rpartition("/")[0], folder) + url_for(name)


@lru_cache(maxsize=4096)
def _way(start: str, end: str) -> str:
    here, there = start.split("/") if start else [], end.split("/") if end else []
    while here and there and here[0] == there[0]:
        del here[0], there[0]
    return url_for("../" * len(here) + "".join(part + "/" for part in there))


def link_to(source: ConceptId, target: ConceptId, label: str) -> str:
    """A body link. `label` is Markdown already."""
    return f"[{label}]({relative_url(source, target + '.md')})"
