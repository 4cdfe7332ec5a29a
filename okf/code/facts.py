"""What a language tells the code layer, about one file and about its ties to the others.

Facts depend on a file's path and bytes alone, so they are cached. Resolution sees other files only
through a `Project`, which notes each look, so that an edit re-resolves just the files that it can affect.
"""

from typing import Literal, Protocol

from msgspec import Struct

from okf.code.project import Project

SymbolType = Literal["Class", "Function", "Method", "Interface", "TypeAlias", "Constant", "Test"]
CodeRel = Literal["imports", "calls", "inherits", "implements", "overrides", "references"]
CodeBasis = Literal["resolved", "inferred"]


class Symbol(Struct, frozen=True, array_like=True):
    """What a symbol's concept shows. It holds no line, no body and no constant's value."""

    name: str  # qualified within its file, with dots: `Cart.checkout`
    type: SymbolType
    signature: str
    doc: str


class Span(Struct, frozen=True, array_like=True):
    """Where one definition of a symbol stands. Lines count from 1, and `last` is included."""

    name: str
    first: int  # with decorators, annotations and attributes
    line: int  # where the name is declared
    last: int


class Facts(Struct, frozen=True):
    """Everything that okf takes from one file."""

    doc: str = ""
    symbols: tuple[Symbol, ...] = ()  # in source order, each name once
    spans: tuple[Span, ...] = ()  # one per definition, so overloads have several
    provides: tuple[str, ...] = ()  # keys by which `Project.providers` finds this file
    surface: object = None  # what other files may consult; free of lines, unchanged by most body edits
    uses: object = None  # what only this file's own resolution needs
    error_line: int = 0  # the first syntax error, or 0


class Dependency(Struct, frozen=True, array_like=True):
    """An edge that leaves a file or one of its symbols. An empty name stands for the file."""

    source: str
    rel: CodeRel
    path: str
    name: str
    basis: CodeBasis = "resolved"


class Want(Struct, frozen=True, array_like=True):
    """A dependency on another package. The first of `names` that some `Offer` has decides.

    `py:shop.cart.Cart.total` and `npm:@acme/ui#Button.focus` name symbols, and `py-module:shop.cart` and
    `npm-module:@acme/ui` name files. A member may also follow a constant, or a function that returns it.
    """

    source: str
    rel: CodeRel
    names: tuple[str, ...]
    basis: CodeBasis = "resolved"


class Offer(Struct, frozen=True, array_like=True, gc=False):
    """A name by which other packages can reach a file or one of its symbols."""

    name: str
    path: str
    symbol: str


class Gap(Struct, frozen=True, array_like=True):
    """A place where the code may depend on something that resolution could not see.

    `unresolved-call`: `name` is the called name, on a receiver of unknown type.
    `dynamic-lookup`: a member chosen at run time. `within` is the file or class looked in, as `path` or
    `path::Name`, and `name` is the fixed start of the member's name; either may be unknown and empty.
    `dynamic-import`: a module chosen at run time. `within` is the folder that it must be in, if known.
    """

    kind: Literal["unresolved-call", "dynamic-lookup", "dynamic-import"]
    line: int
    name: str = ""
    within: str = ""


class CallCounts(Struct, frozen=True, array_like=True):
    """A file's call sites by outcome. `outside` calls are known to leave the project."""

    resolved: int = 0
    inferred: int = 0
    outside: int = 0
    unresolved: int = 0


class Resolution(Struct, frozen=True, array_like=True):
    """A file's dependencies in source order, each `(source, rel, path, name)` once."""

    dependencies: tuple[Dependency, ...] = ()
    gaps: tuple[Gap, ...] = ()
    calls: CallCounts = CallCounts()
    wants: tuple[Want, ...] = ()


class Language(Protocol):
    """What a module of `okf.code.languages` offers."""

    def extract(self, path: str, source: bytes) -> Facts:
        """Read one source file or manifest. `source` is UTF-8 with LF line ends, and may be broken."""

    def resolve(self, path: str, project: Project) -> Resolution:
        """Tie one source file to the rest. Nothing learnt from `project` may outlive this call."""
