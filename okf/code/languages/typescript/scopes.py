"""Lexical scopes, and where each name in them gets its value."""

from msgspec import Struct
from tree_sitter import Node

from okf.code.facts import Symbol


class Origin(Struct, frozen=True):
    """A node that gives a name its value or type, after taking the members in `steps`.

    With a `position`, it is that parameter of what the function at `node` is expected to be.
    """

    node: Node
    scope: "Scope"
    steps: tuple[str, ...] = ()
    symbol: Symbol | None = None
    position: int | None = None


class Binding:
    """A name: its origins, and the members that are assigned to it, as in `Cart.prototype.add = ...`."""

    __slots__ = ("alias", "fixed", "members", "origins")

    def __init__(self) -> None:
        self.origins: list[Origin] = []
        self.members: dict[str, Binding] = {}
        self.fixed = False  # declared with a type, or not this file's to change: assignments tell nothing
        self.alias: tuple[str, ...] = ()  # for `this`, the dotted name of what it is

    def member(self, key: str) -> "Binding":
        if key not in self.members:
            self.members[key] = Binding()
        return self.members[key]


class Scope:
    __slots__ = ("declared_result", "function", "names", "parent", "results")

    def __init__(self, parent: "Scope | None", *, is_function: bool = False) -> None:
        self.parent = parent
        self.function: Scope = parent.function if parent and not is_function else self
        self.names: dict[str, Binding] = {}
        self.results: list[Origin] = []
        self.declared_result: Node | None = None

    def declare(self, key: str, origin: Origin | None = None, *, fixed: bool = False) -> Binding:
        if key not in self.names:
            self.names[key] = Binding()
        binding = self.names[key]
        binding.fixed |= fixed
        if origin:
            binding.origins.append(origin)
        return binding

    def find(self, key: str) -> Binding | None:
        scope: Scope | None = self
        while scope:
            if key in scope.names:
                return scope.names[key]
            scope = scope.parent
        return None

    def assign(self, path: tuple[str, ...], origin: Origin) -> None:
        """Note `a.b = value`, once every scope of the file is complete."""
        binding = self.find(path[0])
        if binding and binding.alias:
            path = binding.alias + path[1:]
            binding = self.find(path[0])
        if binding and not binding.fixed:
            for key in path[1:]:
                binding = binding.member(key)
            binding.origins.append(origin)
