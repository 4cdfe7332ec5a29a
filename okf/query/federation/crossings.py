"""The edges between the members of a federation: each wanted name that another member has."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property

from okf.format.model import Edge
from okf.format.names import ConceptId, Name, member_of, qualified
from okf.query.federation.border import Wanted, published, wanted_by_code, wanted_by_links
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

    def __init__(self, members: Mapping[str, BundleView]) -> None:
        self._members = members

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
        offered: dict[Name, dict[str, list[ConceptId]]] = {}
        wants = {member: wanted_by_code(view) for member, view in self._members.items()}
        asked = {name for listed in wants.values() for want in listed for name in want.names}
        for member, view in self._members.items():
            for one in published(view):
                if one.name in asked:
                    offered.setdefault(one.name, {}).setdefault(member, []).append(one.concept)
        edges = (edge for member in wants for want in wants[member] for edge in _met(member, want, offered))
        return _Edges(sorted(edges, key=lambda edge: edge.basis == "inferred"))


def _met(member: str, want: Wanted, offered: Mapping[Name, Mapping[str, list[ConceptId]]]) -> Iterator[Edge]:
    """Where several members publish the name, which of them is installed is a guess."""
    for name in want.names:
        if name in offered and (others := [other for other in offered[name] if other != member]):
            source, basis = qualified(member, want.concept), want.basis if len(others) == 1 else "inferred"
            for other in others:
                yield from (
                    Edge(source, qualified(other, to), want.rel, basis) for to in offered[name][other]
                )
            return
