"""Which source files a repository has, and reading them."""

import os
import stat
from collections.abc import Callable, Iterator
from functools import cached_property

from msgspec import Struct

from okf.bundle.git import finish_git, git_bytes, start_git
from okf.bundle.globs import matcher
from okf.bundle.layout import Layout, checkout_around
from okf.bundle.stamps import Stamp, Stamper, digest_of_stamps
from okf.code.languages import is_manifest, language_of
from okf.code.skipping import skipped_by_path
from okf.format.problems import MAX_SOURCE_BYTES


class SourceTree(Struct, frozen=True, dict=True):
    """Source files and manifests, by their paths from the repository root."""

    stamps: dict[str, Stamp]
    blobs: dict[str, str]  # those that Git tracks but has not checked out, with their object ids
    unmerged: list[str]
    skipped: dict[str, str]  # those that their path alone rules out, with the reason

    @cached_property
    def digest(self) -> int:
        return digest_of_stamps(self.stamps)


def start_listing(layout: Layout) -> Callable[[], SourceTree]:
    """Set Git to work. The function that is returned waits for it."""
    entries = start_entries(layout)
    return lambda: _tree(layout, entries())


def start_entries(layout: Layout) -> Callable[[], Iterator[tuple[str, str]]]:
    """Each file outside the bundle that Git does not ignore, as its `ls-files` status and its path."""
    own = layout.prefix or layout.settings.code.dir
    pattern = "".join(f"[{char}]" if char in "*?[ " else char for char in own)
    arguments = ["ls-files", "-z", "-t", "--stage", "--cached", "--others", "--exclude-standard"]
    arguments += [f"--exclude=/{pattern}/", "--", f":(exclude,literal){own}"]
    if checkout_around(layout.repository):
        process = start_git(layout.repository, *arguments)
        return lambda: _entries(finish_git(process))
    return lambda: _entries(_without_checkout(layout, arguments))


def _entries(listing: bytes) -> Iterator[tuple[str, str]]:
    for line in listing.decode(errors="surrogateescape").split("\0")[:-1]:
        status, _, path = line.partition(" " if line[0] == "?" else "\t")
        yield status, path


def sparse_blob(status: str) -> str:
    """The object id of an entry, if it is a plain file that Git does not expect in the working tree."""
    return status.split()[2] if status.startswith("S 100") else ""


def blob_stamp(blob: str) -> Stamp:
    return int(blob[:15], 16)


def _without_checkout(layout: Layout, arguments: list[str]) -> bytes:
    """An empty repository elsewhere lets Git apply the tree's ignore files all the same."""
    from tempfile import TemporaryDirectory

    with TemporaryDirectory() as empty:
        git_bytes(layout.repository, "init", "--quiet", "--bare", empty)
        return git_bytes(layout.repository, f"--git-dir={empty}", "--work-tree=.", *arguments)


def _tree(layout: Layout, entries: Iterator[tuple[str, str]]) -> SourceTree:
    settings = layout.settings.code
    included, excluded = matcher(settings.include), matcher(settings.exclude)
    tree, stamper = SourceTree({}, {}, [], {}), Stamper()
    for status, path in entries:
        is_source = language_of(path) is not None
        if not (included(path) if is_source else is_manifest(path)) or excluded(path):
            continue
        if status[0] == "M" and path not in tree.unmerged:
            tree.unmerged.append(path)
        reason = skipped_by_path(path, settings.skip) or _stamp(layout, tree, stamper, path, status)
        if reason and is_source:
            tree.skipped[path.encode(errors="replace").decode()] = reason
    return tree


def _stamp(layout: Layout, tree: SourceTree, stamper: Stamper, path: str, status: str) -> str:
    """Add a file to the tree, or say why not."""
    try:
        found = os.lstat(f"{layout.repository}/{path}")
    except (FileNotFoundError, NotADirectoryError):
        if blob := sparse_blob(status):
            tree.blobs[path], tree.stamps[path] = blob, blob_stamp(blob)
        return ""
    except OSError as error:
        return error.strerror or "cannot be read"
    if stat.S_ISLNK(found.st_mode):
        return "a symbolic link"
    if stat.S_ISREG(found.st_mode):
        tree.stamps[path] = stamper.stamp(found)
    return ""


def read_source(layout: Layout, path: str, blob: str = "") -> bytes:
    """A source file as the languages take it. Of one past the limit, a little more than the limit."""
    if blob:
        return normalised(git_bytes(layout.repository, "cat-file", "blob", blob)[: 2 * MAX_SOURCE_BYTES + 8])
    file = f"{layout.repository}/{path}"
    if not layout.holds(file):
        raise PermissionError(0, "a link that leaves the repository", file)
    with open(file, "rb") as opened:
        size = min(os.fstat(opened.fileno()).st_size, 2 * MAX_SOURCE_BYTES + 8)  # CRLF may halve
        return normalised(opened.read(size))


def normalised(source: bytes) -> bytes:
    """UTF-8 with LF line ends, so that every checkout of a file gives the same facts."""
    return source.decode("utf-8-sig", errors="replace").replace("\r\n", "\n").replace("\r", "\n").encode()
