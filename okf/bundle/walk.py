"""The sweep: which concept files a bundle has, and a stamp for each."""

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from zlib import crc32

from okf.bundle.layout import Layout
from okf.bundle.stamps import Stamp, Stamper
from okf.format.names import folder_of

_BY_DESCRIPTOR = os.scandir in os.supports_fd  # a stat from the folder's descriptor skips the path lookup


class Folder(NamedTuple):
    """The concept files directly in one folder. `signature` changes whenever one of them does."""

    signature: int
    without_catalog: int  # the same, but for index.md; 0 if there is nothing else
    names: list[str]
    stamps: list[Stamp]


class Listing:
    """Every folder that holds a concept file, by its path in the bundle. The root is ""."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.folders: dict[str, Folder] = {}
        self.passed_over: dict[str, str] = {}  # path: why

    def paths(self, folders: Iterable[str] | None = None) -> Iterator[str]:
        for folder in self.folders if folders is None else folders:
            yield from self.stamps(folder)

    def stamps(self, folder: str) -> dict[str, Stamp]:
        """The stamps of a folder's files, by their paths in the bundle."""
        names, stamps = self.folders.get(folder, _EMPTY)[2:]
        prefix = folder + "/" if folder else ""
        return {prefix + name: stamp for name, stamp in zip(names, stamps, strict=True)}

    def folder(self, path: str) -> Folder:
        return self.folders.get(path, _EMPTY)

    def refresh(self, paths: Iterable[str]) -> None:
        """Look again at the folders of files that were just written or removed."""
        stamper = Stamper()
        for folder in {folder_of(path) for path in paths}:
            self.visit(folder, stamper)

    def visit(self, folder: str, stamper: Stamper) -> list[str]:
        """List one folder, and return the folders in it."""
        prefix = folder + "/" if folder else ""
        where = f"{self.layout.root}/{folder}"
        self.folders.pop(folder, None)
        try:
            if not _BY_DESCRIPTOR:
                return self._list(os.scandir(where), prefix, stamper)
            descriptor = os.open(where, os.O_RDONLY | os.O_DIRECTORY)
            try:
                return self._list(os.scandir(descriptor), prefix, stamper)
            finally:
                os.close(descriptor)
        except (FileNotFoundError, NotADirectoryError):
            return []
        except PermissionError as error:
            self.passed_over[folder] = error.strerror or "cannot be listed"
            return []

    def _list(self, found: Iterable[os.DirEntry[str]], prefix: str, stamper: Stamper) -> list[str]:
        inner, names, stats = [], [], []
        for entry in found:
            name = entry.name
            if name[0] == "." or not (name.isascii() or self._is_text(prefix + name)):
                continue
            if entry.is_dir(follow_symlinks=False):
                inner.append(prefix + name)
            elif name[-3:] == ".md" and name != "log.md":
                try:
                    if entry.is_file(follow_symlinks=False) or self._may_follow(prefix + name):
                        stats.append(entry.stat())
                        names.append(name)
                except FileNotFoundError:
                    pass
        if names:
            self.folders[prefix[:-1]] = _signed(names, stamper.stamps(stats))
        return inner

    def _is_text(self, path: str) -> bool:
        shown = path.encode(errors="replace").decode()
        if shown != path:
            self.passed_over[shown] = "its name is not UTF-8"
        return shown == path

    def _may_follow(self, path: str) -> bool:
        file = self.layout.root / path
        if not self.layout.holds(file):
            self.passed_over[path] = "a link that leaves the repository is not followed"
            return False
        return os.path.isfile(file)


def _signed(names: list[str], stamps: list[Stamp]) -> Folder:
    others, their_stamps, catalog = names, stamps, 0
    if "index.md" in names:
        at = names.index("index.md")
        others, their_stamps, catalog = (
            names[:at] + names[at + 1 :],
            stamps[:at] + stamps[at + 1 :],
            stamps[at],
        )
    rest = hash((crc32("/".join(others).encode()), *their_stamps)) if others else 0
    return Folder(hash((rest, catalog)), rest, names, stamps)


_EMPTY = Folder(0, 0, [], [])


def sweep(layout: Layout) -> Listing:
    listing, stamper, todo = Listing(layout), Stamper(), [""]
    while todo:
        todo += listing.visit(todo.pop(), stamper)
    return listing
