"""The symbols that a pull request edited, from its commits or else from its patches."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from okf.bundle.git import GitError, commit_of, git, main_remote
from okf.bundle.layout import Layout, checkout_around
from okf.code.edits import Part, edits_between, parts_of
from okf.code.languages import language_of
from okf.code.parsing import facts_of
from okf.code.places import Place
from okf.code.revision import read_blobs
from okf.code.tree import normalised, read_source

_REVISION = re.compile(r"\w[\w./-]*")


class Revisions(NamedTuple):
    """What a forge says of a pull request. Any of it may be empty, or unknown to this clone."""

    number: int
    merge: str
    head: str
    base: str
    branch: str
    target: str


def edits_of(layout: Layout, revisions: Revisions) -> list[Place] | None:
    """None if this clone does not have the change."""
    ends = checkout_around(layout.repository) and next(_ranges(layout, revisions), None)
    if not ends:
        return None
    raw = ("--raw", "-z", "--no-abbrev", "--no-renames", "--relative")
    fields = git(layout.repository, "diff", *raw, *ends, "--").split("\0")
    sides: tuple[dict[str, str], dict[str, str]] = {}, {}
    for head, path in zip(fields[::2], fields[1::2], strict=False):
        words = head.lstrip(":").split()
        for side, mode, blob in zip(sides, words[:2], words[2:4], strict=True):
            if mode.startswith("100") and language_of(path):
                side[path] = blob
    before, after = (_parts(layout, side) for side in sides)
    return [edit.place for edit in edits_between(before, after, {})]


def _parts(layout: Layout, blobs: dict[str, str]) -> dict[Place, Part]:
    contents = read_blobs(layout, set(blobs.values()))
    parts: dict[Place, Part] = {}
    for path, blob in blobs.items():
        source = normalised(contents[blob])
        parts |= parts_of(path, source, facts_of(path, source))
    return parts


def _ranges(layout: Layout, revisions: Revisions) -> Iterator[tuple[str, str]]:
    """The commits before and after the change, the surest pair first."""
    remote = main_remote(layout.repository)

    def known(*names: str) -> str | None:
        commits = (commit_of(layout.repository, name) for name in names if _REVISION.fullmatch(name))
        return next(filter(None, commits), None)

    def branched(head: str | None) -> Iterator[tuple[str, str]]:
        base = head and known(revisions.base, f"{remote}/{revisions.target}", revisions.target)
        with suppress(GitError):  # they share no history
            if head and base and (fork := git(layout.repository, "merge-base", base, head)) != head:
                yield fork, head

    def merged(commit: str | None) -> Iterator[tuple[str, str]]:
        if commit and (parent := commit_of(layout.repository, f"{commit}^")):
            yield parent, commit

    merge = known(revisions.merge)
    if merge and commit_of(layout.repository, f"{merge}^2"):
        yield from merged(merge)
    yield from branched(known(revisions.head))  # a rebase names only its last commit as the merge
    yield from merged(merge)
    yield from merged(_merge_by_subject(layout, revisions.number))
    if not revisions.head:
        yield from branched(known(revisions.branch, f"{remote}/{revisions.branch}"))


def _merge_by_subject(layout: Layout, number: int) -> str | None:
    if not commit_of(layout.repository):
        return None
    log = git(layout.repository, "log", "--format=%H %s", f"--grep=#{number}", "HEAD", "--")
    found = re.search(rf"(?m)^(\w+) (?:Merge pull request #{number} |.*\(#{number}\)$)", log)
    return found[1] if found else None


def symbols_in_patch(layout: Layout, path: str, patch: str) -> list[str]:
    """The symbols that today, alone in their file, have a line that the patch added."""
    added = {line[1:].rstrip() for line in patch.split("\n") if line.startswith("+") and line[1:].strip()}
    if not added:
        return []
    source = read_source(layout, path)
    holders: dict[str, set[str]] = {}
    for place, part in parts_of(path, source, facts_of(path, source)).items():
        for line in added.intersection(part.lines):
            holders.setdefault(line, set()).add(place.name)
    return sorted({name for names in holders.values() if len(names) == 1 for name in names if name})
