"""The checks of dates and anchors behind `okf stale`, and behind the mark that every read puts on a card."""

from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, datetime

from okf.bundle.git import GitError
from okf.code.source import Source
from okf.code.verdicts import Claim, failing
from okf.format.model import Node
from okf.format.names import ConceptId
from okf.query.ties import Tie, Ties, is_in_force
from okf.read.files import FileGraph
from okf.read.graph import Graph


def stale_among(nodes: Collection[Node], graph: Graph, source: Source | None) -> set[ConceptId]:
    """Every read calls this. Without the bundle's own files and the source, only dates can tell."""
    stale = {node.id for node in nodes if has_expired(node)}
    written = [node for node in nodes if not node.code and node.type != "Catalog" and is_in_force(node)]
    if written and source and isinstance(graph, FileGraph) and graph.layout.has_code:
        ties = [tie for tie in Ties(graph, source).of(written) if is_in_force(tie.knowledge)]
        with suppress(GitError):  # a read can do without Git
            for tie in broken_ties(source, ties):
                stale.update((tie.knowledge.id, tie.stated_in[-1]))
    return stale & {node.id for node in nodes if not node.code or has_expired(node)}


def broken_ties(source: Source, ties: Collection[Tie]) -> list[Tie]:
    """Those whose code is no longer there, or not as its anchor says."""
    failed = failing(source, {Claim(tie.reference, tie.anchor) for tie in ties}) if ties else ()
    return [tie for tie in ties if Claim(tie.reference, tie.anchor) in failed]


def has_expired(node: Node) -> bool:
    moment = parse_moment(node.stale_after) if node.stale_after else None
    return moment is not None and moment <= datetime.now(UTC) and is_in_force(node)


def parse_moment(text: str) -> datetime | None:
    """An ISO 8601 date or time. One without an offset is in UTC."""
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
