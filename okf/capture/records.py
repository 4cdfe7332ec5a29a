"""The loosely shaped records that exports hold."""

import re
from collections.abc import Mapping
from typing import Any

import msgspec

from okf.capture.inputs import UnusableError
from okf.format.record import text_of

Row = Mapping[str, Any]

_NAMING_KEYS = ("displayName", "name", "login", "username", "key", "identifier", "title", "oid", "sha")


def json_records(text: str, *lists: str) -> list[Row]:
    """The objects in a JSON list, in JSON lines, or under one of these keys; else the one object."""
    try:
        data = msgspec.json.decode(text)
    except msgspec.DecodeError as error:
        try:
            data = msgspec.json.Decoder().decode_lines(text)
        except msgspec.DecodeError:
            raise UnusableError(f"not JSON: {error}") from None
    while isinstance(data, dict):
        inner = [data[key] for key in (*lists, "data", "nodes") if isinstance(data.get(key), list | dict)]
        data = inner[0] if inner else [data]
    if not isinstance(data, list) or not all(isinstance(each, dict) for each in data):
        raise UnusableError("expected a JSON object, or a list of them")
    return data


def plain_key(key: str) -> str:
    return re.sub(r"[\W_]", "", key.lower())


def with_plain_keys(record: Row) -> Row:
    """`mergedAt`, `merged_at` and `Merged at` are all `mergedat`."""
    return {plain_key(key): value for key, value in record.items()}


def pick(row: Row, *keys: str) -> Any:
    return next((row[key] for key in keys if row.get(key) not in (None, "", [])), None)


def name_of(value: object) -> str:
    """A scalar as text, or the name of an object such as a user or a label."""
    return text_of(pick(value, *_NAMING_KEYS) if isinstance(value, dict) else value)


def names_of(value: object) -> list[str]:
    if isinstance(value, dict) and "nodes" in value:
        value = value["nodes"]
    items = value if isinstance(value, list) else re.split("[,;]", name_of(value))
    return list(dict.fromkeys(filter(None, map(name_of, items))))
