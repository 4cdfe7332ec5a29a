"""Which file an import means.

No search path is configured. A folder counts as one if it is not itself a package; those above the
importer come first, as they do for scripts and for pytest.
"""

from collections.abc import Iterator
from posixpath import basename, commonpath, dirname, join, splitext

from okf.code.languages.python.names import STANDARD_MODULES
from okf.code.languages.python.values import Value
from okf.code.project import Project

_ENDINGS = ("/__init__.py", ".py", "/__init__.pyi", ".pyi")
_SOURCE_FOLDERS = ("src", "lib")


def module_keys(path: str) -> Iterator[str]:
    """A key for each dotted name that the file would have under some search path."""
    names: list[str] = []
    for name in reversed(_stem(path).split("/")):
        if not name.isidentifier():
            return
        names.append(name)
        yield "py:module:" + ".".join(reversed(names))


def _stem(path: str) -> str:
    stem = splitext(path)[0]
    return dirname(stem) if basename(stem) == "__init__" else stem


def package_folder(path: str) -> str | None:
    return dirname(path) if splitext(basename(path))[0] == "__init__" else None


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
        ranked = sorted(
            (rank, path)
            for path in self._project.providers("py:module:" + name)
            if (rank := self._rank(importer, name, path)) and not (is_standard and rank[0])
        )
        if not ranked:
            return Value("outside", name=name) if is_standard else Value("unfound", importer, name)
        (best, path), *others = ranked
        if any(rank == best for rank, _ in others):
            return Value("unknown")
        return Value("module", path, guessed=best[0] == 2)

    def _rank(self, importer: str, name: str, path: str) -> tuple[int, int, int] | None:
        """Lower is likelier. First comes 0 for a root above the importer, 1 for another and 2 for a guess."""
        root = _stem(path)[: -len(name)]
        top = name.partition(".")[0]
        is_source_folder = basename(root[:-1]) in _SOURCE_FOLDERS
        is_above = importer.startswith(root)
        in_package = root and self._project.has(root + "__init__.py")
        if path == importer and "." not in name and package_folder(path) is None:
            return None
        if in_package and not is_source_folder:
            tier = 2 if is_above and ("." in name or basename(root[:-1]).startswith("test")) else None
        elif is_above:
            tier = 0
        elif is_source_folder or self._project.has(f"{root}{top}/__init__.py") or "." in name:
            tier = 1 if is_source_folder or not self._is_test_data(root, importer) else 2
        else:
            tier = None if self._is_test_data(root, importer) else 2
        shared = len(commonpath([root, importer]))
        ending = next(number for number, ending in enumerate(_ENDINGS) if ("/" + path).endswith(ending))
        return None if tier is None else (tier, -shared, ending)

    @staticmethod
    def _is_test_data(root: str, importer: str) -> bool:
        return "test" in root and "test" not in importer
