"""What is kept of a file, and the keys by which other files find it."""

from msgspec import Struct

from okf.code.facts import CodeRel, SymbolType
from okf.code.languages.by_name.dialect import Import, Route

TYPES = ("Class", "Interface", "TypeAlias")


class Entry(Struct, frozen=True, array_like=True):
    """One definition of a full name, which has its namespaces too. A field has no symbol and no type."""

    symbol: str
    type: SymbolType | None
    result: Route = ()
    prototype: bool = False
    private: bool = False


class Surface(Struct, frozen=True, array_like=True):
    entries: dict[str, list[Entry]]  # by full name
    bases: dict[str, list[Route]]
    methods: dict[str, list[str]]  # full names by their last part
    opens: tuple[str, ...]
    opens_everywhere: tuple[str, ...]


class Site(Struct, frozen=True, array_like=True):
    """A use of what a route leads to from `scope`. With no `rel`, a lookup of `hint` and more."""

    source: str
    rel: CodeRel | None
    scope: str
    route: Route
    line: int
    hint: str = ""  # for a call, the last name in its receiver


class Uses(Struct, frozen=True, array_like=True):
    imports: tuple[tuple[int, Import], ...]  # with their lines
    sites: tuple[Site, ...]


class Keys(Struct, frozen=True):
    family: str

    def definition(self, full: str, is_type: bool) -> str:
        return f"{self.family}:{'type' if is_type else 'value'}:{full}"

    def namespace(self, full: str) -> str:
        return f"{self.family}:namespace:{full}"

    def bases(self, full: str) -> str:
        return f"{self.family}:bases:{full}"

    def method(self, name: str, extension: bool) -> str:
        return f"{self.family}:{'extension' if extension else 'method'}:{name}"

    def file(self, name: str) -> str:
        return f"{self.family}:file:{name}"

    def opens(self) -> str:
        return f"{self.family}:opens"


def joined(*names: str) -> str:
    return ".".join(filter(None, names))


def outer(full: str) -> str:
    return full.rpartition(".")[0]


def last(full: str) -> str:
    return full.rpartition(".")[2]
