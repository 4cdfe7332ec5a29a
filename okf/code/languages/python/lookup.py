"""Finds what a name means in a module or in a class. `Evaluator` supplies the meaning of terms."""

from abc import ABC, abstractmethod
from collections import Counter
from functools import lru_cache

from okf.code.languages.python.modules import Modules
from okf.code.languages.python.names import COMMON_METHODS, EMPTY_BASES
from okf.code.languages.python.terms import ClassShape, Defined, Getter, Shape, Surface, Term
from okf.code.languages.python.values import (
    ANYTHING,
    FOREIGN,
    MAYBE_FOREIGN,
    Value,
    Values,
    is_informative,
    joined,
)
from okf.code.project import Project

DEEPEST = 60
_LONGEST_ORDER = 100
_NO_SURFACE = Surface({}, {}, (), None, {}, (), {})


class Lookup(ABC):
    """Lives for the resolution of one file, so everything that it remembers was consulted for that file."""

    def __init__(self, project: Project, path: str, nested: dict[str, Shape]) -> None:
        self.project = project
        self.path = path
        self.modules = Modules(project)
        self.depth = 0
        self._nested = nested
        self._surfaces: dict[str, Surface] = {}
        self._orders: dict[tuple[str, str], Values] = {}
        self._class_shapes: dict[Value, ClassShape | None] = {}

    @abstractmethod
    def named(self, path: str, term: Term) -> Values:
        """What a term names, which may be a constant or a property."""

    @abstractmethod
    def evaluate(self, path: str, term: Term) -> Values:
        """What a term holds."""

    @abstractmethod
    def described(self, value: Value) -> Values:
        """What reading a class attribute that holds `value` gives."""

    def surface(self, path: str) -> Surface:
        found = self._surfaces.get(path)
        if found is None:
            found = self._surfaces[path] = self.project.surface(path, Surface) or _NO_SURFACE
        return found

    def shape(self, path: str, name: str) -> Shape | None:
        found = self.surface(path).definitions.get(name)
        return self._nested.get(name) if found is None and path == self.path else found

    def global_named(self, path: str, name: str) -> Values | None:
        """A name that a module binds or star-imports, or None if it has no such name."""
        term = self.surface(path).names.get(name)
        return self._starred(path, name) if term is None else self.named(path, term)

    def _starred(self, path: str, name: str) -> Values | None:
        seen, fallback = {path}, None
        pending = [(path, star) for star in self.surface(path).stars]
        while pending:
            module = self.modules.find(*pending.pop())
            if module.kind != "module":
                fallback = FOREIGN
            elif module.path not in seen:
                seen.add(module.path)
                surface = self.surface(module.path)
                if name.startswith("_") if surface.exported is None else name not in surface.exported:
                    continue
                if name in surface.names:
                    return self.named(module.path, surface.names[name])
                if (
                    surface.exported
                    and (below := self.modules.below(module, name))
                    and below.kind == "module"
                ):
                    return (below,)
                pending += [(module.path, star) for star in surface.stars]
        return fallback

    def module_member(self, module: Value, name: str) -> Values:
        found = self.global_named(module.path, name) if module.kind == "module" else None
        if found and found is not FOREIGN and is_informative(found):
            return found
        below = self.modules.below(module, name)
        if below and (found is None or below.kind == "module"):
            return (below,)
        return ANYTHING if found is None else found

    def class_shape(self, cls: Value) -> ClassShape | None:
        if cls not in self._class_shapes:
            shape = self.shape(cls.path, cls.name) if cls.kind == "class" else None
            self._class_shapes[cls] = shape if isinstance(shape, ClassShape) else None
        return self._class_shapes[cls]

    def bases(self, cls: Value) -> Values:
        shape = self.class_shape(cls)
        bases = [
            base if base.kind in ("class", "outside", "unfound") else ANYTHING[0]
            for term in (shape.bases if shape else ())
            for base in self.evaluate(cls.path, term)
            if base.kind == "class" or base.name.rpartition(".")[2] not in EMPTY_BASES
        ]
        return tuple(dict.fromkeys(bases))

    def order(self, cls: Value) -> Values:
        """A class's method resolution order. Bases that are not the project's stand in it as they are."""
        key = (cls.path, cls.name)
        if key not in self._orders:
            own = Value("class", *key)
            self._orders[key] = (own,)
            if self.depth < DEEPEST:
                self.depth += 1
                orders = [self.order(base) if base.kind == "class" else (base,) for base in self.bases(own)]
                self.depth -= 1
                inherited = orders[0] if len(orders) == 1 else _merged(tuple(orders))
                self._orders[key] = (own,) if own in inherited else (own, *inherited[:_LONGEST_ORDER])
        return self._orders[key]

    def class_member(self, order: Values, name: str) -> Values | None:
        """What `name` means in the first class of `order` that says. None if no class can have it."""
        missing, is_bound = None, False
        for cls in order:
            shape = self._class_shapes.get(cls) or self.class_shape(cls)
            if shape is None:
                missing = ANYTHING if cls.kind == "unknown" else missing or MAYBE_FOREIGN
                if cls.kind != "unknown" and (name in COMMON_METHODS or name.startswith("__")):
                    return missing
            elif name in shape.members or name in shape.attributes:
                found = self._own_member(cls.path, shape, name)
                if is_informative(found):  # but `save = None` hides a base's method
                    return ANYTHING if is_bound and found[0].kind in ("function", "property") else found
                missing, is_bound = ANYTHING, is_bound or name in shape.members
        return missing

    def _own_member(self, path: str, shape: ClassShape, name: str) -> Values:
        bound, assigned = shape.members.get(name), shape.attributes.get(name)
        if type(bound) is Defined or type(bound) is Getter:
            return self.named(path, bound)
        found = [] if bound is None else [self.described(value) for value in self.evaluate(path, bound)]
        return joined(found if assigned is None else [*found, self.evaluate(path, assigned)])


@lru_cache(maxsize=1024)
def _merged(orders: tuple[Values, ...]) -> Values:
    """C3 linearisation. Where Python would refuse the bases, the first head is taken."""
    stacks = [list(reversed(order)) for order in (*orders, [order[0] for order in orders]) if order]
    in_tails = Counter(cls for stack in stacks for cls in stack[:-1])
    merged: dict[Value, None] = {}
    while stacks:
        head = next((stack[-1] for stack in stacks if not in_tails[stack[-1]]), stacks[0][-1])
        merged[head] = None
        for stack in stacks:
            while stack and stack[-1] in merged:
                stack.pop()
                in_tails.subtract(stack[-1:])
        stacks = [stack for stack in stacks if stack]
    return tuple(merged)
