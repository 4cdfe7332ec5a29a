"""Reads the heads of functions, classes, constants and aliases. Their bodies wait their turn."""

import re
from functools import lru_cache
from posixpath import basename

from msgspec.structs import replace
from tree_sitter import Node

from okf.code.facts import Span, Symbol, SymbolType
from okf.code.languages.python.annotations import declared_value
from okf.code.languages.python.expressions import read
from okf.code.languages.python.parameters import bind_parameters, bind_type_parameters
from okf.code.languages.python.scopes import ClassDraft, ConstantDraft, FunctionDraft, Scope
from okf.code.languages.python.syntax import (
    docstring,
    last_line,
    last_name,
    normalised,
    parts_of,
    string_value,
    text_of,
)
from okf.code.languages.python.terms import (
    UNKNOWN,
    ClassOf,
    Defined,
    Fixture,
    Receiver,
    Term,
    bounded,
    is_nested,
    nested_name,
)

_PYTEST_FILE = re.compile(r"test_.*|.*_test\.py")
_UNITTEST_PATH = re.compile(r"(^|/)(tests?/|test[^/]*$)|_tests?\.py$")
_CLASS_METHODS = frozenset(("__new__", "__init_subclass__", "__class_getitem__"))
_ACCESSORS = frozenset(("setter", "getter", "deleter"))

Decorators = dict[str, list[Node]]


def read_definition(scope: Scope, whole: Node) -> None:
    """Read a function or class, with its decorators."""
    node, decorators = whole, []
    if whole.type == "decorated_definition":
        *above, node = whole.named_children
        decorators = [part.named_children[0] for part in above if part.type == "decorator"]
    named, body = node.child_by_field_name("name"), node.child_by_field_name("body")
    if named is None or body is None or named.is_missing:
        return
    short = text_of(scope.source, named)
    name = _qualified(scope, short)
    inner = Scope(scope.file, "class" if node.type == "class_definition" else "function", scope)
    if not is_nested(name):
        inner.charge(name)
        scope.file.spans.append(
            Span(name, whole.start_point[0] + 1, named.start_point[0] + 1, last_line(scope.source, node))
        )
    head = scope.inner()  # decorators, defaults and annotations run outside the body, but belong to it
    head.charge(inner.owner)
    bind_type_parameters(head, inner, node)
    applied = _read_decorators(head, decorators)
    define = _define_class if inner.kind == "class" else _define_function
    kind, signature = define(head, inner, node, name, applied)
    if not is_nested(name):
        _add_symbol(scope, Symbol(name, kind, signature, docstring(scope.source, body)))
    scope.bind(short, Defined(name))
    scope.file.waiting.append((inner, body))


def define_constant(scope: Scope, statement: Node, symbol: Symbol, value: Term) -> None:
    """Record a module's constant or type alias."""
    line = statement.start_point[0] + 1
    draft = scope.file.drafts.setdefault(symbol.name, ConstantDraft(symbol.type == "TypeAlias"))
    if isinstance(draft, ConstantDraft):
        draft.values.append(value)
    scope.file.spans.append(Span(symbol.name, line, line, statement.end_point[0] + 1))
    _add_symbol(scope, symbol)
    scope.bind(symbol.name, Defined(symbol.name))


def _qualified(scope: Scope, short: str) -> str:
    if scope.kind == "class" and scope.inside:
        return f"{scope.inside.name}.{short}"
    if scope.kind == "module":
        return short
    scope.file.nested_counts[scope.owner] += 1
    return nested_name(scope.owner, scope.file.nested_counts[scope.owner], short)


def _add_symbol(scope: Scope, symbol: Symbol) -> None:
    first = scope.file.symbols.setdefault(symbol.name, symbol)
    if symbol.doc and not first.doc:
        scope.file.symbols[symbol.name] = replace(first, doc=symbol.doc)


def _read_decorators(head: Scope, decorators: list[Node]) -> Decorators:
    applied: Decorators = {}
    for decorator in decorators:
        name = last_name(head.source, decorator)
        applied.setdefault(name, []).append(decorator)
        if name not in _ACCESSORS:
            value = read(head, decorator)
            head.use("implicit" if decorator.type == "call" else "call", value, decorator)
    return applied


def _signature(scope: Scope, node: Node, start: str, listed: str) -> str:
    for field in ("name", "type_parameters", listed):
        if piece := node.child_by_field_name(field):
            start += normalised(scope.source, piece)
    return start


