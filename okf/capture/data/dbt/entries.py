"""What a manifest and the YAML files of a project say alike of a model or a metric."""

from collections.abc import Mapping
from typing import Any

from sqlglot import exp, parse_one
from sqlglot.dialects import DIALECT_MODULE_NAMES
from sqlglot.errors import SqlglotError

from okf.capture.data.sql import add_load
from okf.capture.data.warehouse import Consumer, Load, Relation, Warehouse
from okf.capture.harvest import Harvest
from okf.format.record import text_of

Entry = Mapping[str, Any]

WRONG_SHAPE = (TypeError, AttributeError, KeyError)
_VIEWS = ("view", "ephemeral", "materialized_view")


def relation_name(*parts: str | None) -> str:
    return ".".join(filter(None, parts)).lower()


def describe(relation: Relation, entry: Entry) -> Relation:
    relation.description = _description(entry) or relation.description
    columns = entry.get("columns") or []
    for described in columns.values() if isinstance(columns, dict) else columns:
        column = relation.column(str(described["name"]))
        column.description, column.data_type = _description(described), text_of(described.get("data_type"))
    return relation


def _description(entry: Entry) -> str:
    text = text_of(entry.get("description"))
    return "" if text.startswith("{{") else text


def materialize(relation: Relation, materialized: str) -> None:
    relation.materialized, relation.is_view = materialized, materialized in _VIEWS


def consumer_of(
    kind: str, entry: Entry, source: str, relations: tuple[str, ...], metrics: tuple[str, ...]
) -> Consumer:
    metric_type = text_of(entry.get("type") or entry.get("calculation_method")) if kind == "Metric" else ""
    return Consumer(kind, str(entry["name"]), source, _description(entry), relations, metrics, metric_type)


def add_query(
    harvest: Harvest, warehouse: Warehouse, relation: Relation, sql: str, adapter: str | None = None
) -> None:
    if not relation.source.endswith(".sql"):
        return
    try:
        query = parse_one(
            sql, read=warehouse.dialect or (adapter if adapter in DIALECT_MODULE_NAMES else None)
        )
        if isinstance(query, exp.Query):
            add_load(warehouse, relation, Load(query, relation.source))
    except (SqlglotError, RecursionError):
        harvest.skip(
            relation.source, "its SQL cannot be parsed without running it, so it has no column lineage"
        )
