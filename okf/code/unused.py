"""Symbols that nothing seems to use, without those that a language or framework may call by itself."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping

from okf.code.analysis import Analysis
from okf.code.facts import Resolution, Symbol
from okf.code.parsing import Outline
from okf.code.places import Place

_IMPLICIT = re.compile(r"__\w+__|main|Main|init|constructor|initialize|default|exports|~.*")
_HAS_BASES = re.compile(r"\w\(\w|\b(extends|implements)\b| [:<] ")


def unused_symbols(
    analysis: Analysis, outlines: Mapping[str, Outline], resolutions: Mapping[str, Resolution]
) -> list[Place]:
    """Functions, methods and types with no edge to them, or to a member, from outside themselves."""
    symbols = {Place(path, one.name): one for path, outline in outlines.items() for one in outline.symbols}
    used, bases = _uses(resolutions)
    members = Counter(place.last_name for place in symbols if place.holder.name)

    def may_be_a_hook(place: Place) -> bool:
        """Outside code may call a member that several classes have, or one of a class that it knows."""
        holder = place.holder
        return bool(holder.name) and (members[place.last_name] > 1 or _is_foreign(holder, symbols, bases))

    idle = {place for place, symbol in symbols.items() if symbol.type not in ("Test", "Constant")} - used
    idle = {place for place in idle if not is_implicit(place) and not may_be_a_hook(place)}
    idle -= {*_decorated(analysis, {place.path for place in idle}), *_perhaps_meant(analysis, idle)}
    return sorted(place for place in idle if place.holder not in idle)


def is_implicit(place: Place) -> bool:
    """Whether a language calls this by itself, as it does a constructor."""
    return bool(_IMPLICIT.fullmatch(place.last_name))


def _uses(resolutions: Mapping[str, Resolution]) -> tuple[set[Place], dict[Place, list[Place]]]:
    used: set[Place] = set()
    bases: dict[Place, list[Place]] = {}
    for path, resolution in resolutions.items():
        for edge in resolution.dependencies:
            source, target = Place(path, edge.source), Place(edge.path, edge.name)
            if edge.rel == "overrides":
                used.add(source)
            elif edge.rel in ("inherits", "implements"):
                bases.setdefault(source, []).append(target)
            while target.name and not f"{source.code}.".startswith(f"{target.code}."):
                used.add(target)
                target = target.holder
    return used, bases


def _is_foreign(start: Place, symbols: Mapping[Place, Symbol], bases: Mapping[Place, list[Place]]) -> bool:
    """Whether a class descends from one outside the project."""
    ancestors = [start]
    for place in ancestors:
        if place not in bases and place in symbols and _HAS_BASES.search(symbols[place].signature):
            return True
        ancestors += [base for base in bases.get(place, ()) if base not in ancestors]
    return False


def _decorated(analysis: Analysis, paths: Collection[str]) -> Iterator[Place]:
    for path, _, _, spans in analysis.spans(paths):
        yield from (Place(path, span.name) for span in spans if span.first < span.line)


def _perhaps_meant(analysis: Analysis, places: Collection[Place]) -> Iterator[Place]:
    """Those that an unresolved call or a lookup by name may reach."""
    gaps = [gap for _, gap in analysis.gaps({place.last_name for place in places})]
    called = {gap.name for gap in gaps if gap.kind == "unresolved-call"}
    starts: dict[str, set[str]] = {}
    for gap in gaps:
        if gap.kind == "dynamic-lookup" and (gap.within or gap.name):
            starts.setdefault(gap.within, set()).add(gap.name)
    for place in places:
        looked_up = (*starts.get("", ()), *starts.get(place.holder.code, ()))
        if place.last_name in called or place.last_name.startswith(looked_up):
            yield place
