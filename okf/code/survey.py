"""One look at the disk, shared by everything that a command does."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from okf.bundle.cache import program_digest
from okf.bundle.git import GitError, commit_of
from okf.bundle.head_start import is_sweeping
from okf.bundle.layout import Layout
from okf.bundle.stamps import Stamp
from okf.bundle.sweeper import Signatures
from okf.bundle.walk import Listing, sweep
from okf.bundle.watcher_client import ask
from okf.code.tree import SourceTree, start_listing


class Survey(NamedTuple):
    listing: Listing
    tree: Callable[[], SourceTree]  # may raise GitError
    commit: Callable[[], str | None]


class Snapshot(NamedTuple):
    """A survey as a watcher hands it out. To a caller that has this edition, it sends the edition alone."""

    edition: bytes
    folders: dict[str, Signatures]
    passed_over: dict[str, str]
    tree: tuple[dict[str, Stamp], dict[str, str], list[str], dict[str, str]]
    commit: str | None
    digests: tuple[int, int, int]  # of the bundle, its code layer and the tree


_latest: dict[str, Snapshot] = {}  # by bundle


def survey(layout: Layout) -> Survey:
    """The watcher's, if one answers. Otherwise Git lists the source files while the bundle is swept."""
    if not is_sweeping() and (snapshot := ask_watcher(layout)):
        return _from_snapshot(layout, snapshot)
    tree, commit = cache(_started(layout)), cache(lambda: commit_of(layout.repository))
    if is_sweeping():  # on another core, so this one does its share before it waits
        commit()
        program_digest("code", "format", "read")
        with suppress(GitError):
            tree()
    return Survey(sweep(layout), tree, commit)


def scope_of(layout: Layout) -> str:
    """All that a survey depends on besides the bundle's folder and the disk."""
    return f"{layout.repository} {layout.has_code} {layout.settings.code}"


def ask_watcher(layout: Layout) -> Snapshot | None:
    root = str(layout.root)
    known = _latest.get(root)
    answer = ask(root, "survey", scope_of(layout), known and known.edition)
    if not isinstance(answer, tuple):
        return known if answer else None
    _latest[root] = snapshot = Snapshot(*answer)
    return snapshot


def _from_snapshot(layout: Layout, snapshot: Snapshot) -> Survey:
    listing, tree = Listing(layout), SourceTree(*snapshot.tree)
    listing.folders, listing.passed_over = dict(snapshot.folders), dict(snapshot.passed_over)
    listing.digest, listing.layer_digest, vars(tree)["digest"] = snapshot.digests
    return Survey(listing, lambda: tree, lambda: snapshot.commit)


def _started(layout: Layout) -> Callable[[], SourceTree]:
    if not layout.has_code:
        return lambda: SourceTree({}, {}, [], {})
    try:
        return start_listing(layout)
    except GitError:  # a read can do without Git, so only a caller that needs the tree hears of it
        return lambda: start_listing(layout)()
