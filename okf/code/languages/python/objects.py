"""What Python does with a value: take its member, call it, loop over it, index it, enter it."""

from collections.abc import Callable

from msgspec.structs import replace

from okf.code.languages.python.lookup import DEEPEST, Lookup
from okf.code.languages.python.names import PASSING_ON
from okf.code.languages.python.terms import ConstantShape, FunctionShape, Shape
from okf.code.languages.python.values import (
    ANYTHING,
    CONTAINERS,
    FOREIGN,
    INDIRECT,
    INSTANCES,
    Value,
    Values,
    as_guesses,
    joined,
    sequence,
)
from okf.code.project import Project


class Objects(Lookup):
    def __init__(self, project: Project, path: str, nested: dict[str, Shape]) -> None:
        super().__init__(project, path, nested)
        self._members: dict[tuple[Value, str], Values] = {}

    def settled(self, values: Values) -> Values:
        """With constants and properties replaced by what they hold."""
        for value in values:
            if value.kind in INDIRECT:
                return self.each(values, self._held)
        return values

    def each(self, values: Values, step: Callable[[Value], Values]) -> Values:
        """Take every value one step further. What follows from a guess is a guess."""
        if len(values) == 1 and not values[0].guessed:
            return step(values[0])
        return joined([as_guesses(step(value)) if value.guessed else step(value) for value in values])

    def _held(self, value: Value) -> Values:
        if value.kind not in INDIRECT:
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
        if not value.parts:
            return results
        (receiver,) = value.parts[0]
        return tuple(receiver if self._is_self(result, receiver) else result for result in results)

    def _is_self(self, result: Value, receiver: Value) -> bool:
        return result.kind == "self" and Value("class", result.path, result.name) in self.order(receiver)

    def member(self, holder: Value, name: str) -> Values:
        key = (holder, name)
        found = self._members.get(key)
        if found is None:
            if name == "__get__":  # a descriptor may be held by its own class
                self._members[key] = ANYTHING
            found = self._members[key] = self._member(holder, name)
        return found

    def _member(self, holder: Value, name: str) -> Values:
        kind = holder.kind
        if kind in INSTANCES or kind in ("class", "super"):
            return self._object_member(holder, name)
        if kind in ("module", "unfound"):
            return self.module_member(holder, name)
        if kind == "outside" or kind in CONTAINERS:
            origin = f"{holder.path}.{name}" if holder.path and not holder.name else ""
            return (Value("outside", origin, name, parts=((holder,),) if kind in CONTAINERS else ()),)
        return ANYTHING

    def _object_member(self, holder: Value, name: str) -> Values:
        order = self.order(holder)
        found = self.class_member(order[1:] if holder.kind == "super" else order, name)
        if found is None and name.startswith("__"):
            return FOREIGN
        if found is None:
            return self._as_property(holder, "__getattr__") if holder.kind == "instance" else ANYTHING
        if holder.kind not in INSTANCES:
            holder = Value(
                "self" if holder.kind == "super" or holder.parts else "instance", holder.path, holder.name
            )
        return tuple(
            Value(value.kind, value.path, value.name, ((holder,),), value.guessed)
            if value.kind in ("function", "property") and not value.parts
            else value
            for value in found
        )

    def _as_property(self, holder: Value, hook: str) -> Values:
        """Reading an attribute runs this special method of `holder`, if the project defines it."""
        methods = [method for method in self.member(holder, hook) if method.kind == "function"]
        return tuple(replace(method, kind="property") for method in methods) or ANYTHING

    def described(self, value: Value) -> Values:
        if value.kind == "outside" and not (value.name or value.parts):
            return as_guesses((value,))
        getter = self._as_property(value, "__get__") if value.kind == "instance" else ANYTHING
        return (value,) if getter is ANYTHING else getter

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
                return ANYTHING if callee.name.rpartition(".")[2] in PASSING_ON else _made_by(callee)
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
        return (
            _made_by(cls) if cls.kind in ("outside", "unfound") and not cls.name.startswith("/") else ANYTHING
        )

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
        if manager.kind == "outside":
            return FOREIGN if manager.name else (Value("outside", manager.path),)
        return self._method_result(manager, "__enter__", "__aenter__")


def _made_by(maker: Value) -> Values:
    """An instance of a library's class, or what its function returns."""
    return (Value("outside", maker.name),) if maker.kind == "unfound" else FOREIGN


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
