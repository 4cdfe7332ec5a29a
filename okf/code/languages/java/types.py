"""Java's written types."""

from tree_sitter import Node

from okf.code.languages.syntax import child_of, field, part, parts, text
from okf.code.languages.typed.forms import BOUNDS, UNKNOWN, TypeRef
from okf.code.languages.typed.reader import MAX_TYPE_DEPTH, Reader

KINDS = "type_identifier scoped_type_identifier generic_type array_type"
ARRAY = "JavaArray"


def type_of(reader: Reader, node: Node | None, depth: int = 0) -> TypeRef:
    if node is None or depth > MAX_TYPE_DEPTH:
        return UNKNOWN
    match node.type:
        case "type_identifier" | "identifier":
            return (
                UNKNOWN if text(node) == "var" else reader.generics.get(text(node)) or TypeRef((text(node),))
            )
        case "scoped_type_identifier":
            return TypeRef(path_of(node))
        case "generic_type":
            args = parts(child_of(node, "type_arguments"))
            return TypeRef(path_of(part(node)), tuple(type_of(reader, arg, depth + 1) for arg in args))
        case "array_type":
            return array_of(type_of(reader, field(node, "element"), depth + 1), field(node, "dimensions"))
        case "wildcard" | "annotated_type":
            return type_of(reader, part(node, -1), depth + 1) if parts(node) else TypeRef((BOUNDS,))
        case "integral_type" | "floating_point_type" | "boolean_type":
            return TypeRef((primitive(text(node)),))
    return UNKNOWN


def primitive(keyword: str) -> str:
    """A name for a primitive that reads as a type's, not as a package's."""
    return f"Java{keyword.title()}"


def array_of(element: TypeRef, dimensions: Node | None) -> TypeRef:
    for _ in range(min(text(dimensions).count("["), 3)):
        element = TypeRef((ARRAY,), (element,))
    return element


def path_of(node: Node | None) -> tuple[str, ...]:
    """The names of a qualified type, package or import."""
    names = []
    while node and node.named_child_count:
        if node.type != "generic_type":
            names.append(text(part(node, -1)))
        node = part(node)
    return (text(node), *reversed(names))


def parameters(reader: Reader, listed: Node | None) -> list[tuple[str, TypeRef, bool]]:
    """The name and type of each parameter, and whether it takes any number of that type."""
    found = []
    for node in parts(listed):
        if node.type == "formal_parameter":
            type = array_of(type_of(reader, field(node, "type")), field(node, "dimensions"))
            found.append((text(field(node, "name")), type, False))
        elif node.type == "spread_parameter":
            written = next((child for child in parts(node) if child.type != "modifiers"), None)
            found.append((text(field(part(node, -1), "name")), type_of(reader, written), True))
    return found


def bind_parameters(reader: Reader, listed: Node | None) -> None:
    for name, type, is_variadic in parameters(reader, listed):
        reader.bind(name, reader.typed(TypeRef((ARRAY,), (type,)) if is_variadic else type))
