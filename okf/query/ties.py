"""Every statement that ties knowledge to code, whether or not the code's concept is in the bundle."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from okf.code.concept_places import references_for
from okf.code.languages import language_of
from okf.code.source import Source
from okf.format.model import CODE_PRODUCER, Edge, Link, Node, Record
from okf.format.names import ConceptId, Name, is_catalog
from okf.query.around import BYSTANDERS
from okf.read.files import FileGraph
from okf.read.rung import DERIVED_TO, FROM, TO

_WITHDRAWN = frozenset(("archived", "deprecated", "rejected", "superseded"))


class Tie(NamedTuple):
    """`stated_in` holds the files that state it, the one whose facts count last."""

    knowledge: Node
    reference: str  # of the code
    edge: Edge
    stated_in: tuple[ConceptId, ...]

    @property
    def anchor(self) -> str:
        anchor = self.edge.facts.get("anchor")
        return anchor if isinstance(anchor, str) else ""

    @property
    def path(self) -> str:
        return self.reference.partition("::")[0]


class _End(NamedTuple):
    """`node` is None for code that has no concept."""

    id: ConceptId
    reference: str
    node: Node | None


def is_in_force(node: Node) -> bool:
    return node.status.lower() not in _WITHDRAWN and node.type not in BYSTANDERS


def has_taken_over(successor: Node) -> bool:
    """Whether a concept has replaced what it `supersedes`."""
    return successor.status.lower() not in ("proposed", "rejected")


class Ties:
    def __init__(self, files: FileGraph, source: Source) -> None:
        self._files = files
        self._source = source

    def of(self, nodes: Collection[Node]) -> list[Tie]:
        """Those of these concepts, and those that these Edge concepts state."""
        own = self._files.records([node.id for node in nodes])
        names = [name for record in own.values() for name in record.names]
        others = self._files.rung.records([side + name for side in (FROM, TO, DERIVED_TO) for name in names])
        stating = [record for record in others if record.node.type == "Edge" or record.node.code]
        ties = self.stated_by({record.node.id: record for record in (*own.values(), *stating)}.values())
        return [tie for tie in ties if tie.knowledge.id in own or tie.stated_in[-1] in own]

    def stated_by(self, records: Iterable[Record]) -> list[Tie]:
        """One an edge. As in the graph, an Edge concept's facts win and a typed link absorbs a plain one."""
        ordered = sorted(records, key=lambda record: (record.node.type == "Edge", record.node.id))
        links = [
            (record.node, link) for record in ordered for link in record.links if _is_written(record, link)
        ]
        self._files.named({name for _, link in links for name in link.targets + link.sources})
        merged: dict[tuple[ConceptId, str, str], Tie] = {}
        for tie in (tie for node, link in links for tie in self._tie(node, link)):
            key = tie.knowledge.id, tie.reference, tie.edge.rel
            merged[key] = _merged(merged[key], tie) if key in merged else tie
        typed = {key[:2]: key for key in merged if key[2] != "links_to"}
        for pair, key in typed.items():
            if plain := merged.pop((*pair, "links_to"), None):
                merged[key] = _merged(plain, merged[key])
        return [merged[key] for key in sorted(merged) if merged[key].edge.facts.get("retracted") is not True]

    def reference_of(self, names: Sequence[Name]) -> str:
        """The code that a link with these names means, if it means any."""
        end = self._end(names)
        return end.reference if end else ""

    def _tie(self, stating: Node, link: Link) -> Iterator[Tie]:
        source = self._end(link.sources) if link.sources else _End(stating.id, stating.code, stating)
        target = self._end(link.targets)
        if source and target and bool(source.reference) != bool(target.reference):
            knowledge = (target if source.reference else source).node
            assert knowledge
            edge = Edge(source.id, target.id, link.rel, link.basis, link.facts or {})
            if not is_catalog(knowledge.id) and knowledge.type != "Edge":
                yield Tie(knowledge, source.reference or target.reference, edge, (stating.id,))

    def _end(self, names: Sequence[Name]) -> _End | None:
        if meant := self._files.meant_by(names):
            return _End(meant[0].id, meant[0].code, meant[0]) if len(meant) == 1 else None
        for name in names:
            kind, _, text = name.partition(":")
            if kind == "code" and language_of(text.partition("::")[0]):
                return _End(text, text, None)
            if kind == "id" and (references := references_for(text, self._files.layout.settings.code.dir)):
                return _End(text, self._likeliest(references), None)
        return None

    def _likeliest(self, references: list[str]) -> str:
        is_there = (
            self._source.lines(references[-1].partition("::")[0]) is not None if references[1:] else False
        )
        return references[-1] if is_there else references[0]


def _is_written(record: Record, link: Link) -> bool:
    """What a producer derives follows the code by itself."""
    if link.rel == "lists" or (record.node.generated_by == CODE_PRODUCER and link.basis != "asserted"):
        return False
    is_derived = record.node.generated_by.startswith("process:okf") and not record.node.code
    return not is_derived or "anchor" in (link.facts or ())


def _merged(first: Tie, winner: Tie) -> Tie:
    facts: dict[str, Any] = first.edge.facts | winner.edge.facts
    edge = Edge(winner.edge.source, winner.edge.target, winner.edge.rel, winner.edge.basis, facts)
    stated_in = (
        *(concept for concept in first.stated_in if concept not in winner.stated_in),
        *winner.stated_in,
    )
    return winner._replace(edge=edge, stated_in=stated_in)
