"""What a capture reads: the repository's files, and the concepts that its facts may be tied to."""

import os
from functools import cached_property

from okf.bundle.git import git_bytes
from okf.bundle.globs import matcher
from okf.bundle.settings import SkipKind
from okf.bundle.walk import Listing
from okf.code.languages.paths import inside
from okf.code.skipping import skipped_by_path
from okf.code.tree import sparse_blob, start_entries
from okf.format.model import Node
from okf.format.names import by_code, by_id
from okf.format.targets import leaves_root, source_folder_catalog
from okf.ontology.ontology import Ontology
from okf.read.files import FileGraph

MAX_INPUT_BYTES = 64 * 1024 * 1024
_NOT_OURS: tuple[SkipKind, ...] = ("vendored",)


class UnusableError(ValueError):
    """Why a capture leaves a file out. `Harvest.reading` reports it and goes on."""


class Inputs:
    """Paths are from the repository root."""

    def __init__(self, listing: Listing, graph: FileGraph, ontology: Ontology) -> None:
        self.listing = listing
        self.layout = listing.layout
        self.graph = graph
        self.ontology = ontology

    @cached_property
    def paths(self) -> list[str]:
        """Every file outside the bundle that Git does not ignore and that is not vendored, sorted."""
        return sorted(self._blobs)

    def has(self, path: str) -> bool:
        return path in self._blobs

    @cached_property
    def _blobs(self) -> dict[str, str]:
        """By path: nothing for a file on disk, and the object id of one that a sparse checkout leaves out."""
        blobs = {}
        for status, path in start_entries(self.layout)():
            if skipped_by_path(path, _NOT_OURS):
                continue
            if os.path.lexists(f"{self.layout.repository}/{path}"):
                blobs[path] = ""
            elif blob := sparse_blob(status):
                blobs[path] = blob
        return blobs

    def matching(self, *globs: str) -> list[str]:
        return list(filter(matcher(globs), self.paths))

    def text(self, path: str, limit: int = MAX_INPUT_BYTES) -> str:
        """A file of the repository, with LF line ends. Raises `UnusableError`, `OSError` or `GitError`."""
        if blob := self._blobs.get(path):
            data = git_bytes(self.layout.repository, "cat-file", "blob", blob)
        else:
            data = self._read(path, limit)
        if len(data) > limit:
            raise UnusableError(f"larger than {limit >> 20} MiB")
        try:
            return data.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
        except UnicodeDecodeError as error:
            raise UnusableError(f"not UTF-8 text (byte {error.start}); save it as UTF-8") from None

    def _read(self, path: str, limit: int) -> bytes:
        """At most one byte past the limit."""
        file = self.layout.repository / path
        if not self.layout.holds(file):
            raise UnusableError("a link that leaves the repository is not followed")
        if not file.is_file():
            raise UnusableError("not a file")
        with open(file, "rb") as opened:
            return opened.read(min(os.path.getsize(file), limit + 1))

    def code(self, reference: str) -> Node | None:
        """The concept of a source file, a source folder or `path::Name`, if the code layer has it."""
        path, separator, symbol = reference.partition("::")
        if leaves_root(path or "."):
            return None
        path = inside(path)
        names = [by_code(path + separator + symbol)]
        if not separator and self.layout.has_code:
            names.append(by_id(source_folder_catalog(path, self.layout.site)))
        found = self.graph.meant_by(names)
        return found[0] if len(found) == 1 and found[0].status != "deprecated" else None
