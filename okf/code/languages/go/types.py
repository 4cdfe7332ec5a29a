"""Go's written types. Pointers are left out, since a pointer has the members of what it points to."""

from collections.abc import Callable, Iterator

from tree_sitter import Node

from okf.code.languages.syntax import field, part, parts, text
from okf.code.languages.typed.forms import BOUNDS, FIELD, FUNCTION, OPAQUE, TUPLE, UNKNOWN, TypeRef
from okf.code.languages.typed.reader import MAX_TYPE_DEPTH, Reader

KINDS = """type_identifier qualified_type generic_type pointer_type parenthesized_type slice_type array_type
    implicit_length_array_type map_type channel_type function_type struct_type interface_type"""
_SYNONYMS = {"byte": "uint8", "rune": "int32"}
_INT = TypeRef(("int",))


def type_of(reader: Reader, node: Node | None, depth: int = 0) -> TypeRef:
    if node is None or depth > MAX_TYPE_DEPTH:
        return UNKNOWN

    def inner(child: Node | None) -> TypeRef:
        return type_of(reader, child, depth + 1)

    match node.type:
        case "type_identifier" | "identifier":
            name = text(node)
            return reader.generics.get(name) or TypeRef(
                (BOUNDS if name == "any" else _SYNONYMS.get(name, name),)
            )
        case "qualified_type":
            return TypeRef((text(field(node, "package")), text(field(node, "name"))))
        case "generic_type":
            return TypeRef(
                inner(field(node, "type")).path, tuple(map(inner, parts(field(node, "type_arguments"))))
            )
        case "pointer_type" | "parenthesized_type" | "type_elem" | "type_constraint" | "negated_type":
            return inner(part(node)) if len(parts(node)) == 1 else TypeRef((BOUNDS,))
        case "function_type" | "func_literal":
            return TypeRef(
                (FUNCTION,), (result_of(reader, node, depth + 1), *parameter_types(reader, node, depth + 1))
            )
    return _composite(node, inner)


def _composite(node: Node, inner: Callable[[Node | None], TypeRef]) -> TypeRef:
    """A container's arguments are what `range` gives for it: a key or index, and an element."""
    match node.type:
        case "slice_type" | "array_type" | "implicit_length_array_type":
            return slice_of(inner(field(node, "element")))
        case "map_type":
            return TypeRef(("map",), (inner(field(node, "key")), inner(field(node, "value"))))
        case "channel_type":
            return TypeRef(("chan",), (inner(field(node, "value")),) * 2)
        case "interface_type":
            return TypeRef((BOUNDS,), tuple(map(inner, parts(node))))
        case "method_elem":
            return TypeRef(
                (FIELD, text(field(node, "name"))), (TypeRef((FUNCTION,), (inner(field(node, "result")),)),)
            )
        case "struct_type":
            return _unnamed_struct(node, inner)
    return UNKNOWN


def _unnamed_struct(node: Node, read: Callable[[Node | None], TypeRef]) -> TypeRef:
    """A struct without a name is all of its fields at once, each a shape of its own."""
    fields = []
    for member in parts(part(node)):
        type = read(field(member, "type"))
        names = member.children_by_field_name("name")
        fields += [TypeRef((FIELD, text(name)), (type,)) for name in names] or [type]
    return TypeRef((BOUNDS,), tuple(fields))


def slice_of(element: TypeRef) -> TypeRef:
    return TypeRef(("[]",), (_INT, element))


def parameters(reader: Reader, listed: Node | None, depth: int = 0) -> Iterator[tuple[str, TypeRef]]:
    """The name, which may be empty, and the type of each parameter or result."""
    for node in parts(listed):
        type = type_of(reader, field(node, "type"), depth)
        if node.type == "variadic_parameter_declaration":
            type = slice_of(type)
        for name in [text(name) for name in node.children_by_field_name("name")] or [""]:
            yield name, type


def parameter_types(reader: Reader, function: Node, depth: int = 0) -> tuple[TypeRef, ...]:
    return tuple(type for _, type in parameters(reader, field(function, "parameters"), depth))


def result_of(reader: Reader, function: Node, depth: int = 0) -> TypeRef:
    result = field(function, "result")
    if result and result.type != "parameter_list":
        return type_of(reader, result, depth)
    types = tuple(type for _, type in parameters(reader, result, depth))
    return types[0] if len(types) == 1 else TypeRef((TUPLE,), types)


def initial_type(reader: Reader, value: Node | None) -> TypeRef:
    """The type that an initialiser gives a package's variable, where its outermost form tells."""
    while value and value.type in ("unary_expression", "parenthesized_expression"):
        value = part(value)
    if value is None:
        return UNKNOWN
    if value.type in ("composite_literal", "type_conversion_expression", "type_assertion_expression"):
        return type_of(reader, field(value, "type"))
    if value.type == "call_expression":
        path = _path(field(value, "function"))
        if path in (("new",), ("make",)):
            return type_of(reader, part(field(value, "arguments")))
        return TypeRef(path, form="call")
    if value.type == "func_literal":
        return type_of(reader, value)
    return TypeRef((OPAQUE,)) if value.type.endswith("_literal") else TypeRef(_path(value), form="value")


def _path(node: Node | None) -> tuple[str, ...]:
    names = []
    while node and node.type == "selector_expression":
        names.append(text(field(node, "field")))
        node = field(node, "operand")
    return (text(node), *reversed(names)) if node and node.type == "identifier" else ()
