"""Which concepts may no longer hold."""

from collections.abc import Collection
from datetime import UTC, datetime

from okf.code.source import Source
from okf.format.model import Node
from okf.format.names import ConceptId
from okf.read.graph import Graph


def stale_among(nodes: Collection[Node], graph: Graph, source: Source | None) -> set[ConceptId]:
    return {node.id for node in nodes if has_expired(node)}


def has_expired(node: Node) -> bool:
    moment = parse_moment(node.stale_after) if node.stale_after else None
    return moment is not None and moment <= datetime.now(UTC)


def parse_moment(text: str) -> datetime | None:
    """An ISO 8601 date or time. One without an offset is in UTC."""
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
