"""What SQL files and dbt projects say there is, before it becomes concepts."""

from msgspec import Struct
from sqlglot import exp

ColumnName = tuple[str, str]  # its relation and its own name


class Column(Struct):
    description: str = ""
    data_type: str = ""
    sources: set[ColumnName] = set()


class Load(Struct, frozen=True):
    """A query that fills a relation. `into` names the columns that it fills, where the statement does."""

    query: exp.Query
    source: str
    into: tuple[str, ...] = ()
    by_position: bool = False  # an INSERT without names fills the declared columns in order


class Relation(Struct):
    """A table or view. Names are in lower case, with dots."""

    name: str
    source: str
    is_defined: bool = False  # else it is only read or described
    is_view: bool = False
    materialized: str = ""
    description: str = ""
    columns: dict[str, Column] = {}
    has_all_columns: bool = False
    reads: set[str] = set()
    filtered_by: set[ColumnName] = set()
    loads: list[Load] = []
    # For each `*` over unknown columns: its tables, and the columns that the query names beside it.
    stars: list[tuple[frozenset[str], frozenset[str]]] = []

    def column(self, name: str) -> Column:
        return self.columns.setdefault(name.lower(), Column())


class Consumer(Struct, frozen=True):
    """A metric or a dashboard, with the relations and metrics that it is made from."""

    type: str
    name: str
    source: str
    description: str
    relations: tuple[str, ...]
    metrics: tuple[str, ...] = ()
    metric_type: str = ""


class Warehouse:
    def __init__(self, dialect: str) -> None:
        self.dialect = dialect
        self.relations: dict[str, Relation] = {}
        self.consumers: list[Consumer] = []

    def relation(self, name: str, source: str) -> Relation:
        name = name.lower()
        return self.relations.setdefault(name, Relation(name, source))

    def define(self, name: str, source: str) -> Relation:
        relation = self.relation(name, source)
        if not relation.is_defined:
            relation.is_defined, relation.source = True, source
        return relation
