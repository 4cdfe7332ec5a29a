"""An impact report as a short tree."""

from collections.abc import Iterator, Mapping, Sequence

from okf.cli.terminal import card_text, inert, paint, plural
from okf.query.briefing import describe_rel
from okf.query.impact import Hit, Impact
from okf.query.reach import Group
from okf.query.results import Card

_TITLES: dict[Group, str] = {"knowledge": "Knowledge", "system": "Systems", "code": "Code", "test": "Tests"}
# Unless --limit asks for more, the text stops here, so that a hub's report still fits a screen or two.
_BRIEF: dict[Group, int] = {"knowledge": 20, "system": 30, "code": 40, "test": 15}
_BRIEF_OTHERS = 8


def impact_text(result: Impact, *, in_full: bool = False) -> Iterator[str]:
    yield from (f"If this changes: {card_text(card)}" for card in result.changed[:_BRIEF_OTHERS])
    if len(result.changed) > _BRIEF_OTHERS:
        yield f"and {len(result.changed) - _BRIEF_OTHERS:,} more"
    known: dict[str, Card] = {card.id: card for card in (*result.changed, *result.affected)}
    for group, title in _TITLES.items():
        hits = [hit for hit in result.affected if hit.group == group][: None if in_full else _BRIEF[group]]
        if total := result.totals[group]:
            yield "\n" + paint(f"{title} ({total:,})", "bold underline")
            yield from _tree(hits, known)
            if total > len(hits):
                yield f"  and {total - len(hits):,} more: --limit {total} shows all"
    if not result.total:
        yield "\nThe graph has nothing that depends on it. Uses from outside the repository do not show here."
    if result.beyond_depth:
        yield f"\nMore lies beyond depth {result.depth}: --depth {result.depth + 2} goes on."
    yield from _blind_spots(result, in_full)


def _tree(hits: Sequence[Hit], known: Mapping[str, Card]) -> Iterator[str]:
    """A hit stands under the one that led to it, where that is in the same group."""
    shown = {hit.id for hit in hits}
    below: dict[str | None, list[Hit]] = {}
    for hit in hits:
        below.setdefault(hit.parent if hit.parent in shown else None, []).append(hit)
    todo = [(hit, 1) for hit in reversed(below.get(None, ()))]
    while todo:
        hit, level = todo.pop()
        critical = paint(f"  {hit.criticality}", "red") if hit.criticality in ("high", "critical") else ""
        why = paint(reason(hit, known), "dim")
        yield f"{'  ' * level}{card_text(hit, with_type=not hit.code)}{critical}  {why}"
        todo += [(inner, level + 1) for inner in reversed(below.get(hit.id, ()))]


def reason(hit: Hit, known: Mapping[str, Card]) -> str:
    """The edge that led to a hit, as seen from the hit."""
    forward = hit.via.target == hit.id
    other = hit.via.source if forward else hit.via.target
    name = known[other].title if other in known else other.removesuffix("/index").rpartition("/")[2]
    said = f"{name} {describe_rel(hit.via)} it" if forward else f"{describe_rel(hit.via)} {name}"
    if hit.through not in (None, "inside") and hit.parent in known:
        said += f", {hit.through} {known[hit.parent].title}"
    return inert(said + " (by way of an inferred edge)" * (hit.basis == "inferred" != hit.via.basis))


def _blind_spots(result: Impact, in_full: bool) -> Iterator[str]:
    if not result.blind_spots_total:
        return
    yield "\n" + paint(f"Blind spots ({result.blind_spots_total:,})", "bold underline")
    spots = result.blind_spots[: None if in_full else _BRIEF_OTHERS]
    yield from (
        f"  {paint(inert(f'{spot.path}:{spot.line}'), 'cyan')}  {inert(spot.reason)}" for spot in spots
    )
    if rest := result.blind_spots_total - len(spots):
        yield f"  and {plural(rest, 'more', 'more')}"
