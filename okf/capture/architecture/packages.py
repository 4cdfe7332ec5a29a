"""Package manifests. Only the repository's own packages become concepts; outside ones are listed by name."""

import re
import tomllib
from collections.abc import Callable, Iterable
from configparser import ConfigParser
from configparser import Error as ConfigError
from posixpath import basename, dirname
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError, fromstring

import msgspec

from okf.capture.harvest import Fact, Harvest
from okf.capture.inputs import Inputs, UnusableError
from okf.capture.shapes import Table, items, strings, table, text
from okf.format.markdown import code_span, prose

_REQUIREMENT = re.compile(r"[A-Za-z0-9][\w.-]*")
_GO_MODULE = re.compile(r'^\s*module\s+"?([^\s"]+)', re.MULTILINE)
_GO_REQUIRED = re.compile(
    r"^[ \t]*(?:require[ \t]+)?([^\s/]+\S*)[ \t]+v\d\S*[ \t]*(?://(?! indirect).*)?$", re.MULTILINE
)
_SETUP_NAME = re.compile(r"""\bname\s*=\s*['"]([\w.-]+)['"]""")
_SETUP_REQUIRES = re.compile(r"install_requires\s*=\s*\[(.*?)\]\s*[,)]", re.DOTALL)


class _Manifest(NamedTuple):
    ecosystem: str
    name: str
    description: str
    needs: list[str]
    prefix: str = ""  # what others write before its name: Maven's group


def _python_names(requirements: Iterable[str]) -> list[str]:
    return [found[0] for line in requirements if (found := _REQUIREMENT.match(line.strip()))]


def _pyproject(source: str) -> _Manifest:
    file = tomllib.loads(source)
    project = table(file, "project") or table(file, "tool", "poetry")
    listed = [items(project, "dependencies"), table(project, "optional-dependencies")]
    poetry = table(file, "tool", "poetry")
    listed += [items(scope, "dependencies") for scope in (poetry, *table(poetry, "group").values())]
    groups = table(file, "dependency-groups")
    listed += [[need for name in groups for need in items(groups, name) if isinstance(need, str)]]
    needs = [name for name in _python_names(strings(listed)) if name != "python"]
    return _Manifest("python", text(project, "name"), text(project, "description"), needs)


def _setup_cfg(source: str) -> _Manifest:
    file = ConfigParser(interpolation=None)
    try:
        file.read_string(source)
    except ConfigError:  # its message quotes the file, which may hold a secret
        raise UnusableError("not a valid INI file") from None
    needs = _python_names(file.get("options", "install_requires", fallback="").splitlines())
    name, description = (file.get("metadata", key, fallback="") for key in ("name", "description"))
    return _Manifest("python", name, description, needs)


def _setup_py(source: str) -> _Manifest:
    """Only what is written out in it, since it is never run."""
    name = _SETUP_NAME.search(source.partition("setup(")[2])
    listed = "".join(_SETUP_REQUIRES.findall(source)[:1])
    return _Manifest("python", name[1] if name else "", "", _python_names(re.split("['\"]", listed)[1::2]))


def _npm(source: str) -> _Manifest:
    file = msgspec.json.decode(source, type=Table)
    kinds = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
    return _Manifest(
        "npm", text(file, "name"), text(file, "description"), [n for k in kinds for n in table(file, k)]
    )


def _go(source: str) -> _Manifest:
    module = _GO_MODULE.search(source)
    return _Manifest("go", module[1] if module else "", "", _GO_REQUIRED.findall(source))


def _cargo(source: str) -> _Manifest:
    file = tomllib.loads(source)
    kinds = ("dependencies", "dev-dependencies", "build-dependencies")
    scopes = [file, *table(file, "target").values()]
    needs = [text(how, "package") or name for s in scopes for k in kinds for name, how in table(s, k).items()]
    return _Manifest("cargo", text(file, "package", "name"), text(file, "package", "description"), needs)


def _maven(source: str) -> _Manifest:
    root = fromstring(source)
    needs = [*root.findall("{*}dependencies/{*}dependency"), *root.findall("{*}parent")]
    group = _child(root, "groupId") or _child(root, "parent/{*}groupId")
    groups = [_child(need, "groupId") for need in needs]
    names = [
        f"{group if other.startswith('${') else other or group}:{_child(need, 'artifactId')}"
        for need, other in zip(needs, groups, strict=True)
    ]
    return _Manifest("maven", _child(root, "artifactId"), _child(root, "description"), names, f"{group}:")


def _child(element: Element, name: str) -> str:
    return element.findtext("{*}" + name, "").strip()


_READERS: dict[str, Callable[[str], _Manifest]] = {
    "pyproject.toml": _pyproject,
    "setup.cfg": _setup_cfg,
    "setup.py": _setup_py,
    "package.json": _npm,
    "go.mod": _go,
    "Cargo.toml": _cargo,
    "pom.xml": _maven,
}
FILES = tuple(_READERS)


def read(inputs: Inputs, harvest: Harvest) -> None:
    found: dict[Fact, _Manifest] = {}
    for path in inputs.matching(*FILES):
        with harvest.reading(path, ParseError, KeyError):
            manifest = _READERS[basename(path)](inputs.text(path))
            if manifest.name:
                fact = _package(harvest, path, manifest, found)
                earlier = found.get(fact, manifest._replace(needs=[]))
                found[fact] = earlier._replace(needs=earlier.needs + manifest.needs)
    by_name: dict[tuple[str, str], list[Fact]] = {}
    for fact, manifest in found.items():
        by_name.setdefault(_name(manifest, manifest.prefix + manifest.name), []).append(fact)
    for fact, manifest in found.items():
        fact.description, fact.fields = manifest.description, {"ecosystem": manifest.ecosystem}
        fact.tie("contains", inputs.code(dirname(fact.source)))
        outside = []
        for need in dict.fromkeys(filter(None, manifest.needs)):
            own = by_name.get(_name(manifest, need), [])
            fact.tie("depends_on_package", own[0] if len(own) == 1 else None)
            outside += [code_span(need)] * (not own)
        fact.body = prose(manifest.description)
        if outside:
            fact.body += f"\n\nFrom outside it needs {', '.join(outside)}."


def _package(harvest: Harvest, path: str, manifest: _Manifest, found: dict[Fact, _Manifest]) -> Fact:
    """Manifests of one name in one folder are one package, unless they are of different ecosystems."""
    folder = dirname(path)
    key = folder if basename(folder) == manifest.name else f"{folder} {manifest.name}".strip()
    fact = harvest.fact("architecture:Package", manifest.name, path, key=key)
    if found.get(fact, manifest).ecosystem == manifest.ecosystem:
        return fact
    return harvest.fact(fact.type, manifest.name, path, key=f"{key} {manifest.ecosystem}")


def _name(manifest: _Manifest, name: str) -> tuple[str, str]:
    is_python = manifest.ecosystem == "python"
    return manifest.ecosystem, re.sub(r"[-_.]+", "-", name).lower() if is_python else name
