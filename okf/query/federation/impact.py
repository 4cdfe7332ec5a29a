"""`okf impact` on any view. In a federation, blind spots and owners come from each member's own checkout."""

from collections.abc import Sequence
from itertools import chain, zip_longest

from msgspec.structs import replace

from okf.code.owners import Owner
from okf.errors import InputError
from okf.format.model import Node
from okf.format.names import qualified
from okf.query.blind_spots import BlindSpot, blind_spots
from okf.query.diff import Change, touched_since
from okf.query.federation.view import FederatedView
from okf.query.impact import (
    DEPTH,
    LIMIT,
    Basis,
    Impact,
    impact,
    impact_of,
    impact_of_diff,
    owners_of,
    resolve_all,
    within_bounds,
)
from okf.query.reach import Reach
from okf.query.view import BundleView, View


def impact_across(
    view: View, refs: Sequence[str], *, depth: int = DEPTH, limit: int = LIMIT, basis: Basis = "all"
) -> Impact:
    if not isinstance(view, FederatedView):
        return impact(view, refs, depth=depth, limit=limit, basis=basis)
    roots = resolve_all(view, refs)
    reach = Reach(view, roots, guesses=basis == "all")
    return within_bounds(_impact(view, roots, reach, depth, limit), limit)


def impact_of_diff_across(
    view: View, base: str | None, *, depth: int = DEPTH, limit: int = LIMIT, basis: Basis = "all"
) -> Impact:
    """What the working tree of the home member changes, there and in the others."""
    if isinstance(view, BundleView):
        return impact_of_diff(touched_since(view, base), depth=depth, limit=limit, basis=basis)
    if not isinstance(view, FederatedView):
        raise InputError("usage", "--diff reads a checkout, so it cannot be asked of a store")
    home = view.home
    if home not in view.views:
        raise InputError("usage", "--diff reads one member's changes: run it in that member, or add --bundle")
    touched = touched_since(view.views[home], base)
    roots, lines = touched.roots, touched.view.lines(touched.roots)
    view = view.with_change(touched.view, [root for root in roots if root.code and root.id not in lines])
    roots = [root.in_member(home) for root in roots]
    imported = {qualified(home, concept) for concept in touched.imported}
    reach = Reach(view, roots, guesses=basis == "all", expand=False, imported=imported)
    changes = [_change_in(home, change) for change in touched.diff.changes]
    others = touched.diff.other_files
    diff = replace(touched.diff, changes=changes, other_files=[qualified(home, path) for path in others])
    return within_bounds(replace(_impact(view, roots, reach, depth, limit, others), diff=diff), limit)


def _change_in(member: str, change: Change) -> Change:
    return replace(
        change.in_member(member),
        was=change.was and qualified(member, change.was),
        left_behind=tuple(qualified(member, user) for user in change.left_behind),
    )


def _impact(
    view: FederatedView, roots: Sequence[Node], reach: Reach, depth: int, limit: int, more: Sequence[str] = ()
) -> Impact:
    """`more` are changed files of the home member that have no concept."""
    found = impact_of(view, roots, reach, depth=depth, limit=limit)
    hits = [reached.node for reached in reach.hits]
    spots = _blind_spots(view, reach.changed, hits)
    owners = _owners(view, [*reach.changed, *hits], more)
    return replace(found, blind_spots=spots[:limit], blind_spots_total=len(spots), owners=owners)


def _blind_spots(view: FederatedView, changed: Sequence[Node], hits: Sequence[Node]) -> list[BlindSpot]:
    """In the members that change, and in those that use them. The members take turns."""
    affected, queues = view.apart(hits), []
    for member, own in view.views.items():
        used = view.crossings.used_by(member)
        # Another member's code goes by its prefixed path, which no file here can be taken for.
        subject = [
            node.in_member("") if node.member == member else replace(node, code=node.ref)
            for node in changed
            if node.code and (node.member == member or node.member in used)
        ]
        spots = blind_spots(own, subject, affected.get(member, ()))
        queues.append([replace(spot, path=qualified(member, spot.path)) for spot in spots])
    return list(filter(None, chain(*zip_longest(*queues))))


def _owners(view: FederatedView, nodes: Sequence[Node], more: Sequence[str]) -> list[Owner]:
    paths: dict[str, list[str]] = {}
    own = view.apart(nodes)
    for member in sorted({*own, *[view.home] * bool(more)}):
        for one in owners_of(view.views[member], own.get(member, ()), more if member == view.home else ()):
            paths.setdefault(one.owner, []).extend(qualified(member, path) for path in one.paths)
    return sorted((Owner(*pair) for pair in paths.items()), key=lambda one: (-len(one.paths), one.owner))
