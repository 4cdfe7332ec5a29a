"""Listing a bundle's folders. It imports next to nothing, so that a sweep can start before the rest loads."""

from __future__ import annotations

import os
import sys
from zlib import crc32

from okf.bundle.stamps import Stamp, Stamper

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

LEAVES_REPOSITORY = "a link that leaves the repository is not followed"

_BY_DESCRIPTOR = os.scandir in os.supports_fd  # a stat from the folder's descriptor skips the path lookup
_INSTALLED = ("node_modules", "site-packages", "bower_components")

# The first changes whenever a concept file in the folder does. The second leaves index.md out, and is 0
# if there is nothing else.
Signatures = tuple[int, int]


def is_within(path: str, root: str) -> bool:
    """Whether a path, with its links followed, lies under `root` and outside Git's own folder."""
    real, start = os.path.realpath(path) + os.sep, os.path.join(root, "")
    return real.startswith(start) and ".git" not in real[len(start) :].lower().split(os.sep)


class Sweeper:
    """Folders are named by their paths in the bundle, and the root is ""."""

    def __init__(self, root: str, repository: str) -> None:
        self._root = root
        self._repository = repository
        self.folders: dict[str, Signatures] = {}  # those that hold a concept file
        self.files: dict[str, tuple[list[str], list[Stamp]]] = {}
        self.passed_over: dict[str, str] = {}  # path: why

    def sweep(self, start: str = "") -> None:
        stamper, todo = Stamper(), [start]
        while todo:
            todo += self.visit(todo.pop(), stamper)

    def visit(self, folder: str, stamper: Stamper) -> list[str]:
        """List one folder, and return the folders in it."""
        where = f"{self._root}/{folder}"
        self.folders.pop(folder, None)
        self.files.pop(folder, None)
        if self._root == self._repository and self._is_installed(folder):
            return []
        try:
            if sys.platform == "win32" or not _BY_DESCRIPTOR:
                return self._list(os.scandir(where), folder, stamper)
            descriptor = os.open(where, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
            try:
                return self._list(os.scandir(descriptor), folder, stamper)
            finally:
                os.close(descriptor)
        except (FileNotFoundError, NotADirectoryError):
            return []
        except PermissionError as error:
            self.passed_over[folder] = error.strerror or "cannot be listed"
            return []

    def _is_installed(self, folder: str) -> bool:
        """Whether a folder holds other people's packages, rather than a code layer's concepts of them."""
        parts = folder.split("/")
        return any(name in parts for name in _INSTALLED) and not any(
            os.path.exists("/".join([self._root, *parts[:end], ".generator"])) for end in range(1, len(parts))
        )

    def _list(self, found: Iterable[os.DirEntry[str]], folder: str, stamper: Stamper) -> list[str]:
        prefix = folder + "/" if folder else ""
        inner, names, stats = [], [], []
        for entry in found:
            name = entry.name
            if name[0] == "." or not (name.isascii() or self._is_text(prefix + name)):
                continue
            if entry.is_dir(follow_symlinks=False):
                inner.append(prefix + name)
            elif name[-3:] == ".md" and name != "log.md":
                try:
                    if entry.is_file(follow_symlinks=False) or self.may_follow(prefix + name):
                        stats.append(entry.stat())
                        names.append(name)
                except FileNotFoundError:
                    pass
        if names:
            stamps = stamper.stamps(stats)
            self.files[folder] = names, stamps
            self.folders[folder] = _signatures(names, stamps)
        return inner

    def _is_text(self, path: str) -> bool:
        shown = path.encode(errors="replace").decode()
        if shown != path:
            self.passed_over[shown] = "its name is not UTF-8"
        return shown == path

    def may_follow(self, path: str) -> bool:
        file = f"{self._root}/{path}"
        if not is_within(file, self._repository):
            self.passed_over[path] = LEAVES_REPOSITORY
            return False
        return os.path.isfile(file)


def _signatures(names: list[str], stamps: list[Stamp]) -> Signatures:
    catalog = 0
    if "index.md" in names:
        at = names.index("index.md")
        names, stamps, catalog = names[:at] + names[at + 1 :], stamps[:at] + stamps[at + 1 :], stamps[at]
    rest = hash((crc32("/".join(names).encode()), *stamps)) if names else 0
    return hash((rest, catalog)), rest
