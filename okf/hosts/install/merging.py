"""Adding okf's entries to a host's settings file, and taking them out again.

A fragment has the shape of the file. In it, a list under `hooks` holds hooks, which are known by their
command; a table named `okf` is okf's server; any other value is a default, which never replaces the user's.
"""

import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from okf.hosts.install.json_edit import JsonPath, drop, put, read_json

Table = Mapping[str, Any]

_OUR_HOOK = re.compile(r"""(?:^|[\s/\\])okf(?:\.exe)?["']? hook (?:prompt|session-start|post-edit)\b""")
_REQUIRED = ("version",)  # Cursor reads no hooks, the user's included, from a file without it


class JsonFile:
    """Raises ValueError if the text is malformed."""

    def __init__(self, text: bytes, *, comments: bool) -> None:
        self.text = text if text.strip() else b"{}\n"
        self._comments = comments

    def read(self) -> Any:
        return read_json(self.text, comments=self._comments)

    def put(self, path: JsonPath, value: object) -> None:
        self.text = put(self.text, path, value)

    def drop(self, path: JsonPath) -> None:
        self.text = drop(self.text, path)


class TomlFile:
    def __init__(self, text: bytes) -> None:
        self.text = text

    def read(self) -> Any:
        return tomllib.loads(self.text.decode())

    def put(self, path: JsonPath, value: object) -> None:
        self._edit(path, value)

    def drop(self, path: JsonPath) -> None:
        self._edit(path, None)

    def _edit(self, path: JsonPath, value: object) -> None:
        """Among dotted keys, a new `[table]` would swallow the lines after it, so the result is checked."""
        import tomlkit

        meant = self.read()
        _assign(meant, path, value)
        for form in (value, _inline(value)):
            document = tomlkit.parse(self.text.decode())
            _assign(document, path, form)
            text = tomlkit.dumps(document).rstrip("\n") + "\n"
            with suppress(tomllib.TOMLDecodeError):
                if _without_empty(tomllib.loads(text)) == _without_empty(meant):
                    self.text = text.encode()
                    return
        raise ValueError(f"{'.'.join(map(str, path))} cannot be edited as it is written")


def _assign(table: Any, path: JsonPath, value: object) -> None:
    for step in path[:-1]:
        table = table[step]
    if value is None:
        del table[path[-1]]
    else:
        table[path[-1]] = value


def _inline(value: object) -> object:
    import tomlkit

    if not isinstance(value, dict):
        return value
    table = tomlkit.inline_table()
    table.update({key: _inline(inner) for key, inner in value.items()})
    return table


def _without_empty(value: object) -> object:
    if not isinstance(value, dict):
        return value
    return {key: kept for key, inner in value.items() if (kept := _without_empty(inner)) != {}}


SettingsFile = JsonFile | TomlFile


def add(file: SettingsFile, fragment: Table, path: tuple[str, ...] = ()) -> None:
    held = _shaped(file, path, dict)
    for key, value in fragment.items():
        here = (*path, key)
        if key not in held or (path[-1:] == ("okf",) and held[key] != value):
            file.put(here, value)
        elif isinstance(value, dict):
            add(file, value, here)
        elif path == ("hooks",) and value[0] not in _shaped(file, here, list):
            _drop_hooks(file, here)
            file.put((*here, len(_shaped(file, here, list))), value[0])


def remove(file: SettingsFile, fragment: Table, path: tuple[str, ...] = ()) -> None:
    """A table or list that is left empty goes too."""
    held = _shaped(file, path, dict)
    for key in sorted(fragment.keys() & held.keys(), key=lambda key: (key in _REQUIRED, key)):
        here, value = (*path, key), fragment[key]
        if key == "okf":
            file.drop(here)
        elif isinstance(value, dict | list):
            if isinstance(value, dict):
                remove(file, value, here)
            else:
                _drop_hooks(file, here)
            if held[key] and _found(file, here) in ({}, []):
                file.drop(here)
        elif held[key] == value and (key not in _REQUIRED or len(file.read()) == 1):
            file.drop(here)


def _found(file: SettingsFile, path: JsonPath) -> Any:
    """None for a TOML table that was only implied by what it held."""
    value = file.read()
    for step in path:
        value = value.get(step) if isinstance(value, dict) else None
    return value


def _shaped(file: SettingsFile, path: tuple[str, ...], shape: type) -> Any:
    value = _found(file, path)
    if not isinstance(value, shape):
        raise ValueError(
            f"{'.'.join(path) or 'the file'} must hold {'a list' if shape is list else 'an object'}"
        )
    return value


def _drop_hooks(file: SettingsFile, path: tuple[str, ...]) -> None:
    for place in reversed(list(_our_hooks(_shaped(file, path, list)))):
        file.drop((*path, *place))


def _our_hooks(entries: list[Any]) -> Iterator[JsonPath]:
    """A hook stands alone or in a group, which people may have added their own to."""
    for place, entry in enumerate(entries):
        group = entry.get("hooks") if isinstance(entry, dict) else None
        hooks = group if isinstance(group, list) else [entry]
        ours = [at for at, hook in enumerate(hooks) if _is_ours(hook)]
        if ours and len(ours) == len(hooks):
            yield (place,)
        else:
            yield from ((place, "hooks", at) for at in ours)


def _is_ours(hook: object) -> bool:
    """A command that someone has joined to another is theirs."""
    command = str(hook.get("command")) if isinstance(hook, dict) else ""
    return bool(_OUR_HOOK.search(command)) and not re.search(r"[;&|\n]", re.sub(r'"[^"]*"', "", command))
