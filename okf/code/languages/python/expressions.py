"""Reads expressions: notes what each one uses, and gives the term for its value."""

from collections.abc import Callable
from posixpath import splitext

from tree_sitter import Node

from okf.code.languages.python.annotations import declared_value
from okf.code.languages.python.scopes import Scope
from okf.code.languages.python.special_calls import SPECIAL_CALLS
from okf.code.languages.python.syntax import dotted_names, is_only_literals, last_name, parts_of, text_of
from okf.code.languages.python.terms import (
    LITERAL,
    MOST_OPTIONS,
    NOTHING,
    PLAIN,
    UNKNOWN,
    Attribute,
    Call,
    ClassOf,
    Collection,
    Defined,
    Either,
    Element,
    Global,
    Item,
    Module,
    Outside,
    Receiver,
    Term,
    bounded,
    either,
    sequence_of,
)

DEEPEST = 60
_TABLE = 40
_GLOBALS = Call(Outside("globals"))
_NAMING = frozenset((Global, Defined, Attribute, Either))
_UNPACKING = frozenset(("pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list"))
_OPERATORS = {
    "+": "__add__",
    "-": "__sub__",
    "*": "__mul__",
    "/": "__truediv__",
    "%": "__mod__",
    "@": "__matmul__",
    "&": "__and__",
    "|": "__or__",
    "^": "__xor__",
    "<<": "__lshift__",
    ">>": "__rshift__",
    "==": "__eq__",
    "!=": "__eq__",
    "<": "__lt__",
    "<=": "__le__",
    ">": "__gt__",
    ">=": "__ge__",
}
_UNARY = {ord("-"): "__neg__", ord("~"): "__invert__"}
_CONSTANTS: dict[str, Term] = {
    **dict.fromkeys(("integer", "float", "true", "false", "comment", "line_continuation"), LITERAL),
    "none": NOTHING,
    "ellipsis": UNKNOWN,
}


def read(scope: Scope, node: Node) -> Term:
    kind = node.type
    if kind == "identifier":
        return _variable(scope, scope.source[node.start_byte : node.end_byte].decode(), node)
    if kind == "string":
        return LITERAL if scope.source[node.start_byte] in b"'\"" else _interpolated(scope, node)
    if kind in _CONSTANTS:
        return _CONSTANTS[kind]
    file = scope.file
    if file.depth > DEEPEST:
        file.waiting.append((scope.sharing(), node))
        return UNKNOWN
    file.depth += 1
    term = _READERS.get(kind, _read_parts)(scope, node)
    file.depth -= 1
    return term


def assign(scope: Scope, target: Node, value: Term) -> None:
    pending = [(target, bounded(value))]
    while pending:
        node, term = pending.pop()
        kind = node.type
        if kind == "identifier":
            name = text_of(scope.source, node)
            if name not in scope.declared:
                scope.bind(name, term)
        elif kind == "attribute":
            _assign_attribute(scope, node, term)
        elif kind == "subscript":
            _subscript(scope, node, "__setitem__")
        elif kind in _UNPACKING:
            pending.extend(_unpacked(node, term))
        elif kind in ("list_splat_pattern", "list_splat"):
            pending.extend((part, sequence_of(UNKNOWN)) for part in parts_of(node))
        else:
            pending.extend((part, term) for part in parts_of(node))


def _unpacked(pattern: Node, value: Term) -> list[tuple[Node, Term]]:
    parts = parts_of(pattern)
    if value is UNKNOWN or any(part.type.startswith("list_splat") for part in parts):
        return [(part, UNKNOWN) for part in parts]
    if type(value) is Collection and value.layout == "record" and len(value.items) == len(parts):
        return list(zip(parts, value.items, strict=True))
    return [(part, bounded(Item(value, position))) for position, part in enumerate(parts)]


def _assign_attribute(scope: Scope, target: Node, value: Term) -> None:
    term = _attribute(scope, target)
    if type(term) is Attribute and scope.inside:
        holder = term.base.value if type(term.base) is ClassOf else term.base
        if type(holder) is Receiver and holder.owner == scope.inside.name:
            scope.inside.assigned.setdefault(term.name, []).append(value)


