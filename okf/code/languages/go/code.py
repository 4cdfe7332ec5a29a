"""Go's statements and expressions, as steps."""

from collections.abc import Sequence

from tree_sitter import Node

from okf.code.languages.go.types import KINDS, parameters, type_of
from okf.code.languages.syntax import child_of, field, part, parts, text
from okf.code.languages.typed.forms import (
    NOTHING,
    UNKNOWN,
    Call,
    Either,
    Instantiate,
    Member,
    Name,
    Part,
    Reflect,
    Role,
    Typed,
    TypeRef,
)
from okf.code.languages.typed.reader import Reader, Rule, Walk, block, for_each, inner, literal


def function_body(reader: Reader, node: Node) -> Walk:
    with reader.block():
        lists = [field(node, name) for name in ("receiver", "parameters", "result")]
        named = [
            one
            for listed in lists
            if listed and listed.type == "parameter_list"
            for one in parameters(reader, listed)
        ]
        for name, type in named:
            reader.bind(name, reader.typed(type))
        signature = reader.typed(type_of(reader, node))
        if lists[-1] and lists[-1].type != "parameter_list":
            yield lists[-1]
        yield field(node, "body")
    return signature


def assign(reader: Reader, names: Sequence[Node], values: Node | None, type: Node | None = None) -> Walk:
    nodes = parts(values) if values and values.type == "expression_list" else [values] if values else []
    steps = list((yield from reader.each(nodes)))
    if type:
        steps = [reader.typed(type_of(reader, type))] * len(names)
    elif len(steps) == 1 and len(names) > 1 and nodes[0].type == "call_expression":
        steps = [reader.step(Part(steps[0], position)) for position in range(len(names))]
    for position, name in enumerate(names):
        step = steps[position] if position < len(steps) else NOTHING
        # `:=` only assigns to a name that its own block has already declared.
        if type or not reader.is_in_block(text(name)):
            reader.bind(text(name), step)
    return NOTHING


def _declaration(reader: Reader, node: Node) -> Walk:
    if child_of(node, ":="):
        return assign(reader, parts(field(node, "left")), field(node, "right"))
    return reader.children(node)


def _range(reader: Reader, node: Node) -> Walk:
    over = yield field(node, "right")
    for position, name in enumerate(parts(field(node, "left")) if child_of(node, ":=") else ()):
        reader.bind(text(name), reader.step(Part(over, position)))
    return NOTHING


def _type_switch(reader: Reader, node: Node) -> Walk:
    with reader.block():
        yield field(node, "initializer")
        value, alias = (yield field(node, "value")), text(field(node, "alias"))
        for case in parts(node):
            if case.type in ("type_case", "default_case"):
                types = [type for type in case.children_by_field_name("type") if type.is_named]
                narrowed = len(types) == 1 and text(types[0]) != "nil"
                with reader.block():
                    reader.bind(alias, reader.typed(type_of(reader, types[0])) if narrowed else value)
                    yield block(reader, case)
    return NOTHING


def _identifier(reader: Reader, node: Node, role: Role = "value") -> int:
    name = text(node)
    if (step := reader.variable(name)) is not None:
        return step
    return reader.typed(reader.generics[name]) if name in reader.generics else reader.step(Name(name, role))


def _selector(reader: Reader, node: Node, role: Role = "value") -> Walk:
    return reader.step(Member((yield field(node, "operand")), text(field(node, "field")), role))


def _callee(reader: Reader, node: Node | None) -> Walk:
    if node and node.type == "identifier":
        return _identifier(reader, node, "call")
    if node and node.type == "selector_expression":
        return (yield _selector(reader, node, "call"))
    if node and node.type == "index_expression":
        return (yield _index(reader, node, _callee(reader, field(node, "operand"))))
    if node and node.type in ("type_identifier", "qualified_type"):
        *package, name = type_of(reader, node).path
        return reader.step(
            Member(reader.step(Name(package[0], "value")), name, "call") if package else Name(name, "call")
        )
    return (yield node)


