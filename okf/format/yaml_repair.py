"""Reads frontmatter as its author meant it, where a top-level line such as `title: A: b` is not YAML."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import Struct

from okf.format.fences import Parts
from okf.format.problems import UnreadableError
from okf.format.splices import spliced
from okf.format.yaml_reader import BadYamlError, YamlLimitError, YamlReader
from okf.format.yaml_scalars import field_name
from okf.format.yaml_text import double_quoted

TOP_LEVEL_KEY = re.compile(
    r"""^("[^"\n]*"|'[^'\n]*'|(?!-[ \t])[^\s#"'\[\]{}:](?:[^:\n]|:(?=\S))*+)[ \t]*:(?:[ \t]+|$)""",
    re.MULTILINE,
)
# The rest of a line, and the indented lines after it that start no key, item or comment.
_PROSE = re.compile(r"[^\s#].*(?:\n[ \t]++(?![\w-]+:\s|- |#)\S.*)*+")
# Valid YAML, but a list, a mapping or a tag where the author meant words: `title: [WIP]`.
_MISREAD = re.compile(r"\n(?ai:title|description):[ \t]+(?:[\[{]|!(?!!))")
_SLIPS = {
    r"(?:^|[:-])\xa0": "a no-break space stands where a plain one must",
    r"^ *\t": "indent with spaces, not tabs",
    r"^\w+:\S": "put a space after the colon",
}


class Repair(Struct, frozen=True):
    """A value that is read as the text typed, and its span in the YAML."""

    key: str
    start: int
    end: int
    text: str


class Reading(Struct, frozen=True):
    fields: dict[str, Any]
    repairs: Sequence[Repair]
    duplicates: Sequence[tuple[str, int]]


def read_yaml(parts: Parts) -> Reading:
    """The frontmatter's values, or an UnreadableError with the line at fault."""
    try:
        return _read(parts.yaml or "")
    except BadYamlError as error:
        line = parts.yaml_line_at(error.offset)
        message = str(error)
        if not isinstance(error, YamlLimitError):
            message = f"the frontmatter is not YAML: {error}{_hints(parts.yaml or '', error.offset)}"
        raise UnreadableError(error.code, message, line) from None


def _hints(yaml: str, offset: int) -> str:
    """Slips that are hard to see, on the line at fault or the one before, where the parser read on."""
    start = yaml.rfind("\n", 0, max(yaml.rfind("\n", 0, offset), 0)) + 1
    lines = yaml[start:offset] + yaml[offset:].partition("\n")[0]
    return next((f"; {hint}" for slip, hint in _SLIPS.items() if re.search(slip, lines, re.MULTILINE)), "")


def masked(yaml: str, repairs: Sequence[Repair]) -> str:
    """Valid YAML in which everything stands at the offset that it has in `yaml`."""
    masks = [(each.start, each.end, re.sub(r"[^ \n]", "x", yaml[each.start : each.end])) for each in repairs]
    return spliced(yaml, masks)


def quotings(repairs: Sequence[Repair]) -> list[tuple[int, int, str]]:
    """The splices that make YAML of these values."""
    return [(each.start, each.end, double_quoted(each.text)) for each in repairs]


def _read(yaml: str) -> Reading:
    if not _MISREAD.search(f"\n{yaml}"):
        reader = YamlReader()
        try:
            return Reading(reader.read(yaml), (), reader.duplicates)
        except YamlLimitError:
            raise
        except BadYamlError:
            pass
    repairs = list(_find_repairs(yaml))
    reader = YamlReader()
    reader.read(masked(yaml, repairs))  # for errors and duplicates at their true offsets
    fields = YamlReader().read(spliced(yaml, quotings(repairs)))
    return Reading(fields, repairs, reader.duplicates)


def _find_repairs(yaml: str) -> Iterator[Repair]:
    """Try each top-level entry on its own, so that the work stays linear however many are broken."""
    keys = list(TOP_LEVEL_KEY.finditer(yaml))
    ends = [*(key.start() for key in keys), len(yaml)][1:]
    reader = YamlReader()
    for key, end in zip(keys, ends, strict=True):
        entry = yaml[key.start() : end]
        if not _MISREAD.match(f"\n{entry}") and _is_yaml(reader, entry, key.start()):
            continue
        if prose := _PROSE.match(yaml, key.end(), end):
            typed = prose[0].rstrip(" \t")
            text = " ".join(line.strip(" \t") for line in typed.split("\n"))
            yield Repair(field_name(key[1]), prose.start(), prose.start() + len(typed), text)


def _is_yaml(reader: YamlReader, entry: str, offset: int) -> bool:
    try:
        reader.read(entry)
    except YamlLimitError as error:
        error.offset += offset
        raise
    except BadYamlError:
        return False
    return True
