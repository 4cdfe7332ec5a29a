"""Paths in Rust's code, such as `a::B::<C>::d`, as steps."""

from tree_sitter import Node

from okf.code.languages.rust.types import name_of, type_of
from okf.code.languages.syntax import field, part
from okf.code.languages.typed.forms import BOUNDS, NOTHING, Member, Name, Role, Typed, TypeRef
from okf.code.languages.typed.reader import Reader


def path(reader: Reader, node: Node | None, role: Role) -> int:
    names = []
    while node and node.type in ("scoped_identifier", "scoped_type_identifier"):
        names.append(name_of(field(node, "name")))
        node = field(node, "path")
    step = _start(reader, node, "type" if names else role)
    for remaining, name in reversed(list(enumerate(names))):
        # In a path, a function is never a field, whether or not it is called.
        step = reader.step(Member(step, name, "type" if remaining else "handle" if role == "value" else role))
    return step


def _start(reader: Reader, node: Node | None, role: Role) -> int:
    if node is None:
        return reader.step(Name("::", "type"))
    if node.type == "bracketed_type":
        inner = part(node)
        if inner and inner.type == "qualified_type":
            both = (type_of(reader, field(inner, "type")), type_of(reader, field(inner, "alias")))
            return reader.step(Typed(TypeRef((BOUNDS,), both), static=True))
        return reader.step(Typed(type_of(reader, inner), static=True))
    if node.named_child_count:
        return reader.step(Typed(type_of(reader, node), static=True))
    name = name_of(node)
    if role != "type" and (variable := reader.variable(name)) is not None:
        return variable
    if name in reader.generics:
        return reader.step(Typed(reader.generics[name], static=True))
    return reader.step(Name(name, role)) if name else NOTHING
