"""Keeping an answer's lists short, and saying so."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from heapq import nsmallest
from typing import Any, TypeVar

from msgspec import Struct, structs

from okf.format.model import Edge

MOST = 1000  # entries of a list that has no smaller limit of its own
_WHOLE = ("provenance", "cut_from")

# Each list that was cut, by its place in the JSON (`diff.changes`, `owners.0.paths`), with its full length.
CutFrom = dict[str, int]

T = TypeVar("T")
Result = TypeVar("Result", bound=Struct)


def shortened(result: Result, limit: int | None, *fields: str) -> Result:
    """`result`, which has a `cut_from`, with no list longer than `limit`: in or below `fields`, or any."""
    if limit is None:
        return result
    cut_from: CutFrom = {}
    fields = fields or tuple(name for name in result.__struct_fields__ if name not in _WHOLE)
    kept = {name: _cut(getattr(result, name), limit, name, cut_from) for name in fields}
    return structs.replace(result, **kept, cut_from=cut_from)


def _cut(value: Any, limit: int, place: str, cut_from: CutFrom) -> Any:
    if isinstance(value, list | tuple):
        if len(value) > limit:
            cut_from[place] = len(value)
        return type(value)(
            _cut(item, limit, f"{place}.{at}", cut_from) for at, item in enumerate(value[:limit])
        )
    if isinstance(value, Struct) and not isinstance(value, Edge):
        held = structs.asdict(value).items()
        return type(value)(**{name: _cut(inner, limit, f"{place}.{name}", cut_from) for name, inner in held})
    return value


def first_of_each(items: Sequence[T], kind: Callable[[T], Hashable], limit: int | None) -> list[T]:
    """At most `limit` of each kind, in their order."""
    return [items[place] for turn, place in _turns(items, kind) if limit is None or turn <= limit]


def in_turns(items: Sequence[T], kind: Callable[[T], Hashable], limit: int) -> list[T]:
    """At most `limit` in all, in their order. The kinds take turns, so a common one hides no rare one."""
    return [items[place] for place in sorted(place for _, place in nsmallest(limit, _turns(items, kind)))]


def _turns(items: Sequence[T], kind: Callable[[T], Hashable]) -> Iterator[tuple[int, int]]:
    """For each item, its number among those of its kind, and its place."""
    counts: Counter[Hashable] = Counter()
    for place, item in enumerate(items):
        counts[key := kind(item)] += 1
        yield counts[key], place
