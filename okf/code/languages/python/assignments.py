"""Reads assignments, which in a module may define a constant or a type alias."""

from tree_sitter import Node

from okf.code.facts import Symbol
from okf.code.languages.python.annotations import GENERICS, declared_value
from okf.code.languages.python.definitions import define_constant
from okf.code.languages.python.expressions import assign, read
from okf.code.languages.python.imports import read_exports
from okf.code.languages.python.scopes import Scope
from okf.code.languages.python.syntax import last_name, normalised, parts_of, statement_doc, text_of
from okf.code.languages.python.terms import UNKNOWN, ClassOf, Item, Term, bounded

_TYPE_VARIABLES = frozenset(("TypeVar", "ParamSpec", "TypeVarTuple"))
_LISTS = frozenset(("pattern_list", "tuple_pattern", "list_pattern"))


def read_assignment(scope: Scope, statement: Node) -> None:
    targets, annotation = [], None
    right: Node | None = statement
    while right and right.type == "assignment":
        parts = parts_of(right)
        targets.append(parts[0])
        if len(parts) > 1 and parts[1].type == "type":
            annotation = parts.pop(1)
        right = parts[-1] if len(parts) > 1 else None
    if scope.kind == "module":
        _assign_in_module(scope, statement, targets, annotation, right)
    else:
        _assign(scope, targets, annotation, right)


def read_augmented_assignment(scope: Scope, statement: Node) -> None:
    parts = statement.named_children
    if scope.kind == "module" and text_of(scope.source, parts[0]) == "__all__":
        read_exports(scope, parts[-1], extends=True)
    read(scope, parts[0])
    read(scope, parts[-1])


def read_type_alias(scope: Scope, statement: Node) -> None:
    left, right = statement.child_by_field_name("left"), statement.child_by_field_name("right")
    name = last_name(scope.source, left) if left else ""
    if not (left and right and name):
        return
    if scope.kind == "module":
        _define_alias(scope, statement, name, f"type {normalised(scope.source, left)}", right)
    else:
        scope.bind(name, ClassOf(declared_value(scope, right)))


def _assign(scope: Scope, targets: list[Node], annotation: Node | None, right: Node | None) -> None:
    declared = declared_value(scope, annotation) if annotation else UNKNOWN
    value = read(scope, right) if right else UNKNOWN
    for target in targets:
        if declared is UNKNOWN:
            assign(scope, target, value)
        else:
            _declare(scope, target, declared)


def _declare(scope: Scope, target: Node, value: Term) -> None:
    """An annotation outranks whatever is assigned, then or later."""
    name = last_name(scope.source, target)
    is_field = scope.kind == "class" or text_of(scope.source, target) == f"self.{name}"
    if is_field and scope.inside:
        scope.inside.declared.setdefault(name, value)
    if target.type == "identifier":
        scope.bind(name, value)
        scope.declared.add(name)
    else:
        assign(scope, target, value)


def _assign_in_module(
    scope: Scope, statement: Node, targets: list[Node], annotation: Node | None, right: Node | None
) -> None:
    name = text_of(scope.source, targets[0])
    if name == "__all__" and right:
        read_exports(scope, right, extends=False)
    elif right and right.type == "call" and last_name(scope.source, right) in _TYPE_VARIABLES:
        scope.bind(name, _type_variable(scope, right))
    elif right and name.isidentifier() and _is_alias(scope, name, annotation, right):
        _define_alias(scope, statement, name, f"{name}: TypeAlias" if annotation else name, right)
    elif constants := _constants(scope, targets, annotation):
        _define_constants(scope, statement, targets, constants, annotation, right)
    else:
        _assign(scope, targets, annotation, right)


def _type_variable(scope: Scope, call: Node) -> Term:
    for argument in call.named_children[-1].named_children:
        if (
            argument.type == "keyword_argument"
            and text_of(scope.source, argument.named_children[0]) == "bound"
        ):
            return ClassOf(declared_value(scope, argument.named_children[-1]))
    return UNKNOWN


def _is_alias(scope: Scope, name: str, annotation: Node | None, right: Node) -> bool:
    if annotation:
        return last_name(scope.source, annotation) == "TypeAlias"
    if right.type == "call":
        return last_name(scope.source, right) == "NewType"
    while right.type == "parenthesized_expression" and right.named_child_count:
        right = right.named_children[-1]
    is_union = right.type == "binary_operator" and right.children[1].type == "|"
    is_generic = right.type == "subscript" and last_name(scope.source, right) in GENERICS
    return name.lstrip("_")[:1].isupper() and (is_generic or (is_union and not name.isupper()))


def _define_alias(scope: Scope, statement: Node, name: str, left: str, right: Node) -> None:
    meant = parts_of(right.named_children[-1])[-1:] if right.type == "call" else [right]
    with scope.charging(name):
        value = declared_value(scope, meant[0]) if meant else UNKNOWN
    symbol = Symbol(name, "TypeAlias", f"{left} = {normalised(scope.source, right)}", _doc(scope, statement))
    define_constant(scope, statement, symbol, value)


def _constants(scope: Scope, targets: list[Node], annotation: Node | None) -> dict[str, int | None]:
    """The constants that an assignment defines, each with its position if the value is unpacked."""
    is_final = annotation is not None and last_name(scope.source, annotation) == "Final"
    constants: dict[str, int | None] = {}
    for target in targets:
        is_list = target.type in _LISTS
        for position, part in enumerate(parts_of(target) if is_list else [target]):
            name = text_of(scope.source, part)
            if part.type == "identifier" and (is_final or name.isupper()):
                constants[name] = position if is_list else None
    return constants


def _define_constants(
    scope: Scope,
    statement: Node,
    targets: list[Node],
    constants: dict[str, int | None],
    annotation: Node | None,
    right: Node | None,
) -> None:
    with scope.charging(next(iter(constants))):
        declared = declared_value(scope, annotation) if annotation else UNKNOWN
        value = bounded(read(scope, right)) if right else UNKNOWN
        for target in targets:
            assign(scope, target, value)
    described = f": {normalised(scope.source, annotation)}" if annotation else ""
    doc = _doc(scope, statement)
    for name, position in constants.items():
        held = declared if declared is not UNKNOWN else value if position is None else Item(value, position)
        define_constant(scope, statement, Symbol(name, "Constant", name + described, doc), held)


def _doc(scope: Scope, statement: Node) -> str:
    """The string that follows an assignment, as Sphinx and editors read it."""
    if scope.source[statement.end_byte : statement.end_byte + 2] not in (b'\n"', b"\n'"):
        return ""
    whole = statement.parent if statement.type == "assignment" else statement
    following = whole.next_named_sibling if whole else None
    return statement_doc(scope.source, following) if following else ""
