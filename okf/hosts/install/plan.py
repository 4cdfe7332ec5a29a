"""The changes that an installer makes to a project's files, all checked before any is written."""

import json
import os
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

from msgspec import Struct

from okf.bundle.files import write_atomically
from okf.bundle.sweeper import is_within
from okf.errors import InputError, RefusedError
from okf.format.line_ends import dressed_like, plain_text
from okf.hosts.install import merging

WITH_COMMENTS = (".gemini/settings.json", "opencode.json", "opencode.jsonc")


class FileChange(Struct, frozen=True):
    """A file is `kept` if it has the name of one of okf's, and is the user's own."""

    path: str
    action: Literal["created", "updated", "removed", "unchanged", "kept"]


class Installation(Struct, frozen=True):
    host: str
    project: str
    dry_run: bool
    files: list[FileChange]
    next_step: str


class Plan:
    """The contents of files before and after, by their paths in the project. None is no file."""

    def __init__(self, project: Path, mark: str) -> None:
        self._project = project
        self._mark = mark.encode()
        self._old: dict[str, bytes | None] = {}
        self._new: dict[str, bytes | None] = {}
        self._kept: set[str] = set()

    def own(self, path: str, text: str | None) -> None:
        """A file that is wholly okf's, for as long as it has the mark."""
        old = self.read(path)
        if old is not None and self._mark not in old:
            self._kept.add(path)
        else:
            self._new[path] = None if text is None else dressed_like(old or b"", text.encode())

    def merge(self, path: str, fragment: str, *, remove: bool) -> None:
        old = self.read(path)
        text, is_toml = plain_text(old or b""), path.endswith(".toml")
        if remove and b"okf" not in text.lower():
            return
        file = merging.TomlFile(text) if is_toml else merging.JsonFile(text, comments=path in WITH_COMMENTS)
        before = file.text
        try:
            (merging.remove if remove else merging.add)(file, (tomllib if is_toml else json).loads(fragment))
            file.read()
        except (ValueError, RecursionError) as error:
            message = f"{self._project / path}: {error}. Nothing was changed: fix the file and try again"
            raise InputError("malformed-file", message) from None
        if file.text != before:
            is_empty = file.text.strip() in (b"", b"{}") and not (self._project / path).is_symlink()
            self._new[path] = None if is_empty else dressed_like(old or b"", file.text)

    def changes(self) -> Iterator[FileChange]:
        for path, old in self._old.items():
            new = self._new[path]
            if new != old:
                yield FileChange(path, "created" if old is None else "removed" if new is None else "updated")
            elif old is not None:
                yield FileChange(path, "kept" if path in self._kept else "unchanged")

    def carry_out(self) -> None:
        for path, new in self._new.items():
            file = self._project / path
            if new == self._old[path]:
                continue
            if new is not None:
                file.resolve().parent.mkdir(parents=True, exist_ok=True)
                write_atomically(file.resolve(), new)
                continue
            file.resolve().unlink()
            file.unlink(missing_ok=True)  # a link to it
            with suppress(OSError):
                for folder in file.parents[: path.count("/")]:
                    folder.rmdir()

    def read(self, path: str) -> bytes | None:
        if path not in self._old:
            file = Path(os.path.realpath(self._project / path))
            if not is_within(str(file), str(self._project)):
                raise RefusedError("outside-repository", f"{path} is a link that leaves the project")
            if blocker := next((folder for folder in file.parents if folder.is_file()), None):
                raise InputError("malformed-file", f"{blocker} is a file, where {path} needs a folder")
            self._old[path] = self._new[path] = file.read_bytes() if file.exists() else None
        return self._new[path]
