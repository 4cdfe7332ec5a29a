"""Rust's statements and expressions, as steps."""

from tree_sitter import Node

from okf.code.facts import Gap
from okf.code.languages.rust.paths import path
from okf.code.languages.rust.patterns import bind
from okf.code.languages.rust.types import KINDS, SLICE, name_of, type_of
from okf.code.languages.syntax import field, part, parts, text
from okf.code.languages.typed.forms import (
    FUNCTION,
    NOTHING,
    TUPLE,
    Compose,
    Either,
    Implied,
    Instantiate,
    Member,
    Role,
    Typed,
)
from okf.code.languages.typed.reader import Reader, Rule, Walk, for_each, inner, literal, skip

_CONVERSIONS = {"into": "from", "try_into": "try_from", "parse": "from_str", "Default::default": "default"}
_PATHS = ("identifier", "scoped_identifier", "self")


def _block(reader: Reader, node: Node) -> Walk:
    with reader.block():
        return (yield from inner(reader, node))


def _statement(reader: Reader, node: Node) -> Walk:
    value = yield part(node)
    return NOTHING if node.children[-1].type == ";" else value


def _let(reader: Reader, node: Node) -> Walk:
    value = yield field(node, "value")
    yield field(node, "alternative")
    if (type := reader.typed(type_of(reader, field(node, "type")))) != NOTHING:
        value = reader.step(Either((type, value), prefers_first=True))
    return (yield bind(reader, field(node, "pattern"), value))


def _if(reader: Reader, node: Node) -> Walk:
    with reader.block():
        yield field(node, "condition")
        consequence = yield field(node, "consequence")
    return reader.step(Either((consequence, (yield part(field(node, "alternative"))))))


def _match(reader: Reader, node: Node) -> Walk:
    value, arms = (yield field(node, "value")), []
    for arm in parts(field(node, "body")):
        pattern = field(arm, "pattern")
        condition = field(pattern, "condition")
        with reader.block():
            yield bind(reader, None if part(pattern) == condition else part(pattern), value)
            yield condition
            arms.append((yield field(arm, "value")))
    return reader.step(Either(tuple(arms)))


def _for(reader: Reader, node: Node) -> Walk:
    element = yield field(node, "value")
    for method in ("into_iter", "next", "unwrap"):
        element = reader.step(Implied(element, method))
    with reader.block():
        yield bind(reader, field(node, "pattern"), element)
        yield field(node, "body")
    return NOTHING


def _closure(reader: Reader, node: Node) -> Walk:
    expected, listed = reader.take_expected(), field(node, "parameters")
    parameters = [child for child in listed.children if child.is_named or child.type == "_"] if listed else []
    with reader.block():
        for position, parameter in enumerate(parameters):
            type = reader.typed(type_of(reader, parameter)) if parameter.type == "parameter" else NOTHING
            pattern = field(parameter, "pattern") if parameter.type == "parameter" else parameter
            yield bind(reader, pattern, expected(position) if type == NOTHING else type)
        result = reader.typed(type_of(reader, field(node, "return_type"))), (yield field(node, "body"))
    return reader.step(Compose(FUNCTION, (reader.step(Either(result)),)))


def _field(reader: Reader, node: Node, role: Role = "value") -> Walk:
    return reader.step(Member((yield field(node, "value")), name_of(field(node, "field")), role))


def _function(reader: Reader, node: Node | None, role: Role = "value") -> Walk:
    if node and node.type == "generic_function":
        function = yield _function(reader, field(node, "function"), role)
        given = (type_of(reader, t) for t in parts(field(node, "type_arguments")) if t.type != "lifetime")
        return reader.step(Instantiate(function, tuple(map(reader.typed, given))))
    if node and node.type == "field_expression":
        return (yield _field(reader, node, role))
    return path(reader, node, role) if node and node.type in _PATHS else (yield node)


def _call(reader: Reader, node: Node) -> Walk:
    arguments = field(node, "arguments")
    callee = yield _function(reader, function := field(node, "function"), "call")
    _note_conversion(
        reader, field(function, "function") if function and function.type == "generic_function" else function
    )
    return (yield reader.call(callee, arguments, arguments or node))


def _note_conversion(reader: Reader, function: Node | None) -> None:
    """The `impl` that these calls reach is chosen by the type that is wanted of them, which is not known."""
    name = field(function, "field") or (
        function if function and function.type == "scoped_identifier" else None
    )
    if name and (reached := _CONVERSIONS.get(text(name))):
        reader.gaps.append(Gap("unresolved-call", reader.line(name), reached))


def _struct(reader: Reader, node: Node) -> Walk:
    shape = path(reader, field(node, "name"), "type")
    yield field(node, "body")
    return reader.step(Implied(shape, ""))


def _try(reader: Reader, node: Node) -> Walk:
    return reader.step(Implied((yield part(node)), "unwrap"))


def _index(reader: Reader, node: Node) -> Walk:
    of, index = (yield part(node)), part(node, -1)
    yield index
    return reader.step(Implied(of, "as_slice" if index and index.type == "range_expression" else "index"))


def _tuple(reader: Reader, node: Node) -> Walk:
    return reader.step(Compose(TUPLE, (yield from reader.each(parts(node)))))


def _array(reader: Reader, node: Node) -> Walk:
    return reader.step(Compose(SLICE, (yield from reader.each(parts(node)))[:1]))


def _cast(reader: Reader, node: Node) -> Walk:
    yield field(node, "value")
    return reader.typed(type_of(reader, field(node, "type")))


RULES: dict[str, Rule] = {
    **for_each(KINDS, lambda reader, node: reader.step(Typed(type_of(reader, node), static=True))),
    **dict.fromkeys(_PATHS, lambda reader, node: path(reader, node, "value")),
    **for_each("block while_expression", _block),
    **for_each("let_declaration let_condition", _let),
    **for_each("parenthesized_expression reference_expression unary_expression await_expression", inner),
    **for_each("unsafe_block async_block const_block", inner),
    **for_each(
        "attribute_item inner_attribute_item label lifetime line_comment block_comment token_tree", skip
    ),
    **for_each("string_literal raw_string_literal", literal("str")),
    "expression_statement": _statement,
    "if_expression": _if,
    "match_expression": _match,
    "for_expression": _for,
    "closure_expression": _closure,
    "field_expression": _field,
    "generic_function": _function,
    "call_expression": _call,
    "struct_expression": _struct,
    "try_expression": _try,
    "index_expression": _index,
    "tuple_expression": _tuple,
    "array_expression": _array,
    "type_cast_expression": _cast,
}
