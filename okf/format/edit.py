"""Minimal edits to a concept file, bytes in and bytes out.

An edit splices text, so the byte order mark, line ends, comments, key order and quoting all stay.
Its result is read again, and refused if another field would change.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence, Set
from typing import Any

from msgspec import Struct

from okf.errors import InputError
from okf.format.fences import Parts, split_file, with_lf
from okf.format.frontmatter import split_tags
from okf.format.problems import UnreadableError
from okf.format.yaml_repair import TOP_LEVEL_KEY, read_yaml
from okf.format.yaml_scalars import field_name
from okf.format.yaml_spans import Entry, Node, Step, descend, outline
from okf.format.yaml_splices import Splice, add_entry, mapping_to_list, remove_entry, replace_value
from okf.format.yaml_text import double_quoted, inline

FieldPath = str | tuple[Step, ...]

_CONFLICT_MARKER = re.compile(r"([<|=>])\1{6}(?: .*)?")


class _File(Struct, frozen=True):
    data: bytes
    parts: Parts
    yaml: str
    fields: dict[str, Any]
    root: Node


def set_field(data: bytes, path: FieldPath, value: Any) -> bytes:
    """Give a field a value, creating its key and the frontmatter where they are missing."""
    file, steps = _open(_with_frontmatter(data)), _steps(path)
    found = descend(file.root, steps)
    node, rest = found[-1].value if found else file.root, steps[len(found) :]
    old = _lookup(file.fields, steps[: len(found)])
    if not rest and inline(old) == inline(value):
        return file.data
    new = _assigned(old, rest, value, steps)
    if rest and node.kind != "scalar":
        addition = new[-1:] if isinstance(new, list) else {rest[0]: new[rest[0]]}
        return _checked(file, steps, add_entry(file.yaml, node, addition))
    return _checked(file, steps, replace_value(file.yaml, _parent(file, found), found[-1], new))


def remove_field(data: bytes, path: FieldPath) -> bytes:
    """Take out a key or list item, if it is there. A list or mapping that it empties stays, empty."""
    file, steps = _open(data), _steps(path)
    while len(found := descend(file.root, steps)) == len(steps):  # again, for a repeated key
        parent = _parent(file, found)
        if len(parent.entries) == 1 and len(steps) > 1:
            return set_field(file.data, steps[:-1], [] if parent.kind == "list" else {})
        if len(parent.entries) == 1 and parent.is_flow:
            return _checked(file, steps, [Splice(parent.start, parent.end)])
        file = _open(_checked(file, steps, remove_entry(file.yaml, parent, found[-1])))
        if parent.kind == "list":
            break
    return file.data


def append_item(data: bytes, key: str, value: Any) -> bytes:
    """Add to the list under `key`. A lone value becomes its first item; a boolean gives way to it."""
    file, steps = _open(data), _steps(key)
    old, found = _lookup(file.fields, steps), descend(file.root, steps)
    if old is None or isinstance(old, bool):
        return set_field(data, key, [value])
    if isinstance(old, list):
        return set_field(data, (key, len(old)), value)
    if found and found[0].value.kind == "mapping" and file.root.is_block:
        return set_field(_checked(file, steps, mapping_to_list(file.yaml, found[0])), (key, 1), value)
    items = split_tags(old) if steps == ("tags",) and isinstance(old, str) else [old]
    return set_field(data, key, [*items, value])


def replace_body(data: bytes, body: str) -> bytes:
    """Change the text after the frontmatter. Lines that stay at either end keep their own line ends."""
    parts = split_file(data)
    is_fence_unended = parts.yaml is not None and not parts.text[: parts.body_start].endswith("\n")
    body = ("\n" if body and is_fence_unended else "") + with_lf(body)
    head = _common_length(parts.body, body)
    tail = _common_length(parts.body[head:][::-1], body[head:][::-1])
    return _spliced(
        data, [Splice(head, len(parts.body) - tail, body[head : len(body) - tail])], parts.body_start
    )


def quote_repaired(data: bytes) -> bytes:
    """Put in quotes each value that is read as typed because it is not YAML."""
    parts = split_file(data)
    splices = [Splice(each.start, each.end, double_quoted(each.text)) for each in read_yaml(parts).repairs]
    return _spliced(data, splices, parts.yaml_start)


def foreign_fields_text(data: bytes, owned: Set[str]) -> str:
    """The comments, and the top-level entries whose keys are not in `owned`, as typed, with LF line ends.

    It reads lines and not YAML, so that a generator can heal a merge conflict: the markers go, and
    the foreign lines of both sides stay.
    """
    return "".join(f"{line}\n" for line in _foreign_lines(split_file(data).yaml or "", owned))


def _foreign_lines(yaml: str, owned: Set[str]) -> Iterator[str]:
    is_foreign = was_foreign = True
    for line in yaml.split("\n")[:-1]:
        if marker := _CONFLICT_MARKER.fullmatch(line):
            if marker[1] == "<":
                was_foreign = is_foreign
            elif marker[1] != ">":
                is_foreign = was_foreign  # each side continues the entry that the conflict began in
            continue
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
    return _spliced(data, [Splice(0, 0, "---\n---\n")], 0) if split_file(data).yaml is None else data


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


def _checked(file: _File, steps: Sequence[Step], splices: Iterable[Splice]) -> bytes:
    data = _spliced(file.data, splices, file.parts.yaml_start)
    refusal = f"cannot change `{_dotted(steps)}` and leave the rest as it is"
    try:
        after = read_yaml(split_file(data)).fields
    except UnreadableError as error:
        raise InputError("cannot-edit", f"{refusal}: {error}; edit the file by hand") from None
    for key in {**file.fields, **after}:
        if key != steps[0] and after.get(key) != file.fields.get(key):
            raise InputError("cannot-edit", f"{refusal}: `{key}` would change too; edit the file by hand")
    return data


def _spliced(data: bytes, splices: Iterable[Splice], origin: int) -> bytes:
    """Apply splices, in order, whose offsets count from `origin` in the text that `split_file` gives."""
    raw = data.decode()
    bom = int(raw.startswith("\ufeff"))
    pairs = [match.start() - bom - n for n, match in enumerate(re.finditer("\r\n", raw))]
    first_line_end = re.search(r"\r\n?|\n", raw)
    line_end = first_line_end[0] if first_line_end else "\n"

    def in_raw(offset: int) -> int:
        return origin + offset + bom + bisect_left(pairs, origin + offset)

    pieces, done = [], 0
    for start, end, text in splices:
        pieces += [raw[done : in_raw(start)], text.replace("\n", line_end)]
        done = in_raw(end)
    return "".join([*pieces, raw[done:]]).encode()


def _common_length(one: str, other: str) -> int:
    differences = (index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))


def _dotted(steps: Sequence[Step]) -> str:
    return ".".join(map(str, steps))
