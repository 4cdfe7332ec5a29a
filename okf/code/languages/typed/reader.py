"""The part of reading a file that is the same in each language: the walk, scopes and what is gathered."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeAlias

from tree_sitter import Node

from okf.code.facts import Facts, Gap, Span, Symbol
from okf.code.languages.gathering import Symbols
from okf.code.languages.syntax import error_line, first_line, parts, text
from okf.code.languages.typed.forms import (
    LOCAL,
    NOTHING,
    UNKNOWN,
    Call,
    Declaration,
    Enter,
    Import,
    Name,
    Parameter,
    Step,
    Surface,
    Typed,
    TypeRef,
    Uses,
    qualify,
)

# A rule yields each node or rule that it needs, is sent that one's step, and returns its own step.
Walk: TypeAlias = Generator["Node | Walk | None", int, int]
Rule: TypeAlias = Callable[[Any, Node], Walk | int]

MAX_TYPE_DEPTH = 8  # what a type holds below this depth is unknown
_HIDDEN = -2
_MAX_EARLIER = 4  # how many of a call's arguments may tell the types of a later closure's parameters


class Reader:
    """Walks one file by a language's rules. A node that has no rule stands for its children."""

    def __init__(self, rules: Mapping[str, Rule], closure: str = "") -> None:
        self.package = ""
        self.source = ""  # the symbol that the code at hand belongs to
        self.scope = ""
        self.generics: Mapping[str, TypeRef] = {}
        self.pieces: list[int] = []  # the lines before each piece of the file that is being read as a tree
        self.expected: Callable[[int], int] | None = None  # gives the closure at hand its parameters
        self.gaps: list[Gap] = []
        self.provides: dict[str, None] = {}
        self._rules = rules
        self._closure = closure
        self._symbols = Symbols()
        self._span_offsets: list[int] = []
        self._imports: list[Import] = []
        self._declarations: dict[str, list[Declaration]] = {}
        self._steps: list[Step] = []
        self._entered = ("", "")
        self._known: dict[Step, int] = {}
        self._variables: dict[str, list[int]] = {}
        self._blocks: list[dict[str, list[int]]] = [{}]
        self._bodies = 0

    def read(self, root: Node) -> None:
        stack = [self.children(root)]
        result: Any = None
        while stack:
            try:
                wanted = stack[-1].send(result)
            except StopIteration as done:
                stack.pop()
                result = done.value
                continue
            result = self._start(wanted) if isinstance(wanted, Node) else wanted
            if result is None:
                result = NOTHING
            elif not isinstance(result, int):
                stack.append(result)
                result = None

    def _start(self, node: Node) -> Walk | int:
        if rule := self._rules.get(node.type):
            return rule(self, node)
        return self.children(node) if node.named_child_count else NOTHING

    def children(self, node: Node | None) -> Walk:
        yield from self.each(node.named_children if node else ())
        return NOTHING

    def each(self, nodes: Iterable[Node]) -> Generator[Node, int, tuple[int, ...]]:
        steps = []
        for node in nodes:
            steps.append((yield node))
        return tuple(steps)

    def arguments(self, callee: int, node: Node | None) -> Generator[Node, int, tuple[int, ...]]:
        nodes = parts(node)
        steps: list[int] = []
        for child in nodes:
            if child.type == self._closure:
                self.expected = self._parameters_of(callee, steps, len(nodes))
            steps.append((yield child))
        return tuple(steps)

    def _parameters_of(self, callee: int, earlier: list[int], count: int) -> Callable[[int], int]:
        first, argument = tuple(earlier[:_MAX_EARLIER]), len(earlier)
        return lambda position: self.step(Parameter(callee, first, argument, count, position))

    def take_expected(self) -> Callable[[int], int]:
        expected, self.expected = self.expected, None
        return expected or (lambda position: NOTHING)

    def call(self, callee: int, arguments: Node | None, at: Node) -> Walk:
        steps = yield from self.arguments(callee, arguments)
        return self.step(Call(callee, steps, self.line(at)))

    def line(self, node: Node) -> int:
        return first_line(node) + sum(self.pieces)

    def step(self, step: Step) -> int:
        if self._entered != (self.source, self.scope):
            self._entered = (self.source, self.scope)
            self._steps.append(Enter(*self._entered))
            self._known = {}
        index = len(self._steps)
        if isinstance(step, Name | Typed) and (known := self._known.setdefault(step, index)) != index:
            return known
        self._steps.append(step)
        return index

    def typed(self, type: TypeRef) -> int:
        return NOTHING if type == UNKNOWN else self.step(Typed(type))

    def bind(self, name: str, step: int) -> None:
        self._variables.setdefault(name, []).append(step)
        self._blocks[-1].setdefault(name, []).append(step)

    def hide(self, name: str) -> None:
        """Make a name mean a declaration again, though a variable of that name is in scope."""
        if self.variable(name) is not None:
            self.bind(name, _HIDDEN)

    def is_in_block(self, name: str) -> bool:
        return name in self._blocks[-1]

    def variable(self, name: str) -> int | None:
        steps = self._variables.get(name)
        return steps[-1] if steps and steps[-1] != _HIDDEN else None

    @contextmanager
    def block(self) -> Iterator[None]:
        """Variables that are bound within are forgotten afterwards."""
        self._blocks.append({})
        yield
        for name, steps in self._blocks.pop().items():
            del self._variables[name][-len(steps) :]

    @contextmanager
    def within(self, source: str, scope: str) -> Iterator[None]:
        """Read a definition: its variables and type parameters end with it."""
        before = self.source, self.scope, self.generics
        self.source, self.scope = source or self.source, scope
        with self.block():
            yield
        self.source, self.scope, self.generics = before

    @contextmanager
    def piece(self, node: Node) -> Iterator[None]:
        """Read a tree that was parsed from the text of `node`, whose lines therefore count from there."""
        self.pieces.append(first_line(node) - 1)
        yield
        self.pieces.pop()

    def body_scope(self) -> str:
        """A new scope, for what a function's body declares."""
        self._bodies += 1
        return qualify(self.scope, f"{LOCAL}{self._bodies}")

    @property
    def is_local(self) -> bool:
        return LOCAL in self.scope

    def add_generics(self, bounds: Mapping[str, list[Node]], read: Callable[[Node], TypeRef]) -> None:
        """Put type parameters in scope. Their bounds may name each other, so they are read twice."""
        before = self.generics
        for nodes in ({}, bounds):
            self.generics = {
                **before,
                **{
                    name: TypeRef((name,), tuple(map(read, nodes.get(name, ()))), "variable")
                    for name in bounds
                },
            }

    def define(self, symbol: Symbol, node: Node, name: Node | None, first: Node | None = None) -> str:
        """Note a symbol and give its name, unless it is local to a function or its name is missing."""
        if self.is_local or not text(name):
            return ""
        self._symbols.add(symbol, node, name, first)
        self._span_offsets.append(sum(self.pieces))
        return symbol.name

    def declare(self, declaration: Declaration, key: str = "") -> None:
        self._declarations.setdefault(key or declaration.name, []).append(declaration)

    def provide(self, key: str) -> None:
        if not self.is_local:
            self.provides[key] = None

    def add_import(self, entry: Import) -> None:
        self._imports.append(entry)

    def surface(self, local: bool = False) -> Surface:
        declarations = {
            key: kept
            for key, found in self._declarations.items()
            if (kept := tuple(one for one in found if (LOCAL in one.name) == local))
        }
        imports = tuple(entry for entry in self._imports if (LOCAL in entry.scope) == local)
        return Surface(self.package, imports, declarations)

    def facts(self, root: Node, doc: str) -> Facts:
        uses = Uses(tuple(self._steps), self.surface(local=True), tuple(self.gaps))
        spans = tuple(
            Span(span.name, span.first + offset, span.line + offset, span.last + offset)
            for span, offset in zip(self._symbols.spans, self._span_offsets, strict=True)
        )
        return Facts(
            doc, self._symbols.symbols, spans, tuple(self.provides), self.surface(), uses, error_line(root)
        )


def block(reader: Reader, node: Node) -> Walk:
    with reader.block():
        return (yield from reader.children(node))


def inner(reader: Reader, node: Node) -> Walk:
    """The rule of a node that has the value of its last child, as parentheses do."""
    steps = yield from reader.each(parts(node))
    return steps[-1] if steps else NOTHING


def skip(reader: Reader, node: Node) -> int:
    return NOTHING


def literal(name: str) -> Rule:
    """The rule of a node that always has this built-in type."""
    type = TypeRef((name,))
    return lambda reader, node: reader.typed(type)


def for_each(kinds: str, rule: Rule) -> dict[str, Rule]:
    return dict.fromkeys(kinds.split(), rule)
