"""Finds what a name means in a module or in a class. `Evaluator` supplies the meaning of terms."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator

from okf.code.languages.python.modules import Modules
from okf.code.languages.python.names import COMMON_METHODS, EMPTY_BASES
from okf.code.languages.python.terms import ClassShape, Defined, Shape, Surface, Term
from okf.code.languages.python.values import ANYTHING, FOREIGN, Value, Values, is_informative, joined
from okf.code.project import Project

DEEPEST = 70
_NO_SURFACE = Surface({}, {}, (), None, {}, ())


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
        self._inherited: dict[tuple[str, str], list[Values]] = {}

    @abstractmethod
    def named(self, path: str, term: Term) -> Values:
        """What a term names, which may be a constant or a property."""

    @abstractmethod
    def evaluate(self, path: str, term: Term) -> Values:
        """What a term holds."""

    def surface(self, path: str) -> Surface:
        if path not in self._surfaces:
            self._surfaces[path] = self.project.surface(path, Surface) or _NO_SURFACE
        return self._surfaces[path]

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

    def bases(self, cls: Value) -> Values:
        shape = self.shape(cls.path, cls.name)
        terms = shape.bases if isinstance(shape, ClassShape) else ()
        return tuple(
            dict.fromkeys(
                base if base.kind in ("class", "outside", "unfound") else ANYTHING[0]
                for term in terms
                for base in self.evaluate(cls.path, term)
                if base.kind == "class" or base.name.rpartition(".")[2] not in EMPTY_BASES
            )
        )

    def order(self, cls: Value) -> Values:
        """A class's method resolution order. Bases that are not the project's stand in it as they are."""
        key = (cls.path, cls.name)
        if key not in self._orders:
            own = self._orders[key] = (Value("class", *key),)
            if self.depth < DEEPEST:
                self.depth += 1
                bases = self.bases(cls)
                orders = [self.order(base) if base.kind == "class" else (base,) for base in bases]
                self.depth -= 1
                self._orders[key] = own + tuple(base for base in _merged(orders) if base != own[0])
        return self._orders[key]

    def class_member(self, order: Values, name: str) -> Values | None:
        """What `name` means in the first class of `order` that has it. None if no class can have it."""
        missing = None
        for cls in order:
            shape = self.shape(cls.path, cls.name) if cls.kind == "class" else None
            if not isinstance(shape, ClassShape):
                missing = ANYTHING if cls.kind == "unknown" else missing or FOREIGN
                if cls.kind != "unknown" and (name in COMMON_METHODS or name.startswith("__")):
                    return missing
            elif name in shape.members or name in shape.attributes:
                found = self._own_member(cls.path, shape, name)
                if is_informative(found):
                    hidden = missing is ANYTHING and found[0].kind in ("function", "property")
                    return (
                        ANYTHING if hidden and name in shape.members and self._hides(order, name) else found
                    )
                missing = ANYTHING
        return missing

    def overridden(self, owner: str, name: str) -> Iterator[Value]:
        """The nearest method of that name along each base of a class in the file being resolved."""
        if name.startswith("__") and not name.endswith("__"):
            return  # Python renames it after its class
        key = (self.path, owner)
        if key not in self._inherited:
            bases = self.bases(Value("class", *key))
            self._inherited[key] = [self.order(base) for base in bases if base.kind == "class"]
        for order in self._inherited[key]:
            found = self.class_member(order, name) or ()
            yield from (method for method in found if method.kind in ("function", "property"))

    def _hides(self, order: Values, name: str) -> bool:
        """Whether the first class to bind `name` in its body binds something other than a definition."""
        for cls in order:
            shape = self.shape(cls.path, cls.name) if cls.kind == "class" else None
            if isinstance(shape, ClassShape) and name in shape.members:
                return not is_informative(self.named(cls.path, shape.members[name]))
        return False

    def _own_member(self, path: str, shape: ClassShape, name: str) -> Values:
        bound, assigned = shape.members.get(name), shape.attributes.get(name)
        if type(bound) is Defined:
            return self.named(path, bound)
        return joined([self.evaluate(path, term) for term in (bound, assigned) if term is not None])


def _merged(orders: list[Values]) -> list[Value]:
    """C3 linearisation. Where Python would refuse the bases, the first head is taken."""
    if len(orders) == 1:
        return list(orders[0])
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
    return list(merged)
