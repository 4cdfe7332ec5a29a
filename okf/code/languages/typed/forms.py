"""What is kept of a file: its declarations, which other files consult, and its code as a list of steps.

A step yields one value and names earlier steps by their index, so code of any depth is run in one loop.
Local variables leave no trace: each use of one is the index of the step that gave its type.
"""

from typing import Literal

from msgspec import Struct

from okf.code.facts import Gap

# What a name is looked up as. A `handle` is a method that is named but not called.
Role = Literal["type", "value", "call", "handle"]
Kind = Literal["type", "interface", "alias", "function", "value", "variant", "module", "impl"]

NOTHING = -1  # the index of a step of which nothing is known
LOCAL = "#"  # marks the scope of a function's body, whose declarations no other file can see

# The names of types that have only a shape.
TUPLE = "()"
FUNCTION = "->"  # its arguments are the result, then the parameters
BOUNDS = "&"  # a type of which only its arguments' members are known
OPAQUE = "?"  # some type from outside the project
FIELD = "."  # with a name after it: a type that has just this field, whose type is its argument
SHAPES = frozenset((TUPLE, FUNCTION, BOUNDS, OPAQUE, FIELD))


class TypeRef(Struct, frozen=True, array_like=True, omit_defaults=True):
    """A type as it is written. An empty path is an unknown type."""

    path: tuple[str, ...] = ()
    args: tuple["TypeRef", ...] = ()
    # `variable`: the path starts at a type parameter, whose bounds are `args`.
    # `value`, `call`: the type of the value that the path names, or of the result of calling it.
    form: Literal["type", "variable", "value", "call"] = "type"


UNKNOWN = TypeRef()


class Declaration(Struct, frozen=True, omit_defaults=True):
    """A named thing. Its `symbol` is the one that a use of it depends on: itself, its type, or none."""

    name: str  # qualified within its file
    kind: Kind
    symbol: str = ""
    scope: str = ""  # where the names in its types are looked up
    type: TypeRef = UNKNOWN  # of a value or a result; what an alias means, or a type is defined as
    generics: tuple[str, ...] = ()
    bases: tuple[TypeRef, ...] = ()
    parameters: tuple[TypeRef, ...] = ()
    variadic: bool = False
    receiver: TypeRef = UNKNOWN  # of a member that is declared apart from its type
    static: bool = False  # takes no receiver; of a module, is written inline
    private: bool = False
    members: tuple[str, ...] = ()  # the methods that an interface asks for, where that is structural
    around: str = ""  # of a class without a name: the symbol in whose code it stands
    file: str = ""  # of a module whose file is named outright


class Import(Struct, frozen=True, omit_defaults=True):
    path: tuple[str, ...]
    name: str = ""  # what it binds, or `*` for all that the path holds
    scope: str = ""
    static: bool = False
    private: bool = False


class Surface(Struct, frozen=True, omit_defaults=True):
    """A file's declarations, by qualified name or by a key of the language's own."""

    package: str = ""
    imports: tuple[Import, ...] = ()
    declarations: dict[str, tuple[Declaration, ...]] = {}


class _Step(Struct, frozen=True, array_like=True, tag=True, tag_field="step"):
    pass


class Enter(_Step, frozen=True):
    """The steps that follow belong to the symbol `source`, and look names up from `scope`."""

    source: str
    scope: str


class Name(_Step, frozen=True):
    name: str
    role: Role


class Typed(_Step, frozen=True):
    """A value of a written type, or with `static` that type itself."""

    type: TypeRef
    static: bool = False


class Member(_Step, frozen=True):
    of: int
    name: str
    role: Role


class Call(_Step, frozen=True):
    callee: int
    arguments: tuple[int, ...]
    line: int


class Construct(_Step, frozen=True):
    """A call of a class's constructor. An `implied` one is not written, or is written as `super(...)`."""

    of: int
    arguments: tuple[int, ...]
    implied: bool = False


class Implied(_Step, frozen=True):
    """The result of a method that the syntax calls without naming it, as a loop calls `next`.

    Without a name, it is what a literal of the struct or variant `of` gives.
    """

    of: int
    name: str


class Part(_Step, frozen=True):
    """One type argument of a tuple or of a built-in container."""

    of: int
    position: int


class Unpack(_Step, frozen=True):
    """A field of a value that a pattern has matched against the struct or variant `shape`."""

    of: int
    shape: int
    field: str


class Parameter(_Step, frozen=True):
    """A parameter of the closure that is argument number `argument` of `count`, after `earlier` ones."""

    callee: int
    earlier: tuple[int, ...]
    argument: int
    count: int
    position: int


class Instantiate(_Step, frozen=True):
    """A generic function or type with its type arguments."""

    of: int
    arguments: tuple[int, ...]


class Compose(_Step, frozen=True):
    """A value of the built-in type `name`, whose arguments are the types of `parts`."""

    name: str
    parts: tuple[int, ...]


class Either(_Step, frozen=True):
    """The value of a choice, whose branches all have one type."""

    branches: tuple[int, ...]
    prefers_first: bool = False  # the others only fill in its missing arguments


class Reflect(_Step, frozen=True):
    """A member of the type that `of` describes, chosen at run time."""

    of: int
    name: str
    line: int


Step = (
    Enter
    | Name
    | Typed
    | Member
    | Call
    | Construct
    | Implied
    | Part
    | Unpack
    | Parameter
    | Instantiate
    | Compose
    | Either
    | Reflect
)


class Uses(Struct, frozen=True):
    steps: tuple[Step, ...]
    local: Surface  # what function bodies declare and import
    gaps: tuple[Gap, ...]


def qualify(scope: str, name: str) -> str:
    return f"{scope}.{name}" if scope else name


def outer(name: str) -> str:
    return name.rpartition(".")[0]


def simple(name: str) -> str:
    return name.rpartition(".")[2]


def constructor_key(type: str) -> str:
    return f"new {type}"
