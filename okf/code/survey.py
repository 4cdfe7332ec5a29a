"""One look at the disk, shared by everything that a command does."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from okf.bundle.git import GitError, commit_of
from okf.bundle.head_start import is_sweeping
from okf.bundle.layout import Layout
from okf.bundle.walk import Listing, sweep
from okf.code.tree import SourceTree, start_listing


class Survey(NamedTuple):
    listing: Listing
    tree: Callable[[], SourceTree]  # may raise GitError
    commit: Callable[[], str | None]


def survey(layout: Layout) -> Survey:
    """Git lists the source files while the bundle is swept."""
    tree, commit = cache(_started(layout)), cache(lambda: commit_of(layout.repository))
    if is_sweeping():  # on another core, so this one does its share before it waits
        commit()
        with suppress(GitError):
            tree()
    return Survey(sweep(layout), tree, commit)


def _started(layout: Layout) -> Callable[[], SourceTree]:
    if not layout.has_code:
        return lambda: SourceTree({}, {}, [], {})
    try:
        return start_listing(layout)
    except GitError:  # a read can do without Git, so only a caller that needs the tree hears of it
        return lambda: start_listing(layout)()
