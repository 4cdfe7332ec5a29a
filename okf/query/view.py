"""What a query reads: a graph, its ontology and, where there is a checkout, the live source."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import cached_property
from typing import Literal

from msgspec import Struct

from okf.bundle.globs import matcher
from okf.bundle.layout import Layout
from okf.bundle.settings import Engine
from okf.code.source import Freshness, Source
from okf.code.survey import Survey, survey
from okf.errors import RefusedError
from okf.format.model import Node
from okf.format.names import ConceptId
from okf.ontology.ontology import ConceptType, Ontology, load_ontology
from okf.query.results import Card, Provenance
from okf.query.stale_checks import stale_among
from okf.read.files import FileGraph
from okf.read.graph import Graph
from okf.read.index import INDEX_VERSION
from okf.read.ladder import Ladder

ReadEngine = Literal[Engine, "fts"]


class ReadOptions(Struct, frozen=True, kw_only=True):
    engine: ReadEngine | None = None  # None: as the settings say
    require_fresh: bool = False
    only: tuple[str, ...] = ()


class View:
    """A view of a graph alone, as a store has. Cards have no lines in it."""

    layout: Layout | None = None
    source: Source | None = None
    files: FileGraph | None = None
    members: Collection[str] = ()  # the prefixes that ids have, where the graph spans repositories
    home: str = ""  # the member in which a REF without a prefix is looked for first

    def __init__(self, graph: Graph, ontology: Ontology, provenance: Callable[[], Provenance]) -> None:
        self.graph = graph
        self.ontology = ontology
        self._provenance = provenance
        self._types: dict[tuple[str, str, bool], ConceptType | None] = {}
        self._is_stale: dict[ConceptId, bool] = {}

    @property
    def provenance(self) -> Provenance:
        return self._provenance()

    def within(self, member: str) -> "View":
        """The view that has a member's layout and source, if any does. Its ids may have no prefix."""
        return self

    def suggestible(self, member: str) -> list[Node]:
        """The concepts that a mistyped REF with this prefix is compared with."""
        return [node for node in self.graph.all_nodes() if member in ("", node.member)]

    def code_dir(self, member: str) -> str | None:
        """The folder of a member's code layer, where that is known."""
        layout = self.within(member).layout
        return layout.site.code_dir if layout else None

    def shows(self, path: str) -> bool:
        """Whether an answer may name this source path."""
        return True

    def unreadable(self) -> Mapping[str, str]:
        """The concept files that this read met and could not read, each with the cause."""
        return {}

    def type_of(self, node: Node) -> ConceptType | None:
        key = node.type, node.family, bool(node.code)
        if key not in self._types:
            self._types[key] = self.ontology.type_of(node.type, node.family, is_code=bool(node.code))
        return self._types[key]

    def stale(self, nodes: Collection[Node]) -> set[ConceptId]:
        if unknown := [node for node in nodes if node.id not in self._is_stale]:
            found = stale_among(unknown, self.files or self.graph, self.source)
            self._is_stale |= {node.id: node.id in found for node in unknown}
        return {node.id for node in nodes if self._is_stale[node.id]}

    def verified(self, nodes: Collection[Node]) -> set[ConceptId]:
        """Stale knowledge ranks as unverified."""
        confirmed = [node for node in nodes if node.trust != "unverified"]
        return {node.id for node in confirmed} - self.stale(confirmed)

    def cards(self, nodes: Iterable[Node]) -> list[Card]:
        nodes = list(nodes)
        stale, lines = self.stale(nodes), self.lines(nodes)
        return [
            Card(
                id=node.id,
                type=node.type,
                title=node.title,
                description=node.description,
                trust=node.trust,
                code=node.code or None,
                line=lines.get(node.id),
                status=node.status or None,
                stale=node.id in stale,
                member=node.member or None,
            )
            for node in nodes
        ]

    def card(self, node: Node) -> Card:
        return self.cards([node])[0]

    def lines(self, nodes: Collection[Node]) -> dict[ConceptId, int]:
        """The line on which each code concept is declared now."""
        spans = self.source.spans({node.path for node in nodes if node.code}) if self.source else {}
        first = {
            path: {"": 1} | {span.name: span.line for span in reversed(found)}
            for path, found in spans.items()
        }
        return {
            node.id: first[node.path][node.symbol]
            for node in nodes
            if node.symbol in first.get(node.path, ())
        }


class BundleView(View):
    """A view of a bundle on disk."""

    layout: Layout
    source: Source
    files: FileGraph

    def __init__(self, seen: Survey, options: ReadOptions) -> None:
        self.layout = seen.listing.layout
        self.listing = seen.listing
        self.options = options
        ontology = load_ontology(self.layout.root)
        self._matches = matcher(options.only or ("**",))
        engine = options.engine or self.layout.settings.engine
        self.ladder = Ladder(seen.listing, "index" if engine == "fts" else engine)
        self.source = Source(seen)
        self.files = FileGraph(self.layout, self.ladder)
        super().__init__(self.confined(self.files), ontology, self._current_provenance)

    def confined(self, whole: Graph) -> Graph:
        """As much of a graph as the options let an answer show."""
        if not self.options.only:
            return whole
        from okf.read.confined import ConfinedGraph

        return ConfinedGraph(whole, self._matches, self.layout.prefix)

    def close(self) -> None:
        self.ladder.close()
        self.source.close()

    def shows(self, path: str) -> bool:
        return self._matches(path)

    def unreadable(self) -> Mapping[str, str]:
        return {path: cause for path, cause in self.ladder.unreadable().items() if self._matches(path)}

    @cached_property
    def freshness(self) -> Freshness:
        return self.source.freshness(find_out=self.options.require_fresh)

    def _current_provenance(self) -> Provenance:
        engine = "fts" if self.options.engine == "fts" else self.ladder.engine
        return Provenance(self.source.survey.commit(), INDEX_VERSION, engine, self.freshness)


@contextmanager
def open_view(layout: Layout, options: ReadOptions | None = None) -> Iterator[BundleView]:
    """The bundle as it is at this moment. Open one for each operation."""
    options = options or ReadOptions()
    load_ontology()  # now, while another core may still be sweeping
    with closing(BundleView(survey(layout), options)) as view:
        if view.freshness != "fresh" and options.require_fresh:
            raise RefusedError(
                "not-fresh", "the code layer is behind the source. Run `okf sync`, then try again"
            )
        yield view
