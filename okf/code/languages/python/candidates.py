"""Finds classes by what they are called, have or derive from, where no import leads to them."""

from collections.abc import Iterator, Sequence

from okf.code.languages.paths import may_hold_tests
from okf.code.languages.python.lookup import Lookup
from okf.code.languages.python.names import COMMON_METHODS
from okf.code.languages.python.terms import Attribute, ClassShape, Defined, Getter, Global, Item, Shape, Term
from okf.code.languages.python.values import Value, Values

# A name that more files define tells nothing, and would tie a file's resolution to all of them.
_MOST_FILES = 12
_MOST_CLASSES = 60


def classes_by_key(definitions: dict[str, Shape]) -> dict[str, list[str]]:
    index: dict[str, list[str]] = {}
    for name, shape in definitions.items():
        if type(shape) is ClassShape:
            for key in dict.fromkeys(_keys(name, shape)):
                index.setdefault(key, []).append(name)
    return index


def _keys(name: str, shape: ClassShape) -> Iterator[str]:
    yield "py:class:" + _plain(name)
    for member, term in shape.members.items():
        if type(term) in (Defined, Getter):
            if is_telling(member):
                yield "py:method:" + member
        elif "_" in member:
            yield "py:data:" + member
    yield from (
        "py:data:" + field for field in shape.attributes if "_" in field and field not in shape.members
    )
    if len(shape.bases) > 1:
        yield from ("py:mixin:" + _last_name(base) for base in shape.bases)


def is_telling(method: str) -> bool:
    return method not in COMMON_METHODS and not method.endswith("__") and not method.startswith("test")


def _plain(name: str) -> str:
    return name.replace("_", "").lower()


def _last_name(base: Term) -> str:
    named = base.base if type(base) is Item else base
    return named.name.rpartition(".")[2] if isinstance(named, Attribute | Global | Defined) else ""


class Candidates:
    def __init__(self, lookup: Lookup) -> None:
        self._lookup = lookup
        self._in_tests = may_hold_tests(lookup.path)

    def called(self, name: str) -> list[Value]:
        """The classes of this name, whatever its case and underscores."""
        return self._provided("py:class:" + _plain(name))

    def defining(self, method: str) -> list[Value]:
        return self._provided("py:method:" + method)

    def is_data(self, name: str) -> bool:
        """Whether some class has a plain attribute of this name, which has an underscore."""
        return bool(self._visible("py:data:" + name))

    def mixtures(self, cls: Value) -> list[Values]:
        """The method resolution order of each class that has `cls` as one of several bases."""
        derived = self._provided("py:mixin:" + cls.name.rpartition(".")[2])
        return [order for order in map(self._lookup.order, derived) if cls in order]

    def _provided(self, key: str) -> list[Value]:
        paths = self._visible(key)
        if len(paths) > _MOST_FILES:
            return []
        names = [(path, name) for path in paths for name in self._lookup.surface(path).classes[key]]
        return [Value("class", *found) for found in names] if len(names) <= _MOST_CLASSES else []

    def _visible(self, key: str) -> Sequence[str]:
        """Only tests see the classes of tests."""
        paths = self._lookup.project.providers(key)
        return paths if self._in_tests else [path for path in paths if not may_hold_tests(path)]
