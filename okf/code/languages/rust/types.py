"""Rust's written types. References are left out, since methods are found through them."""

from collections.abc import Iterator

from tree_sitter import Node

from okf.code.languages.syntax import child_of, field, part, parts, text
from okf.code.languages.typed.forms import BOUNDS, FUNCTION, TUPLE, UNKNOWN, TypeRef
from okf.code.languages.typed.reader import MAX_TYPE_DEPTH, Reader

KINDS = """type_identifier scoped_type_identifier generic_type reference_type array_type tuple_type
    function_type dynamic_type abstract_type bounded_type pointer_type primitive_type"""
SLICE = "slice"
_WRAPPERS = {
    "reference_type": "type",
    "type_binding": "type",
    "higher_ranked_trait_bound": "type",
    "dynamic_type": "trait",
    "abstract_type": "trait",
    "parameter": "type",
}


def name_of(node: Node | None) -> str:
    return text(node).removeprefix("r#")


def type_of(reader: Reader, node: Node | None, depth: int = 0) -> TypeRef:
    while node and node.type in _WRAPPERS:
        node = field(node, _WRAPPERS[node.type])
    if node is None or depth > MAX_TYPE_DEPTH:
        return UNKNOWN

    def each(listed: Node | None) -> tuple[TypeRef, ...]:
        return tuple(type_of(reader, child, depth + 1) for child in parts(listed) if child.type != "lifetime")

    match node.type:
        case "generic_type" | "generic_type_with_turbofish":
            return TypeRef(
                type_of(reader, field(node, "type"), depth + 1).path, each(field(node, "type_arguments"))
            )
        case "array_type":
            return TypeRef((SLICE,), (type_of(reader, field(node, "element"), depth + 1),))
        case "pointer_type":
            return TypeRef(("pointer",), (type_of(reader, field(node, "type"), depth + 1),))
        case "tuple_type" | "unit_type":
            return TypeRef((TUPLE,), each(node))
        case "bounded_type":
            return TypeRef((BOUNDS,), each(node))
        case "function_type":
            result = type_of(reader, field(node, "return_type"), depth + 1)
            return TypeRef((FUNCTION,), (result, *each(field(node, "parameters"))))
    return _named(reader, path_of(node))


def _named(reader: Reader, path: tuple[str, ...]) -> TypeRef:
    if not path or path == ("_",):
        return UNKNOWN
    first = reader.generics.get(path[0])
    if first is None:
        return TypeRef(path)
    if len(path) == 1 or not first.path:
        return first
    return TypeRef((*first.path, *path[1:]), first.args if first.form == "variable" else (), first.form)


def path_of(node: Node | None) -> tuple[str, ...]:
    """The names of a path without its type arguments. `<T as Trait>::Name` is `T::Name`."""
    names: list[str] = []
    while node:
        if node.type in ("scoped_identifier", "scoped_type_identifier"):
            names.append(name_of(field(node, "name")))
            if not field(node, "path"):
                return ("::", *reversed(names))
            node = field(node, "path")
        elif node.type in ("generic_type", "qualified_type", "bracketed_type"):
            node = part(node)
        elif node.type in ("identifier", "type_identifier", "primitive_type", "self", "super", "crate"):
            return (name_of(node), *reversed(names))
        else:
            break
    return ()


def add_generics(reader: Reader, node: Node) -> tuple[str, ...]:
    """Put an item's type parameters in scope, with the bounds of its `where` clause. Gives its own ones."""
    declared = [one for one in parts(field(node, "type_parameters")) if one.type == "type_parameter"]
    bounds = {name_of(field(one, "name")): list(_bounds(one)) for one in declared}
    own = tuple(bounds)
    for predicate in parts(child_of(node, "where_clause")):
        name, extra = name_of(field(predicate, "left")), _bounds(predicate)
        if name in bounds:
            bounds[name] += extra
        elif (known := reader.generics.get(name)) and known.form == "variable":
            added = tuple(type_of(reader, bound) for bound in extra)
            reader.generics = {**reader.generics, name: TypeRef(known.path, known.args + added, "variable")}
    reader.add_generics(bounds, lambda bound: type_of(reader, bound))
    for name in own:
        reader.typed(reader.generics[name])
    return own


def bounds_of(reader: Reader, node: Node) -> tuple[TypeRef, ...]:
    return tuple(type_of(reader, bound) for bound in _bounds(node))


def _bounds(node: Node) -> Iterator[Node]:
    return (
        bound
        for bound in parts(field(node, "bounds"))
        if bound.type not in ("lifetime", "removed_trait_bound")
    )
