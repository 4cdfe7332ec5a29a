"""Works out what terms are, across files."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from okf.code.languages.python import terms
from okf.code.languages.python.fixtures import find_fixture
from okf.code.languages.python.lookup import DEEPEST
from okf.code.languages.python.names import BUILTINS
from okf.code.languages.python.objects import Objects
from okf.code.languages.python.terms import ClassShape, ConstantShape, FunctionShape, Shape, Term
from okf.code.languages.python.values import (
    ANYTHING,
    FOREIGN,
    INSTANCES,
    Value,
    Values,
    joined,
)
from okf.code.project import Project


class Evaluator(Objects):
    def __init__(self, project: Project, path: str, nested: dict[str, Shape]) -> None:
        super().__init__(project, path, nested)
        self._named: dict[tuple[str, Term], Values] = {}

    def named(self, path: str, term: Term) -> Values:
        key = (path, term)
        values = self._named.get(key)
        if values is None:
            values = self._named[key] = ANYTHING  # what a term is while it depends on itself
            if self.depth < DEEPEST:
                self.depth += 1
                values = self._named[key] = _RULES[type(term)](self, path, term)
                self.depth -= 1
        return values

    def evaluate(self, path: str, term: Term) -> Values:
        return self.settled(self.named(path, term))


def _defined(evaluator: Evaluator, path: str, term: terms.Defined) -> Values:
    shape = evaluator.shape(path, term.name)
    if isinstance(shape, FunctionShape):
        return (Value("property" if shape.is_property else "function", path, term.name),)
    if isinstance(shape, ConstantShape):
        return (Value("alias" if shape.is_alias else "constant", path, term.name),)
    return (Value("class", path, term.name),) if isinstance(shape, ClassShape) else ANYTHING


def _global(evaluator: Evaluator, path: str, term: terms.Global) -> Values:
    found = evaluator.global_named(path, term.name)
    if term.name in BUILTINS and (found is None or found is FOREIGN):
        return (Value("outside", name=term.name),)
    return ANYTHING if found is None else found


def _attribute(evaluator: Evaluator, path: str, term: terms.Attribute) -> Values:
    holders = evaluator.evaluate(path, term.base) or ANYTHING
    if len(holders) == 1 and not holders[0].guessed:
        return evaluator.member(holders[0], term.name)
    for holder in holders:
        if holder.kind in INSTANCES and evaluator.class_member(evaluator.order(holder), term.name) is None:
            return ANYTHING  # part of a union lacks the member, so the code may mean a class derived from it
    return evaluator.each(holders, lambda holder: evaluator.member(holder, term.name))


def _class_of(value: Value) -> Values:
    if value.kind in INSTANCES:  # `parts` marks `cls`, whose instances are `self`
        return (Value("class", value.path, value.name, ((),) if value.kind == "self" else ()),)
    return FOREIGN if value.kind == "outside" else ANYTHING


def _collection(evaluator: Evaluator, path: str, term: terms.Collection) -> Values:
    return (Value(term.layout, parts=tuple(evaluator.evaluate(path, item) for item in term.items)),)


def _getter(evaluator: Evaluator, path: str, term: terms.Getter) -> Values:
    functions = [value for value in evaluator.named(path, term.function) if value.kind == "function"]
    return tuple(replace(function, kind="property") for function in functions) or ANYTHING


_RULES: dict[type, Callable[[Evaluator, str, Any], Values]] = {
    terms.Unknown: lambda _, path, term: ANYTHING,
    terms.Outside: lambda _, path, term: (Value("outside", name=term.name),),
    terms.Global: _global,
    terms.Defined: _defined,
    terms.Module: lambda by, path, term: (by.modules.find(path, term.name),),
    terms.Attribute: _attribute,
    terms.Call: lambda by, path, term: by.each(by.evaluate(path, term.callee), by.called),
    terms.Instance: lambda by, path, term: by.each(by.evaluate(path, term.of), by.instance_of),
    terms.ClassOf: lambda by, path, term: by.each(by.evaluate(path, term.value), _class_of),
    terms.Receiver: lambda _, path, term: (Value("self", path, term.owner),),
    terms.Super: lambda _, path, term: (Value("super", path, term.owner),),
    terms.Item: lambda by, path, term: by.each(
        by.evaluate(path, term.base), lambda of: by.item(of, term.position)
    ),
    terms.Element: lambda by, path, term: by.each(by.evaluate(path, term.base), by.element),
    terms.Entered: lambda by, path, term: by.each(by.evaluate(path, term.base), by.entered),
    terms.Collection: _collection,
    terms.Either: lambda by, path, term: joined([by.named(path, option) for option in term.options]),
    terms.Fixture: find_fixture,
    terms.Getter: _getter,
}
