"""Which source files a repository has, and reading them."""

import os
import stat
from collections.abc import Callable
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
    """Set Git to list the files that it does not ignore. The function that is returned waits for it."""
    own = layout.prefix or layout.settings.code.dir
    pattern = "".join(f"[{char}]" if char in "*?[ " else char for char in own)
    arguments = ["ls-files", "-z", "-t", "--stage", "--cached", "--others", "--exclude-standard"]
    arguments += [f"--exclude=/{pattern}/", "--", f":(exclude,literal){own}"]
    if checkout_around(layout.repository):
        process = start_git(layout.repository, *arguments)
        return lambda: _tree(layout, finish_git(process))
    return lambda: _tree(layout, without_checkout(layout, arguments))


def without_checkout(layout: Layout, arguments: list[str]) -> bytes:
    """An empty repository elsewhere lets Git apply the tree's ignore files all the same."""
    from tempfile import TemporaryDirectory

    with TemporaryDirectory() as empty:
        git_bytes(layout.repository, "init", "--quiet", "--bare", empty)
        return git_bytes(layout.repository, f"--git-dir={empty}", "--work-tree=.", *arguments)


def _tree(layout: Layout, listing: bytes) -> SourceTree:
    settings = layout.settings.code
    included, excluded = matcher(settings.include), matcher(settings.exclude)
    tree, stamper = SourceTree({}, {}, [], {}), Stamper()
    for line in listing.decode(errors="surrogateescape").split("\0")[:-1]:
        head, path = ("?", line[2:]) if line[0] == "?" else line.split("\t", 1)
        is_source = language_of(path) is not None
        if not (included(path) if is_source else is_manifest(path)) or excluded(path):
            continue
        if head[0] == "M" and path not in tree.unmerged:
            tree.unmerged.append(path)
        reason = skipped_by_path(path, settings.skip) or _stamp(layout, tree, stamper, path, head)
        if reason and is_source:
            tree.skipped[path.encode(errors="replace").decode()] = reason
    return tree


def _stamp(layout: Layout, tree: SourceTree, stamper: Stamper, path: str, head: str) -> str:
    """Add a file to the tree, or say why not."""
    try:
        found = os.lstat(f"{layout.repository}/{path}")
    except (FileNotFoundError, NotADirectoryError):
        if head.startswith("S 100"):
            tree.blobs[path] = head.split()[2]
            tree.stamps[path] = int(tree.blobs[path][:15], 16)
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
