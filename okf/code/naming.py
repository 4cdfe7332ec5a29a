"""Where in the bundle each source file and symbol has its concept."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from zlib import crc32

from okf.bundle.catalogs import symbol_folder
from okf.format.names import ConceptId, fold
from okf.format.portable import portable, portable_stem

_portable = lru_cache(maxsize=1 << 16)(portable)


def clashing(names: Iterable[str]) -> list[str]:
    """Those of the names that a case-insensitive disk could not tell from another."""
    folded = {name: fold(name) for name in names}
    counts = Counter(folded.values())
    return [name for name, key in folded.items() if counts[key] > 1]


class Naming:
    """Ids depend on a name alone, but for the few that clash with another."""

    def __init__(
        self, code_dir: str, paths: Collection[str], symbol_clashes: Mapping[str, Collection[str]]
    ) -> None:
        self._code_dir = code_dir
        self._symbol_clashes = symbol_clashes
        self._clashes = _clashing_paths(paths)
        self._folders = {"": code_dir}
        self._files: dict[str, ConceptId] = {}
        self._symbols: dict[tuple[str, str], ConceptId] = {}

    @property
    def digest(self) -> int:
        """Changes when an id may change for another reason than its own name."""
        symbols = sorted((path, sorted(names)) for path, names in self._symbol_clashes.items())
        return crc32(repr((self._code_dir, sorted(self._clashes), symbols)).encode())

    def file(self, path: str) -> ConceptId:
        if path not in self._files:
            folder, _, name = path.rpartition("/")
            stem, _, ending = name.rpartition(".")
            safe = _portable(stem, clashes=path in self._clashes)
            self._files[path] = f"{self._folder(folder)}/{safe}.{ending}"
        return self._files[path]

    def concept(self, path: str, name: str) -> ConceptId:
        """The concept of a symbol, or of the file if `name` is empty."""
        if not name:
            return self.file(path)
        if not (concept := self._symbols.get((path, name))):
            stem = portable_stem(name, clashes=name in self._symbol_clashes.get(path, ()))
            concept = self._symbols[path, name] = f"{symbol_folder(self.file(path))}/{stem}"
        return concept

    def folders(self, path: str) -> tuple[str, str]:
        """The two folders of the bundle that hold a file's concepts."""
        file = self.file(path)
        return file.rpartition("/")[0], symbol_folder(file)

    def _folder(self, folder: str) -> str:
        if folder not in self._folders:
            above, _, name = folder.rpartition("/")
            safe = _portable(name, clashes=folder in self._clashes or name.lower() == "index.md")
            self._folders[folder] = f"{self._folder(above)}/{safe}"
        return self._folders[folder]


def _clashing_paths(paths: Collection[str]) -> set[str]:
    """Files and folders that want the same place. A file wants two: its concept, and its symbols' folder."""
    folders: set[str] = set()
    for path in paths:
        while (path := path.rpartition("/")[0]) and path not in folders:
            folders.add(path)
    claims = [(folder, folder) for folder in folders]
    claims += [(place, path) for path in paths for place in (path + ".md", symbol_folder(path))]
    # Only the last part is folded: two folders that clash are parted, and so is all that they hold.
    keyed = [((place.rpartition("/")[0], fold(place.rpartition("/")[2])), owner) for place, owner in claims]
    counts = Counter(key for key, _ in keyed)
    return {owner for key, owner in keyed if counts[key] > 1}
