"""`okf status`: what a bundle holds, and whether it can be trusted to be current."""

from pathlib import Path
from typing import Literal

from msgspec import Struct

from okf.bundle.activity import activity
from okf.bundle.database import damaged_caches
from okf.bundle.git import GitError, commit_of
from okf.bundle.layout import CACHE_NAME, Layout, checkout_around, find_layout, lacks_code_layer
from okf.bundle.walk import sweep
from okf.errors import InputError
from okf.query.results import Provenance
from okf.query.view import BundleView, ReadOptions, open_view
from okf.read.index import INDEX_NAME, INDEX_VERSION

State = Literal[
    "unavailable", "unindexed", "indexing", "rebuilding", "busy", "drift", "syncing", "clean", "corrupt"
]

UNREADY = ("indexing", "rebuilding")  # a read would be slow, or would see half a graph
ADVICE: dict[State, str] = {
    "unindexed": "the code layer has not been built. Run `okf sync`",
    "indexing": "the code layer is being built for the first time",
    "rebuilding": "the caches are being built afresh",
    "busy": "another okf is writing to the bundle",
    "drift": "the code layer is behind the source. Run `okf sync`",
    "syncing": "a sync is running",
    "clean": "up to date",
    "corrupt": "a cache is damaged; no concept is lost. Run `okf sync --rebuild`",
}


class Status(Struct, frozen=True):
    """`edges` is null where counting them would disturb a writer or need a damaged cache."""

    state: State
    advice: str
    bundle: str | None
    concepts: int
    edges: int | None
    unreadable: int
    provenance: Provenance
    warnings: tuple[str, ...] = ()  # about the settings


def find_status(
    bundle: str | Path | None = None, options: ReadOptions | None = None, start: Path | None = None
) -> Status:
    """As `status`, but to have no bundle is a state too."""
    try:
        return status(find_layout(bundle, start), options)
    except InputError as error:
        if error.code != "no-bundle":
            raise
        checkout = None if bundle else checkout_around(start or Path.cwd())
        state: State = "unindexed" if checkout else "unavailable"
        return Status(state, error.message, None, 0, 0, 0, _unread(checkout))


def status(layout: Layout, options: ReadOptions | None = None) -> Status:
    root, warnings = str(layout.root), layout.config.warnings
    if state := obstacle(layout, thorough=True):
        files = 0 if options and options.only else sum(1 for _ in sweep(layout).paths())
        return Status(state, ADVICE[state], root, files, None, 0, _unread(layout.repository), warnings)
    with open_view(layout, options) as view:
        state, advice = _found_out(view)
        concepts, edges = len(view.graph.all_nodes()), len(view.graph.all_edges())
        return Status(state, advice, root, concepts, edges, len(view.unreadable()), view.provenance, warnings)


def obstacle(layout: Layout, *, thorough: bool = False) -> State | None:
    """The state, if it is one that shows without opening the bundle."""
    return activity(layout) or ("corrupt" if damaged_caches(layout, thorough=thorough) else None)


def lacks_index(layout: Layout) -> bool:
    """As in a new clone, where the first read has to build it."""
    is_used = layout.settings.engine in ("auto", "index")
    return is_used and not (layout.root / CACHE_NAME / INDEX_NAME).exists()


def _found_out(view: BundleView) -> tuple[State, str]:
    try:
        view.freshness = view.source.freshness(find_out=True)
    except GitError as error:
        return "unavailable", f"the source cannot be checked: {error.message}"
    behind: State = "unindexed" if lacks_code_layer(view.layout) else "drift"
    state: State = "clean" if view.freshness == "fresh" else behind
    return state, ADVICE[state]


def _unread(repository: Path | None) -> Provenance:
    return Provenance(commit_of(repository) if repository else None, INDEX_VERSION, "none", "unknown")
