"""What a function's parameters hold when its body starts."""

from tree_sitter import Node

from okf.code.languages.python.annotations import declared_value
from okf.code.languages.python.expressions import read
from okf.code.languages.python.scopes import Scope
from okf.code.languages.python.syntax import parts_of, text_of
from okf.code.languages.python.terms import (
    UNKNOWN,
    Call,
    ClassOf,
    Collection,
    Fixture,
    Receiver,
    Term,
    either,
    sequence_of,
)


def bind_type_parameters(head: Scope, inner: Scope, definition: Node) -> None:
    listed = definition.child_by_field_name("type_parameters")
    for parameter in parts_of(listed) if listed else ():
        name = text_of(head.source, parameter).partition(":")[0].strip("* ")
        parts = parts_of(parameter)
        is_bounded = parts and parts[0].type == "constrained_type"
        bound = ClassOf(declared_value(head, parts[0].named_children[-1])) if is_bounded else UNKNOWN
        head.names[name] = inner.names[name] = bound


def bind_parameters(
    head: Scope, inner: Scope, function: Node, receiver: Term | None, given: set[str] | None
) -> None:
    """`given` is None unless pytest calls the function; then it names the parameters that are no fixtures."""
    listed = function.child_by_field_name("parameters")
    for parameter in parts_of(listed) if listed else ():
        is_bare = parameter.type == "identifier"
        name = text_of(head.source, parameter if is_bare else _target(parameter))
        value = UNKNOWN if is_bare else _described(head, parameter)
        if name.startswith("**"):
            value = Collection("mapping", (UNKNOWN, value))
        elif name.startswith("*"):
            value = sequence_of(value)
        elif receiver:
            is_class = name in ("cls", "mcs", "mcls") and type(receiver) is Receiver
            value = ClassOf(receiver) if is_class else receiver
        elif given is not None and name not in given and parameter.type in ("identifier", "typed_parameter"):
            overriding = head.owner if head.owner.rpartition(".")[2] == name else ""
            fixture = Fixture(name, head.inside.name if head.inside else "", overriding)
            head.use("read", fixture, parameter)
            value = Call(fixture) if value is UNKNOWN else value
        inner.names[name.lstrip("* ")] = value
        receiver = None


def _target(parameter: Node) -> Node:
    is_described = parameter.type in ("typed_parameter", "default_parameter", "typed_default_parameter")
    return parameter.named_children[0] if is_described else parameter


def _described(head: Scope, parameter: Node) -> Term:
    annotation, default = parameter.child_by_field_name("type"), parameter.child_by_field_name("value")
    declared = declared_value(head, annotation) if annotation else UNKNOWN
    if default is None:
        return declared
    value = read(head, default)
    names_something = default.type in ("identifier", "attribute")
    return either((UNKNOWN, value)) if declared is UNKNOWN and names_something else declared
