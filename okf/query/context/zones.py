"""The lines of a task, told apart: what its writer says, and what they paste."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from okf.query.context.index.terms import WORD

# Weightiest first. `log` is what nobody chose to say: frames, imports, versions and an issue template.
Zone = Literal["headline", "prose", "code", "log"]

LINE_START = 300  # characters: as much of a line as tells its kind, and the most that a headline has

_FENCES = ("```", "~~~")
_UNTITLED = (*_FENCES, "<!--", "Traceback (", 'File "')
# An issue's body starts with a heading of its template, where a saved task may start with a title of its own.
_PROMPT = re.compile(
    r"(?:-{3}|(?:#{1,6} |\*\*)(?:\W*\b(?:a|actual|behaviou?r|bug|current|describe|description|expected"
    r"|feature|happened|is|issue|problem|report|reproduce|request|steps|summary|task|the|to|what|your)\b)+)\W*$",
    re.IGNORECASE,
)
_PYTHON_FRAME = re.compile(r'\s*File "')
_FUNCTION = re.compile(r"\s*\d+: \S|\S+\(.*\)$")
_LOCATION = re.compile(r"\s+(?:at )?\S+\.\w+:\d+(?::\d+| \+0x\w+)?\s*$")
_FRAME = re.compile(
    r'\s*(?:File (?:"|\S+:\d)|Traceback \(most recent|goroutine \d+ \['
    r"|at (?:async |new )?\S+ ?[(\[].*[)\d]\s*$"  # JavaScript, Java and C#
    r"|\S+\.\w+(?::\d+: ?| )in \S|-+> *\d+ |\d+ {2,}\S)"  # Ruby, pytest and IPython
)
_ERROR = re.compile(r"\s*[\w.]+(?::|$)")
_IMPORT = re.compile(r"\W*(?:In \[\d+\]: )?(?:import \S|from \S+ import |using [\w.]+;|use \S+::|#include)")
_VERSION = re.compile(r"[\s*+-]*+[\w.@/-]+(?: [Vv]ersion)?[\s:=]+(?:v?\d+\.\d\S*|None)\s*$")
_TEMPLATE = re.compile(r"(?:#{1,6} .{0,40}|\*\*[^*]{1,40}\*\*:?|- \[[xX]\] I.*)\s*$")
_CODE = re.compile(r"[-+ ]?(?:\t|    )|diff --git |@@ | *(?:>>>|\.\.\.|\$ |In \[|Out\[|[\w.]+ ?= ?\S)")


class Line(NamedTuple):
    text: str
    zone: Zone


def zoned(text: str) -> list[Line]:
    """The headline is the first line, or the first after what is pasted: a bare traceback's is its error."""
    texts = [line for line in text.splitlines() if line.strip()]
    lines = list(map(Line, texts, _zones([line[:LINE_START] for line in texts])))
    said = (at for at, line in enumerate(lines) if line.zone != "log" and WORD.search(line.text))
    at = next(said, 0) if texts[0].startswith(_UNTITLED) or _PROMPT.match(texts[0][:LINE_START]) else 0
    first = texts[at]
    end = len(first) if len(first) <= LINE_START else first.rfind(" ", 0, LINE_START) + 1 or LINE_START
    lines[at : at + 1] = [Line(first[:end], "headline"), Line(first[end:], "prose")]
    return lines


def _zones(lines: list[str]) -> Iterator[Zone]:
    is_fenced = is_comment = False
    for before, line, after in zip(["", *lines], lines, [*lines[1:], ""], strict=False):
        is_fence = line.lstrip().startswith(_FENCES)
        is_fenced ^= is_fence
        is_comment = not is_fenced and (is_comment or line.lstrip().startswith("<!--"))
        is_template = is_comment or (not is_fenced and _TEMPLATE.match(line))
        is_setting = _IMPORT.match(line) or _VERSION.match(line)
        if is_fence or is_template or is_setting or _is_in_trace(before, line, after):
            yield "log"
        else:
            yield "code" if is_fenced or _CODE.match(line) else "prose"
        is_comment = is_comment and "-->" not in line and len(line) < LINE_START


def _is_in_trace(before: str, line: str, after: str) -> bool:
    """Python prints a frame's source below it, unless it has none."""
    is_source = _PYTHON_FRAME.match(before) and not _ERROR.match(line)
    return bool(is_source or is_function_above(line, after) or _FRAME.match(line) or _LOCATION.match(line))


def is_function_above(above: str, line: str) -> bool:
    """Whether two lines are one frame, as Go and Rust print it."""
    return bool(_LOCATION.match(line) and _FUNCTION.match(above))
