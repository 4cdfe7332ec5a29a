"""Patterns for the two ends of an edge, such as `Claim|Finding -> code:*` or `!Risk -> Risk`."""

from fnmatch import fnmatchcase

from okf.ontology.family import ConceptType


def ends_match(
    ends: str, source: ConceptType | None, target: ConceptType | None, *, if_unknown: bool
) -> bool:
    """An end whose type is unknown matches `*`, and otherwise counts as `if_unknown`."""
    return all(
        side == "*" or (if_unknown if end is None else _side_matches(side, end))
        for side, end in zip(_sides(ends), (source, target), strict=True)
    )


def in_words(ends: str) -> str:
    source, target = map(_side_in_words, _sides(ends))
    return f"from {source} to {target}"


def _sides(ends: str) -> list[str]:
    return [side.strip() for side in ends.split(" -> ")]


def _names(side: str) -> list[str]:
    return [name.strip() for name in side.removeprefix("!").split("|")]


def _side_matches(side: str, end: ConceptType) -> bool:
    is_named = any(
        fnmatchcase(end.qualified_name if ":" in name else end.name, name) for name in _names(side)
    )
    return is_named != side.startswith("!")


def _side_in_words(side: str) -> str:
    names = " or ".join("anything" if name == "*" else name.removesuffix(":*") for name in _names(side))
    return f"anything but {names}" if side.startswith("!") else names
