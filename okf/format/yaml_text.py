"""Values as YAML text that every reader, 1.1 or 1.2, reads back the same. Needs no YAML library."""

import math
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

# Spelled out, because `str.isprintable` and `\w` change with Python's version of Unicode.
_CONTROL = r"\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff"
_START = r"(?=[A-Za-z/]|_+[A-Za-z]|[^\x00-\xbf])(?!(?ai:y|n|yes|no|on|off|true|false|null)\Z)"
_is_plain_in_block = re.compile(rf"{_START}(?:[^{_CONTROL}:#]++|:(?=[^ ])|(?<! )#)++(?<! )").fullmatch
_is_plain_in_flow = re.compile(rf"{_START}[^{_CONTROL}:#?,\[\]{{}}]++(?<! )").fullmatch
_NEEDS_ESCAPE = re.compile(rf'[{_CONTROL}"\\]')
_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\t": "\\t", "\r": "\\r"}
_COLLECTIONS = (dict, list, tuple, Mapping)


def dump_fields(fields: Mapping[str, Any]) -> str:
    """Block YAML in the mapping's own order, each line ending in a newline. Nothing is folded."""
    return "".join([f"{line}\n" for line in block_lines(fields)])


def scalar(text: str) -> str:
    """`text` as the value of a `key: value` line."""
    return text if _is_plain_in_block(text) else double_quoted(text)


_key = lru_cache(maxsize=256)(scalar)


def double_quoted(text: str) -> str:
    return f'"{_NEEDS_ESCAPE.sub(_escape, text)}"'


def inline(value: Any, *, in_flow: bool = False) -> str:
    """Any value on one line. Between brackets or braces (`in_flow`), more text needs quotes."""
    if isinstance(value, str):
        is_plain = _is_plain_in_flow if in_flow else _is_plain_in_block
        return value if is_plain(value) else double_quoted(value)
    if isinstance(value, list | tuple):
        return f"[{', '.join([inline(item, in_flow=True) for item in value])}]"
    if isinstance(value, Mapping):
        pairs = [f"{inline(key, in_flow=True)}: {inline(item, in_flow=True)}" for key, item in value.items()]
        return f"{{{', '.join(pairs)}}}"
    return _literal(value)


def fits_one_line(value: Any) -> bool:
    """True of a scalar, and of a list or mapping of scalars."""
    if isinstance(value, str) or not isinstance(value, _COLLECTIONS):
        return True
    items = value.values() if isinstance(value, Mapping) else value
    return not any(isinstance(item, _COLLECTIONS) for item in items)


def block_lines(value: Any) -> list[str]:
    """A list or mapping in block style, unindented and without line ends."""
    lines = []
    if isinstance(value, list | tuple):
        for item in value:
            if type(item) is dict and item and all(type(inner) is str for inner in item.values()):
                # As most links are: worth sparing the calls.
                pairs = [f"  {_key(key)}: {scalar(inner)}" for key, inner in item.items()]
                lines += ["-" + pairs[0][1:], *pairs[1:]]
                continue
            first, *rest = block_lines(item) if isinstance(item, _COLLECTIONS) and item else [inline(item)]
            lines.append(f"- {first}")
            lines += [f"  {line}" for line in rest]
        return lines
    for key, item in value.items():
        if type(item) is str:
            lines.append(f"{_key(key)}: {scalar(item)}")
        elif fits_one_line(item):
            lines.append(f"{scalar(key)}: {inline(item)}")
        else:
            lines.append(f"{scalar(key)}:")
            lines += [f"  {line}" for line in block_lines(item)]
    return lines


def _escape(match: re.Match[str]) -> str:
    character = match[0]
    if "\ud800" <= character <= "\udfff":  # half a character, which YAML cannot hold
        return "\ufffd"
    return _ESCAPES.get(character) or f"\\u{ord(character):04x}"


def _literal(value: object) -> str:
    if value is None:
        return "null"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int):
        return str(value)
    if isinstance(value, float) and math.isfinite(value):
        text = repr(value)
        return text if "." in text else text.replace("e", ".0e")  # YAML 1.1 wants the point
    return double_quoted(str(value))
