"""The edges between the members of a federation: each wanted name that another member has."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from okf.format.model import Edge, Node
from okf.format.names import ConceptId, Name, dotted, member_of, qualified
from okf.query.federation.border import Wanted, published, wanted_by_code, wanted_by_links
from okf.query.federation.matching import imported, linked, meaning, member_in, package_of, packages_in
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
            used.setdefault(member_in(source), set()).update(member_in(edge.target) for edge in edges)
        return used

    def leaving(self, concepts: Collection[ConceptId], *, derived: bool) -> list[Edge]:
        return [e for kind in self._kinds(derived) for one in concepts for e in kind.by_source.get(one, ())]

    def entering(self, concepts: Collection[ConceptId], *, derived: bool) -> list[Edge]:
        return [e for kind in self._kinds(derived) for one in concepts for e in kind.by_target.get(one, ())]

    def _kinds(self, derived: bool) -> list[_Edges]:
        return [self._written, self._derived] if derived else [self._written]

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
            yield from linked(member, link, [node.in_member(other) for node in meant])

    @cached_property
    def _derived(self) -> _Edges:
        wants = [(member, want) for member, view in self._members.items() for want in wanted_by_code(view)]
        asked: dict[str, list[Name]] = {}
        for name in {name for _, want in wants for name in want.names}:
            asked.setdefault(package_of(name), []).append(name)
        meant: dict[Name, list[ConceptId]] = {}
        lost: dict[Name, list[ConceptId]] = {}
        for member, view in self._members.items():
            offers = published(view)
            names = [name for package in packages_in(offers) for name in asked.get(package, ())]
            for name in names:
                meant.setdefault(name, []).extend(qualified(member, one) for one in meaning(name, offers.get))
            if gone := [node for node in self._gone if node.member == member]:
                lost |= _lost(names, gone)
        return _Edges(imported(wants, meant, lost))


def _lost(names: Iterable[Name], gone: Sequence[Node]) -> dict[Name, list[ConceptId]]:
    """What is gone is no longer published. A name in the same package that ends like it probably meant it."""
    by_ending: dict[tuple[bool, str], list[ConceptId]] = {}
    for node in gone:
        by_ending.setdefault((not node.symbol, dotted(node.code).rpartition(".")[2]), []).append(node.id)
    endings = {name: ("-module:" in name, re.split("[:.#/]", name)[-1]) for name in names}
    return {name: by_ending[ending] for name, ending in endings.items() if ending in by_ending}
