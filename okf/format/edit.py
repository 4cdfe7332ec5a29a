"""Minimal edits to a concept file, bytes in and bytes out.

An edit splices text, so the byte order mark, line ends, comments, key order and quoting all stay.
Its result is read again, and refused unless it reads as was asked and no other field has changed.
"""

import json
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from itertools import pairwise
from typing import Any

from msgspec import Struct

from okf.errors import InputError
from okf.format.fences import Parts, split_file, with_lf
from okf.format.frontmatter import split_tags
from okf.format.problems import MAX_FRONTMATTER_DEPTH, UnreadableError
from okf.format.splices import spliced
from okf.format.yaml_repair import TOP_LEVEL_KEY, quotings, read_yaml
from okf.format.yaml_scalars import field_name
from okf.format.yaml_spans import Entry, Node, Step, descend, outline
from okf.format.yaml_splices import (
    Splice,
    add_entry,
    empty_around_comments,
    mapping_to_list,
    remove_entry,
    replace_value,
)
from okf.format.yaml_text import double_quoted, inline

FieldPath = str | tuple[Step, ...]


class _File(Struct, frozen=True):
    data: bytes
    parts: Parts
    yaml: str
    fields: dict[str, Any]
    root: Node


def set_field(data: bytes, path: FieldPath, value: Any) -> bytes:
    """Give a field a value, creating its key and the frontmatter where they are missing."""
    file, steps = _open(_with_frontmatter(data)), _steps(path)
    splices = _setting(file, file.fields, steps, value)
    return (
        _checked(file, steps, splices, _assigned(file.fields, steps, value, steps)) if splices else file.data
    )


def set_each(data: bytes, values: Mapping[tuple[Step, ...], Any]) -> bytes:
    """As `set_field` for each in turn, but thousands of entries of a list cost one reading of the file."""
    for key in dict.fromkeys(path[0] for path in values):
        data = _set_within(data, {_steps(path): value for path, value in values.items() if path[0] == key})
    return data


def _set_within(data: bytes, values: Mapping[tuple[Step, ...], Any]) -> bytes:
    file, splices = _open(_with_frontmatter(data)), list[Splice]()
    wanted = json.loads(json.dumps(file.fields))  # a copy in which no alias shares a value
    places = set()
    with suppress(InputError):
        for steps, value in values.items():
            splices += _setting(file, wanted, steps, value)
            found = len(descend(file.root, steps))
            places.add(steps[: found + 1])
            depth = max(found, 1)
            holder = _lookup(wanted, steps[: depth - 1])
            holder[steps[depth - 1]] = _assigned(_lookup(wanted, steps[:depth]), steps[depth:], value, steps)
        splices.sort(key=lambda splice: splice[:2])
        if len(places) == len(values) and all(a.end <= b.start for a, b in pairwise(splices)):
            return _checked(file, steps, splices, wanted)
    for steps, value in values.items():  # they get in one another's way, or one of them is refused
        data = set_field(data, steps, value)
    return data


def _setting(file: _File, fields: dict[str, Any], steps: Sequence[Step], value: Any) -> list[Splice]:
    if _is_deeper(value, MAX_FRONTMATTER_DEPTH - len(steps)):
        raise InputError("limit-exceeded", f"`{steps[0]}` would nest past {MAX_FRONTMATTER_DEPTH} levels")
    found = descend(file.root, steps)
    node, rest = found[-1].value if found else file.root, steps[len(found) :]
    old = _lookup(fields, steps[: len(found)])
    if not rest and inline(old) == inline(value):
        return []
    new = _assigned(old, rest, value, steps)
    if rest and node.kind != "scalar":
        return add_entry(file.yaml, node, new[-1:] if isinstance(new, list) else {rest[0]: new[rest[0]]})
    return replace_value(file.yaml, _parent(file, found), found[-1], new)


def _is_deeper(value: Any, levels: int) -> bool:
    if not isinstance(value, Mapping | list | tuple):
        return levels < 0
    items = value.values() if isinstance(value, Mapping) else value
    return levels < 1 or any(_is_deeper(item, levels - 1) for item in items)


