"""FalkorDB: a server that many machines push to and query."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import falkordb  # type: ignore[import-untyped]
from redis import exceptions
from redis.backoff import NoBackoff
from redis.retry import Retry

from okf.errors import InputError, RefusedError
from okf.stores.driver import Fetch, Parameters, Table
from okf.stores.guard import only_reading

CONNECT_SECONDS = 5
ANSWER_SECONDS = 60
_INDEXED = (("Concept", "id"), ("Concept", "domain"), ("Name", "id"), ("Name", "domain"), ("Export", "id"))
_NO_GRAPH = "empty key"


class Falkor:
    engine = "falkor"
    is_shared = True

    def __init__(self, url: str) -> None:
        host, port, graph = _address(url)
        self._place = f"{host}:{port}"
        with self._explained():
            # A port that accepts and then says nothing must not cost the time that a long query may take.
            _client(url, host, port, CONNECT_SECONDS).close()
            self._client = _client(url, host, port, ANSWER_SECONDS + CONNECT_SECONDS)
        self._graph = self._client.select_graph(graph)

    def close(self) -> None:
        self._client.close()

    def create_schema(self) -> None:
        for label, key in _INDEXED:
            with self._explained(unless="already indexed"):
                self._graph.query(f"CREATE INDEX FOR (n:{label}) ON (n.{key})")

    def read(self, match: str, columns: str, **parameters: Any) -> list[list[str]]:
        # As one row, since a server cuts a result at its RESULTSET_SIZE without saying so.
        with self._explained(unless=_NO_GRAPH):
            rows = self._ask(f"{match} RETURN collect([{columns}])", parameters).result_set
            return rows[0][0] if rows else []
        return []

    def records(self, fetches: Sequence[Fetch]) -> list[list[str]]:
        # Each as one string, since the client takes longer over each value of a reply than the server does.
        asked = {at: fetch for at, fetch in enumerate(fetches) if fetch.ids}
        cypher = " UNION ALL ".join(
            f"UNWIND $ids{at} AS id MATCH (n:{label} {{id: id}}) "
            + (f"WITH n MATCH (n){step} WITH collect(e.record)" if step else "WITH collect(n.record)")
            + f" AS found RETURN {at} AS at, string.join(found, $end) AS records"
            for at, (label, _, step) in asked.items()
        )
        found: dict[int, str] = {}
        with self._explained(unless=_NO_GRAPH):
            ids = {f"ids{at}": fetch.ids for at, fetch in asked.items()}
            found = dict(self._ask(cypher, {**ids, "end": "\n"}).result_set)
        return [found[at].split("\n") if found.get(at) else [] for at in range(len(fetches))]

    def write(self, statement: str, parameters: Parameters) -> None:
        with self._explained():
            self._graph.query(statement, _sendable(dict(parameters)))

    def query(self, cypher: str, parameters: Parameters) -> Table:
        with self._explained(unless=_NO_GRAPH):
            statement = only_reading(cypher, parameters, "LOAD")  # which opens files and URLs
            result = self._ask(statement, parameters)
            rows = _plain(result.result_set or [])
            return Table([name for _, name in result.header or ()], rows, len(rows) == self._most_rows())
        raise InputError("no-store", f"the store at {self._place} is empty. Run `okf store push`")

    def _most_rows(self) -> int:
        try:
            return int(self._client.config_get("RESULTSET_SIZE"))
        except exceptions.NoPermissionError:
            return -1

    def _ask(self, cypher: str, parameters: Parameters) -> Any:
        return self._graph.ro_query(cypher, _sendable(dict(parameters)) or None, ANSWER_SECONDS * 1000)

    @contextmanager
    def _explained(self, unless: str = "") -> Iterator[None]:
        try:
            yield
        except (exceptions.AuthenticationError, exceptions.NoPermissionError):
            message = f"the store at {self._place} refuses these credentials."
            raise InputError("store-denied", f"{message} Set OKF_STORE_USER and OKF_STORE_PASSWORD") from None
        except (exceptions.ConnectionError, exceptions.TimeoutError, exceptions.InvalidResponse) as error:
            message = f"the store at {self._place} cannot be reached: {_said(error)}"
            raise InputError("store-unreachable", message) from None
        except exceptions.RedisError as error:
            if "read-only queries" in str(error):
                raise RefusedError("read-only", "`okf store query` only reads") from None
            if not unless or unless not in str(error):
                raise InputError("store-error", f"the store at {self._place} says: {_said(error)}") from None


def _address(url: str) -> tuple[str, int, str]:
    if "@" in url or "?" in url:
        message = "a store's address takes no credentials. Set OKF_STORE_USER and OKF_STORE_PASSWORD"
        raise InputError("bad-store", message)
    try:
        parts = urlsplit(url)
        if parts.hostname:
            return parts.hostname, 6379 if parts.port is None else parts.port, parts.path.strip("/") or "okf"
    except ValueError:
        pass
    raise InputError("bad-store", "expected falkor://HOST:PORT, or falkor://HOST:PORT/GRAPH")


def _client(url: str, host: str, port: int, seconds: float) -> Any:
    return falkordb.FalkorDB(
        host=host,
        port=port,
        username=os.environ.get("OKF_STORE_USER") or None,
        password=os.environ.get("OKF_STORE_PASSWORD") or None,
        ssl=url.startswith("falkors:"),
        ssl_check_hostname=True,
        socket_connect_timeout=CONNECT_SECONDS,
        socket_timeout=seconds,
        encoding_errors="replace",
        retry=Retry(NoBackoff(), 0),  # a write that is sent again would make its edges twice
    )


def _said(error: Exception) -> str:
    password = os.environ.get("OKF_STORE_PASSWORD")
    text = str(error).replace(password, "***") if password else str(error)
    return " ".join(text.split())[:300]


def _sendable(value: Any) -> Any:
    """The server's strings end at a NUL."""
    if isinstance(value, str):
        return value.replace("\0", "\ufffd")
    if isinstance(value, dict):
        return {key: _sendable(item) for key, item in value.items()}
    return [_sendable(item) for item in value] if isinstance(value, list | tuple) else value


def _plain(value: Any) -> Any:
    if isinstance(value, falkordb.Node | falkordb.Edge):
        return value.properties
    if isinstance(value, falkordb.Path):
        return {"nodes": _plain(value.nodes()), "edges": _plain(value.edges())}
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, list) else value
