"""The edges between the members of a federation: each wanted name that another member has."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from okf.format.model import Edge, Node
from okf.format.names import ConceptId, Name, dotted, member_of, qualified
from okf.query.federation.border import Published, Wanted, published, wanted_by_code, wanted_by_links
from okf.query.view import BundleView


class _Edges:
    def __init__(self, edges: Iterable[Edge]) -> None:
        self.by_source: dict[ConceptId, list[Edge]] = {}
        self.by_target: dict[ConceptId, list[Edge]] = {}
        for edge in edges:
            self.by_source.setdefault(edge.source, []).append(edge)
            self.by_target.setdefault(edge.target, []).append(edge)


class Crossings:
    """Found on first use. An end may be a concept that a stale member does not have yet."""

    def __init__(self, members: Mapping[str, BundleView], gone: Sequence[Node] = ()) -> None:
        """`gone` is code that a member's graph still has, but its source has not."""
        self._members = members
        self._gone = gone

    def used_by(self, member: str) -> Collection[str]:
        """The members whose code this one's uses."""
        return self._used.get(member, ())

    @cached_property
    def _used(self) -> dict[str, set[str]]:
        used: dict[str, set[str]] = {}
        for source, edges in self._derived.by_source.items():
            used.setdefault(source.partition(":")[0], set()).update(e.target.partition(":")[0] for e in edges)
        return used

    def leaving(self, concepts: Collection[ConceptId]) -> list[Edge]:
        return [
            e for kind in (self._written, self._derived) for c in concepts for e in kind.by_source.get(c, ())
        ]

    def entering(self, concepts: Collection[ConceptId], *, derived: bool) -> list[Edge]:
        kinds = (self._written, self._derived) if derived else (self._written,)
        return [edge for kind in kinds for concept in concepts for edge in kind.by_target.get(concept, ())]

    @cached_property
    def _written(self) -> _Edges:
        return _Edges(
            edge
            for member, view in self._members.items()
            for link in wanted_by_links(view)
            for edge in self._linked(member, link)
        )

    def _linked(self, member: str, link: Wanted) -> Iterator[Edge]:
        other = member_of(link.names[0])[0]
        if view := self._members.get(other):
            meant = view.files.meant_by([member_of(name)[1] for name in link.names])
            if len(meant) == 1 and meant[0].type != "Edge":
                edge = Edge(link.concept, "", link.rel, link.basis, link.facts).in_member(member)
                yield Edge(edge.source, qualified(other, meant[0].id), edge.rel, edge.basis, edge.facts)

    @cached_property
    def _derived(self) -> _Edges:
        wants = {member: wanted_by_code(view) for member, view in self._members.items()}
        asked = {name for listed in wants.values() for want in listed for name in want.names}
        offered: dict[Name, dict[str, list[ConceptId]]] = {}
        lost: dict[Name, list[Node]] = {}
        for member, view in self._members.items():
            offers = published(view)
            for one in offers:
                if one.name in asked:
                    offered.setdefault(one.name, {}).setdefault(member, []).append(one.concept)
            if gone := [node for node in self._gone if node.member == member]:
                lost |= _lost(asked - offered.keys(), offers, gone)
        edges = [
            edge for member in wants for want in wants[member] for edge in _met(member, want, offered, lost)
        ]
        return _Edges(sorted(edges, key=lambda edge: edge.basis == "inferred"))


def _lost(names: Iterable[Name], offers: Sequence[Published], gone: Sequence[Node]) -> dict[Name, list[Node]]:
    """What is gone is no longer published. A name in the same package that ends like it probably meant it."""
    packages = {_package(one.name) for one in offers}
    by_ending: dict[tuple[bool, str], list[Node]] = {}
    for node in gone:
        by_ending.setdefault((not node.symbol, dotted(node.code).rpartition(".")[2]), []).append(node)
    endings = {
        name: ("-module:" in name, re.split("[:.#/]", name)[-1])
        for name in names
        if _package(name) in packages
    }
    return {name: by_ending[ending] for name, ending in endings.items() if ending in by_ending}


def _package(name: Name) -> str:
    """`shop` for `py:shop.cart.Cart`, and `@acme/ui` for `npm:@acme/ui/form#Form`."""
    kind, _, rest = name.partition(":")
    steps = re.split("[.]" if kind.startswith("py") else "[/#]", rest)
    return "/".join(steps[: 1 + rest.startswith("@")])


def _met(
    member: str,
    want: Wanted,
    offered: Mapping[Name, Mapping[str, list[ConceptId]]],
    lost: Mapping[Name, Sequence[Node]],
) -> list[Edge]:
    """Where several members publish the name, which of them is installed is a guess."""
    for name in want.names:
        others = [other for other in offered.get(name, ()) if other != member]
        targets = [qualified(other, concept) for other in others for concept in offered[name][other]]
        if targets := targets or [node.id for node in lost.get(name, ())]:
            basis = want.basis if len(others) == 1 else "inferred"
            return [Edge(qualified(member, want.concept), target, want.rel, basis) for target in targets]
    return []
