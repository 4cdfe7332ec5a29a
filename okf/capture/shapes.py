"""Reading configuration files, whose values may have any shape. A value of another shape counts as absent."""

import re
from collections.abc import Iterator
from typing import Any

from okf.capture.inputs import UnusableError

Table = dict[str, Any]

_DOCUMENT_BREAK = re.compile(r"^(?:---|\.\.\.)(?=\s|$)|^%YAML.*", re.MULTILINE)


def yaml_tables(text: str) -> Iterator[Table]:
    """Each document of a YAML file, through the reader that has limits on depth and aliases.

    The first that cannot be read is raised last, so that it costs no other.
    """
    from okf.format.yaml_reader import BadYamlError, YamlReader

    lines_before, fault = 0, ""
    for document in _DOCUMENT_BREAK.split(text):
        try:
            if table := YamlReader().read(document):
                yield table
        except BadYamlError as error:
            line = lines_before + document.count("\n", 0, error.offset) + 1
            fault = fault or f"line {line}: {error}".replace("the frontmatter", "it")
        lines_before += document.count("\n")
    if fault:
        raise UnusableError(fault)


def yaml_table(text: str) -> Table:
    """A file's documents as one, since some start with a header, such as GitLab's `spec`."""
    return {key: value for document in yaml_tables(text) for key, value in document.items()}


def at(value: object, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def table(value: object, *keys: str) -> Table:
    found = at(value, *keys)
    return found if isinstance(found, dict) else {}


def items(value: object, *keys: str) -> list[Any]:
    """A list's items, a table's keys, or a lone value."""
    found = at(value, *keys)
    return list(found) if isinstance(found, list | dict) else [] if found is None else [found]


def text(value: object, *keys: str) -> str:
    found = at(value, *keys)
    return str(found) if isinstance(found, str | int | float) else ""


def strings(value: object) -> Iterator[str]:
    """Every string in a value, however deep."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from strings(inner)
