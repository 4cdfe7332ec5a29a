"""Guesses at a method whose receiver is of unknown type. Each kind of guess is one that is usually right."""

import re
from collections.abc import Iterator

from okf.code.facts import Symbol
from okf.code.languages.python.evaluation import Evaluator
from okf.code.languages.python.fixtures import fixture_key
from okf.code.languages.python.names import COMMON_METHODS
from okf.code.languages.python.terms import ClassShape, Surface
from okf.code.languages.python.values import Value, Values, as_guesses

_MOST_FILES = 12
_TEST_PATH = re.compile(r"(^|/)(tests?/|test_|conftest\.py|tests\.py)|_test\.py$")
_SEVERAL_WORDS = re.compile(r"[a-z0-9](_[a-zA-Z]|[A-Z])")


def guess_keys(symbols: tuple[Symbol, ...], surface: Surface) -> Iterator[str]:
    for symbol in symbols:
        name = symbol.name.rpartition(".")[2]
        if symbol.type == "Method" and _is_telling(name):
            yield "py:method:" + name
        elif symbol.type in ("Class", "Interface") and name == symbol.name:
            yield "py:class:" + _plain(name)
    yield from (fixture_key(key) for key in surface.fixtures if "." not in key)


def _is_telling(name: str) -> bool:
    return name not in COMMON_METHODS and not name.endswith("__")


def _plain(name: str) -> str:
    return name.replace("_", "").lower()


class Guesser:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._in_tests = bool(_TEST_PATH.search(evaluator.path))
        self._by_method: dict[str, Values] = {}

    def methods(self, receiver: str, name: str) -> Values:
        """What `receiver.name` probably is, where only the spelling of `receiver` is known."""
        if not _is_telling(name):
            return ()
        if name not in self._by_method:
            self._by_method[name] = self._only_family(name)
        return as_guesses(self._named_after(receiver, name) or self._by_method[name])

    def _visible(self, key: str) -> list[str]:
        """Code that is under test never calls its tests' classes."""
        paths = self._evaluator.project.providers(key)
        return [path for path in paths if self._in_tests or not _TEST_PATH.search(path)]

    def _named_after(self, receiver: str, name: str) -> Values:
        """`cart.total()` is `Cart.total`, if there is one class of that name that has it."""
        plain = _plain(receiver)
        paths = self._visible("py:class:" + plain) if len(plain) > 2 else []
        methods = {
            (method.path, method.name): method
            for path in (paths if len(paths) <= _MOST_FILES else ())
            for defined, shape in self._evaluator.surface(path).definitions.items()
            if type(shape) is ClassShape and _plain(defined) == plain
            for method in self._evaluator.member(Value("instance", path, defined), name)
            if method.kind == "function"
        }
        return tuple(methods.values()) if len(methods) == 1 else ()

    def _only_family(self, name: str) -> Values:
        """The one method of that name, not counting its overrides."""
        paths = self._visible("py:method:" + name)
        if len(paths) > _MOST_FILES or not (_SEVERAL_WORDS.search(name) or self._evaluator.path in paths):
            return ()
        classes = {
            Value("class", path, defined): None
            for path in paths
            for defined, shape in self._evaluator.surface(path).definitions.items()
            if type(shape) is ClassShape and name in shape.members
        }
        roots = [cls for cls in classes if classes.keys().isdisjoint(self._evaluator.order(cls)[1:])]
        if len(roots) != 1:
            return ()
        return tuple(method for method in self._evaluator.member(roots[0], name) if method.kind == "function")
