"""`okf config`: each setting with its value and source, and changing one."""

import os
import re
import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from okf.bundle.files import write_atomically
from okf.bundle.layout import configured
from okf.bundle.settings import (
    DEFAULTS,
    FORMAT,
    USER_ONLY,
    checked,
    flatten,
    load_config,
    read_toml,
    user_file,
)
from okf.bundle.sweeper import is_within
from okf.errors import InputError
from okf.format.line_ends import dressed_like, plain_text

_PROJECT_ONLY = ("bundle", "format")
_ACTOR_KEY = re.compile(r"""actors\.(["']?)(?P<pattern>.+?)\1(?:\.families)?""")


class Setting(Struct, frozen=True):
    """`source` is `default`, a file or an environment variable."""

    key: str
    value: Any
    source: str


class Configuration(Struct, frozen=True):
    settings: list[Setting]
    warnings: list[str]


def show_config(file: Path | None, key: str = "") -> Configuration:
    """The settings in force with this okf.toml: all, or one, or those of one section."""
    config = configured(file).config if file else load_config(None)
    key = "actors" if _ACTOR_KEY.fullmatch(key) else key
    settings = [
        Setting(name, msgspec.to_builtins(value), config.sources.get(name, "default"))
        for name, value in flatten(config.settings).items()
        if not key or f"{name}.".startswith(f"{key}.")
    ]
    if not settings:
        raise _unknown(key)
    return Configuration(settings, list(config.warnings))


def set_config(file: Path | None, key: str, text: str | None, *, user: bool = False) -> Configuration:
    """Write one setting to okf.toml or to the user's file. None removes it. Other lines stay as they are."""
    actor = _ACTOR_KEY.fullmatch(key)
    if not actor and key not in DEFAULTS:
        raise _unknown(key)
    target = _file_for(file, key, user)
    path = ["actors", actor["pattern"]] if actor else key.split(".")
    if actor and text is not None:
        if not key.endswith(".families"):
            raise InputError("usage", "an actor has one setting: actors.PATTERN.families")
        path.append("families")
    value = None if text is None else _families(key, text) if actor else _value(key, text, target)
    old = target.read_bytes() if target.exists() else b""
    if old:
        read_toml(target)  # names the line, if the file is malformed
    new = dressed_like(old, _edited(plain_text(old).decode(), path, value, target).encode())
    if new != old:
        target.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(os.path.realpath(target), new)
    result = show_config(file, key)
    if text is not None and (source := result.settings[0].source) != str(target):
        result.warnings.append(f"{key} is written to {target}, but {source} overrides it")
    return result


def _file_for(file: Path | None, key: str, user: bool) -> Path:
    if user and key in _PROJECT_ONLY:
        raise InputError("usage", f"{key} belongs to one repository, so it cannot be set with --user")
    if user:
        return user_file()
    if key in USER_ONLY:
        raise InputError("usage", f"a repository may not choose {key}. Set it for yourself with --user")
    if not file:
        raise InputError("no-bundle", "there is no okf.toml here. Run `okf init`, or pass --user")
    if not is_within(str(file), str(file.parent)):
        raise InputError("bad-config", f"{file}: a link that leaves the repository is not followed")
    return file


def _value(key: str, text: str, target: Path) -> object:
    """The text as a value of the setting's own type. A list is `a,b`, or else written as in TOML."""
    default = DEFAULTS[key]
    is_toml = isinstance(default, dict) or (isinstance(default, tuple) and text.startswith("["))
    value = checked(key, _from_toml(key, text) if is_toml else text, "not written")
    if isinstance(default, int):
        value = msgspec.convert(value, type(default), strict=False)
    if key == "format" and value != FORMAT:
        raise InputError("bad-config", f"not written: this okf knows format {FORMAT} only")
    if key == "bundle":
        folder = target.parent / text
        if not (folder.is_dir() and is_within(str(folder), str(target.parent))):
            raise InputError("bad-config", f"not written: {text} is not a folder of the repository")
    return value


def _families(key: str, text: str) -> object:
    families = _from_toml(key, text) if text.startswith("[") else text.replace(",", " ").split()
    checked("actors", {key: {"families": families}}, "not written")
    return families


def _from_toml(key: str, text: str) -> object:
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError as error:
        raise InputError("bad-config", f"{key} = {text}: not valid TOML: {error}") from None


def _edited(text: str, path: list[str], value: object, target: Path) -> str:
    import tomlkit

    document = tomlkit.parse(text)
    *sections, name = path
    table: Any = document
    for section in sections:
        if section not in table:
            if value is None:
                return text
            is_inline = isinstance(table, tomlkit.items.InlineTable)
            table[section] = tomlkit.inline_table() if is_inline else tomlkit.table()
        table = table[section]
        if not isinstance(table, dict):
            raise InputError("bad-config", f"{target}: {section} must be a table, written [{section}]")
    if value is None:
        table.pop(name, None)
    else:
        table[name] = value
    return tomlkit.dumps(document)


def _unknown(key: str) -> InputError:
    nearest = [name for name in DEFAULTS if key in name.split(".")] or get_close_matches(key, DEFAULTS)
    advice = "Nearest:" if nearest else "`okf config` lists them"
    return InputError("unknown-setting", f'there is no setting "{key}". {advice}', nearest)
