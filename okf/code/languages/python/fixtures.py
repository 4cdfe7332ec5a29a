"""What pytest and unittest run for a test without the test calling it."""

from collections.abc import Iterator
from posixpath import dirname, join

from okf.code.languages.paths import upward
from okf.code.languages.python.lookup import Lookup
from okf.code.languages.python.terms import Defined, Fixture, Surface
from okf.code.languages.python.values import ANYTHING, Value, Values

_KEY = "py:fixture:"
_AROUND_METHODS = (
    *("setUp", "asyncSetUp", "setUpClass", "setUpTestData", "setup_method", "setup_class"),
    *("tearDown", "asyncTearDown", "tearDownClass", "teardown_method", "teardown_class"),
)
_AROUND_MODULES = ("setUpModule", "setup_module", "tearDownModule", "teardown_module")
_AROUND_FUNCTIONS = ("setup_function", "teardown_function")


def fixture_keys(surface: Surface) -> Iterator[str]:
    return (_KEY + name for name in surface.fixtures if "." not in name)


def find_fixture(lookup: Lookup, path: str, wanted: Fixture) -> Values:
    """The nearest fixture of that name. One that is out of sight may be a plugin's, so it is a guess."""
    for file, prefix in _places(lookup, path, wanted.owner):
        surface = lookup.surface(file)
        name = surface.fixtures.get(prefix + wanted.name)
        if name and (file, name) != (path, wanted.overriding):
            return lookup.named(file, Defined(name))
        if not name and not prefix and (imported := _imported_fixture(lookup, file, wanted.name)):
            return imported
    plugins = [
        file
        for file in lookup.project.providers(_KEY + wanted.name)
        if file != path and not file.endswith("conftest.py") and "/test_" not in "/" + file
    ]
    if len(plugins) != 1:
        return ANYTHING
    return (Value("function", plugins[0], lookup.surface(plugins[0]).fixtures[wanted.name], guessed=True),)


def _imported_fixture(lookup: Lookup, path: str, name: str) -> Values:
    return tuple(
        value
        for value in lookup.global_named(path, name) or ()
        if value.kind == "function" and value.name in lookup.surface(value.path).fixtures.values()
    )


def _places(lookup: Lookup, path: str, owner: str) -> Iterator[tuple[str, str]]:
    """Each file that a test's fixtures may be in, with the prefix of their keys there. Nearest first."""
    for cls in lookup.order(Value("class", path, owner)) if owner else ():
        if cls.kind == "class":
            yield cls.path, cls.name + "."
    yield path, ""
    for folder in upward(dirname(path)):
        conftest = join(folder, "conftest.py")
        if conftest != path and lookup.project.has(conftest):
            yield conftest, ""


def run_around(lookup: Lookup, path: str, owner: str) -> Iterator[Value]:
    """The set-up, tear-down and autouse fixtures of the tests in class `owner`, or of those in no class."""
    order = lookup.order(Value("class", path, owner)) if owner else ()
    for name in _AROUND_METHODS if owner else ():
        yield from lookup.class_member(order, name) or ()
    for name in _AROUND_MODULES if owner else _AROUND_MODULES + _AROUND_FUNCTIONS:
        if name in lookup.surface(path).definitions:
            yield Value("function", path, name)
    for file, prefix in _places(lookup, path, owner):
        for key in lookup.surface(file).autouse:
            name = key.rpartition(".")[2]
            if key == prefix + name:
                yield from find_fixture(lookup, path, Fixture(name, owner))
