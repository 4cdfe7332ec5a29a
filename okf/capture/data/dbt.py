"""dbt projects: from the manifest that dbt wrote, or else from `ref`, `source` and the YAML files."""

import re
from collections.abc import Iterator, Mapping
from posixpath import dirname, join, normpath
from typing import Any

import msgspec
from sqlglot import exp, parse_one
from sqlglot.dialects import DIALECT_MODULE_NAMES
from sqlglot.errors import SqlglotError

from okf.capture.data.jinja import render
from okf.capture.data.sql import MAX_SQL_BYTES, add_load
from okf.capture.data.warehouse import Consumer, Load, Relation, Warehouse
from okf.capture.harvest import Harvest
from okf.capture.inputs import Inputs
from okf.capture.shapes import items, strings, yaml_table
from okf.format.record import text_of

Entry = Mapping[str, Any]

_MAX_MANIFEST_BYTES = 512 * 1024 * 1024
_WRONG_SHAPE = (TypeError, AttributeError, KeyError)
_USUAL_FOLDERS = ("models", "seeds", "snapshots", "macros", "tests", "analyses", "target", "dbt_packages")
_DOC_BLOCK = re.compile(r"\{%-?\s*docs\s+(\w+)\s*-?%\}(.*?)(?:\{%-?\s*enddocs|\Z)", re.DOTALL)
_DOC_CALL = re.compile(r"""\{\{\s*doc\(\s*['"](\w+)['"]\s*\)\s*\}\}""")
_VIEWS = ("view", "ephemeral", "materialized_view")


def read_projects(inputs: Inputs, harvest: Harvest, warehouse: Warehouse) -> tuple[str, ...]:
    """Returns the projects' own folders, whose SQL files are templates and not scripts."""
    own: list[str] = []
    files = [path for path in inputs.matching("dbt_project.yml") if "dbt_packages/" not in path]
    for path in files:
        own += _own_folders(dirname(path), {})
        with harvest.reading(path, *_WRONG_SHAPE):
            project = yaml_table(inputs.text(path))
            own += _own_folders(dirname(path), project)
            manifest = normpath(join(dirname(path), project.get("target-path", "target"), "manifest.json"))
            if (inputs.layout.repository / manifest).is_file():
                with harvest.reading(manifest, *_WRONG_SHAPE):
                    _read_manifest(inputs, harvest, warehouse, manifest, dirname(path))
            if manifest in harvest.failed or not (inputs.layout.repository / manifest).is_file():
                _Sources(inputs, harvest, warehouse, dirname(path), project).read()
    for path in [] if files else inputs.matching("manifest.json"):
        with harvest.reading(path, *_WRONG_SHAPE):
            if "dbt_schema_version" in inputs.text(path, _MAX_MANIFEST_BYTES)[:1000]:
                _read_manifest(inputs, harvest, warehouse, path, dirname(path).removesuffix("target"))
    return tuple(own)


def _own_folders(root: str, project: Entry) -> list[str]:
    named = strings([value for key, value in project.items() if key.endswith(("-paths", "-path"))])
    return [normpath(join(root, folder)) + "/" for folder in (*_USUAL_FOLDERS, *named)]


def _file_of(entry: Entry, root: str, manifest: str) -> str:
    """A manifest that was written on Windows has backslashes."""
    path = entry.get("original_file_path")
    return join(root, path.replace("\\", "/")) if path else manifest


