"""Java's statements and expressions, as steps."""

from tree_sitter import Node

from okf.code.facts import Gap
from okf.code.languages.java.types import ARRAY, KINDS, array_of, bind_parameters, path_of, primitive, type_of
from okf.code.languages.syntax import child_of, field, part, parts, text
from okf.code.languages.typed.forms import (
    BOUNDS,
    FUNCTION,
    NOTHING,
    Compose,
    Construct,
    Either,
    Implied,
    Instantiate,
    Member,
    Name,
    Parameter,
    Reflect,
    Typed,
    TypeRef,
)
from okf.code.languages.typed.reader import Reader, Rule, Walk, block, for_each, inner, literal, skip

RESULT = "return"  # the variable that has the type which the method at hand returns
_REFLECTIVE = frozenset(("getMethod", "getDeclaredMethod", "getField", "getDeclaredField"))
_COMPARISONS = frozenset(("==", "!=", "<", ">", "<=", ">=", "&&", "||"))
_BOOLEAN = TypeRef((primitive("boolean"),))


def _identifier(reader: Reader, node: Node) -> int:
    name = text(node)
    step = reader.variable(name)
    return reader.step(Name(name, "value")) if step is None else step


def _field_access(reader: Reader, node: Node) -> Walk:
    of, name = (yield field(node, "object")), text(field(node, "field"))
    if name == "this":
        return reader.step(Compose(BOUNDS, (of,)))
    return reader.step(Member(of, name, "value"))


def _invocation(reader: Reader, node: Node) -> Walk:
    receiver, name, arguments = field(node, "object"), field(node, "name"), field(node, "arguments")
    if receiver is None:
        callee = reader.step(Name(text(name), "call"))
    else:
        of = yield receiver
        _note_reflection(reader, node, of)
        callee = reader.step(Member(of, text(name), "call"))
    if given := field(node, "type_arguments"):
        callee = reader.step(
            Instantiate(callee, tuple(reader.typed(type_of(reader, t)) for t in parts(given)))
        )
    return (yield reader.call(callee, arguments, name or node))


def _note_reflection(reader: Reader, node: Node, of: int) -> None:
    name, first = text(field(node, "name")), part(field(node, "arguments"))
    fixed = text(first).strip('"') if first and first.type == "string_literal" else ""
    if name in _REFLECTIVE and first:
        reader.step(Reflect(of, fixed, reader.line(node)))
    elif name == "forName" and text(field(node, "object")) == "Class":
        if fixed:
            reader.typed(TypeRef(tuple(fixed.replace("$", ".").split("."))))
        else:
            reader.gaps.append(Gap("dynamic-import", reader.line(node)))


def _method_reference(reader: Reader, node: Node) -> Walk:
    of = yield part(node)
    if child_of(node, "new"):
        return reader.step(Compose(FUNCTION, (reader.step(Construct(of, ())),)))
    return reader.step(Member(of, text(part(node, -1)), "handle"))


def creation(reader: Reader, node: Node) -> Walk:
    """`new`, without the body of an anonymous class."""
    written, first = type_of(reader, field(node, "type")), node.children[0]
    if first.is_named and written.path:
        type = reader.step(Member((yield first), written.path[-1], "type"))
    else:
        type = reader.typed(written)
    return reader.step(Construct(type, (yield from reader.arguments(type, field(node, "arguments")))))


def _delegation(reader: Reader, node: Node) -> Walk:
    """`this(...)` or `super(...)`."""
    yield field(node, "object")
    type = yield field(node, "constructor")
    return reader.step(
        Construct(type, (yield from reader.arguments(type, field(node, "arguments"))), implied=True)
    )


def _lambda(reader: Reader, node: Node) -> Walk:
    expected, listed = reader.take_expected(), field(node, "parameters")
    with reader.block():
        reader.bind(RESULT, NOTHING)
        if listed and listed.type == "formal_parameters":
            bind_parameters(reader, listed)
        elif listed:
            for position, name in enumerate([listed] if listed.type == "identifier" else parts(listed)):
                reader.bind(text(name), expected(position))
        return reader.step(Compose(FUNCTION, ((yield field(node, "body")),)))


def initialiser(reader: Reader, type: int, value: Node | None) -> Walk:
    if value and value.type == "lambda_expression":
        reader.expected = lambda position: reader.step(Parameter(type, (), 0, 0, position))
    return (yield value)


def _return(reader: Reader, node: Node) -> Walk:
    result = reader.variable(RESULT)
    return initialiser(reader, NOTHING if result is None else result, part(node))


def _variables(reader: Reader, node: Node) -> Walk:
    """Local variables, a resource of `try`, or the variable of a pattern."""
    written = type_of(reader, field(node, "type"))
    for declarator in node.children_by_field_name("declarator") or [node]:
        type = reader.typed(array_of(written, field(declarator, "dimensions")))
        value = yield initialiser(reader, type, field(declarator, "value"))
        reader.bind(text(field(declarator, "name")), value if type == NOTHING else type)
    return NOTHING


