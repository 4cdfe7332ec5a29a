"""The rule by which a wanted name meets a published one. A workspace and a store both follow it."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from okf.format.model import Edge, Node
from okf.format.names import ConceptId, Name, qualified
from okf.query.federation.border import Published, Wanted

Offers = Callable[[Name], Published | None]

_PACKAGE = re.compile(r"(?:(py)(?:-module)?:([^.]*)|(npm)(?:-module)?:((?:@[^/#]*/)?[^/#]*))")
_CONSTRUCTORS = ("__init__", "constructor")


def package_of(name: Name) -> str:
    """`py:shop` for `py:shop.cart.Cart`, and `npm:@acme/ui` for `npm:@acme/ui/form#Form`. Else nothing."""
    found = _PACKAGE.match(name)
    return f"{found[1] or found[3]}:{found[2] or found[4] or ''}" if found else ""


def packages_in(offers: Iterable[Name]) -> list[str]:
    return sorted({package_of(name) for name in offers if "-module:" in name} - {""})


def meaning(name: Name, offers: Offers) -> list[ConceptId]:
    """The concepts that a wanted name stands for in one bundle."""
    spelt, keys = _steps(name)
    reached = [spelt]
    for key in keys:
        spelt = _member(spelt, key)
        reached = [spelt] if offers(spelt) else [one for at in reached for one in _members(at, key, offers)]
    return list(dict.fromkeys(one for found in map(offers, reached) if found for one in found.concepts))


def _steps(name: Name) -> tuple[Name, list[str]]:
    """Where a name starts, and the keys that lead on. A constructor is one step with its class."""
    if name.startswith("py:"):
        start, _, rest = name.partition(".")
    elif name.startswith(("npm:", ":")):
        start, _, rest = name.partition("#")
        start += "#"
    else:
        return name, []
    keys = rest.split(".") if rest else []
    if len(keys) > 1 and keys[-1] in _CONSTRUCTORS:
        keys[-2:] = [".".join(keys[-2:])]
    return start, keys


def _member(name: Name, key: str) -> Name:
    return name + key if name.endswith("#") else f"{name}.{key}"


def _members(name: Name, key: str, offers: Offers) -> Iterator[Name]:
    """From each holder of a name, the nearest member with this key."""
    for start in (offers(name) or Published()).holders:
        pending, seen = [start], set()
        while pending:
            if (holder := pending.pop()) not in seen:
                seen.add(holder)
                if offers(holder + key):
                    yield holder + key
                    break
                pending += reversed((offers(holder) or Published()).holders)


def ending(name: Name, package: str = "") -> str:
    """What all the names of a concept have in common, unless it is renamed: `py:shop total`."""
    start, keys = _steps(name)
    return f"{package or package_of(name)} {keys[-1]}" if keys else start


def endings(offers: Mapping[Name, Published]) -> dict[ConceptId, set[str]]:
    """For each concept, the `ending` of every name that may mean it."""
    within: dict[str, list[Name]] = {}  # the names of each package and each holder
    for name in offers:
        within.setdefault(package_of(name) or _steps(name)[0], []).append(name)
    found: dict[ConceptId, set[str]] = {}
    for package in packages_in(offers):
        pending, seen = [package], {package}
        while pending:
            for name in within.get(pending.pop(), ()):
                for concept in offers[name].concepts:
                    found.setdefault(concept, set()).add(ending(name, package))
                pending += (new := set(offers[name].holders) - seen)
                seen |= new
    return found


def imported(
    wants: Iterable[tuple[str, Wanted]],
    meant: Mapping[Name, Sequence[ConceptId]],
    lost: Mapping[Name, Sequence[ConceptId]],
) -> list[Edge]:
    """The edges that each member's code has to others, guesses last. The mappings hold ids with a prefix.

    Where several members publish a name, which of them is installed is a guess. So is what is `lost`.
    """
    edges = []
    for member, want in wants:
        for name in want.names:
            others = [one for one in meant.get(name, ()) if member_in(one) != member]
            if targets := others or lost.get(name):
                basis = want.basis if len(set(map(member_in, others))) == 1 else "inferred"
                edges += [Edge(qualified(member, want.concept), one, want.rel, basis) for one in targets]
                break
    return sorted(edges, key=lambda edge: edge.basis == "inferred")


def linked(member: str, link: Wanted, meant: Sequence[Node]) -> Iterator[Edge]:
    """A written link is an edge if it means exactly one concept."""
    if len(meant) == 1 and meant[0].type != "Edge":
        edge = Edge(link.concept, "", link.rel, link.basis, link.facts).in_member(member)
        yield Edge(edge.source, meant[0].id, edge.rel, edge.basis, edge.facts)


def member_in(concept: ConceptId) -> str:
    return concept.partition(":")[0]
