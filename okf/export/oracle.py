"""A graph as a script for Oracle 23ai: two tables keyed by domain, and a property graph over them."""

import json
import re
from collections.abc import Iterator, Sequence
from hashlib import sha256

from okf.query.lookup import Subgraph

_Row = Sequence[str | None]

_NODE_COLUMNS = ("domain_name", "id", "kind", "title", "description", "trust", "code", "status")
_EDGE_COLUMNS = ("domain_name", "id", "src", "dst", "rel", "basis", "facts")
_ROWS_IN_A_MERGE = 200
_MOST_BYTES = 4000
_PIECE, _LINE = 150, 1000  # characters in a literal and in a row's line, since SQL*Plus limits lines
# `&` starts a substitution in SQL*Plus, and a line break may end the statement.
_NOT_PLAIN = re.compile(r"[^ -~]|[&\\]")

_SCHEMA = """\
WHENEVER SQLERROR EXIT FAILURE ROLLBACK
CREATE TABLE IF NOT EXISTS okf_node (
  domain_name VARCHAR2(400) NOT NULL, id VARCHAR2(4000) NOT NULL,
  kind VARCHAR2(4000), title VARCHAR2(4000), description VARCHAR2(4000), trust VARCHAR2(40),
  code VARCHAR2(4000), status VARCHAR2(4000), edition VARCHAR2(32) NOT NULL,
  CONSTRAINT okf_node_key PRIMARY KEY (domain_name, id));
CREATE TABLE IF NOT EXISTS okf_edge (
  domain_name VARCHAR2(400) NOT NULL, id VARCHAR2(32) NOT NULL,
  src VARCHAR2(4000) NOT NULL, dst VARCHAR2(4000) NOT NULL,
  rel VARCHAR2(4000), basis VARCHAR2(4000), facts VARCHAR2(4000), edition VARCHAR2(32) NOT NULL,
  CONSTRAINT okf_edge_key PRIMARY KEY (domain_name, id));
CREATE INDEX IF NOT EXISTS okf_edge_src ON okf_edge (domain_name, src);
CREATE INDEX IF NOT EXISTS okf_edge_dst ON okf_edge (domain_name, dst);
CREATE OR REPLACE PROPERTY GRAPH okf_graph
  VERTEX TABLES (okf_node KEY (domain_name, id)
    LABEL concept PROPERTIES (domain_name, id, kind, title, description, trust, code, status))
  EDGE TABLES (okf_edge KEY (domain_name, id)
    SOURCE KEY (domain_name, src) REFERENCES okf_node (domain_name, id)
    DESTINATION KEY (domain_name, dst) REFERENCES okf_node (domain_name, id)
    LABEL tie PROPERTIES (rel, basis, facts));"""

_SAMPLE = """\
-- What calls a symbol, up to three calls away:
-- SELECT DISTINCT caller FROM GRAPH_TABLE (okf_graph
--   MATCH (a IS concept) -[e IS tie WHERE e.rel = 'calls']->{1,3} (b IS concept)
--   WHERE b.domain_name = :domain_name AND b.code = :code
--   COLUMNS (a.code AS caller));"""


def to_oracle(graph: Subgraph, domain: str, *, whole: bool = True) -> str:
    """Running it merges the graph in one transaction. If that is the `whole` domain, its other rows go."""
    nodes = [(domain, c.id, c.type, c.title, c.description, c.trust, c.code, c.status) for c in graph.nodes]
    edges = [
        (domain, _digest(e.key), e.source, e.target, e.rel, e.basis, json.dumps(e.facts) if e.facts else None)
        for e in graph.edges
    ]
    edition = _digest((nodes, edges))
    outdated = f"WHERE domain_name = {_literal(domain)} AND edition <> '{edition}';"
    statements = [
        _SCHEMA,
        *_merges("okf_node", _NODE_COLUMNS, nodes, edition),
        *_merges("okf_edge", _EDGE_COLUMNS, edges, edition),
        *(f"DELETE FROM {table} {outdated}" for table in ("okf_edge", "okf_node") if whole),
        "COMMIT;",
        _SAMPLE,
    ]
    return "\n".join(statements) + "\n"


def _digest(value: object) -> str:
    return sha256(json.dumps(value).encode()).hexdigest()[:32]


def _merges(table: str, columns: Sequence[str], rows: Sequence[_Row], edition: str) -> Iterator[str]:
    names, new = ", ".join(columns), ", ".join(f"n.{name}" for name in columns)
    updates = ", ".join(f"t.{name} = n.{name}" for name in columns[2:])
    for at in range(0, len(rows), _ROWS_IN_A_MERGE):
        values = ",\n".join(map(_values, rows[at : at + _ROWS_IN_A_MERGE]))
        yield (
            f"MERGE INTO {table} t USING (VALUES\n{values}\n) n ({names})\n"
            "ON (t.domain_name = n.domain_name AND t.id = n.id)\n"
            f"WHEN MATCHED THEN UPDATE SET {updates}, t.edition = '{edition}'\n"
            f"WHEN NOT MATCHED THEN INSERT ({names}, edition) VALUES ({new}, '{edition}');"
        )


def _values(row: _Row) -> str:
    literals = [_literal(text) for text in row]
    separator = ", " if sum(map(len, literals)) < _LINE else ",\n    "
    return f"  ({separator.join(literals)})"


def _literal(text: str | None) -> str:
    """In ASCII, so that the client's character set does not matter. Oracle takes no text for NULL."""
    text = (text or "").encode(errors="replace")[:_MOST_BYTES].decode(errors="ignore")
    return " ||\n    ".join(_piece(text[at : at + _PIECE]) for at in range(0, len(text), _PIECE)) or "''"


def _piece(text: str) -> str:
    quoted = "'" + text.replace("'", "''") + "'"
    if not _NOT_PLAIN.search(text):
        return quoted
    escaped = _NOT_PLAIN.sub(lambda found: "\\" + found[0].encode("utf-16-be").hex("\\", 2), quoted)
    return f"TO_CHAR(UNISTR({escaped}))"
