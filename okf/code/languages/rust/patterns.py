"""Rust's patterns: which names they bind, and to which parts of a value."""

from tree_sitter import Node

from okf.code.languages.rust.paths import path
from okf.code.languages.rust.types import name_of
from okf.code.languages.syntax import field, parts
from okf.code.languages.typed.forms import NOTHING, Implied, Part, Unpack
from okf.code.languages.typed.reader import Reader, Walk

_BINDINGS = ("identifier", "shorthand_field_identifier", "self")


def bind(reader: Reader, node: Node | None, value: int) -> Walk:
    if node is None:
        return NOTHING
    # Only its case tells a constant or a variant from a new variable.
    if node.type == "scoped_identifier" or (node.type == "identifier" and name_of(node)[:1].isupper()):
        path(reader, node, "value")
    elif node.type in _BINDINGS:
        reader.bind(name_of(node), value)
    elif node.type == "struct_pattern":
        yield _fields(reader, node, value)
    elif node.type in ("tuple_pattern", "tuple_struct_pattern"):
        yield _positions(reader, node, value)
    else:
        each = reader.step(Implied(value, "index")) if node.type == "slice_pattern" else value
        for child in parts(node):
            yield bind(reader, child, value if child.type == "captured_pattern" else each)
    return NOTHING


def _fields(reader: Reader, node: Node, value: int) -> Walk:
    shape = path(reader, field(node, "type"), "type")
    for child in parts(node):
        if name := field(child, "name") if child.type == "field_pattern" else None:
            yield bind(
                reader, field(child, "pattern") or name, reader.step(Unpack(value, shape, name_of(name)))
            )
    return NOTHING


def _positions(reader: Reader, node: Node, value: int) -> Walk:
    type = field(node, "type")
    shape = path(reader, type, "value") if type else NOTHING
    elements = [
        child
        for child in node.children
        if child != type and (child.type == "_" or (child.is_named and not child.is_extra))
    ]
    is_counted = True
    for position, element in enumerate(elements):
        is_counted = is_counted and element.type != "remaining_field_pattern"
        step = Unpack(value, shape, str(position)) if type else Part(value, position)
        yield bind(reader, element, reader.step(step) if is_counted and element.type != "_" else NOTHING)
    return NOTHING
