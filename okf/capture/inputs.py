"""What a capture reads: the repository's files, and the concepts that its facts may be tied to."""

import os
from collections.abc import Sequence
from functools import cached_property
from posixpath import normpath

from okf.bundle.git import git_bytes
from okf.bundle.globs import matcher
from okf.bundle.layout import checkout_around
from okf.bundle.settings import SkipKind
from okf.bundle.walk import Listing
from okf.code.skipping import skipped_by_path
from okf.code.tree import without_checkout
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
        return sorted(self.path_set)

    @cached_property
    def path_set(self) -> frozenset[str]:
        own = self.layout.prefix or self.layout.settings.code.dir
        arguments = [
            "ls-files",
            "-z",
            "--cached",
            "--others",
            "--exclude-standard",
            f":(exclude,literal){own}",
        ]
        if checkout_around(self.layout.repository):
            listing = git_bytes(self.layout.repository, *arguments)
        else:
            listing = without_checkout(self.layout, arguments)
        paths = listing.decode(errors="surrogateescape").split("\0")[:-1]
        return frozenset(path for path in paths if not skipped_by_path(path, _NOT_OURS))

    def matching(self, *globs: str) -> list[str]:
        return list(filter(matcher(globs), self.paths))

    def text(self, path: str, limit: int = MAX_INPUT_BYTES) -> str:
        """A file of the repository, with LF line ends. Raises `UnusableError` or `OSError`."""
        file = self.layout.repository / path
        if not self.layout.holds(file):
            raise UnusableError("a link that leaves the repository is not followed")
        if not file.is_file():
            raise UnusableError("not a file")
        if os.path.getsize(file) > limit:
            raise UnusableError(f"larger than {limit >> 20} MiB")
        try:
            return file.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError as error:
            raise UnusableError(f"not UTF-8 text (byte {error.start}); save it as UTF-8") from None

    def code(self, reference: str) -> Node | None:
        """The concept of a source file, a source folder or `path::Name`, if the code layer has it."""
        path, separator, symbol = reference.partition("::")
        if leaves_root(path or "."):
            return None
        path = "" if normpath(path) == "." else normpath(path)
        names: Sequence[str] = [by_code(path + separator + symbol)]
        if not separator and self.layout.has_code:
            names = [*names, by_id(source_folder_catalog(path, self.layout.site))]
        found = self.graph.meant_by(names)
        return found[0] if len(found) == 1 and found[0].status != "deprecated" else None
