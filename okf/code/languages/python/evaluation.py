"""Works out what terms are, across files."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from okf.code.languages.python import terms
from okf.code.languages.python.fixtures import find_fixture
from okf.code.languages.python.lookup import DEEPEST, Lookup
from okf.code.languages.python.names import BUILTINS, PASSING_ON
from okf.code.languages.python.terms import ClassShape, ConstantShape, FunctionShape, Shape, Term
from okf.code.languages.python.values import (
    ANYTHING,
    CONTAINERS,
    FOREIGN,
    INSTANCES,
    Value,
    Values,
    as_guesses,
    joined,
    sequence,
)
from okf.code.project import Project

_INDIRECT = frozenset(("constant", "property"))


class Evaluator(Lookup):
    def __init__(self, project: Project, path: str, nested: dict[str, Shape]) -> None:
        super().__init__(project, path, nested)
        self._named: dict[tuple[str, Term], Values] = {}
        self._members: dict[tuple[Value, str], Values] = {}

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

    def settled(self, values: Values) -> Values:
        """With constants and properties replaced by what they hold."""
        for value in values:
            if value.kind in _INDIRECT:
                return self.each(values, self._held)
        return values

    def each(self, values: Values, step: Callable[[Value], Values]) -> Values:
        """Take every value one step further. What follows from a guess is a guess."""
        if len(values) == 1 and not values[0].guessed:
            return step(values[0])
        return joined([as_guesses(step(value)) if value.guessed else step(value) for value in values])

    def _held(self, value: Value) -> Values:
        if value.kind not in _INDIRECT:
            return (value,)
        if self.depth >= DEEPEST:
            return ANYTHING
        key = (value, "")
        if key not in self._members:
            self._members[key] = ANYTHING
            self.depth += 1
            self._members[key] = self._result(value)
            self.depth -= 1
        return self._members[key]

    def _result(self, value: Value) -> Values:
        """What a function or property returns, or a constant or alias holds."""
        shape = self.shape(value.path, value.name)
        if isinstance(shape, ConstantShape):
            return self.evaluate(value.path, shape.value)
        results = self.evaluate(value.path, shape.returns) if isinstance(shape, FunctionShape) else ANYTHING
        if value.parts:
            return joined([value.parts[0] if result.kind == "self" else (result,) for result in results])
        return results

    def member(self, holder: Value, name: str) -> Values:
        key = (holder, name)
        if key not in self._members:
            self._members[key] = self._member(holder, name)
        return self._members[key]

    def _member(self, holder: Value, name: str) -> Values:
        kind = holder.kind
        if kind in INSTANCES or kind in ("class", "super"):
            found = self.class_member(self.order(holder)[kind == "super" :], name)
            if found is None:
                return FOREIGN if name.startswith("__") else ANYTHING
            receiver = (
                holder
                if kind in INSTANCES
                else Value("self" if kind == "super" else "instance", holder.path, holder.name)
            )
            return joined([self._bound(value, receiver) for value in found])
        if kind in ("module", "unfound"):
            return self.module_member(holder, name)
        if kind == "outside" or kind in CONTAINERS:
            return (Value("outside", name=name, parts=((holder,),) if holder.kind in CONTAINERS else ()),)
        return ANYTHING

    def _bound(self, member: Value, receiver: Value) -> Values:
        if member.kind in ("function", "property") and not member.parts:
            return (Value(member.kind, member.path, member.name, ((receiver,),), member.guessed),)
        return (member,)

    def called(self, callee: Value) -> Values:
        """What a call gives."""
        match callee.kind:
            case "function":
                return self._result(callee)
            case "class":
                return (Value("self" if callee.parts else "instance", callee.path, callee.name),)
            case "instance" | "self":
                return self._method_result(callee, "__call__")
            case "outside" if callee.parts:
                return _container_result(callee.parts[0][0], callee.name)
            case "outside" | "unfound" if not callee.name.startswith("/"):
                return ANYTHING if callee.name.rpartition(".")[2] in PASSING_ON else FOREIGN
        return ANYTHING

    def _method_result(self, holder: Value, *names: str) -> Values:
        """What the first of these methods that the project defines for `holder` gives."""
        for name in names if holder.kind in INSTANCES else ():
            methods = tuple(method for method in self.member(holder, name) if method.kind == "function")
            if methods:
                return self.each(methods, self._result)
        return ANYTHING

    def instance_of(self, cls: Value) -> Values:
        if cls.kind == "class":
            return (Value("instance", cls.path, cls.name),)
        if cls.kind == "alias":
            return self._held(replace(cls, kind="constant"))
        return FOREIGN if cls.kind in ("outside", "unfound") and not cls.name.startswith("/") else ANYTHING

    def element(self, holder: Value) -> Values:
        if holder.kind in CONTAINERS:
            return joined(list(holder.parts)) if holder.kind == "record" else holder.parts[0]
        iterators = self._method_result(holder, "__iter__", "__aiter__")
        return joined(
            [
                iterator.parts[0]
                if iterator.kind == "sequence"
                else self._method_result(iterator, "__next__")
                for iterator in iterators
            ]
        )

    def item(self, holder: Value, position: int) -> Values:
        if holder.kind == "record" and 0 <= position < len(holder.parts):
            return holder.parts[position]
        if holder.kind in CONTAINERS:
            return holder.parts[1] if holder.kind == "mapping" else self.element(holder)
        is_generic = holder.kind in ("class", "alias") or (
            holder.kind in ("outside", "unfound") and _is_class_name(holder.name)
        )
        return (holder,) if is_generic else self._method_result(holder, "__getitem__")

    def entered(self, manager: Value) -> Values:
        if manager.kind == "sequence":  # a generator under `@contextmanager`
            return manager.parts[0]
        return (
            FOREIGN if manager.kind == "outside" else self._method_result(manager, "__enter__", "__aenter__")
        )


def _is_class_name(dotted: str) -> bool:
    name = dotted.rpartition(".")[2]
    return name in ("dict", "list", "set", "tuple") or (name[:1].isupper() and not name.isupper())


def _container_result(container: Value, method: str) -> Values:
    if method in ("get", "pop", "popleft", "setdefault"):
        return container.parts[-1]
    if method == "items":
        return sequence((Value("record", parts=container.parts),))
    if method in ("keys", "values"):
        return sequence(container.parts[0 if method == "keys" else -1])
    return (container,) if method in ("copy", "__add__", "__or__", "__and__", "__sub__") else FOREIGN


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
    return evaluator.each(holders, lambda holder: evaluator.member(holder, term.name))


def _class_of(value: Value) -> Values:
    if value.kind in INSTANCES:  # `parts` marks `cls`, whose instances are `self`
        return (Value("class", value.path, value.name, ((),) if value.kind == "self" else ()),)
    return FOREIGN if value.kind == "outside" else ANYTHING


def _collection(evaluator: Evaluator, path: str, term: terms.Collection) -> Values:
    return (Value(term.layout, parts=tuple(evaluator.evaluate(path, item) for item in term.items)),)


def _fixture(evaluator: Evaluator, path: str, term: terms.Fixture) -> Values:
    return find_fixture(evaluator, path, term)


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
    terms.Fixture: _fixture,
}
