"""A warehouse as facts."""

import re
from collections.abc import Iterator
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter

from sqlglot.errors import SqlglotError

from okf.capture.data.columns import trace_load, trace_stars
from okf.capture.data.warehouse import Relation, Warehouse
from okf.capture.harvest import Fact, Harvest
from okf.format.markdown import code_span, prose

_LAYERS = {
    **dict.fromkeys(("raw", "landing"), "raw"),
    **dict.fromkeys(("bronze", "staging", "stg"), "bronze"),
    **dict.fromkeys(("silver", "curated", "intermediate"), "silver"),
    **dict.fromkeys(("gold", "marts", "mart"), "gold"),
    "platinum": "platinum",
}


def add_facts(harvest: Harvest, warehouse: Warehouse) -> None:
    _trace_columns(harvest, warehouse)
    relations = sorted(warehouse.relations.values(), key=lambda relation: relation.name)
    tables = {relation.name: _table(harvest, relation) for relation in relations}
    columns = {
        (relation.name, name): _column(harvest, relation, name, tables[relation.name])
        for relation in relations
        for name in relation.columns
    }
    for relation in relations:
        for other in relation.reads:
            tables[relation.name].tie("reads_from", tables[other])
        for deciding in relation.filtered_by:
            tables[relation.name].tie(
                "reads_from", columns[deciding] if deciding[0] != relation.name else None
            )
        for name, column in relation.columns.items():
            for source in column.sources:
                columns[relation.name, name].tie("derived_from", columns[source])
    _add_consumers(harvest, warehouse, tables)


def _trace_columns(harvest: Harvest, warehouse: Warehouse) -> None:
    for relation in _sources_first(warehouse):
        for load in relation.loads:
            try:
                trace_load(warehouse, relation, load)
            except (SqlglotError, RecursionError) as error:
                harvest.skip(load.source, f"no column lineage for {relation.name}: {error}")
    trace_stars(warehouse)


def _sources_first(warehouse: Warehouse) -> Iterator[Relation]:
    """A `*` can be spelt out only once the columns of what it reads are known."""
    names = sorted(warehouse.relations)
    order = TopologicalSorter({name: sorted(warehouse.relations[name].reads) for name in names})
    with suppress(CycleError):  # all that is not behind a cycle still comes out
        order.prepare()
    left = dict.fromkeys(names)
    while ready := order.get_ready():
        for name in ready:
            del left[name]
            yield warehouse.relations[name]
        order.done(*ready)
    yield from (warehouse.relations[name] for name in left)


def layer_of(relation: Relation) -> str:
    """From its schema, else the start of its name, else the folders of the file that defines it."""
    *schemas, name = relation.name.split(".")
    words = [word for schema in reversed(schemas) for word in re.split(r"[_-]", schema)]
    if "_" in name:
        words.append(name.partition("_")[0])
    if relation.is_defined:
        words += reversed(relation.source.lower().split("/")[:-1])
    return next((_LAYERS[word] for word in words if word in _LAYERS), "")


def _table(harvest: Harvest, relation: Relation) -> Fact:
    fact = harvest.fact("View" if relation.is_view else "Table", relation.name, relation.source)
    fact.description = relation.description
    fact.fields = {"layer": layer_of(relation), "materialized": relation.materialized}
    fact.fields["external"] = not (relation.is_defined or relation.loads) or None
    lines = [
        f"- {code_span(name)}"
        + f" {code_span(column.data_type)}" * bool(column.data_type)
        + f": {prose(column.description)}" * bool(column.description)
        for name, column in relation.columns.items()
    ]
    heading = "## Columns" if relation.has_all_columns else "## Known columns"
    fact.body = "\n\n".join(filter(None, [prose(relation.description), heading * bool(lines), *lines]))
    return fact


def _column(harvest: Harvest, relation: Relation, name: str, table: Fact) -> Fact:
    fact = harvest.fact("Column", f"{relation.name}.{name}", relation.source)
    fact.description = relation.columns[name].description
    fact.fields = {"data_type": relation.columns[name].data_type}
    fact.tie("defines", table)
    return fact


def _add_consumers(harvest: Harvest, warehouse: Warehouse, tables: dict[str, Fact]) -> None:
    facts = [
        harvest.fact(f"data:{each.type}" if each.type == "Dashboard" else each.type, each.name, each.source)
        for each in warehouse.consumers
    ]
    for fact, consumer in zip(facts, warehouse.consumers, strict=True):
        fact.description, fact.fields = consumer.description, {"metric_type": consumer.metric_type}
        is_metric = consumer.type == "Metric"
        for name in consumer.relations:
            fact.tie("reads_from" if is_metric else "visualizes", tables.get(name))
        for name in consumer.metrics:
            fact.tie("derived_from" if is_metric else "visualizes", harvest.facts.get(("Metric", name)))
