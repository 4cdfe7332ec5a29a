"""What a term turns out to be, once other files are consulted."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from okf.code.facts import CodeRel

Kind = Literal[
    "unknown",
    "outside",  # `name` is its dotted name, if known. `path` says which library's name it came from
    "unfound",  # a module with no file: outside the project, or a namespace package. `path` is its importer
    "module",
    "function",  # `parts` holds the object that it is bound to, if any
    "property",
    "constant",
    "alias",
    "class",
    "instance",
    "self",  # an instance of the class or of one derived from it, whichever the caller has
    "super",
    "sequence",
    "mapping",
    "record",
]


class Value(Struct, frozen=True, gc=False, cache_hash=True):
    kind: Kind
    path: str = ""
    name: str = ""
    parts: "tuple[tuple[Value, ...], ...]" = ()
    guessed: bool = False


# Everything that a term may be. None at all stands for `None`.
Values = tuple[Value, ...]

Link = tuple[CodeRel, Value]

ANYTHING: Values = (Value("unknown"),)
FOREIGN: Values = (Value("outside"),)
# What an outside base class supplies, or what its metaclass may have replaced.
MAYBE_FOREIGN: Values = (Value("outside", guessed=True),)
INSTANCES = frozenset(("instance", "self"))
INDIRECT = frozenset(("constant", "property"))  # symbols that stand for another value
CONTAINERS = frozenset(("sequence", "mapping", "record"))
_MOST = 12


def joined(groups: list[Values]) -> Values:
    if len(groups) == 1:
        return groups[0]
    values = tuple(dict.fromkeys(value for group in groups for value in group))
    return values if len(values) <= _MOST else ANYTHING


def as_guesses(values: Values) -> Values:
    return tuple(value if value.kind == "unknown" else replace(value, guessed=True) for value in values)


def is_informative(values: Values) -> bool:
    return bool(values) and values != ANYTHING


def sequence(elements: Values) -> Values:
    return (Value("sequence", parts=(elements,)),)
