"""The walk behind `impact`: a level at a time, along each rel's flow."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from okf.code.languages.paths import is_test_path
from okf.format.model import Edge, Node
from okf.format.names import ConceptId
from okf.query.around import BYSTANDERS, contents, enclosing
from okf.query.view import View

Group = Literal["code", "test", "system", "knowledge"]
Through = Literal["inside", "around", "overridden by"]

_CONSTRUCTORS = frozenset(("__init__", "__new__", "constructor"))
_THROUGH: dict[str, Through] = {"itself": "inside", "around": "around", "base": "overridden by"}
_FIRST_PEEK = 8


class Reached(NamedTuple):
    """A concept that a change reaches."""

    node: Node
    depth: int
    via: Edge | None  # None for a root
    parent: ConceptId | None  # the reported concept that it was reached from
    inferred: bool  # some edge on the way is a guess
    by_knowledge: bool  # only knowledge lies on the way, so it may still lead into code
    whole: bool  # all of it is in question, so a file's importers are too
    through: Through | None = None  # how `via` bears on the parent, where it does not touch the parent itself


class _Outlet(NamedTuple):
    """A concept through whose edges a change spreads. It is the reached one, or stands in for it."""

    node: Node
    reached: Reached
    kind: Literal["itself", "around", "base"]
    inferred: bool


def group_of(view: View, node: Node) -> Group:
    if node.code:
        return "test" if node.type == "Test" or is_test_path(node.path) else "code"
    if (
        node.type == "Catalog"
        and (folder := view.code_dir(node.member))
        and node.local_id.startswith(folder + "/")
    ):
        return "code"  # it stands for a source folder
    kind = view.type_of(node)
    return "system" if kind and kind.group == "system" else "knowledge"


def is_constructor(node: Node) -> bool:
    name = node.title.rpartition(".")[2]
    return name in _CONSTRUCTORS or (name == "initialize" and node.path.endswith(".rb"))


class Reach:
    """`changed` is the roots with all that they contain. `hits` grows with each `advance`."""

    def __init__(
        self,
        view: View,
        roots: Sequence[Node],
        *,
        guesses: bool = True,
        expand: bool = True,
        imported: Collection[ConceptId] = (),
    ) -> None:
        """Without `expand`, a root does not stand for its contents, and only `imported` affect importers."""
        self._view = view
        self._graph = view.graph
        self._guesses = guesses
        self._depth = 0
        self._spread: set[tuple[ConceptId, str]] = set()
        self._seen = {root.id for root in roots}
        self.hits: list[Reached] = []
        self._frontier = [
            Reached(
                root, 0, None, None, False, group_of(view, root) == "knowledge", expand or root.id in imported
            )
            for root in roots
        ]
        self._inner = self._contents(self._frontier) if expand else []
        self.changed = [*roots, *(outlet.node for outlet in self._inner)]
        self._seen.update(node.id for node in self.changed)

    def advance(self) -> bool:
        """Walk one level. Returns whether it found anything."""
        found = self._next_level(self._own_outlets(), self._spread)
        self._depth += 1
        self._seen.update(found)
        self._frontier = list(found.values())
        self._inner = self._contents(self._frontier)
        self.hits += self._frontier
        return bool(found)

    def goes_further(self) -> bool:
        """Whether another level would find anything. It stops at the first that it finds."""
        outlets, spread = self._own_outlets(), set(self._spread)
        start, end = 0, _FIRST_PEEK
        while start < len(outlets) and not self._next_level(outlets[start:end], spread):
            start, end = end, end * 4
        return start < len(outlets)

    def _own_outlets(self) -> list[_Outlet]:
        return [_Outlet(one.node, one, "itself", one.inferred) for one in self._frontier] + self._inner

    def _contents(self, frontier: list[Reached]) -> list[_Outlet]:
        """A file or class stands for all that it contains, unless it was reached only as an importer."""
        whole = {
            one.node.id: one for one in frontier if one.whole and not (one.via and one.via.rel == "imports")
        }
        inner = contents(self._graph, [one.node for one in whole.values()])
        return [_Outlet(node, whole[holder], "itself", whole[holder].inferred) for holder, node in inner]

    def _next_level(self, own: list[_Outlet], spread: set[tuple[ConceptId, str]]) -> dict[ConceptId, Reached]:
        own = _first_visits(own, spread)
        outbound = self._graph.edges_from([outlet.node.id for outlet in own])
        bases = _first_visits(self._bases(own, outbound), spread)
        around = _first_visits(self._around(own), spread)
        steps = [
            *self._steps(own, outbound, self._graph.edges_to([outlet.node.id for outlet in own])),
            *self._steps(bases, [], self._calls_through(bases)),
            *self._steps(around, *self._edges_around([outlet.node.id for outlet in around])),
        ]
        found: dict[ConceptId, Reached] = {}
        for step in sorted(steps, key=lambda step: (step.inferred, not step.whole)):
            found.setdefault(step.node.id, step)
        return found

    def _bases(self, own: list[_Outlet], outbound: list[Edge]) -> Iterator[_Outlet]:
        """A call through a base class or an interface may land on an override."""
        level = {outlet.node.id: outlet for outlet in own if not is_constructor(outlet.node)}
        seen = set(level)
        while edges := [
            e for e in outbound if e.rel == "overrides" and e.source in level and self._counts(e)
        ]:
            nodes, above = self._graph.nodes({edge.target for edge in edges} - seen), {}
            for edge in edges:
                if edge.target in nodes and edge.target not in above:
                    below = level[edge.source]
                    guess = below.inferred or edge.basis == "inferred"
                    above[edge.target] = _Outlet(nodes[edge.target], below.reached, "base", guess)
            yield from above.values()
            seen.update(above)
            level, outbound = above, self._graph.edges_from(above)

    def _calls_through(self, bases: list[_Outlet]) -> list[Edge]:
        """Uses of base methods, but not by their other overrides, whose `super` calls never dispatch."""
        edges = self._graph.edges_to([outlet.node.id for outlet in bases])
        overriding = {(edge.source, edge.target) for edge in edges if edge.rel == "overrides"}
        return [
            e for e in edges if e.rel in ("calls", "references") and (e.source, e.target) not in overriding
        ]

    def _around(self, own: list[_Outlet]) -> Iterator[_Outlet]:
        around = enclosing(self._graph, [outlet.node for outlet in own], folders=True)
        for outlet in own:
            for node in around.get(outlet.node.id, ()):
                yield _Outlet(node, outlet.reached, "around", outlet.inferred)

    def _edges_around(self, concepts: list[ConceptId]) -> tuple[list[Edge], list[Edge]]:
        outbound = [e for e in self._graph.edges_from(concepts, derived=False) if e.basis == "asserted"]
        return outbound, self._graph.edges_to(concepts, derived=False)

    def _counts(self, edge: Edge) -> bool:
        return self._guesses or edge.basis != "inferred"

    def _steps(self, outlets: list[_Outlet], outbound: list[Edge], inbound: list[Edge]) -> Iterator[Reached]:
        by_id = {outlet.node.id: outlet for outlet in outlets}
        ways = [(by_id[e.source], e, e.target) for e in outbound if self._may_flow(e, "forward")]
        ways += [(by_id[e.target], e, e.source) for e in inbound if self._may_flow(e, "backward")]
        nodes = self._graph.nodes({other for _, _, other in ways} - self._seen)
        for outlet, edge, other in ways:
            if other in nodes and self._affects(outlet, edge, nodes[other]):
                node, came = nodes[other], outlet.reached
                by_knowledge = came.by_knowledge and group_of(self._view, node) == "knowledge"
                whole = edge.rel == "imports" or (edge.target == other and not outlet.node.code)
                guess = outlet.inferred or edge.basis == "inferred"
                through = None if outlet.node.id == came.node.id else _THROUGH[outlet.kind]
                yield Reached(node, self._depth + 1, edge, came.node.id, guess, by_knowledge, whole, through)

    def _may_flow(self, edge: Edge, way: str) -> bool:
        return self._counts(edge) and not self._view.ontology.flows(edge.rel).isdisjoint((way, "both"))

    def _affects(self, outlet: _Outlet, edge: Edge, other: Node) -> bool:
        here, forward = outlet.node, edge.target == other.id
        if other.type in BYSTANDERS or (other.type == "Catalog" and not (forward and edge.rel == "governs")):
            return False
        if outlet.kind == "around" and other.code:
            return False
        if edge.rel == "imports" and other.code and not outlet.reached.whole:
            return False
        source, target = (here, other) if forward else (other, here)
        flow = self._view.ontology.flow(edge.rel, self._view.type_of(source), self._view.type_of(target))
        if flow not in ("both", "forward" if forward else "backward"):
            return False
        # Knowledge that a change has put in question has not changed, so what else it governs is safe.
        return outlet.reached.by_knowledge or not self._is_knowledge(here) or self._is_knowledge(other)

    def _is_knowledge(self, node: Node) -> bool:
        return node.type != "Catalog" and group_of(self._view, node) == "knowledge"


def _first_visits(outlets: Iterable[_Outlet], spread: set[tuple[ConceptId, str]]) -> list[_Outlet]:
    """Each concept spreads once in each of its roles, by its surest way."""
    first = []
    for outlet in sorted(outlets, key=lambda outlet: outlet.inferred):
        if (outlet.node.id, outlet.kind) not in spread:
            spread.add((outlet.node.id, outlet.kind))
            first.append(outlet)
    return first