def _read_manifest(inputs: Inputs, harvest: Harvest, warehouse: Warehouse, path: str, root: str) -> None:
    manifest = msgspec.json.decode(inputs.text(path, _MAX_MANIFEST_BYTES))
    nodes = {**manifest.get("sources", {}), **manifest["nodes"]}
    relations = {}
    for key, node in nodes.items():
        if node.get("resource_type") in ("model", "seed", "snapshot", "source"):
            name = node.get("alias") or node.get("identifier") or node["name"]
            source = _file_of(node, root, path)
            relations[key] = _describe(warehouse.relation(_dotted(node.get("schema"), name), source), node)
            if node["resource_type"] != "source":
                materialized = node.get("config", {}).get("materialized") or "table"
                _materialize(warehouse.define(relations[key].name, source), materialized)
    by_call = {_call_of(nodes[key]): relation.name for key, relation in relations.items()}
    for key, relation in relations.items():
        relation.reads.update(relations[other].name for other in _parents(nodes[key]) if other in relations)
        if code := nodes[key].get("raw_code") or nodes[key].get("raw_sql"):
            dialect = manifest.get("metadata", {}).get("adapter_type")
            _load(
                harvest,
                warehouse,
                relation,
                render(code, lambda call: by_call.get(call, call[-1])).sql,
                dialect,
            )
    semantic, metrics = manifest.get("semantic_models", {}), manifest.get("metrics", {})
    for kind, entries in (("Metric", metrics), ("Dashboard", manifest.get("exposures", {}))):
        for entry in entries.values():
            keys = [
                key for parent in _parents(entry) for key in [parent, *_parents(semantic.get(parent, {}))]
            ]
            made_from = tuple(relations[key].name for key in keys if key in relations)
            others = tuple(str(metrics[key]["name"]) for key in keys if key in metrics)
            source = _file_of(entry, root, path)
            warehouse.consumers.append(_consumer(kind, entry, source, made_from, others))


def _dotted(*parts: str | None) -> str:
    return ".".join(filter(None, parts)).lower()


def _parents(node: Entry) -> list[str]:
    return list(node.get("depends_on", {}).get("nodes", ()))


def _call_of(node: Entry) -> tuple[str, ...]:
    return (node["source_name"], node["name"]) if node.get("source_name") else (node["name"],)


def _describe(relation: Relation, entry: Entry) -> Relation:
    relation.description = _description(entry) or relation.description
    columns = entry.get("columns") or []
    for described in columns.values() if isinstance(columns, dict) else columns:
        column = relation.column(str(described["name"]))
        column.description, column.data_type = _description(described), text_of(described.get("data_type"))
    return relation


def _description(entry: Entry) -> str:
    text = text_of(entry.get("description"))
    return "" if text.startswith("{{") else text


def _materialize(relation: Relation, materialized: str) -> None:
    relation.materialized, relation.is_view = materialized, materialized in _VIEWS


def _consumer(
    kind: str, entry: Entry, source: str, relations: tuple[str, ...], metrics: tuple[str, ...]
) -> Consumer:
    metric_type = text_of(entry.get("type") or entry.get("calculation_method")) if kind == "Metric" else ""
    return Consumer(kind, str(entry["name"]), source, _description(entry), relations, metrics, metric_type)


