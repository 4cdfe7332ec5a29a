"""`okf review`: what a branch means for the knowledge and the code around it."""

from msgspec import Struct, structs

from okf.bundle.git import commit_of, default_branch
from okf.bundle.layout import Layout
from okf.code.owners import Owner
from okf.query.blind_spots import BlindSpot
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
    """`affected` holds neither the tests nor what `governing` has. `base` is as it was named."""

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


def default_branch_refs(layout: Layout) -> list[str]:
    """The default branch as this checkout has it: the remote's, then its own."""
    name = default_branch(layout.repository)
    return [ref for ref in (f"origin/{name}", name) if commit_of(layout.repository, ref)] or [name]


def review(view: BundleView, base: str | None = None) -> Review:
    """The working tree against the commit at which HEAD left `base`, or else the default branch."""
    from okf.query.review_text import review_markdown

    base = base or default_branch_refs(view.layout)[0]
    touched = touched_since(view, base)
    impact = impact_of_diff(touched)
    governing = _governing(touched, impact.affected)
    named = {card.id for card in governing}
    found = Review(
        base=base,
        commit=touched.diff.base,
        changed=touched.diff.changes,
        other_files=touched.diff.other_files,
        governing=governing,
        stale=stale(view, base=base).stale,
        affected=[hit for hit in impact.affected if hit.group != "test" and hit.id not in named],
        affected_totals={
            group: total - sum(hit.id in named for hit in impact.affected if hit.group == group)
            for group, total in impact.totals.items()
            if group != "test"
        },
        beyond_depth=impact.beyond_depth,
        tests=reaching_tests_of_diff(touched).tests,
        owners=impact.owners,
        blind_spots=impact.blind_spots,
        blind_spots_total=impact.blind_spots_total,
        provenance=view.provenance,
    )
    return structs.replace(found, markdown=review_markdown(found))


def _governing(touched: Touched, hits: list[Hit]) -> list[Governing]:
    """Knowledge that the branch itself changes counts too, though a walk never finds its own roots."""
    view, changed = touched.view, {root.id: root.code for root in touched.roots if root.code}
    over: dict[str, dict[str, None]] = {}
    for hit in hits:
        if hit.group == "knowledge" and hit.parent in changed:
            over.setdefault(hit.id, {})[changed[hit.parent]] = None
    written = [root for root in touched.roots if not root.code]
    candidates = [*view.graph.nodes(over).values(), *written]
    for tie in Ties(view.files, view.source).of(candidates) if changed else ():
        inside = (code for code in changed.values() if _is_within(code, tie.reference))
        over.setdefault(tie.knowledge.id, {}).update(dict.fromkeys(inside))
    nodes = [node for node in view.graph.nodes(over).values() if over[node.id] and is_in_force(node)]
    rank = {hit.id: place for place, hit in enumerate(hits)}
    cards = sorted(view.cards(nodes), key=lambda card: (not card.stale, rank.get(card.id, -1), card.id))
    return [Governing.of(card, over=sorted(over[card.id])) for card in cards]


def _is_within(code: str, outer: str) -> bool:
    return code == outer or code.startswith(outer + ("." if "::" in outer else "::"))
