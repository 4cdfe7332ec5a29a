"""What okf needs of a graph database, and the address that names one.

(:Domain)                               one for each pushed bundle
(:Concept)-[:Edge]->(:Concept)          within a domain; ids are `domain:id`
(:Concept)-[:Publishes]->(:Export)<-[:Wants]-(:Concept)     between domains
(:Name)                                 what a name stands for in a domain

All that a walk reads of a node or an edge is in its `record`, which is one line of JSON.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar

from msgspec import Struct

from okf.errors import InputError

T = TypeVar("T")
Parameters = Mapping[str, Any]

BATCH = 5000


class Table(Struct, frozen=True):
    """The answer to a person's own query. `cut`: it has as many rows as the server will send."""

    columns: list[str]
    rows: list[list[Any]]
    cut: bool = False


class Fetch(NamedTuple):
    """The records of the nodes with these ids or, with a step such as `-[e:Edge]->()`, of their edges."""

    label: str
    ids: Sequence[str]
    step: str = ""


class Driver(Protocol):
    """Raises `okf.errors` only. Each statement is atomic."""

    engine: str
    is_shared: bool  # others may write at the same time

    def read(self, match: str, columns: str, **parameters: Any) -> list[list[str]]:
        """Every row of `match RETURN columns`. The columns are strings."""

    def records(self, fetches: Sequence[Fetch]) -> list[list[str]]:
        """Those of each fetch, in one round trip."""

    def write(self, statement: str, parameters: Parameters) -> None: ...

    def query(self, cypher: str, parameters: Parameters) -> Table:
        """Refuses a statement that would change anything."""

    def create_schema(self) -> None: ...

    def close(self) -> None: ...


@contextmanager
def connect(url: str, *, writing: bool = False, creating: bool = False) -> Iterator[Driver]:
    with closing(_driver(url, writing, creating)) as driver:
        if creating:
            driver.create_schema()
        yield driver


def _driver(url: str, writing: bool, creating: bool) -> Driver:
    scheme, _, rest = url.partition(":")
    try:
        if scheme == "ladybug" and rest:
            from okf.stores.ladybug import Ladybug

            return Ladybug(Path(rest.removeprefix("//")).expanduser(), writing=writing, creating=creating)
        if scheme in ("falkor", "falkors"):
            from okf.stores.falkor import Falkor

            return Falkor(url)
    except ModuleNotFoundError:
        extra = scheme.removesuffix("s")
        message = f"this store needs its driver. In your clone of okf: pip install '.[{extra}]'"
        raise InputError("missing-extra", message) from None
    # The address is not repeated, since it may hold a password.
    raise InputError("bad-store", "--store takes ladybug:PATH or falkor://HOST:PORT")


def batches(items: Sequence[T], size: int = 0) -> Iterator[Sequence[T]]:
    size = size or BATCH
    return (items[at : at + size] for at in range(0, len(items), size))
