"""What an annotation says about a value."""

from tree_sitter import Node

from okf.code.languages.python.scopes import Scope
from okf.code.languages.python.syntax import last_name, parse, parts_of, string_value, text_of
from okf.code.languages.python.terms import (
    LITERAL,
    NOTHING,
    UNKNOWN,
    Attribute,
    ClassOf,
    Collection,
    Instance,
    Outside,
    Receiver,
    Term,
    bounded,
    either,
    sequence_of,
)

_DEEPEST = 30
_WRAPPERS = frozenset(
    (
        "Annotated",
        "Awaitable",
        "ClassVar",
        "Final",
        "InitVar",
        "Mapped",
        "NotRequired",
        "Optional",
        "Required",
    )
)
_SEQUENCES = frozenset(
    {"list", "set", "frozenset", "deque", "List", "Set", "FrozenSet", "Deque", "AbstractSet", "MutableSet"}
    | {"Sequence", "MutableSequence", "Collection", "Iterable", "Iterator", "Generator", "ContextManager"}
    | {"AsyncIterable", "AsyncIterator", "AsyncGenerator", "AbstractContextManager", "ValuesView"}
)
_MAPPINGS = frozenset(
    ("dict", "Dict", "Mapping", "MutableMapping", "defaultdict", "DefaultDict", "OrderedDict", "ChainMap")
)
GENERICS = (
    _WRAPPERS | _SEQUENCES | _MAPPINGS | {"Union", "Literal", "Callable", "tuple", "Tuple", "type", "Type"}
)


def declared_value(scope: Scope, node: Node) -> Term:
    """The value that an annotation describes. Each name in it is noted as used."""
    return bounded(_value(scope, scope.source, node, 0))


def _value(scope: Scope, source: bytes, node: Node, depth: int) -> Term:
    kind = node.type
    if depth > _DEEPEST:
        return UNKNOWN
    if kind in ("identifier", "attribute", "member_type"):
        return _named_value(scope, source, node)
    if kind == "none":
        return NOTHING
    if kind == "string":
        quoted = f"({string_value(source, node)})".encode()
        return _value(scope, quoted, parse(quoted), depth + 1)
    if kind in ("subscript", "generic_type"):
        return _generic_value(scope, source, node, depth + 1)
    if kind == "call":
        return _metadata(scope, source, node)
    return either([_value(scope, source, part, depth + 1) for part in _options(node)] or [UNKNOWN])


def _options(node: Node) -> list[Node]:
    options, pending = [], parts_of(node)[::-1]
    while pending:
        part = pending.pop()
        if part.type in ("type", "union_type", "binary_operator"):
            pending.extend(parts_of(part)[::-1])
        else:
            options.append(part)
    return options


def _metadata(scope: Scope, source: bytes, call: Node) -> Term:
    """A call such as `Depends(session)` in `Annotated[...]` is code like any other."""
    if source is scope.source:
        scope.file.waiting.append((scope.sharing(), call))
    return UNKNOWN


def _named_value(scope: Scope, source: bytes, node: Node) -> Term:
    named = _name(scope, source, node)
    match last_name(source, node):
        case "Self" if scope.inside:
            return Receiver(scope.inside.name)
        case "Any" | "object" | "type" | "Callable" | "Final" | "ClassVar":
            return UNKNOWN
    return LITERAL if type(named) is Outside else Instance(named)


def _name(scope: Scope, source: bytes, node: Node) -> Term:
    first, *rest = "".join(text_of(source, node).split()).split(".")
    if not first.isidentifier() or len(rest) > _DEEPEST:
        return UNKNOWN
    term = scope.lookup(first)
    if type(term) is Outside:
        return term
    scope.use("read", term, node)
    for name in rest:
        term = Attribute(term, name)
        scope.use("read", term, node)
    return term


def _generic_value(scope: Scope, source: bytes, node: Node, depth: int) -> Term:
    head, *arguments = parts_of(node)
    if node.type == "generic_type" and arguments:
        arguments = parts_of(arguments[0])
    name, plain = last_name(source, head), _value(scope, source, head, depth)
    if name == "Literal":
        return LITERAL
    if name == "Annotated":
        arguments[1:] = [part for part in arguments[1:] if source[part.end_byte - 1] not in b"'\""]
    values = [_value(scope, source, argument, depth) for argument in arguments]
    is_own = head.type == "identifier" and name in scope.file.drafts
    if is_own or not values:
        return plain
    if name in ("tuple", "Tuple") and text_of(source, arguments[-1]) == "...":
        name = "Sequence"
    return _applied(name, values) or plain


def _applied(name: str, values: list[Term]) -> Term | None:
    if name in _WRAPPERS:
        return values[0]
    if name in _SEQUENCES:
        return sequence_of(values[0])
    if name in _MAPPINGS:
        return Collection("mapping", (values[0], values[-1]))
    if name in ("tuple", "Tuple"):
        return Collection("record", tuple(values))
    if name in ("type", "Type"):
        return ClassOf(values[0])
    return either(values) if name == "Union" else None
