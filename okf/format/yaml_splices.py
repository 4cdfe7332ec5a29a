"""The smallest changes to YAML text that replace, add or remove one value, in the style around it."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from okf.format.yaml_spans import Entry, Node, Step
from okf.format.yaml_text import block_lines, double_quoted, fits_one_line, inline

_TO_COMMA = re.compile(r"(?:\s|#.*)*+(,)")


class Splice(NamedTuple):
    start: int
    end: int
    text: str = ""


def replace_value(yaml: str, parent: Node, entry: Entry, value: Any) -> list[Splice]:
    old = entry.value
    is_collection = isinstance(value, Mapping | list | tuple) and bool(value)
    if old.is_block and is_collection and (old.kind == "mapping") == isinstance(value, Mapping):
        first = old.entries[0].start
        return [Splice(first, old.end, _indented(block_lines(value), _column(yaml, first)).strip(" \n"))]
    if parent.is_flow or (old.is_flow and old.entries):
        return [_in_place(yaml, old, value, in_flow=parent.is_flow)]
    if parent.kind == "list" and is_collection:
        lines = _indented(block_lines([value]), _column(yaml, entry.start))
        return [Splice(entry.start, old.end, lines.strip(" \n"))]
    if not fits_one_line(value):
        return _below_key(yaml, entry, block_lines(value))
    if old.is_block and "\n" in yaml[entry.lead_end : old.start]:
        return [
            Splice(entry.lead_end, entry.lead_end, f" {inline(value)}"),
            _lines_of(yaml, old.start, old.end),
        ]
    return [_in_place(yaml, old, value, in_flow=False)]


def add_entry(yaml: str, parent: Node, addition: dict[Step, Any] | list[Any]) -> list[Splice]:
    """Put the one key or item of `addition` at the end of `parent`."""
    if parent.is_flow:
        return [_add_to_flow(yaml, parent, inline(addition)[1:-1])]
    if not parent.entries:
        return [Splice(len(yaml), len(yaml), _indented(block_lines(addition), 0))]
    last = parent.entries[-1]
    follows_flow = isinstance(addition, list) and last.value.is_flow
    lines = [f"- {inline(addition)[1:-1]}"] if follows_flow else block_lines(addition)
    column = _column(yaml, last.start)
    is_top_level = column == 0 and parent.kind == "mapping"
    at = len(yaml) if is_top_level else _next_line(yaml, parent.end)
    return [Splice(at, at, _indented(lines, column))]


def remove_entry(yaml: str, parent: Node, index: int) -> Splice:
    """Take out an entry, with the comment on its own line but no other."""
    entry, following = parent.entries[index], parent.entries[index + 1 : index + 2]
    end = entry.value.end
    starts_line = not yaml[_line_start(yaml, entry.start) : entry.start].strip()
    if parent.is_block and starts_line:
        return _lines_of(yaml, entry.start, end)
    if starts_line and _next_line(yaml, end) <= (following[0].start if following else parent.end - 1):
        return _lines_of(yaml, entry.start, end)
    if following and parent.is_block and yaml[_next_line(yaml, end) : following[0].start].strip():
        return Splice(entry.start, _next_line(yaml, end) - 1)  # the dash stays, above the comments
    if following:
        return Splice(entry.start, following[0].start)
    return Splice(parent.entries[index - 1].value.end, end)


def empty_around_comments(yaml: str, parent: Node) -> list[Splice]:
    """Take every entry out of brackets that also hold a comment. For any other node, nothing."""
    if not parent.is_flow:
        return []
    ends = [parent.start, *(entry.value.end for entry in parent.entries)]
    starts = [*(entry.start for entry in parent.entries), parent.end]
    if not any("#" in yaml[end:start] for end, start in zip(ends, starts, strict=True)):
        return []
    commas = (_TO_COMMA.match(yaml, end) for end in ends[1:])
    spans = [*zip(starts, ends[1:], strict=False), *(comma.span(1) for comma in commas if comma)]
    return [Splice(*span) for span in sorted(spans)]


def mapping_to_list(yaml: str, entry: Entry) -> list[Splice]:
    """Make the mapping of a top-level key the first item of a list, as it was typed."""
    old = entry.value
    if old.is_flow and "\n" not in yaml[entry.start : old.end]:
        return _below_key(yaml, entry, [f"- {yaml[old.start : old.end]}"])
    if old.is_flow:
        return [Splice(old.start, old.start, "["), Splice(old.end, old.end, "]")]
    first = old.entries[0].start
    return [Splice(first, old.end, "- " + yaml[first : old.end].replace("\n", "\n  "))]


def _in_place(yaml: str, old: Node, value: Any, *, in_flow: bool) -> Splice:
    text = inline(value, in_flow=in_flow)
    if old.start == old.end:
        return Splice(old.start, old.end, f" {text}")
    if isinstance(value, str) and yaml[old.start] in "\"'":
        text = double_quoted(value)
        needs_no_escape = len(text) == len(value) + 2 + value.count('"') + value.count("\\")
        if yaml[old.start] == "'" and needs_no_escape:
            text = "'" + value.replace("'", "''") + "'"
    return Splice(old.start, old.end, text)


def _below_key(yaml: str, entry: Entry, lines: list[str]) -> list[Splice]:
    """Replace a value by a block under its key. A comment on the key's line stays there."""
    old, block = entry.value, _indented(lines, _column(yaml, entry.start) + 2)
    if "\n" in yaml[entry.lead_end : old.start]:
        return [_lines_of(yaml, old.start, old.end)._replace(text=block)]
    after = _next_line(yaml, old.end)
    return [Splice(entry.lead_end, old.end), Splice(after, after, block)]


def _add_to_flow(yaml: str, parent: Node, text: str) -> Splice:
    if not parent.entries:
        return Splice(parent.end - 1, parent.end - 1, text)
    last = parent.entries[-1]
    end, lead = last.value.end, yaml[_line_start(yaml, last.start) : last.start]
    if lead.strip() or parent.end <= _next_line(yaml, end):
        return Splice(end, end, f", {text}")
    rest = yaml[end : _next_line(yaml, end)]
    if rest.lstrip().startswith(","):
        return Splice(end + len(rest), end + len(rest), f"{lead}{text},\n")
    return Splice(end, end + len(rest), f",{rest}{lead}{text}\n")


def _indented(lines: list[str], column: int) -> str:
    return "".join(f"{' ' * column}{line}\n" for line in lines)


def _lines_of(yaml: str, start: int, end: int) -> Splice:
    return Splice(_line_start(yaml, start), _next_line(yaml, end))


def _line_start(yaml: str, offset: int) -> int:
    return yaml.rfind("\n", 0, offset) + 1


def _next_line(yaml: str, offset: int) -> int:
    return yaml.find("\n", offset) + 1 or len(yaml)


def _column(yaml: str, offset: int) -> int:
    return offset - _line_start(yaml, offset)
