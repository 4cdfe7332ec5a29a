"""What extraction hands to resolution.

A term says where a value comes from. Local variables are already replaced by what they hold, so after
`cart = Cart()`, `cart.checkout` is `Attribute(Call(Global("Cart")), "checkout")`.
"""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct, msgpack

MOST_OPTIONS = 6
_MOST_BYTES = 400


class _Term(Struct, frozen=True, array_like=True, gc=False, cache_hash=True):
    pass


class Unknown(_Term, frozen=True, tag=0):
    """A value that could be anything."""


class Outside(_Term, frozen=True, tag=1):
    """A built-in, or a value of a built-in type."""

    name: str = ""


class Global(_Term, frozen=True, tag=2):
    """What a name means once the module has run."""

    name: str


class Defined(_Term, frozen=True, tag=3):
    """An entry of this file's definitions."""

    name: str


class Module(_Term, frozen=True, tag=4):
    """A dotted name or, for a relative import, `/` and a path without its ending."""

    name: str


class Attribute(_Term, frozen=True, tag=5):
    base: "Term"
    name: str


class Call(_Term, frozen=True, tag=6):
    callee: "Term"


class Instance(_Term, frozen=True, tag=7):
    """A value that is declared to be of this class or alias."""

    of: "Term"


class ClassOf(_Term, frozen=True, tag=8):
    value: "Term"


class Receiver(_Term, frozen=True, tag=9):
    """`self` in a method of `owner`."""

    owner: str


class Super(_Term, frozen=True, tag=10):
    """`super()` in a method of `owner`."""

    owner: str


class Item(_Term, frozen=True, tag=11):
    """`base[...]`, or one part of an unpacked value."""

    base: "Term"
    position: int = -1


class Element(_Term, frozen=True, tag=12):
    """What a loop over `base` gives."""

    base: "Term"


class Entered(_Term, frozen=True, tag=13):
    """What `with base` gives."""

    base: "Term"


class Getter(_Term, frozen=True, tag=17):
    """`property(function)`."""

    function: "Term"


Layout = Literal["sequence", "mapping", "record"]


class Collection(_Term, frozen=True, tag=14):
    """A built-in container. `items` holds its element, its key and value, or each of its fields."""

    layout: Layout
    items: "tuple[Term, ...]"


class Either(_Term, frozen=True, tag=15):
    options: "tuple[Term, ...]"


class Fixture(_Term, frozen=True, tag=16):
    """The pytest fixture that a test or fixture in class `owner`, if any, asks for."""

    name: str
    owner: str
    overriding: str = ""  # the fixture that asks, if it has the same name and so means an outer one


Term = (
    Unknown
    | Outside
    | Global
    | Defined
    | Module
    | Attribute
    | Call
    | Instance
    | ClassOf
    | Receiver
    | Super
    | Item
    | Element
    | Entered
    | Collection
    | Either
    | Fixture
    | Getter
)

UNKNOWN = Unknown()
LITERAL = Outside()
NOTHING = Either(())
PLAIN = frozenset((Outside, Unknown, Collection))  # terms whose attributes never resolve to a symbol


def either(terms: Iterable[Term]) -> Term:
    """One of `terms`. More than a few options tell nothing."""
    options: dict[Term, None] = {}
    for term in terms:
        if type(term) is Either:
            options.update(dict.fromkeys(term.options))
        else:
            options[term] = None
        if len(options) > MOST_OPTIONS:
            return UNKNOWN
    return next(iter(options)) if len(options) == 1 else Either(tuple(options))


def sequence_of(element: Term) -> Term:
    return Collection("sequence", (element,))


def bounded(term: Term) -> Term:
    """Keeps a long run of assignments, each built on the last, from growing without limit."""
    return term if term is UNKNOWN or len(msgpack.encode(term)) <= _MOST_BYTES else UNKNOWN


class FunctionShape(Struct, frozen=True, array_like=True, tag=0):
    returns: Term
    is_property: bool = False


class ClassShape(Struct, frozen=True, array_like=True, tag=1):
    bases: tuple[Term, ...]
    members: dict[str, Term]  # bound in the class body
    attributes: dict[str, Term]  # set on `self` or `cls`
    is_protocol: bool = False
    metaclass: Term | None = None


class ConstantShape(Struct, frozen=True, array_like=True, tag=2):
    value: Term
    is_alias: bool = False


Shape = FunctionShape | ClassShape | ConstantShape


class Surface(Struct, frozen=True, array_like=True):
    names: dict[str, Term]
    definitions: dict[str, Shape]
    stars: tuple[str, ...]  # the modules of `import *`
    exported: tuple[str, ...] | None  # `__all__`, where it can be read
    fixtures: dict[str, str]  # definitions by the fixture's name, after its class and a dot if it has one
    autouse: tuple[str, ...]  # keys of `fixtures`
    classes: dict[str, list[str]]  # by each key under which `Candidates` finds them


# `implicit` is a call that syntax makes, such as `__enter__`, and `derive` is what a class statement runs.
# `lookup` and `import` choose a member or a module at run time.
Mode = Literal["read", "call", "implicit", "derive", "lookup", "import"]


class Site(Struct, array_like=True, gc=False):
    """All the places in a file that do the same to the same term."""

    mode: Mode
    term: Term
    hint: str  # what the code calls the receiver, or the fixed start of a name chosen at run time
    line: int
    count: int = 0


class Import(Struct, frozen=True, array_like=True):
    module: str
    name: str = ""


class Uses(Struct, frozen=True, array_like=True):
    imports: list[Import]
    sites: list[Site]
    owners: dict[str, list[int]]  # the sites of the file and of each symbol, in source order
    tests: list[str]
    nested: dict[str, Shape]  # definitions inside functions; `is_nested` knows their names


def nested_name(owner: str, number: int, name: str) -> str:
    """Names the `number`th definition inside a symbol, so that an edit to another symbol leaves it alone."""
    return f"<{owner.replace('.', '/')}#{number}>{name}"


def is_nested(name: str) -> bool:
    return name[:1] == "<"