def _call(reader: Reader, node: Node) -> Walk:
    function, arguments = field(node, "function"), field(node, "arguments")
    callee = yield _callee(reader, function)
    if given := field(node, "type_arguments"):
        callee = _instantiate(reader, callee, given)
    name = field(function, "field")
    if text(name) == "MethodByName":
        wanted = part(arguments)
        fixed = text(wanted).strip('"') if wanted and wanted.type == "interpreted_string_literal" else ""
        reader.step(Reflect(NOTHING, fixed, reader.line(node)))
    return (yield reader.call(callee, arguments, name or node))


def _instantiate(reader: Reader, generic: int, given: Node | None) -> int:
    return reader.step(
        Instantiate(generic, tuple(reader.typed(type_of(reader, type)) for type in parts(given)))
    )


def _conversion(reader: Reader, node: Node) -> Walk:
    """`F[T](x)` parses as a conversion, but may be a call."""
    type = field(node, "type")
    if type and type.type == "generic_type" and node.type == "type_conversion_expression":
        callee = _instantiate(
            reader, (yield _callee(reader, field(type, "type"))), field(type, "type_arguments")
        )
        return reader.step(Call(callee, ((yield field(node, "operand")),), reader.line(node)))
    yield field(node, "operand")
    return reader.typed(type_of(reader, type))


def _index(reader: Reader, node: Node, operand: Walk | None = None) -> Walk:
    """An element of a container, or a generic function with its one type argument."""
    of, index = (yield operand or field(node, "operand")), (yield field(node, "index"))
    return reader.step(Part(reader.step(Instantiate(of, (index,))), 1))


def _unary(reader: Reader, node: Node) -> Walk:
    operand = yield field(node, "operand")
    return reader.step(Part(operand, 1)) if child_of(node, "<-") else operand


def _binary(reader: Reader, node: Node) -> Walk:
    left, right = (yield field(node, "left")), (yield field(node, "right"))
    is_arithmetic = text(field(node, "operator")) in ("+", "-", "*", "/", "%", "|", "&", "^", "&^")
    return reader.step(Either((left, right))) if is_arithmetic else left


def _first(reader: Reader, node: Node) -> Walk:
    steps = yield from reader.each(parts(node))
    return steps[0] if steps else NOTHING


def _composite(reader: Reader, node: Node) -> Walk:
    type = type_of(reader, field(node, "type"))
    step = reader.typed(type)
    yield _elements(reader, field(node, "body"), type)
    return step


def _elements(reader: Reader, node: Node | None, type: TypeRef) -> Walk:
    """A key is a name in scope in a map or an array, and a field in any other literal."""
    for element in parts(node):
        key, value = part(field(element, "key")), part(field(element, "value") or element)
        if key and (key.type != "identifier" or type.path in (("map",), ("[]",))):
            yield key
        if value and value.type == "literal_value":
            yield _elements(reader, value, type.args[-1] if type.args else UNKNOWN)
        else:
            yield value
    return NOTHING


RULES: dict[str, Rule] = {
    **for_each(KINDS, lambda reader, node: reader.step(Typed(type_of(reader, node), static=True))),
    **for_each("block if_statement for_statement expression_switch_statement", block),
    **for_each("expression_case default_case communication_case", block),
    **for_each("short_var_declaration receive_statement", _declaration),
    **for_each("interpreted_string_literal raw_string_literal", literal("string")),
    **for_each("type_conversion_expression type_assertion_expression", _conversion),
    "int_literal": literal("int"),
    "range_clause": _range,
    "type_switch_statement": _type_switch,
    "func_literal": function_body,
    "identifier": _identifier,
    "selector_expression": _selector,
    "call_expression": _call,
    "index_expression": _index,
    "unary_expression": _unary,
    "binary_expression": _binary,
    "slice_expression": _first,
    "parenthesized_expression": inner,
    "composite_literal": _composite,
    "literal_value": lambda reader, node: _elements(reader, node, UNKNOWN),
}