def delete(scope: Scope, statement: Node) -> None:
    for listed in parts_of(statement):
        for target in parts_of(listed) if listed.type == "expression_list" else [listed]:
            if target.type == "subscript":
                _subscript(scope, target, "__delitem__")
            elif target.type != "identifier":
                read(scope, target)


def iterate(scope: Scope, loop: Node) -> None:
    """Bind the variables of a `for` statement or clause."""
    target, values = loop.child_by_field_name("left"), loop.child_by_field_name("right")
    if target and values:
        iterable = read(scope, values)
        scope.imply(iterable, "__iter__", values)
        assign(scope, target, UNKNOWN if iterable is UNKNOWN else Element(iterable))


def _read_parts(scope: Scope, node: Node) -> Term:
    for part in node.named_children:
        read(scope, part)
    return UNKNOWN


def _literal(scope: Scope, node: Node) -> Term:
    _read_parts(scope, node)
    return LITERAL


def _interpolated(scope: Scope, node: Node) -> Term:
    for part in node.named_children:
        if part.type == "interpolation":
            read(scope, part)
    return LITERAL


def _last_part(scope: Scope, node: Node) -> Term:
    parts = parts_of(node)
    return read(scope, parts[-1]) if parts else UNKNOWN


def _keyword_argument(scope: Scope, node: Node) -> Term:
    read(scope, node.named_children[-1])
    return UNKNOWN


def _variable(scope: Scope, name: str, node: Node) -> Term:
    term = scope.lookup(name)
    if type(term) in _NAMING:
        scope.use("read", term, node)
    return term


def _member(scope: Scope, base: Term, name: str, node: Node) -> Term:
    if name == "__class__":
        return ClassOf(base)
    if base is UNKNOWN and "_" not in name:
        return UNKNOWN  # too plain a name to guess a property from
    term = Attribute(base, name)
    if base is UNKNOWN or type(base) not in PLAIN:
        scope.use("read", term, node)
    return UNKNOWN if base is UNKNOWN else term


def _split(scope: Scope, node: Node) -> tuple[Term, str, str]:
    """The receiver of an attribute, what the code calls that receiver, and the attribute's name."""
    names = dotted_names(scope.source, node)
    if not names:
        parts = node.named_children
        return read(scope, parts[0]), last_name(scope.source, parts[0]), text_of(scope.source, parts[-1])
    base = _variable(scope, names[0], node)
    for name in names[1:-1]:
        base = _member(scope, base, name, node)
    return base, names[-2], names[-1]


def _attribute(scope: Scope, node: Node) -> Term:
    base, _, name = _split(scope, node)
    return _member(scope, base, name, node)


def _call(scope: Scope, node: Node) -> Term:
    parts = node.named_children
    function, listed = parts[0], parts[-1]
    kind, name, receiver = function.type, "", ""
    callee: Term
    if kind == "attribute":
        base, receiver, name = _split(scope, function)
        callee = ClassOf(base) if name == "__class__" else Attribute(base, name)
    elif kind == "identifier":
        name = text_of(scope.source, function)
        callee = scope.lookup(name)
    else:
        callee = read(scope, function)
    scope.use("call", callee, listed, receiver)
    if name in SPECIAL_CALLS:
        arguments = parts_of(listed) if listed.type == "argument_list" else [listed]
        values = [read(scope, argument) for argument in arguments]
        return SPECIAL_CALLS[name](scope, callee, arguments, values) or Call(callee)
    if not is_only_literals(scope.source, listed):
        for argument in listed.named_children if listed.type == "argument_list" else [listed]:
            read(scope, argument)
    return Call(callee)


def _subscript(scope: Scope, node: Node, method: str = "__getitem__") -> Term:
    first, *keys = node.named_children
    base = read(scope, first)
    for key in keys:
        read(scope, key)
    scope.imply(base, method, node)
    if base == _GLOBALS and method == "__getitem__":
        scope.use("lookup", Module("/" + splitext(scope.file.path)[0]), node)
    if base is UNKNOWN or not keys or keys[0].type == "slice":
        return base
    digit = text_of(scope.source, keys[0]) if keys[0].type == "integer" else ""
    return Item(base, int(digit) if len(digit) == 1 else -1)


