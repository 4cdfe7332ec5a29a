"""Calls of Python's own functions whose arguments decide what they do or give."""

import re
from collections.abc import Callable

from tree_sitter import Node

from okf.code.languages.python.annotations import declared_value
from okf.code.languages.python.scopes import Scope
from okf.code.languages.python.syntax import string_value, text_of
from okf.code.languages.python.terms import (
    LITERAL,
    UNKNOWN,
    Attribute,
    ClassOf,
    Collection,
    Defined,
    Element,
    Getter,
    Global,
    Import,
    Module,
    Super,
    Term,
    either,
    sequence_of,
)

# Each gives the call's value, or None where the call is an ordinary one after all.
Special = Callable[[Scope, Term, list[Node], list[Term]], Term | None]

_JUST_BEFORE = 200
_FIXED_START = re.compile(r"""[fF]?["']([\w.]*)""")
_DOTTED = re.compile(r"\w+(\.\w+){1,20}")


def _builtin(special: Special) -> Special:
    """Only where the name is not shadowed, and the call has an argument."""
    return lambda scope, callee, nodes, values: (
        special(scope, callee, nodes, values) if scope.is_builtin(callee) and nodes else None
    )


def _imported(modules: tuple[str, ...], special: Special) -> Special:
    """Only where the function comes from one of `modules`, and the call has an argument."""

    def checked(scope: Scope, callee: Term, nodes: list[Node], values: list[Term]) -> Term | None:
        origin = _origin(scope, callee)
        origin = _origin(scope, origin.base) if type(origin) is Attribute else UNKNOWN
        is_standard = type(origin) in (Module, Attribute) and getattr(origin, "name", "") in modules
        return special(scope, callee, nodes, values) if is_standard and nodes else None

    return checked


def _origin(scope: Scope, term: Term) -> Term:
    return scope.file.names.get(term.name, term) if type(term) is Global else term


def _super(scope: Scope, callee: Term, nodes: list[Node], values: list[Term]) -> Term | None:
    if not scope.is_builtin(callee):
        return None
    named = _origin(scope, values[0]) if values else None
    if type(named) is Defined:
        return Super(named.name)
    return Super(scope.inside.name) if scope.inside else UNKNOWN


def _getattr(scope: Scope, callee: Term, nodes: list[Node], values: list[Term]) -> Term | None:
    if len(nodes) < 2:
        return UNKNOWN
    name = string_value(scope.source, nodes[1])
    if name is None:
        scope.use("lookup", values[0], nodes[1], _fixed_start(scope, nodes[1]))
        return UNKNOWN
    member = Attribute(values[0], name)
    scope.use("read", member, nodes[1])
    return either((member, *values[2:]))


def _import_module(scope: Scope, callee: Term, nodes: list[Node], values: list[Term]) -> Term | None:
    name = string_value(scope.source, nodes[0])
    if name and not name.startswith((".", "/")):
        scope.file.imports[Import(name)] = None
        return UNKNOWN if scope.is_builtin(callee) else Module(name)
    package = _fixed_start(scope, nodes[0]).rpartition(".")[0]
    scope.use("import", Module(package) if package[:1].isidentifier() else UNKNOWN, nodes[0])
    return UNKNOWN


def _fixed_start(scope: Scope, name: Node) -> str:
    """The literal text that a computed name starts with, here or in the statement that just made it."""
    text = text_of(scope.source, name)
    if name.type == "identifier":
        before = scope.source[max(0, name.start_byte - _JUST_BEFORE) : name.start_byte].decode(
            errors="replace"
        )
        assigned = re.findall(rf"^\s*{text} = (.*)", before, re.MULTILINE)
        text = assigned[0] if len(assigned) == 1 else ""
    start = _FIXED_START.match(text)
    return start[1] if start else ""


def _patch(scope: Scope, callee: Term, nodes: list[Node], values: list[Term]) -> Term | None:
    """`mock.patch("a.b.c")` breaks when `c` goes."""
    dotted = string_value(scope.source, nodes[0]) or ""
    if _DOTTED.fullmatch(dotted):
        first, *rest = dotted.split(".")
        term: Term = Module(first)
        for name in rest:
            term = Attribute(term, name)
        scope.use("read", term, nodes[0])
    return None


def _implying(method: str, result: Callable[[list[Term]], Term]) -> Special:
    def special(scope: Scope, callee: Term, nodes: list[Node], values: list[Term]) -> Term | None:
        scope.imply(values[0], method, nodes[0])
        return result(values)

    return _builtin(special)


def _giving(result: Callable[[list[Term]], Term]) -> Special:
    return lambda scope, callee, nodes, values: result(values)


def _rows(*fields: Term) -> Term:
    return sequence_of(Collection("record", fields))


SPECIAL_CALLS: dict[str, Special] = {
    "super": _super,
    "property": _builtin(_giving(lambda values: Getter(values[0]))),
    **dict.fromkeys(("classmethod", "staticmethod"), _builtin(_giving(lambda values: values[0]))),
    "getattr": _builtin(_getattr),
    "type": _builtin(_giving(lambda values: ClassOf(values[0]) if len(values) == 1 else UNKNOWN)),
    "enumerate": _implying("__iter__", lambda values: _rows(LITERAL, Element(values[0]))),
    "zip": _implying("__iter__", lambda values: _rows(*map(Element, values))),
    "next": _implying("__next__", lambda values: Element(values[0])),
    **{name: _implying(f"__{name}__", lambda values: LITERAL) for name in ("len", "str", "repr", "hash")},
    **dict.fromkeys(
        ("list", "tuple", "set", "frozenset", "sorted", "reversed", "iter"),
        _implying("__iter__", lambda values: sequence_of(Element(values[0]))),
    ),
    "__import__": _builtin(_import_module),
    "import_module": _imported(("importlib",), _import_module),
    "patch": _imported(("mock", "unittest.mock"), _patch),
    "cast": _imported(
        ("typing", "typing_extensions"), lambda scope, callee, nodes, values: declared_value(scope, nodes[0])
    ),
    **dict.fromkeys(
        ("copy", "deepcopy", "partial", "partialmethod", "replace"),
        _imported(("copy", "functools", "dataclasses"), _giving(lambda values: values[0])),
    ),
}
