"""What one Python file takes from libraries, by the names under which they would offer it."""

from collections.abc import Iterator

from okf.code.facts import CodeBasis, CodeRel, Want
from okf.code.languages.python.evaluation import Evaluator
from okf.code.languages.python.terms import Attribute, ClassShape, FunctionShape, Global, Site, Term, Uses
from okf.code.languages.python.values import FOREIGN, MAYBE_FOREIGN, Value, Values

SYMBOL, MODULE = "py:", "py-module:"

_RELS: dict[str, CodeRel] = {"read": "references", "call": "calls", "implicit": "calls"}
_OBJECTS = frozenset(("class", "instance", "self", "super"))
_MAYBE_WANTED = frozenset(("unfound", "outside", "class"))
_Use = tuple[CodeRel, tuple[str, ...], CodeBasis]


def wants_of(evaluator: Evaluator, uses: Uses) -> tuple[Want, ...]:
    used = {
        number: found
        for number, site in enumerate(uses.sites)
        if site.mode in _RELS and (found := _at_site(evaluator, site))
    }
    wants = list(_imports(evaluator, uses))
    for owner, numbers in uses.owners.items():
        found = list(_from_bases(evaluator, owner))
        for number in filter(used.__contains__, numbers):
            found += used[number]
        if found:
            wants += [Want(owner, *use) for use in dict.fromkeys(found)]
    return tuple(wants)


def _is_library(value: Value) -> bool:
    return value.kind == "unfound" and not value.name.startswith("/")


def _imports(evaluator: Evaluator, uses: Uses) -> Iterator[Want]:
    """`from a import b` imports the module `a.b` if there is one, and else `a`."""
    for imported in uses.imports:
        module = evaluator.modules.find(evaluator.path, imported.module)
        below = evaluator.modules.below(module, imported.name) if imported.name else module
        if _is_library(module) and below and _is_library(below):
            yield Want("", "imports", tuple(dict.fromkeys((MODULE + below.name, MODULE + module.name))))


def _at_site(evaluator: Evaluator, site: Site) -> list[_Use]:
    rel, named = _RELS[site.mode], evaluator.named(evaluator.path, site.term)
    found: list[_Use] = []
    for value in evaluator.settled(named) if rel == "calls" else named:
        if value.kind in _MAYBE_WANTED:
            found += [use for use in _uses_of(evaluator, rel, site.term, value) if use[1]]
    return found


def _uses_of(evaluator: Evaluator, rel: CodeRel, term: Term, value: Value) -> Iterator[_Use]:
    basis: CodeBasis = "inferred" if value.guessed else "resolved"
    if _is_library(value):
        yield rel, (SYMBOL + value.name,), basis
        if rel == "calls":
            yield rel, (f"{SYMBOL}{value.name}.__init__",), basis
    elif value.kind == "outside" and value.path and value.name:
        yield rel, (SYMBOL + value.path,), basis
    elif value.kind == "outside" and not value.name:
        yield from ((rel, names, "resolved") for names in _unnamed(evaluator, term, value))
    elif value.kind == "class" and rel == "calls" and evaluator.member(value, "__init__") == MAYBE_FOREIGN:
        yield rel, _inherited(evaluator.order(value), "__init__"), basis


def _unnamed(evaluator: Evaluator, term: Term, value: Value) -> Iterator[tuple[str, ...]]:
    """A member that a library's base class supplies, or a name that `import *` does."""
    if type(term) is Attribute and value == MAYBE_FOREIGN[0]:
        for holder in evaluator.evaluate(evaluator.path, term.base):
            if holder.kind in _OBJECTS:
                yield _inherited(evaluator.order(holder), term.name)
    elif type(term) is Global and value == FOREIGN[0]:
        stars = [evaluator.modules.find(evaluator.path, s) for s in evaluator.surface(evaluator.path).stars]
        yield _inherited(tuple(reversed(stars)), term.name)


def _inherited(holders: Values, name: str) -> tuple[str, ...]:
    return tuple(f"{SYMBOL}{holder.name}.{name}" for holder in holders if _is_library(holder))


def _from_bases(evaluator: Evaluator, name: str) -> Iterator[_Use]:
    shape = evaluator.shape(evaluator.path, name)
    owner, _, short = name.rpartition(".")
    if type(shape) is ClassShape:
        for base in filter(_is_library, evaluator.bases(Value("class", evaluator.path, name))):
            yield "inherits", (SYMBOL + base.name,), "resolved"
    elif type(shape) is FunctionShape and owner and short not in ("__init__", "__new__"):
        above = evaluator.order(Value("class", evaluator.path, owner))[1:]
        if (names := _inherited(above, short)) and evaluator.class_member(above, short) == MAYBE_FOREIGN:
            yield "overrides", names, "resolved"
