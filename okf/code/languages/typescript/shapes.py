"""The terms of functions, classes, interfaces, objects and namespaces."""

from collections import defaultdict
from collections.abc import Callable
from typing import TYPE_CHECKING

from tree_sitter import Node

from okf.code.languages.syntax import parts, text
from okf.code.languages.typescript import nodes, terms
from okf.code.languages.typescript.nodes import first_part
from okf.code.languages.typescript.scopes import Binding, Scope
from okf.code.languages.typescript.terms import CALL, ENTRY, ITEM, NEW, PROTOTYPE, Shape, Term

if TYPE_CHECKING:
    from okf.code.languages.typescript.translate import Translator

_UNNAMED = {"call_signature": CALL, "construct_signature": NEW}


def assigned(table: "Translator", binding: Binding) -> Shape:
    """The members that assignments give to a name. A function with a prototype can be constructed."""
    members = {key: table.binding(member) for key, member in binding.members.items()}
    if PROTOTYPE in members:
        members[NEW] = table.add(terms.Function((), (), members[PROTOTYPE]))
    return Shape(members)


def bases_of(table: "Translator", node: Node, scope: Scope, *, implemented: bool = False) -> tuple[int, ...]:
    """The instance types that a class or an interface extends, and if asked those that it implements."""
    found = []
    for only_implemented, base, type_arguments in nodes.heritage(node):
        place = table.term(base, scope)
        if node.type in nodes.CLASSES and not only_implemented:
            arguments = table.each(parts(type_arguments), scope)
            found.append(table.add(terms.Instance(table.member(place, PROTOTYPE), arguments)))
        elif implemented or not only_implemented:
            found.append(place)
    return tuple(found)


def _symbol(table: "Translator", node: Node) -> str | None:
    symbol = table.walk.symbols.get(node.id)
    return symbol.name if symbol else None


def _inside(table: "Translator", node: Node, scope: Scope) -> Scope:
    return table.walk.scopes.get(node.id, scope)


def _type_parameters(table: "Translator", node: Node, scope: Scope) -> tuple[int, ...]:
    return table.each(parts(node.child_by_field_name("type_parameters")), scope)


def _type_parameter(table: "Translator", node: Node, scope: Scope) -> Term:
    field = node.child_by_field_name
    return terms.TypeParameter(table.term(field("constraint") or field("value"), scope))


def _function(table: "Translator", node: Node, scope: Scope) -> Term:
    inner, field = _inside(table, node, scope), node.child_by_field_name
    if declared := field("return_type") or field("type"):
        result = table.term(declared, inner)
    else:
        result = table.either(map(table.origin, inner.results))
        if nodes.has_token(node, "async"):
            result = table.builtin("Promise", result)
    symbol = _symbol(table, node)
    around = table.walk.owners.get(node.id) if field("body") else None
    parameters = _parameters(table, node, inner)
    function = terms.Function(
        _type_parameters(table, node, inner), parameters, result, symbol or around, not symbol
    )
    return Shape({NEW: table.add(function)}) if node.type == "constructor_type" else function


def _parameters(table: "Translator", function: Node, scope: Scope) -> tuple[int, ...]:
    return table.each([node.child_by_field_name("type") for node in nodes.parameters_of(function)], scope)


def _members(table: "Translator", members: list[Node], scope: Scope) -> dict[str, int]:
    by_key = defaultdict(list)
    for member in members:
        if key := _key(member):
            by_key[key].append(member)
    found = {}
    for key, namesakes in by_key.items():
        hidden = nodes.hidden_by_overloads(namesakes)
        found[key] = table.either(_member(table, one, scope) for one in namesakes if one.id not in hidden)
    return found


def _key(member: Node) -> str | None:
    if member.type == "shorthand_property_identifier":
        return text(member)
    if member.type == "index_signature":
        return ITEM if text(member.child_by_field_name("index_type")) == "number" else ENTRY
    return _UNNAMED.get(member.type) or nodes.key_of(member)


