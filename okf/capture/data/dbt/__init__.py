"""dbt projects: from the manifest that dbt wrote, or else from `ref`, `source` and the YAML files."""

from posixpath import dirname, join, normpath

from okf.capture.data.dbt.entries import WRONG_SHAPE, Entry
from okf.capture.data.dbt.files import ProjectFiles
from okf.capture.data.dbt.manifest import MAX_MANIFEST_BYTES, read_manifest
from okf.capture.data.warehouse import Warehouse
from okf.capture.harvest import Harvest
from okf.capture.inputs import Inputs
from okf.capture.shapes import strings, yaml_table

_USUAL_FOLDERS = ("models", "seeds", "snapshots", "macros", "tests", "analyses", "target", "dbt_packages")


def read_projects(inputs: Inputs, harvest: Harvest, warehouse: Warehouse) -> tuple[str, ...]:
    """Returns the projects' own folders, whose SQL files are templates and not scripts."""
    own: list[str] = []
    files = [path for path in inputs.matching("dbt_project.yml") if "dbt_packages/" not in path]
    for path in files:
        own += _own_folders(dirname(path), {})
        with harvest.reading(path, *WRONG_SHAPE):
            project = yaml_table(inputs.text(path))
            own += _own_folders(dirname(path), project)
            manifest = normpath(join(dirname(path), project.get("target-path", "target"), "manifest.json"))
            is_compiled = inputs.has(manifest) or (inputs.layout.repository / manifest).is_file()
            if is_compiled:
                with harvest.reading(manifest, *WRONG_SHAPE):
                    read_manifest(inputs, harvest, warehouse, manifest, dirname(path))
            if manifest in harvest.failed or not is_compiled:
                ProjectFiles(inputs, harvest, warehouse, dirname(path), project).read()
    for path in [] if files else inputs.matching("manifest.json"):
        with harvest.reading(path, *WRONG_SHAPE):
            if "dbt_schema_version" in inputs.text(path, MAX_MANIFEST_BYTES)[:1000]:
                read_manifest(inputs, harvest, warehouse, path, dirname(path).removesuffix("target"))
    return tuple(own)


def _own_folders(root: str, project: Entry) -> list[str]:
    named = strings([value for key, value in project.items() if key.endswith(("-paths", "-path"))])
    return [normpath(join(root, folder)) + "/" for folder in (*_USUAL_FOLDERS, *named)]
