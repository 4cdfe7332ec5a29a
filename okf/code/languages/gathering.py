"""Gathering the symbols of a file as it is read, and its dependencies as it is resolved."""

from collections import Counter
from typing import Literal

from msgspec.structs import replace
from tree_sitter import Node

from okf.code.facts import CallCounts, CodeBasis, CodeRel, Dependency, Gap, Resolution, Span, Symbol
from okf.code.languages.syntax import first_line, last_line

Outcome = Literal["resolved", "inferred", "outside", "unresolved"]


class Symbols:
    """A file's definitions. Overloads and redefinitions become one symbol with several spans."""

    def __init__(self) -> None:
        self._symbols: dict[str, Symbol] = {}
        self._spans: list[Span] = []

    def __contains__(self, name: str) -> bool:
        return name in self._symbols

    def add(self, symbol: Symbol, node: Node, name: Node | None = None, first: Node | None = None) -> None:
        """Note a definition, from `first` (else `node`) to the end of `node`, and declared at `name`.

        The first definition gives the type and signature, and the first doc comment is kept.
        """
        known = self._symbols.setdefault(symbol.name, symbol)
        if symbol.doc and not known.doc:
            self._symbols[symbol.name] = replace(known, doc=symbol.doc)
        self._spans.append(
            Span(symbol.name, first_line(first or node), first_line(name or node), last_line(node))
        )

    @property
    def symbols(self) -> tuple[Symbol, ...]:
        return tuple(self._symbols.values())

    @property
    def spans(self) -> tuple[Span, ...]:
        return tuple(self._spans)


class Findings:
    """What the resolution of the file at `path` has found so far, each thing once and in order."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._bases: dict[tuple[str, CodeRel, str, str], CodeBasis] = {}
        self._gaps: dict[Gap, None] = {}
        self._calls: Counter[Outcome] = Counter()

    def depend(self, source: str, rel: CodeRel, path: str, name: str, basis: CodeBasis = "resolved") -> None:
        """Note an edge. `resolved` beats `inferred`, and an edge from a symbol to itself is dropped."""
        if (path, name) != (self._path, source) and self._bases.get((source, rel, path, name)) != "resolved":
            self._bases[source, rel, path, name] = basis

    def gap(self, gap: Gap) -> None:
        self._gaps[gap] = None

    def count(self, outcome: Outcome) -> None:
        """Note how one call site came out."""
        self._calls[outcome] += 1

    def resolution(self) -> Resolution:
        calls = self._calls
        return Resolution(
            tuple(Dependency(*edge, basis) for edge, basis in self._bases.items()),
            tuple(self._gaps),
            CallCounts(calls["resolved"], calls["inferred"], calls["outside"], calls["unresolved"]),
        )
