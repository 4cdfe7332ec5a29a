"""`okf impact`: what may break if this changes."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, get_args

from msgspec import Struct, structs

from okf.code.owners import Owner, load_owners
from okf.errors import InputError
from okf.format.model import Edge, Node
from okf.format.names import ConceptId
from okf.query.blind_spots import BlindSpot, blind_spots
from okf.query.bounds import MOST, CutFrom, shortened
from okf.query.co_changes import CoChange, recorded_co_changes
from okf.query.diff import Diff, Touched
from okf.query.reach import Group, Reach, Reached, Through, group_of
from okf.query.refs import resolve
from okf.query.results import Card, Provenance
from okf.query.view import View

DEPTH, LIMIT = 3, 200

Basis = Literal["all", "resolved"]
Criticality = Literal["low", "medium", "high", "critical"]
_CRITICALITIES: tuple[Criticality, ...] = get_args(Criticality)


class Hit(Card, frozen=True, kw_only=True):
    """`parent` is the root or hit that led to it. `basis` is `inferred` if any edge on the way is."""

    depth: int
    group: Group
    criticality: Criticality
    via: Edge
    parent: ConceptId
    basis: str
    through: Through | None = None


class Impact(Struct, frozen=True, omit_defaults=True):
    """`total` and `totals` count the hits before `limit` cut them. Only the impact of a diff has `diff`."""

    roots: list[ConceptId]
    changed: list[Card]
    affected: list[Hit]
    total: int
    totals: dict[Group, int]
    depth: int
    beyond_depth: bool
    blind_spots: list[BlindSpot]
    blind_spots_total: int
    co_changes: list[CoChange]
    owners: list[Owner]
    provenance: Provenance
    diff: Diff | None = None
    cut_from: CutFrom = {}


def impact(
    view: View, refs: Sequence[str], *, depth: int = DEPTH, limit: int = LIMIT, basis: Basis = "all"
) -> Impact:
    roots = resolve_all(view, refs)
    reach = Reach(view, roots, guesses=basis == "all")
    return within_bounds(impact_of(view, roots, reach, depth=depth, limit=limit), limit)


def impact_of_diff(
    touched: Touched, *, depth: int = DEPTH, limit: int = LIMIT, basis: Basis = "all"
) -> Impact:
    """The impact of what `okf.query.diff.touched_since` found."""
    reach = touched.reach(guesses=basis == "all")
    found = impact_of(touched.view, touched.roots, reach, depth=depth, limit=limit)
    hit = [reached.node for reached in reach.hits]
    owners = owners_of(touched.view, [*touched.roots, *hit], touched.diff.other_files)
    return within_bounds(structs.replace(found, owners=owners, diff=touched.diff), limit)


def within_bounds(found: Impact, limit: int) -> Impact:
    """Cut the lists that stand beside the hits. A `limit` may raise their bound, but does not lower it."""
    return shortened(found, max(limit, MOST), "roots", "changed", "co_changes", "owners", "diff")


def resolve_all(view: View, refs: Sequence[str]) -> list[Node]:
    if not refs:
        raise InputError("usage", "name at least one concept")
    return list({node.id: node for node in (resolve(view, ref) for ref in refs)}.values())


def impact_of(view: View, roots: Sequence[Node], reach: Reach, *, depth: int, limit: int) -> Impact:
    cut = all(reach.advance() for _ in range(depth)) and reach.goes_further()
    totals: Counter[Group] = Counter()
    kept = []
    for reached, criticality in _ranked(view, reach.hits):
        group = group_of(view, reached.node)
        totals[group] += 1
        if totals[group] <= limit:
            kept.append((reached, group, criticality))
    cards = view.cards(reached.node for reached, _, _ in kept)
    spots = blind_spots(view, reach.changed, [reached.node for reached in reach.hits])
    return Impact(
        roots=[root.id for root in roots],
        changed=view.cards(roots),
        affected=[_hit(card, *found) for card, found in zip(cards, kept, strict=True)],
        total=len(reach.hits),
        totals={group: totals[group] for group in get_args(Group)},
        depth=depth,
        beyond_depth=cut,
        blind_spots=spots[:limit],
        blind_spots_total=len(spots),
        co_changes=recorded_co_changes(view, reach.changed),
        owners=owners_of(view, [*reach.changed, *(reached.node for reached in reach.hits)]),
        provenance=view.provenance,
    )


def owners_of(view: View, nodes: Sequence[Node], more: Sequence[str] = ()) -> list[Owner]:
    if not view.layout:
        return []
    own = [node for node in nodes if node.type != "Catalog" and not node.member]
    paths = [node.path or view.layout.from_repository(f"{node.id}.md") for node in own]
    return load_owners(view.layout).by_owner([*paths, *more])


def criticality_levels(view: View, nodes: Sequence[Node]) -> dict[ConceptId, int]:
    """Each node's place in `Criticality`."""
    verified = view.verified(nodes)

    def level(node: Node) -> int:
        kind = view.type_of(node)
        tier = _CRITICALITIES.index(kind.impact) if kind else 0
        return tier + (tier > 0 and not node.code and node.id not in verified)

    return {node.id: level(node) for node in nodes}


def _ranked(view: View, hits: Sequence[Reached]) -> list[tuple[Reached, Criticality]]:
    levels = criticality_levels(view, [reached.node for reached in hits])
    ordered = sorted(hits, key=lambda one: (one.depth, -levels[one.node.id], one.inferred, one.node.id))
    return [(reached, _CRITICALITIES[levels[reached.node.id]]) for reached in ordered]


def _hit(card: Card, reached: Reached, group: Group, criticality: Criticality) -> Hit:
    assert reached.via and reached.parent
    return Hit.of(
        card,
        depth=reached.depth,
        group=group,
        criticality=criticality,
        via=reached.via,
        parent=reached.parent,
        basis="inferred" if reached.inferred else reached.via.basis,
        through=reached.through,
    )
