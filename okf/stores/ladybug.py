"""Ladybug: a graph database in one file, with no server."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

import ladybug

from okf.bundle.database import is_busy
from okf.errors import InputError, RefusedError
from okf.stores.driver import Fetch, Parameters, Table
from okf.stores.guard import only_reading
from okf.stores.rows import ConceptRow

_CONCEPT_COLUMNS = ", ".join(f"{name} STRING" for name in ConceptRow.__struct_fields__)
_TABLES = (
    f"NODE TABLE IF NOT EXISTS Concept({_CONCEPT_COLUMNS}, digest STRING, PRIMARY KEY (id))",
    "NODE TABLE IF NOT EXISTS Name(id STRING PRIMARY KEY, domain STRING, record STRING)",
    "NODE TABLE IF NOT EXISTS Export(id STRING PRIMARY KEY)",
    "REL TABLE IF NOT EXISTS Edge(FROM Concept TO Concept, rel STRING, basis STRING, facts STRING,"
    " derived BOOLEAN, record STRING)",
    "REL TABLE IF NOT EXISTS Wants(FROM Concept TO Export, rel STRING, record STRING)",
    "REL TABLE IF NOT EXISTS Publishes(FROM Concept TO Export)",
    "NODE TABLE IF NOT EXISTS Domain(id STRING PRIMARY KEY, push STRING, record STRING)",
)
_NO_TABLES = "Table Domain does not exist"  # the first push ended before it had made them all
WAIT_SECONDS = 60


class Ladybug:
    engine = "ladybug"
    is_shared = False  # a writer locks the file

    def __init__(self, file: Path, *, writing: bool, creating: bool) -> None:
        self._file = file
        if file.is_dir():
            raise InputError("bad-store", f"{file} is a folder. Name a file, as in ladybug:{file / 'graph'}")
        if creating:
            file.parent.mkdir(parents=True, exist_ok=True)
        elif not file.exists():
            raise InputError("no-store", f"there is no store at {file}. Run `okf store push`")
        try:
            self._open(writing)
        except RefusedError as error:
            if error.code != "read-only":
                raise
            self._open(writing=True)  # a push was killed in a checkpoint, which only a writer can finish
            self.close()
            self._open(writing)

    def _open(self, writing: bool) -> None:
        with self._explained(), ExitStack() as opened:
            opened.enter_context(_turn(self._file, writing))
            database = ladybug.Database(
                self._file.absolute(),
                read_only=not writing,
                max_num_threads=1,  # batches are small
                checkpoint_threshold=1 << 28,  # each rewrites the last group of rows in every table
                throw_on_wal_replay_failure=False,  # a log that a crash cut short is an interrupted push
            )
            opened.callback(database.close)
            self._connection = opened.enter_context(ladybug.Connection(database))
            self._opened = opened.pop_all()

    def close(self) -> None:
        with self._explained():
            self._opened.close()

    def create_schema(self) -> None:
        for table in _TABLES:
            self.write(f"CREATE {table}", {})

    def read(self, match: str, columns: str, **parameters: Any) -> list[list[str]]:
        with self._explained(unless=_NO_TABLES):
            return self._execute(f"{match} RETURN {columns}", parameters).rows
        return []

    def records(self, fetches: Sequence[Fetch]) -> list[list[str]]:
        return [self._records(*fetch) if fetch.ids else [] for fetch in fetches]

    def _records(self, label: str, ids: Sequence[str], step: str) -> list[str]:
        if step:  # for a list of ids, or to read the far end, the engine would scan a whole table
            found = [self.read(f"MATCH (n:{label} {{id: $id}}){step}", "e.record", id=one) for one in ids]
        else:
            found = [self.read(f"UNWIND $ids AS id MATCH (n:{label} {{id: id}})", "n.record", ids=ids)]
        return [record for rows in found for (record,) in rows]

    def write(self, statement: str, parameters: Parameters) -> None:
        with self._explained():
            self._execute(statement, parameters)

    def query(self, cypher: str, parameters: Parameters) -> Table:
        # Even when it is open for reading, LOAD and some functions of CALL open any file.
        with self._explained():
            return self._execute(only_reading(cypher, parameters, "LOAD", "CALL"), parameters)

    def _execute(self, statement: str, parameters: Parameters) -> Table:
        result = self._connection.execute(statement, dict(parameters))
        assert not isinstance(result, list)
        with result:
            return Table(result.get_column_names(), [list(row) for row in result.get_all()])

    @contextmanager
    def _explained(self, unless: str = "") -> Iterator[None]:
        try:
            yield
        except RuntimeError as error:
            said = " ".join(str(error).split())[:300]
            if "read-only" in said:
                raise RefusedError("read-only", "`okf store query` only reads") from None
            if "set lock" in said:
                raise RefusedError("store-busy", f"another process is writing {self._file}") from None
            if not unless or unless not in said:
                raise InputError("store-error", f"{self._file}: {said}") from None


@contextmanager
def _turn(file: Path, writing: bool) -> Iterator[None]:
    """One writer, or any number of readers. The engine's own lock lets a reader see pages being rewritten."""
    with ExitStack() as held:
        try:
            lock = sqlite3.connect(f"{file.absolute()}.okf-lock", timeout=WAIT_SECONDS, isolation_level=None)
            held.enter_context(closing(lock))
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE" if writing else "BEGIN")
            lock.execute("SELECT count(*) FROM sqlite_master").fetchall()
        except sqlite3.Error as error:  # where no lock can be made, no push can be either
            if is_busy(error):
                raise RefusedError("store-busy", f"another okf is using {file}. Try again later") from None
        yield
