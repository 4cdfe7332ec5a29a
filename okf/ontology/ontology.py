"""Every family that a bundle can use, and the questions that reads and writes ask of them."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path

from okf.ontology.ends import ends_match, in_words
from okf.ontology.family import ConceptType, Family, Flow, Rel, decode_family
from okf.ontology.own_families import bad_family, own_families
from okf.shipped import shipped

__all__ = ["ConceptType", "Family", "Flow", "Ontology", "load_ontology"]

# Where a concept gives no `family`, a shared type name reads as the bundle's own,
# else as the first of these that has it.
_SHIPPED_FAMILIES = ("engine", "code", "data", "architecture", "project", "agents", "research")

End = ConceptType | None  # None: a type that no family has, or a link that leads nowhere


class Ontology:
    def __init__(self, families: Iterable[Family]) -> None:
        self.families: Mapping[str, Family] = {family.name: family for family in families}
        self._types: dict[str, list[ConceptType]] = {}
        self._rels: dict[str, dict[str, Rel]] = {}
        self._flows: dict[tuple[str, End, End], Flow] = {}
        for family in self.families.values():
            for name, concept_type in family.types.items():
                named = self._types.setdefault(name, [])
                named.insert(len(named) if family.name in _SHIPPED_FAMILIES else 0, concept_type)
            for name, rel in family.rels.items():
                self._rels.setdefault(name, {})[family.name] = rel

    def types_named(self, name: str) -> Sequence[ConceptType]:
        """Every type called `name`, or the one called `family:Name`."""
        family, _, bare_name = name.rpartition(":")
        return [each for each in self._types.get(bare_name, ()) if family in ("", each.family)]

    def types_matching(self, name: str, family: str = "", *, is_code: bool = False) -> Sequence[ConceptType]:
        """The types that a concept may mean, likeliest first. `is_code`: it has a `code` key."""
        named = self.types_named(name)
        if len(named) < 2:
            return named
        return (
            [each for each in named if each.family == family]
            or [each for each in named if (each.family == "code") == is_code]
            or named
        )

    def type_of(self, name: str, family: str = "", *, is_code: bool = False) -> ConceptType | None:
        return next(iter(self.types_matching(name, family, is_code=is_code)), None)

    @property
    def rel_names(self) -> Sequence[str]:
        return sorted(self._rels)

    def knows_rel(self, rel: str) -> bool:
        return rel in self._rels

    def flow(self, rel: str, source: End, target: End) -> Flow:
        """Which way a change travels along an edge. Backward: from its target to its source."""
        key = (rel, source, target)
        if key not in self._flows:
            meaning = self._meaning(rel, source, target)
            special = (
                flow
                for ends, flow in meaning.flow_when.items()
                if ends_match(ends, source, target, if_unknown=False)
            )
            self._flows[key] = next(special, meaning.flow)
        return self._flows[key]

    def flows(self, rel: str) -> frozenset[Flow]:
        """Every flow that `rel` has between some pair of types."""
        meanings = list(self._rels.get(rel, {}).values()) or [Rel()]
        return frozenset(flow for each in meanings for flow in (each.flow, *each.flow_when.values()))

    def check_ends(self, rel: str, source: End, target: End) -> str | None:
        """Why `rel` may not lead from `source` to `target`. An unknown rel or type breaks no rule."""
        meanings = self._meanings_by_nearness(rel, source, target)
        own = [meaning for nearness, meaning in meanings if nearness] or [meaning for _, meaning in meanings]
        if not own or any(_allows(meaning, source, target) for meaning in own):
            return None
        legal = "; or ".join(dict.fromkeys(in_words(ends) for meaning in own for ends in meaning.ends))
        start, end = (each.name if each else "an unknown type" for each in (source, target))
        return f"`{rel}` cannot lead from {start} to {end}. It leads {legal}."

    def required_facts(self, rel: str, source: End, target: End) -> tuple[str, ...]:
        """The fields that an Edge concept with this rel and these ends must have."""
        requires = self._meaning(rel, source, target).requires
        applying = [
            facts for ends, facts in requires.items() if ends_match(ends, source, target, if_unknown=False)
        ]
        return tuple(dict.fromkeys(fact for facts in applying for fact in facts))

    def _meaning(self, rel: str, source: End, target: End) -> Rel:
        """The nearest family's meaning among those that allow these ends, else the nearest's."""
        meanings = [meaning for _, meaning in self._meanings_by_nearness(rel, source, target)]
        allowing = (meaning for meaning in meanings if _allows(meaning, source, target))
        return next(allowing, meanings[0] if meanings else Rel())

    def _meanings_by_nearness(self, rel: str, source: End, target: End) -> list[tuple[int, Rel]]:
        """The source's family is nearest (2), then the target's (1), then the rest (0) in order."""
        nearness = {end.family: weight for weight, end in ((1, target), (2, source)) if end}
        meanings = [(nearness.get(family, 0), meaning) for family, meaning in self._rels.get(rel, {}).items()]
        return sorted(meanings, key=lambda pair: -pair[0])


def load_ontology(bundle_root: Path | None = None) -> Ontology:
    """okf's own families, and those in the bundle's `schemas/` folder."""
    own = list(own_families(bundle_root)) if bundle_root else []
    if not own:
        return _shipped_ontology()
    files = {family.name: "okf itself" for family in _shipped_families()}
    for family in own:
        if family.name in files:
            raise bad_family(
                family.file, f"{files[family.name]} already has a family `{family.name}`: rename this one"
            )
        files[family.name] = family.file
    return Ontology([*_shipped_families(), *own])


@cache
def _shipped_ontology() -> Ontology:
    return Ontology(_shipped_families())


@cache
def _shipped_families() -> tuple[Family, ...]:
    paths = [shipped("schemas") / "families" / f"{name}.json" for name in _SHIPPED_FAMILIES]
    return tuple(decode_family(path.read_bytes(), str(path)) for path in paths)


def _allows(meaning: Rel, source: End, target: End) -> bool:
    return not meaning.ends or any(ends_match(ends, source, target, if_unknown=True) for ends in meaning.ends)
