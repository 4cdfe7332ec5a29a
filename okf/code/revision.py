"""The files that differ from a commit, and the code as it was there."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from typing import NamedTuple

from okf.bundle.git import git, git_bytes, known_commit, merge_base
from okf.bundle.layout import Layout, checkout_around
from okf.code.analysis import Analysis
from okf.code.tree import SourceTree, blob_stamp
from okf.errors import InputError


class ChangedFile(NamedTuple):
    """`blob` is its content at the commit, or empty if it had none. `was` is its path there, if it moved."""

    path: str
    blob: str = ""
    was: str = ""


def starting_point(layout: Layout, base: str | None) -> str:
    """HEAD, or where HEAD left `base`. Before the first commit, the empty tree."""
    if not checkout_around(layout.repository):
        raise InputError("no-repository", f"{layout.repository} is not in a Git checkout, so it has no diff")
    if base:
        return merge_base(layout.repository, base)
    return known_commit(layout.repository) or git(layout.repository, "hash-object", "-t", "tree", "--stdin")


def changed_files(layout: Layout, commit: str) -> list[ChangedFile]:
    """What differs between a commit and the working tree, untracked files included and the code layer not.

    A file that moved is listed twice: as gone from its old path, and at its new one.
    """
    layer = "/".join(filter(None, (layout.prefix, layout.settings.code.dir)))
    paths = ("--", ".", *[f":(exclude,literal){layer}"] * layout.has_code)
    raw = ("--raw", "-z", "--no-abbrev", "--find-renames", "--relative", "--ignore-submodules=dirty")
    fields = iter(_fields(layout, "diff", *raw, commit, *paths))
    files = {}
    for head in fields:
        mode, _, blob, _, status = head.split()
        path = next(fields)
        files[path] = ChangedFile(path, blob if mode.startswith(":100") else "")
        if status.startswith("R"):
            new = next(fields)
            files[new] = ChangedFile(new, was=path)
    for path in _fields(layout, "ls-files", "-z", "--others", "--exclude-standard", *paths):
        files.setdefault(path, ChangedFile(path))
    return sorted(files.values())


def _fields(layout: Layout, *arguments: str) -> list[str]:
    return git(layout.repository, *arguments).split("\0")[:-1]


def read_blobs(layout: Layout, blobs: Collection[str]) -> dict[str, bytes]:
    """The contents of many objects, from one run of Git."""
    if not blobs:
        return {}
    output = git_bytes(layout.repository, "cat-file", "--batch", stdin="\n".join([*blobs, ""]).encode())
    contents, at = {}, 0
    for blob in blobs:
        start = output.index(b"\n", at) + 1
        size = output[at:start].split()[-1]
        if not size.isdigit():
            raise InputError("missing-object", f"Git lacks the object {blob}. Fetch it, and try again")
        contents[blob], at = output[start : start + int(size)], start + int(size) + 1
    return contents


@contextmanager
def analysis_before(now: Analysis, tree: SourceTree, blobs: Mapping[str, str]) -> Iterator[Analysis]:
    """A copy of the analysis in which these paths hold these objects again. An empty id removes a path.

    Only those files are parsed, and only what they can affect is resolved.
    """
    held = {path: blob for path, blob in blobs.items() if blob}
    stamps = {path: stamp for path, stamp in tree.stamps.items() if path not in blobs}
    stamps |= {path: blob_stamp(blob) for path, blob in held.items()}
    before = Analysis(now.layout, None, 0)
    with closing(before.db):
        now.db.backup(before.db)
        before.update(SourceTree(stamps, tree.blobs | held, [], {}))
        yield before
