"""Which module reads which file. Modules load on first use, since a warm read needs no grammar."""

from importlib import import_module
from posixpath import basename, splitext
from typing import cast

from okf.code.facts import Language

# language: (its module here, or "" where a file gets a concept but no symbols; its file name endings)
_LANGUAGES = {
    "python": ("python", ".py .pyi"),
}

# Files that steer resolution but get no concept, by file name: the module that reads them.
_MANIFESTS: dict[str, str] = {}

_BY_ENDING = {ending: name for name, (_, endings) in _LANGUAGES.items() for ending in endings.split()}


def language_of(path: str) -> str | None:
    """The name of a source file's language, or None for any other file."""
    return _BY_ENDING.get(splitext(path)[1])


def is_manifest(path: str) -> bool:
    return basename(path) in _MANIFESTS


def reader_of(path: str) -> Language | None:
    """The module that extracts and resolves this source file or manifest, if there is one."""
    language = language_of(path)
    module = _LANGUAGES[language][0] if language else _MANIFESTS.get(basename(path))
    return cast("Language", import_module(f"{__name__}.{module}")) if module else None
