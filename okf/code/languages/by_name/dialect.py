"""What a language's table holds, and what its rules can say about a node."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from msgspec import Struct
from tree_sitter import Node

from okf.code.facts import CodeRel, SymbolType

# A route is the names that lead to a thing: `cart.items().first()` is `cart`, `items`, `first`.
# It may start with one of these marks.
Route = tuple[str, ...]
THIS = "<this>"
SUPER = "<super>"
TYPE = "<type>"  # the next name is a type's, whatever else is so called
TOP = "<top>"
OUTSIDE = "<outside>"
UNKNOWN = "<unknown>"

# Later steps may be these.
CONSTRUCTOR = "<init>"
MANY = "<many>"  # a standard collection of what comes before
ITEM = "<item>"

Part = Node | str | None


class Define(Struct, frozen=True):
    """The node defines a symbol or, with no type, only opens a namespace or a scope."""

    names: tuple[str, ...]
    type: SymbolType | None
    at: Node | None = None
    signature: str = ""
    result: Sequence[Part] = ()  # what it gives or is
    whole: Node | None = None  # the statement that holds its doc comment, if not the node
    holds: bool = False  # definitions inside it are symbols too
    encloses: bool = True  # what is inside the node belongs to it
    key: str = ""  # the last name under which others find it, if not its own
    prototype: bool = False
    private: bool = False  # only its own file can see it
    extension: bool = False


class Variable(Struct, frozen=True):
    """A local name, or a member of the class around it."""

    name: Node | str
    value: Sequence[Part] = ()
    member: bool | None = None  # None: a member if it stands directly in a class


class Use(Struct, frozen=True):
    rel: CodeRel
    target: Sequence[Part]


class Base(Struct, frozen=True):
    """The class around the node inherits from this one, or mixes it in."""

    node: Node


class Import(Struct, frozen=True):
    """A file, looked for `beside` this one, or `anywhere` that a search path might lead. None if computed."""

    path: str | None
    beside: bool = False
    anywhere: bool = False


class Open(Struct, frozen=True):
    """The names of a namespace are in scope in this file, or in every file."""

    name: str
    everywhere: bool = False


class Lookup(Struct, frozen=True):
    """A member that is chosen at run time."""

    receiver: Sequence[Part]
    start: str = ""


class Skip(Struct, frozen=True):
    """This name is no use of anything."""

    node: Node | None


Statement = Skip | Define | Variable | Use | Base | Import | Open | Lookup


class Dialect(Struct, frozen=True):
    family: str  # files of one family see each other's names
    parse: Callable[[str, bytes], Node]
    rules: Mapping[str, Callable[[Node, str], Iterable[Statement]]]  # given a node and its file's path
    names: frozenset[str]  # leaves that are one step of a route
    routes: Mapping[str, Callable[[Node], Sequence[Part]]]  # nodes that are several
    references: frozenset[str]  # nodes that use what their route leads to
    builtin_methods: frozenset[str]
    doc: Callable[[Node], str]
    prototypes: bool = False  # functions are declared in one file and defined in another
    dynamic: bool = False  # as in Ruby: a bare name is a call on `self`, and `new` constructs


def fields(*names: str) -> Callable[[Node], Sequence[Part]]:
    """The route that these fields of a node make."""
    return lambda node: [node.child_by_field_name(name) for name in names]


def inner(node: Node) -> Sequence[Part]:
    """The route of a node that only wraps another."""
    return node.named_children[:1]


def outside(node: Node) -> Sequence[Part]:
    return [OUTSIDE]
