"""Finds classes by what they are called, have or derive from, where no import leads to them."""

import re
from collections.abc import Iterator

from okf.code.facts import Symbol
from okf.code.languages.python.fixtures import fixture_key
from okf.code.languages.python.lookup import Lookup
from okf.code.languages.python.names import COMMON_METHODS
from okf.code.languages.python.terms import Attribute, ClassShape, Defined, Global, Item, Surface, Term
from okf.code.languages.python.values import Value, Values

# A name that more files define tells nothing, and would tie a file's resolution to all of them.
_MOST_FILES = 12
_TEST_PATH = re.compile(r"(^|/)(tests?/|test_|conftest\.py|tests\.py)|_test\.py$")


def candidate_keys(symbols: tuple[Symbol, ...], surface: Surface) -> Iterator[str]:
    for symbol in symbols:
        if symbol.type == "Method" and is_telling(name := symbol.name.rpartition(".")[2]):
            yield "py:method:" + name
    for name, shape in surface.definitions.items():
        if type(shape) is ClassShape:
            if "." not in name:
                yield "py:class:" + _plain(name)
            yield from ("py:mixin:" + base for base in _mixed_in(shape))
    yield from (fixture_key(key) for key in surface.fixtures if "." not in key)


def is_telling(method: str) -> bool:
    return method not in COMMON_METHODS and not method.endswith("__")


def _plain(name: str) -> str:
    return name.replace("_", "").lower()


def _mixed_in(shape: ClassShape) -> list[str]:
    return [_last_name(base) for base in shape.bases] if len(shape.bases) > 1 else []


def _last_name(base: Term) -> str:
    named = base.base if type(base) is Item else base
    return named.name.rpartition(".")[2] if isinstance(named, Attribute | Global | Defined) else ""


class Candidates:
    def __init__(self, lookup: Lookup) -> None:
        self._lookup = lookup
        self._in_tests = bool(_TEST_PATH.search(lookup.path))
        self._classes: dict[str, list[tuple[Value, ClassShape]]] = {}
        self._mixtures: dict[Value, list[Values]] = {}

    def called(self, name: str) -> list[Value]:
        """The classes of this name, whatever its case and underscores."""
        plain = _plain(name)
        return [cls for cls, _ in self._provided("py:class:" + plain) if _plain(cls.name) == plain]

    def defining(self, method: str) -> list[Value]:
        return [cls for cls, shape in self._provided("py:method:" + method) if method in shape.members]

    def mixtures(self, cls: Value) -> list[Values]:
        """The method resolution order of each class that has `cls` as one of several bases."""
        if cls not in self._mixtures:
            name = cls.name.rpartition(".")[2]
            derived = [
                found for found, shape in self._provided("py:mixin:" + name) if name in _mixed_in(shape)
            ]
            self._mixtures[cls] = [order for order in map(self._lookup.order, derived) if cls in order]
        return self._mixtures[cls]

    def _provided(self, key: str) -> Iterator[tuple[Value, ClassShape]]:
        """The classes of the files that provide `key`. Only tests see the classes of tests."""
        paths = self._lookup.project.providers(key)
        visible = [path for path in paths if self._in_tests or not _TEST_PATH.search(path)]
        for path in visible if len(visible) <= _MOST_FILES else ():
            if path not in self._classes:
                shapes = self._lookup.surface(path).definitions.items()
                self._classes[path] = [
                    (Value("class", path, name), shape) for name, shape in shapes if type(shape) is ClassShape
                ]
            yield from self._classes[path]
