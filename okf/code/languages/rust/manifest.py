"""Cargo.toml: which of the project's crates a name means in a file."""

import re
import tomllib
from collections.abc import Iterator
from posixpath import dirname, join, normpath
from typing import Any

from msgspec import Struct

from okf.code.facts import Facts
from okf.code.languages.paths import upward
from okf.code.project import Project

_TABLES = ("dependencies", "dev-dependencies", "build-dependencies")


class Manifest(Struct, frozen=True):
    crate: str  # the library's name in code, or nothing for a bare workspace
    root: str  # the library's first file
    dependencies: dict[str, str]  # by its name in code, each one's manifest if a path is given
    shared: dict[str, str]  # a workspace's dependencies and patches, likewise


def read_manifest(path: str, source: bytes) -> Facts:
    try:
        toml = tomllib.loads(source.decode(errors="replace"))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        line = re.search(r"at line (\d+)", str(error))
        return Facts(error_line=int(line[1]) if line else 1)
    folder, library = dirname(path), _table(toml, "lib")
    targets = (toml, *(_table(_table(toml, "target"), name) for name in _table(toml, "target")))
    patches = (_table(_table(toml, "patch"), name) for name in _table(toml, "patch"))
    return Facts(
        surface=Manifest(
            _in_code(str(library.get("name", _table(toml, "package").get("name", "")))),
            normpath(join(folder, str(library.get("path", "src/lib.rs")))),
            dict(_dependencies(folder, *(_table(target, name) for target in targets for name in _TABLES))),
            dict(_dependencies(folder, _table(_table(toml, "workspace"), "dependencies"), *patches)),
        )
    )


def _table(table: dict[str, Any], key: str) -> dict[str, Any]:
    found = table.get(key)
    return found if isinstance(found, dict) else {}


def _in_code(name: str) -> str:
    return name.replace("-", "_")


def _dependencies(folder: str, *tables: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for table in tables:
        for name in table:
            path = _table(table, name).get("path")
            yield _in_code(name), normpath(join(folder, path, "Cargo.toml")) if isinstance(path, str) else ""


def crates_of(project: Project, path: str) -> dict[str, str]:
    """The first file of each of the project's libraries that a file may name, by that name."""
    above = (project.surface(join(folder, "Cargo.toml"), Manifest) for folder in upward(dirname(path)))
    manifests = list(filter(None, above))
    if not manifests:
        return {}
    own, crates = manifests[0], {}
    for name, given in own.dependencies.items():
        shared = (manifest.shared.get(name) for manifest in manifests)
        if (file := given or next(filter(None, shared), "")) and (other := project.surface(file, Manifest)):
            crates[name] = other.root
            if other.crate not in own.dependencies:  # a library may be named otherwise than its package
                crates[other.crate] = other.root
    return {**crates, own.crate: own.root}
