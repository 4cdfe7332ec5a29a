"""One look at the disk, shared by everything that a command does."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from okf.bundle.git import GitError
from okf.bundle.layout import Layout
from okf.bundle.walk import Listing, sweep
from okf.code.tree import SourceTree, start_listing


class Survey(NamedTuple):
    listing: Listing
    tree: Callable[[], SourceTree]  # may raise GitError


def survey(layout: Layout) -> Survey:
    """Git lists the source files while the bundle is swept."""
    tree = _started(layout)
    return Survey(sweep(layout), cache(tree))


def _started(layout: Layout) -> Callable[[], SourceTree]:
    if not layout.has_code:
        return lambda: SourceTree({}, {}, [], {})
    try:
        return start_listing(layout)
    except GitError:  # a read can do without Git, so only a caller that needs the tree hears of it
        return lambda: start_listing(layout)()
