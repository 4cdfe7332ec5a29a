"""`okf review`: what a branch means for the knowledge and the code around it."""

import sys
from bisect import bisect_left

from msgspec import Struct, structs

from okf.bundle.git import commit_of, default_branch, main_remote
from okf.bundle.layout import Layout
from okf.code.owners import Owner
from okf.query.blind_spots import BlindSpot
from okf.query.bounds import MOST, CutFrom, shortened
from okf.query.diff import Change, Touched, touched_since
from okf.query.impact import Hit, impact_of_diff
from okf.query.reach import Group
from okf.query.reaching_tests import ReachingTest, reaching_tests_of_diff
from okf.query.results import Card, Provenance
from okf.query.stale import Stale, stale
from okf.query.ties import Ties, is_in_force
from okf.query.view import BundleView


class Governing(Card, frozen=True, kw_only=True):
    """`over` names the changed code that it is tied to, itself or through the class or file around it."""

    over: list[str]


class Review(Struct, frozen=True):
    """`affected` holds neither the tests nor what `governing` has. `base` is as it was named.

    `markdown` is made before a limit cuts the lists, so its counts are whole.
    """

    base: str
    commit: str
    changed: list[Change]
    other_files: list[str]
    governing: list[Governing]
    stale: list[Stale]
    affected: list[Hit]
    affected_totals: dict[Group, int]
    beyond_depth: bool
    tests: list[ReachingTest]
    owners: list[Owner]
    blind_spots: list[BlindSpot]
    blind_spots_total: int
    provenance: Provenance
    markdown: str = ""
    cut_from: CutFrom = {}


def default_branch_refs(layout: Layout) -> list[str]:
    """The default branch as this checkout has it: the remote's, then its own."""
    name = default_branch(layout.repository)
    shared = f"{main_remote(layout.repository)}/{name}"
    return [ref for ref in (shared, name) if commit_of(layout.repository, ref)] or [name]


def review(view: BundleView, base: str | None = None, *, limit: int = MOST) -> Review:
    """The working tree against the commit at which HEAD left `base`, or else the default branch."""
    from okf.query.review_text import review_markdown

    base = base or default_branch_refs(view.layout)[0]
    touched = touched_since(view, base)
    impact = impact_of_diff(touched, limit=sys.maxsize)
    governing = _governing(touched, impact.affected)
    named = {card.id for card in governing}
    found = Review(
        base=base,
        commit=touched.diff.base,
        changed=touched.diff.changes,
        other_files=touched.diff.other_files,
        governing=governing,
        stale=stale(view, base=base, limit=None).stale,
        affected=[hit for hit in impact.affected if hit.group != "test" and hit.id not in named],
        affected_totals={
            group: total - sum(hit.id in named for hit in impact.affected if hit.group == group)
            for group, total in impact.totals.items()
            if group != "test"
        },
        beyond_depth=impact.beyond_depth,
        tests=reaching_tests_of_diff(touched, limit=None).tests,
        owners=impact.owners,
        blind_spots=impact.blind_spots,
        blind_spots_total=impact.blind_spots_total,
        provenance=view.provenance,
    )
    # Systems and knowledge are few beside the code, and must not be what the limit cuts.
    affected = sorted(found.affected, key=lambda hit: hit.group == "code")
    return shortened(structs.replace(found, affected=affected, markdown=review_markdown(found)), limit)


def _governing(touched: Touched, hits: list[Hit]) -> list[Governing]:
    """Knowledge that the branch itself changes counts too, though a walk never finds its own roots."""
    view, changed = touched.view, {root.id: root.code for root in touched.roots if root.code}
    over: dict[str, dict[str, None]] = {}
    for hit in hits:
        if hit.group == "knowledge" and hit.parent in changed:
            over.setdefault(hit.id, {})[changed[hit.parent]] = None
    written = [root for root in touched.roots if not root.code]
    candidates = [*view.graph.nodes(over).values(), *written]
    codes = sorted(changed.values())
    for tie in Ties(view.files, view.source).of(candidates) if changed else ():
        over.setdefault(tie.knowledge.id, {}).update(dict.fromkeys(_within(codes, tie.reference)))
    nodes = [node for node in view.graph.nodes(over).values() if over[node.id] and is_in_force(node)]
    rank = {hit.id: place for place, hit in enumerate(hits)}
    cards = sorted(view.cards(nodes), key=lambda card: (not card.stale, rank.get(card.id, -1), card.id))
    return [Governing.of(card, over=sorted(over[card.id])) for card in cards]


def _within(codes: list[str], outer: str) -> list[str]:
    """Those of the sorted references that are `outer` or lie in it."""
    inner = outer + ("." if "::" in outer else "::")
    spans = ((outer, outer + "\0"), (inner, inner + chr(sys.maxunicode)))
    return [code for low, high in spans for code in codes[bisect_left(codes, low) : bisect_left(codes, high)]]
