"""What a step can come to while a file is resolved. `None` stands for a value of unknown type."""

from collections.abc import Iterable, Mapping
from typing import TypeAlias

from msgspec import Struct

from okf.code.languages.typed.forms import BOUNDS, FUNCTION, OPAQUE, Declaration, simple

LIBRARY = ""  # the path of the declarations that stand in for a language's standard library
_MAX_SIZE = 48  # a type made of more types than this forgets its arguments


class Entity(Struct, frozen=True, eq=False):
    """A declaration and its file. A world makes each one once, so identity is equality."""

    path: str
    declaration: Declaration

    @property
    def is_own(self) -> bool:
        return self.path != LIBRARY

    @property
    def type(self) -> "Type":
        """A value of the type that this declares."""
        return Type(simple(self.declaration.name), self)


class Type(Struct, frozen=True):
    """A value of a type, or with `static` the type itself. Without an entity, only its name is known."""

    name: str
    entity: Entity | None = None
    args: tuple["Value", ...] = ()
    static: bool = False
    size: int = 1

    @property
    def is_own(self) -> bool:
        return self.entity is not None and self.entity.is_own

    def arg(self, position: int) -> "Value":
        return self.args[position] if position < len(self.args) else None

    def is_same(self, other: "Type") -> bool:
        """Whether these are one type, whatever their arguments."""
        return self.entity is other.entity and self.name == other.name


class Module(Struct, frozen=True):
    """A package or module, by a place and a name whose meaning is the language's own."""

    place: str
    name: str = ""


class Found(Struct, frozen=True):
    """A declaration that a name led to, with the type that it is a member of."""

    entity: Entity
    owner: Type | None = None
    receiver: Type | None = None  # the type that was asked, which is `owner` or derives from it
    given: tuple["Value", ...] = ()  # its written type arguments


class Functions(Struct, frozen=True):
    """The functions that a name may mean, nearest first."""

    candidates: tuple[Found, ...]


Value: TypeAlias = Type | Module | Functions | None
Bindings: TypeAlias = Mapping[str, Value]
OUTSIDE = Type(OPAQUE)


def applied(type: Type, args: Iterable[Value], static: bool = False) -> Type:
    """A type with these arguments."""
    kept = tuple(arg if isinstance(arg, Type) else None for arg in args)
    size = 1 + sum(arg.size if arg else 1 for arg in kept)
    if size > _MAX_SIZE:
        kept, size = (), 1
    return Type(type.name, type.entity, kept, static, size)


def instance(value: Value) -> Value:
    """A value of the type that `value` is or has."""
    if isinstance(value, Type) and value.static:
        return Type(value.name, value.entity, value.args, False, value.size)
    return value


def is_foreign(value: Value) -> bool:
    """Whether a value is known to hold nothing of the project's own types."""
    if not isinstance(value, Type) or value.is_own or value.name == BOUNDS:
        return False
    return all(map(is_foreign, value.args))


def holds_own(value: Value) -> bool:
    """Whether a value is known to hold, or to make, something of the project's."""
    if isinstance(value, Type):
        return value.is_own or value.name == FUNCTION or any(map(holds_own, value.args))
    return isinstance(value, Functions)