def remove_field(data: bytes, path: FieldPath) -> bytes:
    """Take out a key or list item, if it is there. A list or mapping that it empties stays, empty."""
    file, steps = _open(data), _steps(path)
    wanted, found = _without(file.fields, steps), descend(file.root, steps)
    if len(found) < len(steps):  # it may still be there, by way of an alias
        return _checked(file, steps, [], wanted)
    parent = _parent(file, found)
    places = [at for at, entry in enumerate(parent.entries) if entry.step == steps[-1]]  # a key may repeat
    if len(places) == len(parent.entries) and (emptying := empty_around_comments(file.yaml, parent)):
        return _checked(file, steps, emptying, wanted)
    if len(places) == len(parent.entries) and len(steps) > 1:
        return set_field(data, steps[:-1], [] if parent.kind == "list" else {})
    if len(places) == len(parent.entries) and parent.is_flow:
        return _checked(file, steps, [Splice(parent.start, parent.end)], wanted)
    return _checked(file, steps, [remove_entry(file.yaml, parent, at) for at in places], wanted)


def append_item(data: bytes, key: str, value: Any) -> bytes:
    """Add to the list under `key`. A lone value becomes its first item; a boolean gives way to it."""
    file, steps = _open(data), _steps(key)
    old, found = _lookup(file.fields, steps), descend(file.root, steps)
    if old is None or isinstance(old, bool):
        return set_field(data, key, [value])
    if isinstance(old, list):
        return set_field(data, (key, len(old)), value)
    if found and found[0].value.kind == "mapping" and file.root.is_block:
        listed = _checked(file, steps, mapping_to_list(file.yaml, found[0]), file.fields | {steps[0]: [old]})
        return set_field(listed, (key, 1), value)
    items = split_tags(old) if steps == ("tags",) and isinstance(old, str) else [old]
    return set_field(data, key, [*items, value])


def replace_body(data: bytes, body: str) -> bytes:
    """Change the text after the frontmatter. Lines that stay at either end keep their own line ends."""
    parts = split_file(data)
    is_fence_unended = parts.yaml is not None and not parts.text[: parts.body_start].endswith("\n")
    body = ("\n" if body and is_fence_unended else "") + with_lf(body)
    head = _common_length(parts.body, body)
    tail = _common_length(parts.body[head:][::-1], body[head:][::-1])
    return _applied(
        data, [Splice(head, len(parts.body) - tail, body[head : len(body) - tail])], parts.body_start
    )


def quote_repaired(data: bytes) -> bytes:
    """Put in quotes each value that is read as typed because it is not YAML."""
    parts = split_file(data)
    return _applied(data, quotings(read_yaml(parts).repairs), parts.yaml_start)


def foreign_fields_text(data: bytes, owned: Set[str]) -> str:
    """The comments, and the top-level entries whose keys are not in `owned`, as typed, with LF line ends."""
    return "".join(f"{line}\n" for line in _foreign_lines(split_file(data).yaml or "", owned))


def _foreign_lines(yaml: str, owned: Set[str]) -> Iterator[str]:
    is_foreign = True
    for line in yaml.split("\n")[:-1]:
        if key := TOP_LEVEL_KEY.match(line):
            is_foreign = field_name(key[1].strip("\"' \t")) not in owned
        if is_foreign:
            yield line
        elif line.lstrip().startswith("#"):
            yield line.lstrip()


def _open(data: bytes) -> _File:
    parts = split_file(data)
    reading, yaml = read_yaml(parts), parts.yaml or ""
    return _File(data, parts, yaml, reading.fields, outline(yaml, reading.repairs))


def _with_frontmatter(data: bytes) -> bytes:
    return _applied(data, [Splice(0, 0, "---\n---\n")], 0) if split_file(data).yaml is None else data


def _steps(path: FieldPath) -> tuple[Step, ...]:
    first, *rest = (path,) if isinstance(path, str) else path
    return (field_name(str(first)), *rest)


