"""The state of one file's extraction: what has been found, and what each name holds at this point."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, field
from typing import Literal

from tree_sitter import Node

from okf.code.facts import Span, Symbol
from okf.code.languages.python.names import BUILTINS
from okf.code.languages.python.terms import (
    PLAIN,
    Attribute,
    Global,
    Import,
    Mode,
    Outside,
    Site,
    Term,
    bounded,
    either,
)


@dataclass(slots=True)
class FunctionDraft:
    declared: Term
    is_property: bool
    is_fixture: bool
    is_overload: bool
    returned: list[Term] = field(default_factory=list)
    yielded: list[Term] = field(default_factory=list)


@dataclass(slots=True)
class ClassDraft:
    name: str
    bases: tuple[Term, ...]
    is_protocol: bool
    is_dataclass: bool
    metaclass: Term | None
    members: dict[str, Term] = field(default_factory=dict)
    assigned: dict[str, list[Term]] = field(default_factory=dict)
    declared: dict[str, Term] = field(default_factory=dict)


@dataclass(slots=True)
class ConstantDraft:
    is_alias: bool
    values: list[Term] = field(default_factory=list)


Draft = FunctionDraft | ClassDraft | ConstantDraft


class Findings:
    """What has been read of one file."""

    def __init__(self, path: str, source: bytes) -> None:
        self.path = path
        self.source = source
        self.names: dict[str, Term] = {}
        self.symbols: dict[str, Symbol] = {}
        self.spans: list[Span] = []
        self.drafts: dict[str, Draft] = {}
        self.imports: dict[Import, None] = {}
        self.stars: list[str] = []
        self.exported: list[str] | None = None
        self.fixtures: dict[str, str] = {}
        self.autouse: list[str] = []
        self.sites: list[Site] = []
        self.site_numbers: dict[tuple[Mode, Term, str], int] = {}
        self.owners: dict[str, dict[int, None]] = {}
        self.nested_counts: Counter[str] = Counter()
        self.depth = 0
        # Bodies wait until the scope around them is complete, and so does whatever nests too deeply.
        self.waiting: deque[tuple[Scope, Node]] = deque()


class Scope:
    """One namespace, and the symbol that is charged with what its code uses."""

    def __init__(
        self, file: Findings, kind: Literal["module", "class", "function"], parent: "Scope | None" = None
    ) -> None:
        self.file = file
        self.source = file.source
        self.kind = kind
        self.parent = parent
        self.running_in: Scope | None = None
        self.names: dict[str, Term] = {} if parent else file.names
        self.declared: set[str] = set()
        self.globals: set[str] = set()
        self.replaced: dict[str, Term | None] | None = None
        self.owner: str = parent.owner if parent else ""
        self.used = file.owners.setdefault(self.owner, {})
        self.function: FunctionDraft | None = parent.function if parent else None
        self.inside: ClassDraft | None = parent.inside if parent else None

    def inner(self) -> "Scope":
        """A scope for code that runs here and now, and so sees a class's or module's names as they are."""
        inner = Scope(self.file, "function", self)
        inner.running_in = self.running_in if self.kind == "function" else self
        return inner

    def sharing(self) -> "Scope":
        """This scope, to be read later, still charging the present symbol."""
        return copy(self)

    def charge(self, owner: str) -> None:
        self.owner = owner
        self.used = self.file.owners.setdefault(owner, {})

    @contextmanager
    def charging(self, owner: str) -> Iterator[None]:
        before = self.owner
        self.charge(owner)
        yield
        self.charge(before)

    def use(self, mode: Mode, term: Term, node: Node, hint: str = "") -> None:
        sites = self.file.sites
        unused = len(sites)
        number = self.file.site_numbers.setdefault((mode, term, hint), unused)
        if number == unused:
            sites.append(Site(mode, term, hint, node.start_point[0] + 1, 1))
        else:
            sites[number].count += 1
        self.used[number] = None

    def imply(self, value: Term, method: str, node: Node) -> None:
        """Note a method that syntax calls on `value`."""
        if type(value) not in PLAIN:
            self.use("implicit", Attribute(value, method), node)

    def lookup(self, name: str) -> Term:
        found = self.names.get(name)
        if found is not None:
            return found
        scope = self.parent
        while scope and name not in self.globals:
            if name in scope.names and (scope.kind == "function" or scope is self.running_in):
                return scope.names[name]
            scope = scope.parent
        if name in BUILTINS and name not in self.file.names and not self.file.stars:
            return Outside(name)
        return Global(name)

    def is_builtin(self, term: Term) -> bool:
        """Whether a name is a built-in, unless a star import replaces it."""
        if type(term) is Global:
            return term.name in BUILTINS and term.name not in self.file.names
        return type(term) is Outside

    def bind(self, name: str, term: Term) -> None:
        if name in self.globals:
            self.file.names[name] = bounded(either((self.file.names.get(name, term), term)))
            return
        if self.replaced is not None and name not in self.replaced:
            self.replaced[name] = self.names.get(name)
        self.names[name] = term

    def branch(self) -> dict[str, Term | None] | None:
        """Start code that may not run. The result goes to `leave`."""
        outer, self.replaced = self.replaced, {}
        return outer

    def leave(self, outer: dict[str, Term | None] | None) -> dict[str, Term]:
        """Undo what the branch bound, and give it for `merge`."""
        bound = {}
        for name, before in (self.replaced or {}).items():
            bound[name] = self.names.pop(name)
            if before is not None:
                self.names[name] = before
        self.replaced = outer
        return bound

    def merge(self, taken: list[dict[str, Term]], ended: Iterable[dict[str, Term]] = ()) -> None:
        """Go on after one of the branches `taken`. Those that `ended` in a return only make names local."""
        options: dict[str, list[Term]] = {}
        for bound in taken:
            for name, term in bound.items():
                options.setdefault(name, []).append(term)
        for name, terms in options.items():
            if len(terms) < len(taken) and name in self.names:
                terms.insert(0, self.names[name])
            self.bind(name, terms[0] if len(terms) == 1 else bounded(either(terms)))
        for bound in ended:
            for name, term in bound.items():
                if name not in self.names:
                    self.bind(name, term)