def _operation(scope: Scope, node: Node) -> Term:
    operands = [read(scope, part) for part in parts_of(node)]
    sign = node.child(1)
    if sign is None or len(operands) < 2:
        return UNKNOWN
    left, method = operands[0], _OPERATORS.get(sign.type)
    if sign.type in ("in", "not in"):
        scope.imply(operands[1], "__contains__", node)
    elif method:
        scope.imply(left, method, node)
    if node.type == "comparison_operator" or left is LITERAL:
        return LITERAL
    return Call(Attribute(left, method)) if method and left is not UNKNOWN else UNKNOWN


def _unary(scope: Scope, node: Node) -> Term:
    operand = _last_part(scope, node)
    method = _UNARY.get(scope.source[node.start_byte])
    if type(operand) in PLAIN or method is None:
        return operand
    scope.imply(operand, method, node)
    return Call(Attribute(operand, method))


def _alternatives(scope: Scope, node: Node) -> Term:
    values = [read(scope, part) for part in parts_of(node)]
    return either(values[::2] if node.type == "conditional_expression" else values)


def _is_table(scope: Scope, node: Node) -> bool:
    """A long run of literals. A short one, such as `[None]`, is likely to be filled with something else."""
    return node.end_byte - node.start_byte > _TABLE and is_only_literals(scope.source, node)


def _sequence(scope: Scope, node: Node) -> Term:
    if _is_table(scope, node):
        return sequence_of(LITERAL)
    values = [read(scope, part) for part in parts_of(node)]
    if node.type in ("tuple", "expression_list") and 1 < len(values) <= MOST_OPTIONS:
        return Collection("record", tuple(values))
    return sequence_of(either(values or [UNKNOWN]))


def _pair(scope: Scope, node: Node) -> Term:
    parts = node.named_children
    return Collection("mapping", (read(scope, parts[0]), read(scope, parts[-1])))


def _dictionary(scope: Scope, node: Node) -> Term:
    if _is_table(scope, node):
        return Collection("mapping", (LITERAL, LITERAL))
    pairs = [read(scope, part) for part in parts_of(node)]
    values = [pair.items[-1] if type(pair) is Collection else UNKNOWN for pair in pairs]
    return Collection("mapping", (UNKNOWN, either(values or [UNKNOWN])))


def _comprehension(scope: Scope, node: Node) -> Term:
    parts = parts_of(node)
    inner = scope.inner()
    for clause in parts[1:]:
        if clause.type == "for_in_clause":
            iterate(inner, clause)
        else:
            read(inner, clause)
    value = read(inner, parts[0]) if parts else UNKNOWN
    return value if node.type == "dictionary_comprehension" else sequence_of(value)


def _lambda(scope: Scope, node: Node) -> Term:
    parameters = node.child_by_field_name("parameters")
    inner = scope.inner()
    inner.function = None
    for parameter in parts_of(parameters) if parameters else ():
        if parameter.type == "default_parameter":
            read(scope, parameter.named_children[-1])
            parameter = parameter.named_children[0]
        assign(inner, parameter, UNKNOWN)
    _last_part(inner, node)
    return UNKNOWN


def _named_expression(scope: Scope, node: Node) -> Term:
    value = _last_part(scope, node)
    assign(scope, node.named_children[0], value)
    return value


def _yield(scope: Scope, node: Node) -> Term:
    value = _last_part(scope, node)
    if any(child.type == "from" for child in node.children):
        scope.imply(value, "__iter__", node)
        value = Element(value)
    if scope.function:
        scope.function.yielded.append(value)
    return UNKNOWN


_READERS: dict[str, Callable[[Scope, Node], Term]] = {
    "attribute": _attribute,
    "call": _call,
    "subscript": _subscript,
    "keyword_argument": _keyword_argument,
    "pair": _pair,
    "unary_operator": _unary,
    "dictionary": _dictionary,
    "lambda": _lambda,
    "named_expression": _named_expression,
    "yield": _yield,
    "type": declared_value,
    **dict.fromkeys(("concatenated_string", "not_operator"), _literal),
    **dict.fromkeys(("parenthesized_expression", "await"), _last_part),
    **dict.fromkeys(("binary_operator", "comparison_operator"), _operation),
    **dict.fromkeys(("boolean_operator", "conditional_expression"), _alternatives),
    **dict.fromkeys(("list", "set", "tuple", "expression_list"), _sequence),
    **dict.fromkeys(
        ("list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression"),
        _comprehension,
    ),
}
