"""An impact report as a short tree."""

from collections.abc import Iterator, Mapping, Sequence

from okf.cli.lists import BRIEF_LINES, cut, heading, more
from okf.cli.terminal import card_text, inert, paint
from okf.query.blind_spots import BlindSpot
from okf.query.bounds import CutFrom
from okf.query.co_changes import CoChange
from okf.query.diff import Change, Diff
from okf.query.impact import Hit, Impact
from okf.query.reach import Group
from okf.query.results import Card, describe_rel
from okf.query.trees import in_tree_order

_TITLES: dict[Group, str] = {"knowledge": "Knowledge", "system": "Systems", "code": "Code", "test": "Tests"}
# Unless --limit asks for more, the text stops here, so that a hub's report still fits a screen or two.
_BRIEF: dict[Group, int] = {"knowledge": 20, "system": 30, "code": 40, "test": 15}
_BRIEF_PLACES = 3
_BRIEF_NAMES = 3


def impact_text(result: Impact, *, in_full: bool = False) -> Iterator[str]:
    cut_from = result.cut_from
    if result.diff:
        yield from _diff(result.diff, cut_from, in_full)
    else:
        roots = [f"If this changes: {card_text(card)}" for card in result.changed]
        yield from cut(roots, in_full, total=cut_from.get("changed", 0))
    known: dict[str, Card] = {card.id: card for card in (*result.changed, *result.affected)}
    for group, title in _TITLES.items():
        hits = [hit for hit in result.affected if hit.group == group][: None if in_full else _BRIEF[group]]
        if total := result.totals[group]:
            yield heading(title, total)
            yield from _tree(hits, known)
            if total > len(hits):
                yield more(len(hits), total)
    if any(card.type == "Edge" for card in result.changed) and not result.total:
        yield "\nAn Edge concept is not walked from. Ask about one of its ends, which `okf show` gives."
    elif result.changed and not result.total and not result.beyond_depth:
        scope = "these repositories" if result.provenance.members else "the repository"
        yield f"\nThe graph has nothing that depends on it. Uses from outside {scope} do not show here."
    if result.beyond_depth:
        yield f"\nMore lies beyond depth {result.depth}: --depth {result.depth + 2} goes on."
    yield from blind_spots_text(result.blind_spots, result.blind_spots_total, in_full)
    yield from co_changes_text(result.co_changes, in_full, cut_from.get("co_changes", 0))
    yield from _owners(result, in_full)
    yield from ("\n" + inert(note) for note in result.provenance.notes())


def _some(names: Sequence[str], total: int | None) -> str:
    rest = (total or len(names)) - _BRIEF_NAMES
    return inert(", ".join(names[:_BRIEF_NAMES])) + f" and {rest:,} more" * (rest > 0)


def _owners(result: Impact, in_full: bool) -> Iterator[str]:
    if total := result.cut_from.get("owners", len(result.owners)):
        yield heading("Owners", total)
        lines = [
            f"  {inert(one.owner)}  {_some(one.paths, result.cut_from.get(f'owners.{at}.paths'))}"
            for at, one in enumerate(result.owners)
        ]
        yield from cut(lines, in_full, total=total)


def _diff(diff: Diff, cut_from: CutFrom, in_full: bool) -> Iterator[str]:
    if total := cut_from.get("diff.changes", len(diff.changes)):
        yield heading(f"Changes since {diff.base[:10]}", total).lstrip()
        lines = [
            _change(change, cut_from.get(f"diff.changes.{at}.left_behind"))
            for at, change in enumerate(diff.changes)
        ]
        yield from cut(lines, in_full, _BRIEF["code"], total)
    else:
        yield f"No symbol or concept has changed since {diff.base[:10]}."
        yield "For all that a branch has committed, name the one that it left: --diff BASE."
    if diff.other_files:
        yield f"Changed, but not in the graph: {_some(diff.other_files, cut_from.get('diff.other_files'))}"


def _change(change: Change, left_total: int | None) -> str:
    line = f"  {change.change:<8} {card_text(change, with_type=not change.code)}"
    if change.was:
        line += paint(f"  was {inert(change.was)}", "dim")
    if change.left_behind:
        line += "\n" + paint(f"{'':11}left behind: {_some(change.left_behind, left_total)}", "red")
    return line


def _tree(hits: Sequence[Hit], known: Mapping[str, Card]) -> Iterator[str]:
    """A hit stands under the one that led to it, where that is in the same group."""
    for hit, margin in in_tree_order(hits, lambda hit: hit.id, lambda hit: hit.parent):
        critical = paint(f"  {hit.criticality}", "red") if hit.criticality in ("high", "critical") else ""
        why = paint(_reason(hit, known), "dim")
        yield f"  {margin}{card_text(hit, with_type=not hit.code)}{critical}  {why}"


def _reason(hit: Hit, known: Mapping[str, Card]) -> str:
    """The edge that led to a hit, as seen from the hit."""
    forward = hit.via.target == hit.id
    other = hit.via.source if forward else hit.via.target
    name = known[other].title if other in known else other.removesuffix("/index").rpartition("/")[2]
    said = f"{name} {describe_rel(hit.via)} it" if forward else f"{describe_rel(hit.via)} {name}"
    if hit.through not in (None, "inside") and hit.parent in known:
        said += f", {hit.through} {known[hit.parent].title}"
    return inert(said + " (by way of an inferred edge)" * (hit.basis == "inferred" != hit.via.basis))


def blind_spots_text(spots: Sequence[BlindSpot], total: int, in_full: bool) -> Iterator[str]:
    """Each reason once, with its places under it."""
    if not total:
        return
    yield heading("Blind spots", total)
    places: dict[str, list[str]] = {}
    for spot in spots:
        places.setdefault(spot.reason, []).append(f"{spot.path}:{spot.line}")
    count = 0
    for why, listed in list(places.items())[: None if in_full else BRIEF_LINES]:
        shown = listed[: None if in_full else _BRIEF_PLACES]
        count += len(shown)
        yield f"  {inert(why)}"
        yield from (f"    {paint(inert(place), 'cyan')}" for place in shown)
    if total > count:
        yield more(count, total)


def co_changes_text(co_changes: Sequence[CoChange], in_full: bool, total: int = 0) -> Iterator[str]:
    if co_changes:
        yield heading("Often changed in the same commit", total or len(co_changes))
        lines = [
            f"  {paint(inert(one.path), 'cyan')}  {one.commits:,} commits with {inert(one.partner)}"
            for one in co_changes
        ]
        yield from cut(lines, in_full, total=total)
