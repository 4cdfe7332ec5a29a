"""`okf history`: the commits to some code, and the files that change with it."""

from functools import cache

from msgspec import Struct

from okf.bundle.git import GitError, git_bytes
from okf.bundle.layout import Layout
from okf.code.history import (
    Commit,
    commits_to_file,
    commits_to_lines,
    has_commits,
    is_shallow,
    pairs_in_history,
)
from okf.code.parsing import facts_of
from okf.code.tree import normalised
from okf.format.model import Node
from okf.query.co_changes import CoChange
from okf.query.refs import resolve
from okf.query.results import Card, Provenance
from okf.query.view import BundleView

LIMIT = 50
_PARTNERS = 10


class History(Struct, frozen=True):
    """`more` says that `limit` cut the commits, and `shallow` that the clone lacks the older ones."""

    root: Card
    commits: list[Commit]
    more: bool
    shallow: bool
    co_changes: list[CoChange]
    provenance: Provenance


def history(view: BundleView, ref: str, *, limit: int = LIMIT) -> History:
    """A symbol has the commits that touched its lines, and the co-changes of its file."""
    root, layout = resolve(view, ref), view.layout
    if not has_commits(layout):
        return History(view.card(root), [], False, False, [], view.provenance)
    if root.symbol:
        commits = commits_to_lines(layout, root.path, _lines_at_head(layout, root), limit + 1)
    else:
        commits = commits_to_file(layout, _path_of(layout, root), limit + 1)
    partners = _co_changes(view, root.path) if root.code else []
    return History(
        view.card(root), commits[:limit], len(commits) > limit, is_shallow(layout), partners, view.provenance
    )


def _lines_at_head(layout: Layout, symbol: Node) -> list[tuple[int, int]]:
    """Uncommitted edits may have moved the symbol, and Git counts lines as HEAD has them."""
    try:
        source = git_bytes(layout.repository, "cat-file", "blob", f"HEAD:./{symbol.path}")
    except GitError:  # the file is new
        return []
    spans = facts_of(symbol.path, normalised(source)).spans
    return [(span.first, span.last) for span in spans if span.name == symbol.symbol]


def _path_of(layout: Layout, node: Node) -> str:
    """A catalog of the code layer stands for its source folder."""
    layer = layout.settings.code.dir + "/"
    if node.type == "Catalog" and layout.has_code and node.id.startswith(layer):
        return node.id.removeprefix(layer).removesuffix("index")
    return node.path or layout.from_repository(f"{node.id}.md")


def _co_changes(view: BundleView, path: str) -> list[CoChange]:
    @cache
    def is_present(other: str) -> bool:
        return view.shows(other) and (view.layout.repository / other).exists()

    pairs = [pair for pair in pairs_in_history(view.layout, is_present) if path in pair.paths][:_PARTNERS]
    return [CoChange(other, path, pair.shared) for pair in pairs for other in pair.paths if other != path]