def _for_each(reader: Reader, node: Node) -> Walk:
    over, type = (yield field(node, "value")), reader.typed(type_of(reader, field(node, "type")))
    if type == NOTHING:
        type = reader.step(Implied(reader.step(Implied(over, "iterator")), "next"))
    with reader.block():
        reader.bind(text(field(node, "name")), type)
        yield field(node, "body")
    return NOTHING


def _caught(reader: Reader, node: Node) -> Walk:
    types = yield from reader.each(parts(child_of(node, "catch_type")))
    reader.bind(text(field(node, "name")), reader.step(Compose(BOUNDS, types)))
    return NOTHING


def _instanceof(reader: Reader, node: Node) -> Walk:
    yield field(node, "left")
    yield field(node, "pattern")
    reader.bind(text(field(node, "name")), reader.typed(type_of(reader, field(node, "right"))))
    return reader.typed(_BOOLEAN)


def _type_pattern(reader: Reader, node: Node) -> int:
    reader.bind(text(part(node, -1)), reader.typed(type_of(reader, part(node))))
    return NOTHING


def _switch(reader: Reader, node: Node) -> Walk:
    """A bare name as a label is a constant of the enum that is switched on, or else one in scope."""
    over = yield field(node, "condition")
    with reader.block():
        for group in parts(field(node, "body")):
            for child in parts(group):
                for label in parts(child) if child.type == "switch_label" else ():
                    if label.type == "identifier":
                        reader.step(Member(over, text(label), "value"))
                yield child
    return NOTHING


def _cast(reader: Reader, node: Node) -> Walk:
    type = reader.typed(type_of(reader, field(node, "type")))
    yield initialiser(reader, type, field(node, "value"))
    return type


def _array_access(reader: Reader, node: Node) -> Walk:
    array = yield field(node, "array")
    yield field(node, "index")
    return reader.step(Implied(array, "element"))


def _array_creation(reader: Reader, node: Node) -> Walk:
    yield reader.children(node)
    type = type_of(reader, field(node, "type"))
    for dimensions in node.children_by_field_name("dimensions")[:3]:
        type = (
            TypeRef((ARRAY,), (type,)) if dimensions.type == "dimensions_expr" else array_of(type, dimensions)
        )
    return reader.typed(type)


def _class_literal(reader: Reader, node: Node) -> int:
    return reader.typed(TypeRef(("java", "lang", "Class"), (type_of(reader, part(node)),)))


def _ternary(reader: Reader, node: Node) -> Walk:
    return reader.step(Either((yield from reader.each(parts(node)))[1:]))


def _binary(reader: Reader, node: Node) -> Walk:
    left, right = field(node, "left"), field(node, "right")
    steps = (yield left), (yield right)
    if text(field(node, "operator")) in _COMPARISONS:
        return reader.typed(_BOOLEAN)
    return steps[1] if right and right.type == "string_literal" else steps[0]


def _assignment(reader: Reader, node: Node) -> Walk:
    target = yield field(node, "left")
    yield initialiser(reader, target, field(node, "right"))
    return target


def _annotation(reader: Reader, node: Node) -> Walk:
    reader.typed(TypeRef(path_of(field(node, "name"))))
    yield field(node, "arguments")
    return NOTHING


def _unnamed(reader: Reader, node: Node) -> Walk:
    """A node whose first child is a name of nothing in scope: a label, or an annotation's key."""
    return (yield part(node, -1))


RULES: dict[str, Rule] = {
    **for_each(KINDS, lambda reader, node: reader.step(Typed(type_of(reader, node), static=True))),
    **for_each("block constructor_body for_statement try_with_resources_statement catch_clause", block),
    **for_each("this super", lambda reader, node: reader.step(Name(node.type, "value"))),
    **for_each("local_variable_declaration resource", _variables),
    **for_each("type_pattern record_pattern_component", _type_pattern),
    **for_each("annotation marker_annotation", _annotation),
    **for_each("labeled_statement element_value_pair", _unnamed),
    **for_each("break_statement continue_statement", skip),
    **for_each("parenthesized_expression unary_expression", inner),
    **for_each("true false", literal(primitive("boolean"))),
    "string_literal": literal("String"),
    "character_literal": literal(primitive("char")),
    "decimal_integer_literal": literal(primitive("int")),
    "decimal_floating_point_literal": literal(primitive("double")),
    "identifier": _identifier,
    "field_access": _field_access,
    "method_invocation": _invocation,
    "method_reference": _method_reference,
    "explicit_constructor_invocation": _delegation,
    "lambda_expression": _lambda,
    "return_statement": _return,
    "enhanced_for_statement": _for_each,
    "catch_formal_parameter": _caught,
    "instanceof_expression": _instanceof,
    "switch_expression": _switch,
    "cast_expression": _cast,
    "array_access": _array_access,
    "array_creation_expression": _array_creation,
    "class_literal": _class_literal,
    "ternary_expression": _ternary,
    "binary_expression": _binary,
    "assignment_expression": _assignment,
}
