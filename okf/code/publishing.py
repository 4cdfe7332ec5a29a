"""Which packages a repository publishes, and all that they offer. No manifest is ever run."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from posixpath import join

from msgspec import Struct

from okf.bundle.layout import Layout
from okf.code.analysis import Analysis
from okf.code.facts import Offer
from okf.code.languages import language_of
from okf.code.offers import Alias
from okf.code.tree import read_source
from okf.format.names import folder_of

_PYTHON_MANIFESTS = ("pyproject.toml", "setup.cfg", "setup.py")
_SOURCE_FOLDERS = ("src", "lib")
_TESTS = frozenset(
    ("test", "tests", "testing", "testdata", "__tests__", "fixtures", "__fixtures__", "conftest")
)
_NEVER_PUBLISHED = _TESTS | {"doc", "docs", "example", "examples", "benchmarks", "scripts", "setup"}
_WORD = re.compile(r"\w+")


class Packages(Struct, frozen=True):
    python: dict[str, str]  # the path of each module by its dotted name
    npm: dict[str, str]  # the name of each package by its folder


def published_packages(layout: Layout, paths: Collection[str]) -> Packages:
    """`paths` are the source files and manifests of the tree."""
    return Packages(dict(_python_modules(layout, paths)), dict(_npm_packages(layout, paths)))


def offers_of(analysis: Analysis, packages: Packages) -> list[Offer | Alias]:
    project, paths = analysis.project({}), analysis.paths()
    offers: list[Offer | Alias] = []
    if packages.python:
        from okf.code.languages.python.offers import python_offers

        offers += python_offers(project, packages.python)
    if packages.npm:
        from okf.code.languages.typescript.offers import npm_offers

        scripts = sorted(path for path in paths if language_of(path) in ("typescript", "javascript"))
        offers += npm_offers(project, packages.npm, scripts)
    with_concept = set(paths)
    return [one for one in dict.fromkeys(offers) if isinstance(one, Alias) or one.path in with_concept]


def _text(layout: Layout, path: str) -> str:
    try:
        return read_source(layout, path).decode()
    except (OSError, ValueError):
        return ""


def _npm_packages(layout: Layout, paths: Collection[str]) -> Iterator[tuple[str, str]]:
    for path in sorted(paths):
        if f"/{path}".endswith("/package.json") and _NEVER_PUBLISHED.isdisjoint(path.split("/")[:-2]):
            with suppress(ValueError, RecursionError):  # the analysis reports a broken manifest
                fields = json.loads(_text(layout, path))
                if isinstance(fields, dict) and isinstance(name := fields.get("name"), str):
                    yield folder_of(path), name


def _python_modules(layout: Layout, paths: Collection[str]) -> Iterator[tuple[str, str]]:
    """A stub comes first, so that the module beside it has the last word."""
    files = sorted((path for path in paths if language_of(path) == "python"), reverse=True)
    packages = {folder_of(path) for path in files if path.rpartition("/")[2].startswith("__init__.")}
    words: dict[str, frozenset[str]] = {}
    for path in files:
        steps = path.rpartition(".")[0].removesuffix("/__init__").split("/")
        for depth in reversed(range(len(steps))):
            home = "/".join(steps[:depth])
            if (home and home in packages) or not _NEVER_PUBLISHED.isdisjoint(steps[:depth]):
                continue
            if home not in words:
                text = " ".join(_text(layout, join(home, name)) for name in _PYTHON_MANIFESTS)
                words[home] = frozenset(_WORD.findall(f"{text} {text.replace('-', '_').lower()}"))
            if words[home]:
                yield from ((name, path) for name in _names(home, steps[depth:], words[home], packages))
                break


def _names(
    home: str, steps: Sequence[str], words: Collection[str], packages: Collection[str]
) -> Iterator[str]:
    """A module's names in the project at `home`, whose manifests hold `words`.

    Build tools each have a way to list packages, and setup.py may compute them. What they all share is
    that a package is found in the project's folder or in `src`, or else is spelt in the manifest.
    """
    top, inner = steps[0], steps[1:]
    if top in _NEVER_PUBLISHED:
        return
    is_package = join(home, top) in packages
    if inner and top in _SOURCE_FOLDERS and not is_package:
        yield ".".join(inner)
    elif is_package or top in words:
        yield ".".join(steps)
        if inner and not is_package and join(home, top, inner[0]) in packages:
            yield ".".join(inner)  # the folder may be where packages are found, and not a namespace
