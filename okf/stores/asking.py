"""`okf store status` and `okf store query`."""

from collections.abc import Mapping
from typing import Any, Literal

from msgspec import Struct, json

from okf.errors import InputError
from okf.stores.domains import Domain, read_domains
from okf.stores.driver import Table, connect


class DomainStatus(Struct, frozen=True):
    """`state` is as of `commit`. An `incomplete` domain has the commit and counts of its last whole push."""

    name: str
    state: Literal["complete", "incomplete", "stale"]
    commit: str | None
    committed: bool
    index_version: int
    concepts: int
    edges: int
    problem: str | None


class StoreStatus(Struct, frozen=True):
    engine: str
    domains: list[DomainStatus]


def store_status(url: str) -> StoreStatus:
    with connect(url) as driver:
        return StoreStatus(driver.engine, [_status(one) for one in read_domains(driver).values()])


def store_query(url: str, cypher: str, parameters: Mapping[str, Any] | None = None) -> Table:
    """Raises `RefusedError` for a statement that would write."""
    if not cypher.strip():
        raise InputError("usage", "the query is empty")
    with connect(url) as driver:
        table = driver.query(cypher, parameters or {})
    rows = json.decode(json.encode(table.rows, enc_hook=str))  # dates and the like
    return Table(table.columns, rows, table.cut)


def _status(one: Domain) -> DomainStatus:
    return DomainStatus(
        name=one.name,
        state="incomplete" if not one.complete else "stale" if one.fault else "complete",
        commit=one.commit,
        committed=one.committed,
        index_version=one.index_version,
        concepts=one.concepts,
        edges=one.edges,
        problem=one.fault,
    )