def _parent(file: _File, found: Sequence[Entry]) -> Node:
    return found[-2].value if len(found) > 1 else file.root


def _lookup(value: Any, steps: Sequence[Step]) -> Any:
    for step in steps:
        value = value.get(step) if isinstance(value, dict) else value[step]
    return value


def _assigned(old: Any, rest: Sequence[Step], value: Any, path: Sequence[Step]) -> Any:
    """A copy of `old` with `value` at `rest`, which is the end of `path`."""
    if not rest:
        return value
    step = rest[0]
    if isinstance(old, str) and path[0] == "links" and len(path) - len(rest) == 2:
        old = {"target": old}  # a link given as a bare path
    if isinstance(step, str) and isinstance(old, dict | None):
        mapping = old or {}
        return {**mapping, step: _assigned(mapping.get(step), rest[1:], value, path)}
    if isinstance(step, int) and isinstance(old, list | None) and 0 <= step <= len(items := old or []):
        item = items[step] if step < len(items) else None
        return [*items[:step], _assigned(item, rest[1:], value, path), *items[step + 1 :]]
    place = _dotted(path[: len(path) - len(rest)])
    raise InputError("cannot-edit", f"cannot set `{_dotted(path)}`: `{place}` has no place for `{step}`")


def _without(old: Any, steps: Sequence[Step]) -> Any:
    """A copy of `old` with nothing at `steps`."""
    if not isinstance(old, dict | list):
        return old
    items = dict(old) if isinstance(old, dict) else dict(enumerate(old))
    if len(steps) == 1:
        items.pop(steps[0], None)
    elif steps[0] in items:
        items[steps[0]] = _without(items[steps[0]], steps[1:])
    return items if isinstance(old, dict) else list(items.values())


def _checked(file: _File, steps: Sequence[Step], splices: Iterable[Splice], wanted: dict[Any, Any]) -> bytes:
    data = _applied(file.data, splices, file.parts.yaml_start)
    refusal = f"cannot change `{_dotted(steps)}` and leave the rest as it is"
    try:
        after: dict[Any, Any] = read_yaml(split_file(data)).fields
    except UnreadableError as error:
        raise InputError("cannot-edit", f"{refusal}: {error}; edit the file by hand") from None
    for key in {**file.fields, **after}:
        if key != steps[0] and (key not in after or key not in wanted or after[key] != wanted[key]):
            raise InputError("cannot-edit", f"{refusal}: `{key}` would change too; edit the file by hand")
    if not _reads_as(after, wanted):
        message = f"`{_dotted(steps)}` would not be read back as it was given; edit the file by hand"
        raise InputError("cannot-edit", message)
    return data


def _reads_as(read: Any, given: Any) -> bool:
    """Under some keys, a number or a switch is read as the text that spells it."""
    if isinstance(given, Mapping):
        is_alike = isinstance(read, dict) and read.keys() == given.keys()
        return is_alike and all(_reads_as(read[key], given[key]) for key in read)
    if isinstance(given, list | tuple):
        return isinstance(read, list) and len(read) == len(given) and all(map(_reads_as, read, given))
    return read == given or inline(given) in (read, inline(read), double_quoted(str(read)))


def _applied(data: bytes, splices: Iterable[tuple[int, int, str]], origin: int) -> bytes:
    """Apply splices, in order, whose offsets count from `origin` in the text that `split_file` gives."""
    raw = data.decode()
    bom = int(raw.startswith("\ufeff"))
    pairs = [match.start() - bom - n for n, match in enumerate(re.finditer("\r\n", raw))]
    first_line_end = re.search(r"\r\n?|\n", raw)
    line_end = first_line_end[0] if first_line_end else "\n"

    def in_raw(offset: int) -> int:
        return origin + offset + bom + bisect_left(pairs, origin + offset)

    moved = ((in_raw(start), in_raw(end), text.replace("\n", line_end)) for start, end, text in splices)
    return spliced(raw, moved).encode()


def _common_length(one: str, other: str) -> int:
    differences = (index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))


def _dotted(steps: Sequence[Step]) -> str:
    return ".".join(map(str, steps))
