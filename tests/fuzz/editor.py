"""Minimal edits. An input is four bytes that choose an edit, then text for it, a zero byte and YAML."""

import json
import re

import yaml

from okf.errors import InputError
from okf.format.edit import append_item, remove_field, replace_body, set_each, set_field
from okf.format.fences import split_file, with_lf
from okf.format.frontmatter import split_tags
from okf.format.yaml_repair import masked, read_yaml
from okf.format.yaml_scalars import field_name
from okf.format.yaml_spans import descend, outline
from tests.fuzz.envelope import BOM, WORDS, YAML

__all__ = ["SEEDS", "WORDS", "check"]

SEEDS = [
    bytes([edit, at, at + edit, at]) + b"new\0" + text for at, text in enumerate(YAML) for edit in range(5)
]
BODY = b"  Body  \r\n---\nx: 1\n\tend"
GONE = object()


def check(data):
    if len(data) < 5:
        return
    edit, place, shape, dress = data[:4]
    typed, _, front = data[4:].partition(b"\0")
    head = b"---\n" + front + b"\n---\n"
    before = BOM * (dress & 1) + head.replace(b"\n", (b"\n", b"\r\n", b"\r")[dress % 3]) + BODY
    try:
        fields, text = _fields(before), typed.decode()
    except (InputError, UnicodeDecodeError):
        return
    if edit % 5 == 4:
        _body_is_replaced(before, text)
        return
    paths = [*_paths(fields), ("new",), (field_name(text),)]
    path, value = paths[place % len(paths)], _values(text)[shape % 8]
    try:
        after, path, wanted = (_set, _set_together, _remove, _append)[edit % 5](before, fields, path, value)
    except InputError as error:
        assert error.code in ("cannot-edit", "limit-exceeded")
        return
    assert _fields(after) == wanted
    _the_rest_stays(before, after, path)


def _set(data, fields, path, value):
    after = set_field(data, path, value)
    assert set_field(after, path, value) == after
    return after, path, _with(fields, path, value)


def _set_together(data, fields, path, value):
    is_free = isinstance(path[-1], str) and "beside" not in f"{path} {fields}"
    beside = {(*path[:-1], "beside"): "too"} if is_free else {}
    wanted = _with(fields, path, value)
    for other, text in beside.items():
        wanted = _with(wanted, other, text)
    return set_each(data, {path: value} | beside), path, wanted


def _remove(data, fields, path, _):
    return remove_field(data, path), path, _with(fields, path, GONE)


def _append(data, fields, path, value):
    key, old = path[0], fields.get(path[0])
    if isinstance(old, str) and key == "tags":
        old = split_tags(old)
    items = old if isinstance(old, list) else [] if old is None or isinstance(old, bool) else [old]
    place = (key, len(items)) if isinstance(fields.get(key), list) else (key,)
    return append_item(data, key, value), place, fields | {key: [*items, value]}


def _body_is_replaced(before, text):
    after = replace_body(before, text)
    assert split_file(after).body == with_lf(text)
    assert split_file(after).yaml == split_file(before).yaml
    assert replace_body(before, split_file(before).body) == before


def _the_rest_stays(before, after, path):
    """The bytes around the top-level entry, and every comment outside the lines of what was edited."""
    parts = split_file(before)
    reading = read_yaml(parts)
    root = outline(parts.yaml, reading.repairs)
    assert after.endswith(BODY)
    assert after.startswith(BOM) == before.startswith(BOM)
    if reading.duplicates or re.search("[\x85\u2028\u2029]", parts.yaml):  # line ends to YAML alone
        return
    found, end = descend(root, path), len(parts.yaml)
    top = (found[0].start, found[0].value.end) if found else (root.end, end)
    first, last = (parts.yaml_line_at(offset) for offset in top)
    old, new = (data.replace(BOM, b"").splitlines(keepends=True) for data in (before, after))
    if not root.is_flow:
        assert new[: first - 1] == old[: first - 1]
    remaining = iter(new)
    assert all(line in remaining for line in old[last:]) or root.is_flow
    start, stop = (found[-1].start, found[-1].value.end) if len(found) == len(path) else (end, end)
    stop = parts.yaml.find("\n", stop)
    for at, until in _comments(masked(parts.yaml, reading.repairs)):
        assert start <= at <= stop or parts.yaml[at:until] in split_file(after).yaml


def _comments(text):
    blanked = list(text)
    for token in yaml.scan(re.sub("^\ufeff", "\n", text), yaml.CBaseLoader):
        start, end = token.start_mark.index, token.end_mark.index
        blanked[start:end] = " " * len(blanked[start:end])
    return [found.span() for found in re.finditer("#.*", "".join(blanked))]


def _fields(data):
    return json.loads(json.dumps(read_yaml(split_file(data)).fields))  # aliases no longer share a value


def _values(text):
    return [
        text,
        [text, "b"],
        {"by": text},
        [{"to": text, "rel": "r"}],
        {text: {"k": [text]}},
        [],
        {},
        [[text]],
    ]


def _paths(value, path=()):
    """Every place that there is, and the next free one in each list and mapping."""
    if isinstance(value, dict | list):
        for step, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield (*path, step)
            yield from _paths(inner, (*path, step))
        yield (*path, "free" if isinstance(value, dict) else len(value))


def _with(old, path, value):
    step, *rest = path
    new = dict(old) if isinstance(old, dict) else dict(enumerate(old))
    new[step] = _with(new[step], rest, value) if rest else value
    new = {key: item for key, item in new.items() if item is not GONE}
    return new if isinstance(old, dict) else list(new.values())
