"""A concept file's envelope: its frontmatter as JSON values, and its body."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from msgspec import Struct

from okf.format.conflicts import refuse_conflicts
from okf.format.fences import Parts, split_file
from okf.format.problems import Problem, UnreadableError
from okf.format.yaml_repair import Reading, read_yaml
from okf.format.yaml_spans import Step, descend, outline

_CUT_AT_HASH = re.compile(
    r"""^(title|description|tags(?=:[ \t]++#\w)):[ \t]++(?:[^"'|>\n].*?[ \t])?#""", re.I | re.MULTILINE
)
_MAX_WARNINGS = 100  # of one kind in one file


class Envelope(Struct, frozen=True):
    """`fields` is None without frontmatter. `body` has LF line ends and starts on line `body_line`."""

    fields: dict[str, Any] | None
    body: str
    body_line: int
    problems: tuple[Problem, ...] = ()


def parse_envelope(data: bytes) -> Envelope:
    """Read a file as its author meant it, or raise UnreadableError."""
    parts = split_file(data)
    refuse_conflicts(parts)
    if parts.yaml is None:
        return Envelope(None, parts.body, 1)
    reading = read_yaml(parts)
    fields = reading.fields
    if isinstance(fields.get("tags"), str):
        fields["tags"] = split_tags(fields["tags"])
    return Envelope(fields, parts.body, parts.line_at(parts.body_start), tuple(_warnings(parts, reading)))


def field_lines(data: bytes) -> Callable[[Sequence[Step]], int]:
    """Gives the line of a key or list item; failing that, of the nearest one around it; failing that, 1."""
    try:
        parts = split_file(data)
        root = outline(parts.yaml or "", read_yaml(parts).repairs)
    except UnreadableError:
        return lambda _: 1
    first, ends = parts.yaml_line_at(0), [end.start() for end in re.finditer("\n", parts.yaml or "")]
    return lambda path: first + bisect_left(ends, found[-1].start) if (found := descend(root, path)) else 1


def split_tags(text: str) -> list[str]:
    """Tags typed as one string: `a, b`, or a whole list inside quotes."""
    text = text.strip()
    if text.startswith("[") and text.endswith("]"):
        text = text[1:-1]
    return [tag for piece in text.split(",") if (tag := piece.strip().strip("\"'"))]


def _warnings(parts: Parts, reading: Reading) -> Iterator[Problem]:
    for repair in reading.repairs[:_MAX_WARNINGS]:
        message = f"`{repair.key}` needs quotes and was read as typed; `okf validate --fix` adds them"
        yield Problem("warning", "repaired-yaml", parts.yaml_line_at(repair.start), message)
    for key, offset in reading.duplicates[:_MAX_WARNINGS]:
        message = f"`{key}` is given more than once; only the last is read"
        yield Problem("warning", "duplicate-key", parts.yaml_line_at(offset), message)
    if parts.yaml and "#" in parts.yaml:
        repaired = {repair.key for repair in reading.repairs}
        cuts = {match[1].lower(): match.start() for match in _CUT_AT_HASH.finditer(parts.yaml)}
        for key, offset in cuts.items():
            if key not in repaired:
                message = f"YAML reads `{key}` only up to the `#`; put it in quotes to keep the rest"
                yield Problem("warning", "cut-at-hash", parts.yaml_line_at(offset), message)
