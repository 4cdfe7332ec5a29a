"""The models and YAML files of a project, read without dbt."""

import re
from collections.abc import Iterator
from posixpath import join, normpath
from typing import Any

from okf.capture.data.dbt.entries import (
    WRONG_SHAPE,
    Entry,
    add_query,
    consumer_of,
    describe,
    materialize,
    relation_name,
)
from okf.capture.data.jinja import render
from okf.capture.data.sql import MAX_SQL_BYTES
from okf.capture.data.warehouse import Consumer, Warehouse
from okf.capture.harvest import Harvest
from okf.capture.inputs import Inputs
from okf.capture.shapes import items, strings, yaml_table
from okf.format.record import text_of

_DOC_BLOCK = re.compile(r"\{%-?\s*docs\s+(\w+)\s*-?%\}(.*?)(?:\{%-?\s*enddocs|\Z)", re.DOTALL)
_DOC_CALL = re.compile(r"""\{\{\s*doc\(\s*['"](\w+)['"]\s*\)\s*\}\}""")


class ProjectFiles:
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
                with self._harvest.reading(path, *WRONG_SHAPE):
                    described[path] = self._read_descriptions(path)
        for path, inner in files:
            name, _, ending = path.rpartition("/")[2].rpartition(".")
            if ending == "csv":
                materialize(self._warehouse.define(name, path), "seed")
            elif ending in ("sql", "py"):
                with self._harvest.reading(path):
                    self._read_model(path, name, inner)
        for path, entry in described.items():
            try:
                self._warehouse.consumers += self._consumers(path, entry)
            except WRONG_SHAPE:
                self._harvest.skip(path, "its metrics or exposures are not shaped as dbt's are")

    def _files(self, kind: str) -> Iterator[tuple[str, list[str]]]:
        """Each file of this kind, with the folders between the kind's own and it."""
        for folder in items(self._project, f"{kind}-paths") or [f"{kind}s"]:
            start = normpath(join(self._root, folder)) + "/"
            yield from (
                (p, p[len(start) :].split("/")[:-1]) for p in self._inputs.paths if p.startswith(start)
            )

    def _name(self, call: tuple[str, ...]) -> str:
        return self._sources.get(call) or relation_name(*call)

    def _read_descriptions(self, path: str) -> Entry:
        file: Entry = self._with_docs(yaml_table(self._inputs.text(path)))
        for source in file.get("sources") or ():
            schema = text_of(source.get("schema"))
            for table in source.get("tables") or ():
                name = relation_name(
                    schema if schema and "{" not in schema else source["name"],
                    table.get("identifier") or table["name"],
                )
                self._sources[source["name"], table["name"]] = name
                describe(self._warehouse.relation(name, path), table)
        for model in (entry for kind in ("models", "seeds", "snapshots") for entry in file.get(kind) or ()):
            relation = describe(self._warehouse.relation(model["name"], path), model)
            self._materialized[relation.name] = text_of((model.get("config") or {}).get("materialized"))
            for metric in model.get("metrics") or ():
                self._warehouse.consumers.append(consumer_of("Metric", metric, path, (relation.name,), ()))
        for model in file.get("semantic_models") or ():
            for measure in model.get("measures") or ():
                for name in self._called(model["model"])[:1]:
                    self._measures[measure["name"]] = name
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
        materialize(relation, "snapshot" if model.snapshot else configured)
        relation.reads.update(self._warehouse.relation(other, path).name for other in model.relations)
        add_query(self._harvest, self._warehouse, relation, model.sql)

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
            yield consumer_of(
                "Metric", metric, path, tuple(relations), () if relations else tuple(sorted(named))
            )
        for exposure in file.get("exposures") or ():
            parents = " ".join(exposure.get("depends_on") or ())
            metrics = re.findall(r"""metric\(\s*['"](\w+)""", parents)
            yield consumer_of("Dashboard", exposure, path, tuple(self._called(parents)), tuple(metrics))
