"""What evaluation works on: terms in their files, with their type parameters filled in."""

from functools import cache
from importlib.resources import files
from typing import cast

from msgspec import Struct

from okf.code.languages.typescript import terms
from okf.code.languages.typescript.source import read_source
from okf.code.languages.typescript.terms import Surface, Term


class File:
    """A table of terms. The built-in types have no path."""

    __slots__ = ("path", "terms")

    def __init__(self, path: str, table: tuple[Term, ...]) -> None:
        self.path = path
        self.terms = table


class Bindings:
    """The values of type parameters, by their places in one file's table. Equal only to itself."""

    __slots__ = ("values",)

    def __init__(self, values: "dict[int, Values]") -> None:
        self.values = values


UNBOUND = Bindings({})


class Ref(Struct, frozen=True, gc=False):
    file: File
    place: int
    bindings: Bindings = UNBOUND

    @property
    def term(self) -> Term:
        return self.file.terms[self.place]

    def to(self, place: int) -> "Ref":
        """Another term of the same file, as seen from this one."""
        return Ref(self.file, place, self.bindings)


Values = tuple[Ref, ...]

_NOWHERE = File("", (terms.Outside(), terms.Outside()))
OUTSIDE = Ref(_NOWHERE, 0)
HANDED_BACK = Ref(_NOWHERE, 1)  # what outside code returns or calls back with: its own, or perhaps ours


@cache
def builtins() -> tuple[File, dict[str, int]]:
    """The table of `builtins.d.ts`, and the place of each global in it."""
    source = files(__package__).joinpath("builtins.d.ts").read_bytes()
    surface = cast("Surface", read_source("builtins.d.ts", source).surface)
    return File("", surface.terms), surface.globals