def _load(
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


class _Sources:
    """A project that has no manifest. A model has no schema to be qualified by, so it keeps its bare name."""

    def __init__(
        self, inputs: Inputs, harvest: Harvest, warehouse: Warehouse, root: str, project: Entry
    ) -> None:
        self._inputs, self._harvest, self._warehouse = inputs, harvest, warehouse
        self._root, self._project = root, project
        self._sources: dict[tuple[str, ...], str] = {}
        self._docs: dict[str, str] = {}
        self._measures: dict[str, str] = {}
        self._materialized: dict[str, str] = {}

    def read(self) -> None:
        files = [each for kind in ("model", "seed", "snapshot") for each in self._files(kind)]
        described = {}
        for path in (path for path, _ in files if path.endswith(".md")):
            with self._harvest.reading(path):
                self._docs.update(_DOC_BLOCK.findall(self._inputs.text(path)))
        for path, _ in files:
            if path.endswith((".yml", ".yaml")):
                with self._harvest.reading(path, *_WRONG_SHAPE):
                    described[path] = self._read_descriptions(path)
        for path, inner in files:
            name, _, ending = path.rpartition("/")[2].rpartition(".")
            if ending == "csv":
                _materialize(self._warehouse.define(name, path), "seed")
            elif ending in ("sql", "py"):
                with self._harvest.reading(path):
                    self._read_model(path, name, inner)
        for path, entry in described.items():
            try:
                self._warehouse.consumers += self._consumers(path, entry)
            except _WRONG_SHAPE:
                self._harvest.skip(path, "its metrics or exposures are not shaped as dbt's are")

    def _files(self, kind: str) -> Iterator[tuple[str, list[str]]]:
        """Each file of this kind, with the folders between the kind's own and it."""
        for folder in items(self._project, f"{kind}-paths") or [f"{kind}s"]:
            start = normpath(join(self._root, folder)) + "/"
            yield from (
                (p, p[len(start) :].split("/")[:-1]) for p in self._inputs.paths if p.startswith(start)
            )

    def _name(self, call: tuple[str, ...]) -> str:
        return self._sources.get(call) or _dotted(*call)

    def _read_descriptions(self, path: str) -> Entry:
        file: Entry = self._with_docs(yaml_table(self._inputs.text(path)))
        for source in file.get("sources") or ():
            schema = text_of(source.get("schema"))
            for table in source.get("tables") or ():
                name = _dotted(
                    schema if schema and "{" not in schema else source["name"],
                    table.get("identifier") or table["name"],
                )
                self._sources[source["name"], table["name"]] = name
                _describe(self._warehouse.relation(name, path), table)
        for model in (entry for kind in ("models", "seeds", "snapshots") for entry in file.get(kind) or ()):
            relation = _describe(self._warehouse.relation(model["name"], path), model)
            self._materialized[relation.name] = text_of((model.get("config") or {}).get("materialized"))
            for metric in model.get("metrics") or ():
                self._warehouse.consumers.append(_consumer("Metric", metric, path, (relation.name,), ()))
        for model in file.get("semantic_models") or ():
            for measure in model.get("measures") or ():
                self._measures.update(dict.fromkeys([measure["name"]], *self._called(model["model"])[:1]))
        return file

    def _with_docs(self, value: Any) -> Any:
        """With the text of each doc block in place of the `doc()` that names it."""
        if isinstance(value, str):
            return _DOC_CALL.sub(lambda call: self._docs.get(call[1], "").strip(), value)
        if isinstance(value, dict):
            return {key: self._with_docs(inner) for key, inner in value.items()}
        return [self._with_docs(inner) for inner in value] if isinstance(value, list) else value

    def _called(self, expression: str) -> list[str]:
        return render("{{ " + expression + " }}", self._name).relations

    def _read_model(self, path: str, name: str, folders: list[str]) -> None:
        text = self._inputs.text(path, MAX_SQL_BYTES)
        model = render(text if path.endswith(".sql") else "{{" + text.replace("}}", "") + "}}", self._name)
        relation = self._warehouse.define(model.snapshot or name, path)
        configured = (
            model.materialized or self._materialized.get(relation.name) or self._by_folder([*folders, name])
        )
        _materialize(relation, "snapshot" if model.snapshot else configured)
        relation.reads.update(self._warehouse.relation(other, path).name for other in model.relations)
        _load(self._harvest, self._warehouse, relation, model.sql)

    def _by_folder(self, folders: list[str]) -> str:
        level, materialized = self._project.get("models"), "view"
        for key in (self._project.get("name"), *folders, None):
            if not isinstance(level, dict):
                break
            materialized = text_of(level.get("+materialized") or level.get("materialized")) or materialized
            level = level.get(key)
        return materialized

    def _consumers(self, path: str, file: Entry) -> Iterator[Consumer]:
        for metric in file.get("metrics") or ():
            named = set(strings(metric.get("type_params")))
            is_of_measures = metric.get("type") in ("simple", "cumulative", "conversion")
            relations = sorted({self._measures[n] for n in named & self._measures.keys() if is_of_measures})
            relations += self._called(text_of(metric.get("model")))
            yield _consumer(
                "Metric", metric, path, tuple(relations), () if relations else tuple(sorted(named))
            )
        for exposure in file.get("exposures") or ():
            parents = " ".join(exposure.get("depends_on") or ())
            metrics = re.findall(r"""metric\(\s*['"](\w+)""", parents)
            yield _consumer("Dashboard", exposure, path, tuple(self._called(parents)), tuple(metrics))