def _member(table: "Translator", member: Node, scope: Scope) -> int:
    place = table.term(member, scope)
    accessor = member.type in nodes.METHODS and nodes.has_token(member, "get", "set")
    if accessor:
        place = table.add(terms.Call(place))
    return table.named(table.walk.symbols.get(member.id), place, accessor=accessor)


def _object(table: "Translator", node: Node, scope: Scope) -> Term:
    members = parts(node)
    if len(members) == 1 and (like := _mapped_over(members[0])):
        return terms.Instance(table.term(like, scope))
    spread = [table.term(first_part(part), scope) for part in members if part.type == "spread_element"]
    return Shape(_members(table, members, scope), tuple(reversed(spread)), _symbol(table, node))


def _mapped_over(member: Node) -> Node | None:
    """The `T` of `[K in keyof T]: ...`, whose members the mapped type is taken to keep."""
    clause = first_part(member) if member.type == "index_signature" else None
    keys = clause.child_by_field_name("type") if clause else None
    return first_part(keys) if keys and keys.type == "index_type_query" else None


def _class(table: "Translator", node: Node, scope: Scope) -> Term:
    inner, members = _inside(table, node, scope), parts(node.child_by_field_name("body"))
    type_parameters = _type_parameters(table, node, inner)
    instance = table.later((node.id, "instance"), lambda: _instance(table, node, inner))
    constructor = next((member for member in members if nodes.key_of(member) == "constructor"), None)
    parameters = _parameters(table, constructor, _inside(table, constructor, inner)) if constructor else ()
    static = _members(table, [member for member in members if nodes.has_token(member, "static")], inner)
    static[PROTOTYPE] = table.add(terms.Generic(type_parameters, instance))
    static[NEW] = table.add(terms.Function(type_parameters, parameters, instance))
    bases = table.each([base for implemented, base, _ in nodes.heritage(node) if not implemented], scope)
    return Shape(static, bases, _symbol(table, node))


def _instance(table: "Translator", node: Node, scope: Scope) -> Term:
    own = [part for part in parts(node.child_by_field_name("body")) if not nodes.has_token(part, "static")]
    members = _members(table, own, scope)
    for constructor in (member for member in own if nodes.key_of(member) == "constructor"):
        for parameter in nodes.parameters_of(constructor):
            if nodes.has_token(parameter, "accessibility_modifier", "readonly"):
                name = text(parameter.child_by_field_name("pattern"))
                members[name] = table.term(parameter, _inside(table, constructor, scope))
    this = scope.names.get("this")
    later = (
        {key: table.binding(field) for key, field in this.members.items() if not members.get(key)}
        if this
        else {}
    )
    bases = bases_of(table, node, scope)
    declared = {key: place for key, place in members.items() if key not in later}
    if later:  # what a base declares says more than what is assigned to it here
        bases += (table.later((node.id, "assigned"), lambda: Shape(later)),)
    return Shape(declared, bases, _symbol(table, node))


def _interface(table: "Translator", node: Node, scope: Scope) -> Term:
    inner = _inside(table, node, scope)
    members = _members(table, parts(node.child_by_field_name("body")), inner)
    shape = Shape(members, bases_of(table, node, inner), _symbol(table, node))
    return terms.Generic(
        _type_parameters(table, node, inner), table.later((node.id, "instance"), lambda: shape)
    )


def _alias(table: "Translator", node: Node, scope: Scope) -> Term:
    inner = _inside(table, node, scope)
    return terms.Generic(
        _type_parameters(table, node, inner), table.term(node.child_by_field_name("value"), inner)
    )


def _namespace(table: "Translator", node: Node, scope: Scope) -> Term:
    return Shape({key: table.binding(binding) for key, binding in _inside(table, node, scope).names.items()})


MAKERS: dict[str, Callable[["Translator", Node, Scope], Term]] = {
    **dict.fromkeys(nodes.FUNCTIONS, _function),
    **dict.fromkeys(nodes.CLASSES, _class),
    **dict.fromkeys(nodes.NAMESPACES, _namespace),
    "object": _object,
    "object_type": _object,
    "interface_declaration": _interface,
    "type_alias_declaration": _alias,
    "type_parameter": _type_parameter,
}
