"""What is kept of a file: a table of terms, which refer to each other by their places in it.

A term stands for a value or a type alike, since all that matters of either is its members and what a call
of it gives. Where a name can mean both, the type's key starts with `TYPE`.
"""

from typing import Literal

from msgspec import Struct

from okf.code.facts import CodeRel, SymbolType

TYPE = ":"

# Members that have no name in the source.
CALL = "()"
NEW = "new()"
ITEM = "[number]"  # also what a loop over the thing yields
ENTRY = "[string]"
PROTOTYPE = "prototype"

# The first two places of every table.
UNKNOWN = 0
OUTSIDE = 1


class _Term(Struct, frozen=True, array_like=True, tag=lambda name: name[:3], tag_field="term", gc=False):
    pass


class Outside(_Term, frozen=True):
    """Something that the language or another package made, such as a string."""


class Either(_Term, frozen=True):
    """A union, an intersection, or a variable with several values. With no options, nothing is known."""

    options: tuple[int, ...] = ()


class Named(_Term, frozen=True):
    """A symbol of this file."""

    symbol: str
    type: SymbolType
    value: int
    accessor: bool = False


class Module(_Term, frozen=True):
    specifier: str


class Global(_Term, frozen=True):
    key: str


class Member(_Term, frozen=True):
    of: int
    key: str


class Shape(_Term, frozen=True):
    """Anything with members: an instance, a class, an interface, an object, a namespace or a module."""

    members: dict[str, int]
    bases: tuple[int, ...] = ()
    symbol: str | None = None  # empty for a module


class Function(_Term, frozen=True):
    """A function or a function type. `symbol` is itself or, if it is `nested`, the symbol around it."""

    type_parameters: tuple[int, ...]
    parameters: tuple[int, ...]
    result: int
    symbol: str | None = None  # None for a mere type
    nested: bool = False


class Call(_Term, frozen=True):
    callee: int
    arguments: tuple[int, ...] = ()
    type_arguments: tuple[int, ...] = ()


class Expected(_Term, frozen=True):
    """The type that a call's callee declares for one of its arguments."""

    call: int
    position: int


class Parameter(_Term, frozen=True):
    of: int
    position: int


class Awaited(_Term, frozen=True):
    of: int


class This(_Term, frozen=True):
    """As a method's result, the receiver of the call; elsewhere `of`."""

    of: int


class Generic(_Term, frozen=True):
    type_parameters: tuple[int, ...]
    body: int


class TypeParameter(_Term, frozen=True):
    fallback: int


class Instance(_Term, frozen=True):
    """A value of a type."""

    of: int
    type_arguments: tuple[int, ...] = ()


Term = (
    Outside
    | Either
    | Named
    | Module
    | Global
    | Member
    | Shape
    | Function
    | Call
    | Expected
    | Parameter
    | Awaited
    | This
    | Generic
    | TypeParameter
    | Instance
)

SiteKind = CodeRel | Literal["computed-member", "computed-call", "computed-import"]


class Site(Struct, frozen=True, array_like=True, gc=False):
    """A place where a symbol, given by its place in `Uses.sources`, uses a term.

    `hint` is the last name in a call's receiver, or the fixed start of a computed name.
    """

    source: int
    kind: SiteKind
    term: int
    line: int
    hint: str


class Surface(Struct, frozen=True, array_like=True):
    terms: tuple[Term, ...]
    exports: int
    globals: dict[str, int]
    methods: dict[str, tuple[str, ...]]  # qualified names by their last part


class Uses(Struct, frozen=True, array_like=True):
    terms: tuple[Term, ...]
    sources: tuple[str, ...]
    sites: tuple[Site, ...]
    is_script: bool  # neither imports nor exports, so its top level is global


def global_key(key: str) -> str:
    """Finds what is declared for every file, in a declaration file or by `declare global`."""
    return "js:global:" + key


def script_key(key: str) -> str:
    """Finds the top level of plain scripts, which share it if they happen to be loaded together."""
    return "js:script:" + key


def export_key(name: str) -> str:
    return "js:export:" + name


def function_key(name: str) -> str:
    return "js:function:" + name


def method_key(name: str) -> str:
    return "js:method:" + name