def _define_class(
    head: Scope, inner: Scope, node: Node, name: str, decorators: Decorators
) -> tuple[SymbolType, str]:
    listed = node.child_by_field_name("superclasses")
    bases, is_protocol, metaclass = [], False, None
    for argument in parts_of(listed) if listed else ():
        if argument.type in ("keyword_argument", "dictionary_splat"):
            value = bounded(read(head, argument.named_children[-1]))
            metaclass = value if head.source.startswith(b"metaclass", argument.start_byte) else metaclass
        else:
            bases.append(bounded(read(head, argument)))
            is_protocol |= last_name(head.source, argument) == "Protocol"
    if listed:
        head.use("derive", Defined(name), node)
    draft = head.file.drafts.get(name)
    if not isinstance(draft, ClassDraft):
        draft = ClassDraft(name, tuple(bases), is_protocol, "dataclass" in decorators, metaclass)
        head.file.drafts[name] = draft
    inner.inside, inner.function, inner.names = draft, None, draft.members
    signature = _signature(head, node, "class ", "superclasses").removesuffix("()")
    return "Interface" if is_protocol else "Class", signature


def _define_function(
    head: Scope, inner: Scope, node: Node, name: str, decorators: Decorators
) -> tuple[SymbolType, str]:
    owner = head.inside.name if head.inside and head.parent and head.parent.kind == "class" else ""
    short = name.rpartition(".")[2]
    is_fixture = "fixture" in decorators and not is_nested(name)
    is_test = not is_fixture and _is_test(head.file.path, name, short)
    if is_fixture:
        _add_fixture(head, name, owner, decorators["fixture"][0])
    for wanted in _arguments(head, decorators["usefixtures"]) if "usefixtures" in decorators else ():
        head.use("read", Fixture(wanted, owner), node)
    injected = _injected(head, decorators) if is_test or is_fixture else None
    bind_parameters(head, inner, node, _receiver(owner, short, decorators), injected)

    returns = node.child_by_field_name("return_type")
    is_property = any(map(_makes_property, decorators))
    inner.function = FunctionDraft(
        declared_value(head, returns) if returns else UNKNOWN,
        is_property,
        is_fixture,
        "overload" in decorators,
    )
    _keep_draft(head, name, inner.function)
    keyword = "async def " if head.source.startswith(b"async", node.start_byte) else "def "
    signature = _signature(head, node, keyword, "parameters")
    if returns:
        signature += " -> " + normalised(head.source, returns)
    return "Test" if is_test else "Method" if owner else "Function", signature


def _makes_property(decorator: str) -> bool:
    return decorator.endswith("property") or decorator in _ACCESSORS


def _keep_draft(scope: Scope, name: str, draft: FunctionDraft) -> None:
    """The first definition speaks for all, except that overloads give way to their implementation."""
    first = scope.file.drafts.setdefault(name, draft)
    if isinstance(first, FunctionDraft) and first.is_overload and not draft.is_overload:
        scope.file.drafts[name] = draft
        scope.file.symbols.pop(name, None)


def _receiver(owner: str, short: str, decorators: Decorators) -> Term | None:
    if not owner or ("staticmethod" in decorators and short != "__new__"):
        return None
    on_class = short in _CLASS_METHODS or any(applied.startswith("class") for applied in decorators)
    return ClassOf(Receiver(owner)) if on_class else Receiver(owner)


def _is_test(path: str, name: str, short: str) -> bool:
    if not short.startswith("test") or is_nested(name):
        return False
    return _holds_tests(path, name != short)


@lru_cache(maxsize=2)
def _holds_tests(path: str, in_classes: bool) -> bool:
    return bool(_UNITTEST_PATH.search(path) if in_classes else _PYTEST_FILE.fullmatch(basename(path)))


def _add_fixture(scope: Scope, name: str, owner: str, decorator: Node) -> None:
    listed = decorator.child_by_field_name("arguments")
    options = {
        text_of(scope.source, option.named_children[0]): option.named_children[-1]
        for option in (listed.named_children if listed else ())
        if option.type == "keyword_argument"
    }
    renamed = string_value(scope.source, options["name"]) if "name" in options else None
    key = f"{owner}.{renamed}".lstrip(".") if renamed else name
    scope.file.fixtures[key] = name
    if "autouse" in options and options["autouse"].type == "true":
        scope.file.autouse.append(key)


def _arguments(scope: Scope, calls: list[Node]) -> list[str]:
    lists = filter(None, (call.child_by_field_name("arguments") for call in calls))
    return [
        text for listed in lists for part in parts_of(listed) if (text := string_value(scope.source, part))
    ]


def _injected(scope: Scope, decorators: Decorators) -> set[str]:
    """The parameters of a test that `parametrize` fills, and that are therefore no fixtures."""
    if "parametrize" not in decorators:
        return set()
    lists = filter(None, (call.child_by_field_name("arguments") for call in decorators["parametrize"]))
    firsts = (part for listed in lists for part in parts_of(listed)[:1])
    return {name for first in firsts for name in re.findall(r"\w+", text_of(scope.source, first))}
