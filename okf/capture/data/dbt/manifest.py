"""The manifest that dbt wrote."""

from posixpath import join

import msgspec

from okf.capture.data.dbt.entries import Entry, add_query, consumer_of, describe, materialize, relation_name
from okf.capture.data.jinja import render
from okf.capture.data.warehouse import Warehouse
from okf.capture.harvest import Harvest
from okf.capture.inputs import Inputs

MAX_MANIFEST_BYTES = 512 * 1024 * 1024


def read_manifest(inputs: Inputs, harvest: Harvest, warehouse: Warehouse, path: str, root: str) -> None:
    manifest = msgspec.json.decode(inputs.text(path, MAX_MANIFEST_BYTES))
    nodes = {**manifest.get("sources", {}), **manifest["nodes"]}
    relations = {}
    for key, node in nodes.items():
        if node.get("resource_type") in ("model", "seed", "snapshot", "source"):
            name = node.get("alias") or node.get("identifier") or node["name"]
            source = _file_of(node, root, path)
            relations[key] = describe(
                warehouse.relation(relation_name(node.get("schema"), name), source), node
            )
            if node["resource_type"] != "source":
                materialized = node.get("config", {}).get("materialized") or "table"
                materialize(warehouse.define(relations[key].name, source), materialized)
    by_call = {_call_of(nodes[key]): relation.name for key, relation in relations.items()}
    for key, relation in relations.items():
        relation.reads.update(relations[other].name for other in _parents(nodes[key]) if other in relations)
        if code := nodes[key].get("raw_code") or nodes[key].get("raw_sql"):
            dialect = manifest.get("metadata", {}).get("adapter_type")
            sql = render(code, lambda call: by_call.get(call, call[-1])).sql
            add_query(harvest, warehouse, relation, sql, dialect)
    semantic, metrics = manifest.get("semantic_models", {}), manifest.get("metrics", {})
    for kind, entries in (("Metric", metrics), ("Dashboard", manifest.get("exposures", {}))):
        for entry in entries.values():
            keys = [
                key for parent in _parents(entry) for key in [parent, *_parents(semantic.get(parent, {}))]
            ]
            made_from = tuple(relations[key].name for key in keys if key in relations)
            others = tuple(str(metrics[key]["name"]) for key in keys if key in metrics)
            source = _file_of(entry, root, path)
            warehouse.consumers.append(consumer_of(kind, entry, source, made_from, others))


def _file_of(entry: Entry, root: str, manifest: str) -> str:
    """A manifest that was written on Windows has backslashes."""
    path = entry.get("original_file_path")
    return join(root, path.replace("\\", "/")) if path else manifest


def _parents(node: Entry) -> list[str]:
    return list(node.get("depends_on", {}).get("nodes", ()))


def _call_of(node: Entry) -> tuple[str, ...]:
    return (node["source_name"], node["name"]) if node.get("source_name") else (node["name"],)
