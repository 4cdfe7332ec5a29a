"""go.mod: which folder an import path stands for."""

import re
from posixpath import dirname, join

from msgspec import Struct

from okf.code.facts import Facts
from okf.code.languages.paths import inside, nearest, upward
from okf.code.project import Project

_MODULE = re.compile(r'^[ \t]*module[ \t]*(?:\(\s*)?["`]?([^\s"`()]+)', re.MULTILINE)
_REPLACE = re.compile(
    r'^[ \t]*(?:replace[ \t]+)?"?([^\s"]+)"?(?:[ \t]+v\S+)?[ \t]*=>[ \t]*"?(\.[^\s"]*)', re.MULTILINE
)


class Manifest(Struct, frozen=True):
    module: str
    replacements: dict[str, str]  # folders from the manifest's own, by module path


def read_manifest(source: bytes) -> Facts:
    text = re.sub(r"//.*", "", source.decode(errors="replace"))
    if not (module := _MODULE.search(text)):
        return Facts(error_line=1)
    return Facts(
        provides=(f"go-module:{module[1]}",), surface=Manifest(module[1], dict(_REPLACE.findall(text)))
    )


def folder_of(project: Project, importer: str, import_path: str) -> str | None:
    """The folder of an imported package, if one of the project's modules holds it."""
    home, manifest = _manifest_above(project, importer)
    if import_path.startswith("."):
        return inside(dirname(importer), import_path)
    module = import_path
    while module:
        rest = import_path[len(module) + 1 :]
        if module in manifest.replacements:
            return inside(home, manifest.replacements[module], rest)
        if found := nearest(importer, project.providers(f"go-module:{module}")):
            return inside(dirname(found[0]), rest)
        module = module.rpartition("/")[0]
    # Go's own library is the one module whose name is no part of its import paths.
    return inside(home, import_path) if manifest.module == "std" else None


def _manifest_above(project: Project, path: str) -> tuple[str, Manifest]:
    for folder in upward(dirname(path)):
        if manifest := project.surface(join(folder, "go.mod"), Manifest):
            return folder, manifest
    return "", Manifest("", {})
