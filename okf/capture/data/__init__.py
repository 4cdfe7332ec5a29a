"""`okf capture data`: tables, views and columns with their lineage, from SQL files and dbt projects."""

from importlib.util import find_spec

from okf.capture.harvest import Harvest
from okf.capture.inputs import Inputs
from okf.capture.producer import Capture, Gathered
from okf.errors import InputError

CAPTURE = Capture(
    "data",
    keys=("layer", "data_type", "materialized", "metric_type", "external"),
    rels=("reads_from", "derived_from", "defines", "visualizes"),
)


def would_find(inputs: Inputs) -> bool:
    return any(path.lower().endswith(".sql") for path in inputs.paths)


def gather(inputs: Inputs, dialect: str | None = None) -> Gathered:
    if not find_spec("sqlglot"):
        raise InputError(
            "missing-extra", "`okf capture data` needs sqlglot. In your clone of okf: pip install '.[data]'"
        )
    from okf.capture.data.dbt import read_projects
    from okf.capture.data.facts import add_facts
    from okf.capture.data.sql import checked_dialect, read_scripts
    from okf.capture.data.warehouse import Warehouse

    harvest = Harvest()
    warehouse = Warehouse(checked_dialect(dialect or inputs.layout.settings.capture.dialect))
    in_projects = read_projects(inputs, harvest, warehouse)
    read_scripts(inputs, harvest, warehouse, [p for p in inputs.paths if not p.startswith(in_projects)])
    add_facts(harvest, warehouse)
    return Gathered(CAPTURE, harvest)
