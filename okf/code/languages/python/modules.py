"""Which file an import means.

No search path is configured. A folder counts as one if it is not itself a package; those above the
importer come first, as they do for scripts and for pytest.
"""

from collections.abc import Iterator
from enum import IntEnum
from posixpath import commonpath, join

from okf.code.languages.python.names import STANDARD_MODULES
from okf.code.languages.python.values import Value
from okf.code.project import Project

_ENDINGS = ("/__init__.py", ".py", "/__init__.pyi", ".pyi")
_SOURCE_FOLDERS = ("src", "lib")


class _Fit(IntEnum):
    ABOVE = 0
    BESIDE = 1  # another package of the same repository
    GUESSED = 2
    NONE = 3


def module_keys(path: str) -> Iterator[str]:
    """A key for each dotted name that the file would have under some search path."""
    names: list[str] = []
    for name in reversed(_stem(path).split("/")):
        if not name.isidentifier():
            return
        names.append(name)
        yield "py:module:" + ".".join(reversed(names))


def _stem(path: str) -> str:
    stem = path.rpartition(".")[0]
    return "" if stem == "__init__" else stem.removesuffix("/__init__")


def package_folder(path: str) -> str | None:
    folder, _, name = path.rpartition("/")
    return folder if name in ("__init__.py", "__init__.pyi") else None


class Modules:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._found: dict[tuple[str, str], Value] = {}

    def find(self, importer: str, name: str) -> Value:
        """The module that a `Module` term means in `importer`."""
        key = (importer, name)
        if key not in self._found:
            self._found[key] = self._at(name) if name.startswith("/") else self._named(importer, name)
        return self._found[key]

    def below(self, package: Value, name: str) -> Value | None:
        """A submodule of a package or of an unfound module."""
        if package.kind == "unfound":
            is_path = package.name.startswith("/")
            return self.find(package.path, join(package.name, name) if is_path else f"{package.name}.{name}")
        folder = package_folder(package.path)
        return None if folder is None else self.find("", join("/", folder, name))

    def _at(self, name: str) -> Value:
        for ending in _ENDINGS:
            path = (name + ending).lstrip("/")
            if self._project.has(path):
                return Value("module", path)
        return Value("unfound", "", name)

    def _named(self, importer: str, name: str) -> Value:
        top = name.partition(".")[0]
        is_standard = top in STANDARD_MODULES
        if is_standard and name != top and self.find(importer, top).kind == "outside":
            return Value("outside", name=name)
        worst = _Fit.ABOVE if is_standard else _Fit.GUESSED
        fits = {
            path: fit
            for path in self._project.providers("py:module:" + name)
            if (fit := self._fit(importer, name, path)) <= worst
        }
        if not fits:
            return Value("outside", name=name) if is_standard else Value("unfound", importer, name)
        best = min(fits.values())
        path, *rivals = (path for path, fit in fits.items() if fit is best)
        if rivals:
            ranks = {path: _distance(importer, name, path) for path in (path, *rivals)}
            path, second, *_ = sorted(ranks, key=ranks.__getitem__)
            if ranks[path] == ranks[second]:
                return Value("unknown")
        return Value("module", path, guessed=best is _Fit.GUESSED)

    def _fit(self, importer: str, name: str, path: str) -> _Fit:
        """How likely it is that the folder from which `path` is called `name` is on the search path."""
        root = _stem(path)[: -len(name)]
        folder = root[:-1].rpartition("/")[2]
        is_above, is_dotted = importer.startswith(root), "." in name
        if path == importer and not is_dotted and package_folder(path) is None:
            return _Fit.NONE  # `redis.py` does not import itself
        if folder in _SOURCE_FOLDERS:
            return _Fit.ABOVE if is_above else _Fit.BESIDE
        if root and self._project.has(root + "__init__.py"):
            return _Fit.GUESSED if is_above and (is_dotted or folder.startswith("test")) else _Fit.NONE
        if is_above:
            return _Fit.ABOVE
        if "test" in root and "test" not in importer:
            return _Fit.NONE
        return _Fit.BESIDE if is_dotted or package_folder(path) is not None else _Fit.GUESSED


def _distance(importer: str, name: str, path: str) -> tuple[int, int]:
    """Lower for a root that shares more folders with the importer, then as Python and checkers prefer."""
    shared = commonpath([_stem(path)[: -len(name)], importer])
    return -len(shared), next(number for number, ending in enumerate(_ENDINGS) if path.endswith(ending))
