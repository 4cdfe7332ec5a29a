"""Where each key and value stands in the frontmatter's text."""

import re
from collections.abc import Callable, Sequence
from typing import Any, Literal

from msgspec import Struct
from yaml.events import AliasEvent, CollectionEndEvent, MappingStartEvent, ScalarEvent

from okf.format.yaml_reader import event_source
from okf.format.yaml_repair import Repair, masked
from okf.format.yaml_scalars import field_name

Step = str | int

_TO_COLON = re.compile(r"(?:\s|#.*)*+:")
_TO_QUESTION_MARK = re.compile(r"(?:\s|#.*)*+\?")
_OTHER_LINE_ENDS = str.maketrans("\x85\u2028\u2029", "\n\n\n")  # as YAML 1.1 has them


class Node(Struct, frozen=True):
    """A value. Its span takes in neither the comments nor the line end after it."""

    kind: Literal["scalar", "mapping", "list"]
    start: int
    end: int
    is_flow: bool = False
    entries: Sequence["Entry"] = ()

    @property
    def is_block(self) -> bool:
        return self.kind != "scalar" and not self.is_flow


class Entry(Struct, frozen=True):
    """A key and its value, or a list item and its index. `start` is at the key or the dash."""

    step: Step
    start: int
    lead_end: int  # just after the colon or the dash
    value: Node


def outline(yaml: str, repairs: Sequence[Repair]) -> Node:
    """The top-level mapping of YAML that `read_yaml` has accepted, which bounds the recursion here."""
    text = masked(yaml, repairs).translate(_OTHER_LINE_ENDS)
    next_event = event_source(text)
    first = next_event()
    return _node(text, first, next_event, field_name) if first else Node("mapping", 0, 0)


def descend(root: Node, path: Sequence[Step]) -> list[Entry]:
    """The entries along `path`, as far as it exists. Of a repeated key, the last counts."""
    found: list[Entry] = []
    node = root
    for step in path:
        among = (
            node.entries[step : step + 1] if node.kind == "list" and isinstance(step, int) else node.entries
        )
        entry = next((entry for entry in reversed(among) if entry.step == step), None)
        if entry is None:
            break
        found.append(entry)
        node = entry.value
    return found


def _node(text: str, event: Any, next_event: Callable[[], Any], name: Callable[[str], str] = str) -> Node:
    start, end = event.start_mark.index, _end_of(event)
    if isinstance(event, ScalarEvent | AliasEvent):
        return Node("scalar", start, start + len(text[start:end].rstrip(" \n")))
    is_mapping, is_flow = isinstance(event, MappingStartEvent), bool(event.flow_style)
    entries: list[Entry] = []
    while not isinstance(first := next_event(), CollectionEndEvent):
        value = _node(text, next_event() if is_mapping else first, next_event)
        if is_mapping:
            after = entries[-1].value.end if entries else start
            entries.append(_pair(text, after, first, name(first.value), value))
        elif is_flow:
            entries.append(Entry(len(entries), value.start, value.start, value))
        else:
            dash = _dash_before(text, value.start)
            entries.append(Entry(len(entries), dash, dash + 1, value))
    end = _end_of(first) if is_flow else entries[-1].value.end
    return Node("mapping" if is_mapping else "list", start, end, is_flow, entries)


def _pair(text: str, after: int, key: Any, step: str, value: Node) -> Entry:
    """A key may follow a `?`, and may lack a colon: the parser then puts its value at what follows."""
    start, end = key.start_mark.index, _end_of(key)
    if question := _TO_QUESTION_MARK.match(text, after, start):
        start = question.end() - 1
    if colon := _TO_COLON.match(text, end, value.start):
        return Entry(step, start, colon.end(), value)
    return Entry(step, start, end, Node("scalar", end, end))


def _end_of(event: Any) -> int:
    return int(event.end_mark.index)


def _dash_before(text: str, offset: int) -> int:
    """The dash of the item at `offset`, which may be on an earlier line, before comments."""
    while True:
        line_start = text.rfind("\n", 0, offset) + 1
        dash = text[line_start:offset].partition("#")[0].rfind("-")
        if dash >= 0:
            return line_start + dash
        offset = line_start - 1
