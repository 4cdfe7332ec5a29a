"""Ladybug: a graph database in one file, with no server."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import ladybug

from okf.errors import InputError, RefusedError
from okf.stores.driver import Parameters, Table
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
# A database that is open for reading still lets COPY and EXPORT write files, and INSTALL download code.
_READING = re.compile(
    r"(?:\s|//[^\n]*+|/\*(?s:.*?)\*/)*+(?:MATCH|OPTIONAL|UNWIND|WITH|RETURN|CALL)\b", re.IGNORECASE
)


class Ladybug:
    engine = "ladybug"
    is_shared = False  # a writer locks the file

    def __init__(self, file: Path, *, writing: bool, creating: bool) -> None:
        self._file = file
        if creating:
            file.parent.mkdir(parents=True, exist_ok=True)
        elif not file.exists():
            raise InputError("no-store", f"there is no store at {file}. Run `okf store push`")
        with self._explained():
            self._database = ladybug.Database(
                file.absolute(),
                read_only=not writing,
                max_num_threads=1,  # batches are small
                throw_on_wal_replay_failure=False,  # a log that a crash cut short is an interrupted push
            )
            self._connection = ladybug.Connection(self._database)

    def close(self) -> None:
        with self._explained():
            self._connection.close()
            self._database.close()

    def create_schema(self) -> None:
        for table in _TABLES:
            self.write(f"CREATE {table}", {})

    def read(self, match: str, columns: str, **parameters: Any) -> list[list[str]]:
        return self._run(f"{match} RETURN {columns}", parameters).rows

    def records(self, label: str, ids: Sequence[str], step: str = "") -> list[str]:
        if step:  # for a list of ids, or to read the far end, the engine would scan a whole table
            found = [self.read(f"MATCH (n:{label} {{id: $id}}){step}", "e.record", id=one) for one in ids]
        else:
            found = [self.read(f"UNWIND $ids AS id MATCH (n:{label} {{id: id}})", "n.record", ids=ids)]
        return [record for rows in found for (record,) in rows]

    def write(self, statement: str, parameters: Parameters) -> None:
        self._run(statement, parameters)

    def query(self, cypher: str, parameters: Parameters) -> Table:
        if not _READING.match(cypher):
            raise RefusedError("read-only", "`okf store query` only reads: start with MATCH or RETURN")
        # With a parameter the text is prepared, and that refuses a second statement.
        return self._run(cypher, parameters or {"unused": 0})

    def _run(self, statement: str, parameters: Parameters) -> Table:
        with self._explained():
            result = self._connection.execute(statement, dict(parameters))
            assert not isinstance(result, list)
            with result:
                return Table(result.get_column_names(), [list(row) for row in result.get_all()])

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except RuntimeError as error:
            said = " ".join(str(error).split())[:300]
            if "read-only" in said:
                raise RefusedError("read-only", "`okf store query` only reads") from None
            if "set lock" in said:
                raise RefusedError("store-busy", f"another process is writing {self._file}") from None
            raise InputError("store-error", f"{self._file}: {said}") from None
