"""From Python tests to the ids that pytest runs, and from coverage.py's contexts back to tests."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from okf.errors import InputError
from okf.format.model import Node
from okf.format.names import ConceptId, by_code, by_symbol, dotted
from okf.query.view import View

_CALL_DETAILS = re.compile(r"(\[.*\])?(\|(setup|run|teardown))?$", re.DOTALL)
_TEST_CASE_BASE = re.compile(r"\(.*(TestCase|Tests?)\b")


class Covered(NamedTuple):
    tests: dict[ConceptId, Node]
    unmatched: list[str]


class _Classes:
    """The classes that hold some tests, with all their heirs and ancestors."""

    def __init__(self, view: View, holders: Sequence[Node]) -> None:
        self._view = view
        self._nodes = {node.id: node for node in holders}
        self._heirs = self._closure(upward=False)
        self._bases = self._closure(upward=True)
        self._headers = self._read_headers()

    def running(self, holder: Node) -> Iterator[Node]:
        """The classes as which pytest collects a test of `holder`. A mixin itself is not among them."""
        return (node for node in self._around(holder, self._heirs) if self._is_collected(node))

    def _is_collected(self, node: Node) -> bool:
        if node.symbol.rpartition(".")[2].startswith("Test"):
            return True
        return any(self._is_test_case(base) for base in self._around(node, self._bases))

    def _is_test_case(self, node: Node) -> bool:
        """Whether it names a test case among its bases, other than the project's own classes."""
        header = self._headers.get(node.id, "")
        for base in self._bases.get(node.id, ()):
            header = re.sub(rf"\b{re.escape(self._nodes[base].symbol.rpartition('.')[2])}\b", "", header)
        return bool(_TEST_CASE_BASE.search(header))

    def _around(self, start: Node, steps: dict[ConceptId, list[ConceptId]]) -> Iterator[Node]:
        seen = [start.id]
        for concept in seen:
            yield self._nodes[concept]
            seen += [other for other in steps.get(concept, ()) if other not in seen]

    def _closure(self, *, upward: bool) -> dict[ConceptId, list[ConceptId]]:
        graph, frontier = self._view.graph, set(self._nodes)
        steps: dict[ConceptId, list[ConceptId]] = {}
        while frontier:
            edges = graph.edges_from(frontier) if upward else graph.edges_to(frontier)
            pairs = [
                (e.source, e.target) if upward else (e.target, e.source) for e in edges if e.rel == "inherits"
            ]
            for here, there in pairs:
                steps.setdefault(here, []).append(there)
            frontier = {there for _, there in pairs} - self._nodes.keys()
            self._nodes |= graph.nodes(frontier)
        return steps

    def _read_headers(self) -> dict[ConceptId, str]:
        source = self._view.source
        if not source:
            return dict.fromkeys(self._nodes, "(TestCase)")
        texts = {path: source.lines(path) or [] for path in {node.path for node in self._nodes.values()}}
        return {
            concept: " ".join(texts[self._nodes[concept].path][line - 1 : line + 20]).partition(":")[0]
            for concept, line in self._view.lines(self._nodes.values()).items()
        }


def pytest_ids(view: View, tests: Sequence[Node]) -> list[str]:
    """Ids from the repository's root. A test that classes inherit has one for each of them."""
    python = [test for test in tests if test.path.endswith(".py")]
    names = {test.id: by_code(test.code.rpartition(".")[0]) for test in python if "." in test.symbol}
    holders = view.graph.named(set(names.values()))
    classes = _Classes(view, [node for found in holders.values() for node in found])
    running = {
        name: [cls for node in found for cls in classes.running(node)] for name, found in holders.items()
    }
    ids = []
    for test in python:
        name = test.symbol.rpartition(".")[2]
        places = (
            [(cls.path, f"{cls.symbol}.{name}") for cls in running[names[test.id]]]
            if test.id in names
            else [(test.path, name)]
        )
        ids += [f"{path}::{symbol.replace('.', '::')}" for path, symbol in places]
    return ids


def covering_tests(view: View, code: Sequence[Node], file: Path) -> Covered:
    """The tests that coverage.py saw run a line in the body of one of these functions."""
    from okf.code.coverage import contexts_running

    if not view.source or not view.layout:
        raise InputError("no-source", "coverage can be read only where the source is checked out")
    functions = {node.code for node in code if node.type in ("Function", "Method", "Test")}
    lines: dict[str, set[int]] = {}
    for path, spans in view.source.spans({node.path for node in code if node.code}).items():
        for span in spans:
            if f"{path}::{span.name}" in functions:  # the `def` line runs on import
                lines.setdefault(path, set()).update(range(min(span.line + 1, span.last), span.last + 1))
    names = {
        _CALL_DETAILS.sub("", context) for context in contexts_running(file, view.layout.repository, lines)
    }
    return _matched(view, sorted(names))


def _matched(view: View, contexts: Sequence[str]) -> Covered:
    """pytest-cov names a test by its id, and coverage.py itself by its module and qualified name."""
    spelt = {
        context: dotted(context).replace("::", ".") if "::" in context else context for context in contexts
    }
    namesakes = view.graph.named({by_symbol(name.rpartition(".")[2]) for name in spelt.values()})
    covered = Covered({}, [])
    for context, name in spelt.items():
        candidates = [node for node in namesakes[by_symbol(name.rpartition(".")[2])] if node.type == "Test"]
        found = [node for node in candidates if f".{dotted(node.code)}".endswith(f".{name}")]
        covered.tests.update({node.id: node for node in found})
        if not found and view.shows(context.partition("::")[0]):
            covered.unmatched.append(context)
    return covered
