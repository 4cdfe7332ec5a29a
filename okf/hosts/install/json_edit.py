"""Editing a host's JSON settings in place, so that people's layout and comments stay."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import tree_sitter_javascript
from tree_sitter import Node

from okf.code.languages.syntax import parse

JsonPath = Sequence[str | int]


def read_json(text: bytes, *, comments: bool) -> Any:
    """Raises ValueError. With `comments`, those and trailing commas are allowed, as in JSONC."""
    plain = bytearray(text)
    for node in _ignorable(_root(text)) if comments else ():
        start, end = _span(node)
        plain[start:end] = bytes(byte if byte == 10 else 32 for byte in text[start:end])
    return json.loads(plain.decode(), object_pairs_hook=_without_repeats)


def put(text: bytes, path: JsonPath, value: object) -> bytes:
    """Replace the member at `path`, or add it at the end of its object or array, which exists."""
    holder = _at(text, path[:-1])
    unit = _indent(text, _members(_at(text, ()))[:1]) or b"  "
    if member := _member(holder, path[-1]):
        start, end = _span(_value(member))
        return text[:start] + _dumped(value, _indent(text, [member]), unit) + text[end:]
    members, (start, end) = _members(holder), _span(holder)
    key = json.dumps(path[-1]).encode() + b": " if isinstance(path[-1], str) else b""
    if members and holder.start_point[0] == holder.end_point[0]:
        at = _span(members[-1])[1]
        return text[:at] + b", " + key + json.dumps(value, ensure_ascii=False).encode() + text[at:]
    outer = _indent(text, [holder])
    indent = _indent(text, members[-1:]) if members else outer + unit
    added = b"\n" + indent + key + _dumped(value, indent, unit)
    at = len(text[: end - 1].rstrip())  # after any comment on the last line
    if not members:
        return text[:at] + added + b"\n" + outer + text[end - 1 :]
    if _comma_after(members[-1]):
        return text[:at] + added + b"," + text[at:]
    last = _span(members[-1])[1]
    return text[:last] + b"," + text[last:at] + added + text[at:]


def drop(text: bytes, path: JsonPath) -> bytes:
    """Remove the member at `path`, with its comma."""
    holder = _at(text, path[:-1])
    member, members = _member(holder, path[-1]), _members(holder)
    assert member
    start, end = _span(member)
    cuts = [(len(text[:start].rstrip()), end)]
    if comma := _comma_after(member) or (_comma_after(members[-2]) if len(members) > 1 else None):
        cuts.append(_span(comma))
    if len(holder.named_children) == 1:
        cuts = [(_span(holder)[0] + 1, _span(holder)[1] - 1)]
    elif member.prev_sibling and member.prev_sibling.type == "comment":
        rest = text[max(end for _, end in cuts) :]
        if not rest.startswith(b"\n"):  # what follows must not move up into the comment
            cuts[0] = (start, end)
    for start, end in sorted(cuts, reverse=True):
        text = text[:start] + text[end:]
    return text


def _root(text: bytes) -> Node:
    return parse(tree_sitter_javascript.language, b"(" + text + b"\n)")


def _span(node: Node) -> tuple[int, int]:
    return node.start_byte - 1, node.end_byte - 1


def _at(text: bytes, path: JsonPath) -> Node:
    node = _root(text)
    while node.type != "object":
        node = _members(node)[0]
    for step in path:
        member = _member(node, step)
        assert member
        node = _value(member)
    return node


def _members(holder: Node) -> list[Node]:
    return [child for child in holder.named_children if child.type != "comment"]


def _member(holder: Node, step: str | int) -> Node | None:
    members = _members(holder)
    if isinstance(step, int):
        return members[step] if step < len(members) else None
    return next((pair for pair in members if json.loads(pair.children[0].text or b"") == step), None)


def _value(member: Node) -> Node:
    return member.child_by_field_name("value") or member


def _after(node: Node) -> Node | None:
    following = node.next_sibling
    while following and following.type == "comment":
        following = following.next_sibling
    return following


def _comma_after(member: Node) -> Node | None:
    following = _after(member)
    return following if following and following.type == "," else None


def _indent(text: bytes, nodes: Sequence[Node]) -> bytes:
    """The white space that starts the line of the first node."""
    line = text[: _span(nodes[0])[0]].rpartition(b"\n")[2] if nodes else b""
    return line[: len(line) - len(line.lstrip())]


def _dumped(value: object, indent: bytes, unit: bytes) -> bytes:
    return json.dumps(value, indent=unit.decode(), ensure_ascii=False).encode().replace(b"\n", b"\n" + indent)


def _ignorable(root: Node) -> Iterator[Node]:
    todo = [root]
    while todo:
        node = todo.pop()
        todo += node.children
        following = _after(node) if node.type == "," else None
        if node.type == "comment" or (following and following.type in ("]", "}")):
            yield node


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f'the key "{key}" stands twice in one object')
        found[key] = value
    return found
