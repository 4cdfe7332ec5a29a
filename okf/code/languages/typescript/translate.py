"""Turns names, expressions and types into terms."""

from collections.abc import Callable, Iterable

from tree_sitter import Node

from okf.code.facts import Symbol
from okf.code.languages.syntax import parts, text
from okf.code.languages.typescript import nodes, shapes, terms
from okf.code.languages.typescript.nodes import first_part
from okf.code.languages.typescript.scopes import Binding, Origin, Scope
from okf.code.languages.typescript.table import Table
from okf.code.languages.typescript.terms import ITEM, NEW, OUTSIDE, PROTOTYPE, TYPE, UNKNOWN
from okf.code.languages.typescript.walk import Walk

MAX_DEPTH = 50

_TYPED_BY_CONTEXT = nodes.FUNCTION_VALUES | {"object"}

# Built-in types that only a conditional type could spell out.
_OPERATORS: dict[str, Callable[[int], terms.Term]] = {
    "ReturnType": terms.Call,
    "Awaited": terms.Awaited,
    "InstanceType": lambda of: terms.Member(of, PROTOTYPE),
}


class Translator(Table):
    """The terms of one file that are asked for, and all those that they need."""

    def __init__(self, walk: Walk) -> None:
        super().__init__()
        self.walk = walk
        self._done: dict[int, int] = {}
        self._positions: dict[int, int] = {}
        self._depth = 0

    def term(self, node: Node | None, scope: Scope) -> int:
        rule = _RULES.get(node.type) if node else None
        if not node or not rule or self._depth > MAX_DEPTH:
            return UNKNOWN
        if node.id not in self._done:
            self._depth += 1
            self._done[node.id] = rule(self, node, scope)
            self._depth -= 1
        return self._done[node.id]

    def each(self, found: Iterable[Node | None], scope: Scope) -> tuple[int, ...]:
        return tuple(self.term(node, scope) for node in found)

    def member(self, of: int, key: str) -> int:
        return of if of in (UNKNOWN, OUTSIDE) else self.add(terms.Member(of, key))

    def builtin(self, name: str, *type_arguments: int) -> int:
        return self.add(terms.Instance(self.add(terms.Global(TYPE + name)), type_arguments))

    def named(self, symbol: Symbol | None, value: int, *, accessor: bool = False) -> int:
        return self.add(terms.Named(symbol.name, symbol.type, value, accessor)) if symbol else value

    def lookup(self, key: str, scope: Scope) -> int:
        binding = scope.find(key)
        return self.binding(binding) if binding else self.add(terms.Global(key))

    def binding(self, binding: Binding) -> int:
        return self.later(binding, lambda: self._bound(binding))

    def _bound(self, binding: Binding) -> terms.Term:
        hidden = nodes.hidden_by_overloads([origin.node for origin in binding.origins])
        options = [self.origin(origin) for origin in binding.origins if origin.node.id not in hidden]
        if binding.members:
            options.append(self.later((binding, "members"), lambda: shapes.assigned(self, binding)))
        return terms.Either(tuple(dict.fromkeys(options)))

    def origin(self, origin: Origin) -> int:
        if origin.position is None:
            place = self.term(origin.node, origin.scope)
        else:
            expected = self.expected(origin.node, origin.scope.parent or origin.scope)
            place = expected and self.add(terms.Parameter(expected, origin.position))
        for key in origin.steps:
            place = self.member(place, key)
        return self.named(origin.symbol, place)

    def expected(self, node: Node, scope: Scope) -> int:
        """The type that the place where a function or an object is written gives it."""
        keys: list[str] = []
        while (parent := node.parent) and len(keys) < MAX_DEPTH:
            if parent.type == "object":
                keys.append(nodes.key_of(node) or ITEM)
            elif parent.type == "array":
                keys.append(ITEM)
            elif parent.type not in ("pair", "parenthesized_expression"):
                place = self._declared_for(node, parent, scope)
                for key in reversed(keys):
                    place = self.member(place, key)
                return place
            node = parent
        return UNKNOWN

    def _declared_for(self, node: Node, parent: Node, scope: Scope) -> int:
        if parent.type == "arguments":
            call = self.later((parent.id, "expects"), lambda: self._call_for_context(parent, scope))
            return self.add(terms.Expected(call, self._position(node, parent)))
        if parent.type in ("as_expression", "satisfies_expression"):
            return self.add(terms.Instance(self.term(parts(parent)[-1], scope)))
        if parent.type in ("return_statement", "arrow_function"):
            declared = self.term(scope.function.declared_result, scope.function)
            return declared and self.add(terms.Awaited(declared))
        if parent.type == "jsx_expression":
            return self._property_for(parent, scope)
        if parent.type == "assignment_expression" and node.type in nodes.FUNCTION_VALUES:
            return self.term(parent.children[0], scope)
        return self.term(parent.child_by_field_name("type"), scope)

    def _position(self, argument: Node, arguments: Node) -> int:
        if argument.id not in self._positions:
            self._positions.update((part.id, position) for position, part in enumerate(parts(arguments)))
        return self._positions[argument.id]

    def _property_for(self, value: Node, scope: Scope) -> int:
        attribute = value.parent
        element = attribute.parent if attribute and attribute.type == "jsx_attribute" else None
        component = self.term(element.child_by_field_name("name"), scope) if element else UNKNOWN
        return self.member(self.add(terms.Parameter(component, 0)), text(first_part(attribute)))

    def _call_for_context(self, arguments: Node, scope: Scope) -> terms.Term:
        """A call without its callbacks and objects, whose types follow from it and so cannot feed into it."""
        given = (
            UNKNOWN if node.type in _TYPED_BY_CONTEXT else self.term(node, scope) for node in parts(arguments)
        )
        return self._called(arguments.parent or arguments, scope, tuple(given))

    def _called(self, call: Node, scope: Scope, arguments: tuple[int, ...]) -> terms.Call:
        field = call.child_by_field_name
        function = field("function")
        if function and function.type == "await_expression":
            function = first_part(function)
        callee = self.term(function, scope) or self.member(self.term(field("constructor"), scope), NEW)
        return terms.Call(callee, arguments, self.each(parts(field("type_arguments")), scope))

    def _call(self, node: Node, scope: Scope) -> int:
        first = node.children[0].type
        if specifier := nodes.loaded_by(node):
            name = nodes.literal(specifier)
            module = UNKNOWN if name is None else self.add(terms.Module(name))
            in_type = (
                node.parent is not None and node.parent.type == "member_expression" and _in_type(node.parent)
            )
            return self.builtin("Promise", module) if first == "import" and not in_type else module
        place = self.add(self._called(node, scope, self.each(nodes.arguments_of(node), scope)))
        return self.add(terms.Awaited(place)) if first == "await_expression" else place

    def _identifier(self, node: Node, scope: Scope) -> int:
        return self.lookup(text(node), scope)

    def _type_name(self, node: Node, scope: Scope) -> int:
        return self.lookup(TYPE + text(node), scope)

    def _this(self, node: Node, scope: Scope) -> int:
        binding = scope.find("super" if node.type == "super" else "this")
        return self.add(terms.This(self.binding(binding))) if binding else UNKNOWN

    def _member(self, node: Node, scope: Scope) -> int:
        of, key = node.children[0], text(node.children[-1])
        if key == nodes.EXPORTS and of.text == b"module":
            return self.lookup(key, scope)
        is_type = node.type == "nested_type_identifier" or (
            of.type == "call_expression" and _in_type(node, of)
        )
        return self.member(self.term(of, scope), TYPE + key if is_type else key)

    def _subscript(self, node: Node, scope: Scope) -> int:
        index = parts(node)[-1]
        index = index.children[0] if index.type == "literal_type" else index
        key = text(index) if index.type == "number" else nodes.literal(index)
        return self.member(self.term(node.children[0], scope), key or ITEM)

    def _inner(self, node: Node, scope: Scope) -> int:
        return self.term(first_part(node), scope)

    def _last(self, node: Node, scope: Scope) -> int:
        return self.term(next(reversed(parts(node)), None), scope)

    def _options(self, node: Node, scope: Scope) -> int:
        options, stack = [], [node]
        while stack:
            part = stack.pop()
            if part.type == node.type:
                stack += reversed(parts(part)[-2:])
            else:
                options.append(self.term(part, scope))
        return self.either(options)

    def _binary(self, node: Node, scope: Scope) -> int:
        operator = text(node.child_by_field_name("operator"))
        if operator in ("||", "??"):
            return self.either(self.each(parts(node), scope))
        return self._last(node, scope) if operator == "&&" else OUTSIDE

    def _annotation(self, node: Node, scope: Scope) -> int:
        declared = self._inner(node, scope)
        kind = self.terms[declared]
        if declared in (UNKNOWN, OUTSIDE) or isinstance(kind, terms.This | terms.Instance):
            return declared
        return self.add(terms.Instance(declared))

    def _cast(self, node: Node, scope: Scope) -> int:
        value, *written = parts(node)[:: -1 if node.type == "type_assertion" else 1] or [node]
        declared = self.term(written[0], scope) if written else UNKNOWN
        return self._typed(declared and self.add(terms.Instance(declared)), value, scope)

    def _variable(self, node: Node, scope: Scope) -> int:
        """A variable, a parameter or a field."""
        value = node.child_by_field_name("value") or node.child_by_field_name("right")
        return self._typed(self.term(node.child_by_field_name("type"), scope), value, scope)

    def _typed(self, declared: int, value: Node | None, scope: Scope) -> int:
        if not declared:
            return self.term(value, scope)
        if value and value.type == "object":
            bases = (declared, self.term(value, scope))
            return self.later((value.id, "typed"), lambda: terms.Shape({}, bases))
        return declared

    def _generic(self, node: Node, scope: Scope) -> int:
        name = node.children[0]
        arguments = self.each(parts(node.child_by_field_name("type_arguments")), scope)
        if (operator := _OPERATORS.get(text(name))) and arguments and not scope.find(TYPE + text(name)):
            return self.add(operator(arguments[0]))
        return self.add(terms.Instance(self.term(name, scope), arguments))

    def _predefined(self, node: Node, scope: Scope) -> int:
        return OUTSIDE if text(node) in ("string", "number", "boolean", "symbol") else UNKNOWN

    def _array(self, node: Node, scope: Scope) -> int:
        items = [
            self.member(self._inner(item, scope), ITEM)
            if item.type == "spread_element"
            else self.term(item, scope)
            for item in parts(node)
        ]
        array = self.builtin("Array", self.either(items))
        if node.type == "tuple_type" or (node.type == "array" and 1 < len(items) <= 4):
            members = {str(position): item for position, item in enumerate(items)}
            return self.later((node.id, "tuple"), lambda: terms.Shape(members, (array,)))
        return array

    def _await(self, node: Node, scope: Scope) -> int:
        return self.add(terms.Awaited(self._inner(node, scope)))

    def _module(self, node: Node, scope: Scope) -> int:
        specifier = nodes.literal(node.child_by_field_name("source"))
        return UNKNOWN if specifier is None else self.add(terms.Module(specifier))

    def _definition(self, node: Node, scope: Scope) -> int:
        return self.later(node.id, lambda: shapes.MAKERS[node.type](self, node, scope))


def _in_type(member: Node, call: Node | None = None) -> bool:
    """Whether this is the type `import("./a").B`, which the grammar reads as an expression."""
    parent = member.parent if not call or call.children[0].type == "import" else None
    return parent is not None and "type" in parent.type


_RULES: dict[str, Callable[[Translator, Node, Scope], int]] = {
    kind: rule
    for rule, kinds in (
        (lambda *_: OUTSIDE, "string template_string number regex true false unary_expression"),
        (lambda *_: OUTSIDE, "jsx_element jsx_self_closing_element template_literal_type enum_declaration"),
        (Translator._identifier, "identifier shorthand_property_identifier"),
        (Translator._type_name, "type_identifier"),
        (Translator._this, "this this_type super"),
        (Translator._member, "member_expression nested_identifier nested_type_identifier"),
        (Translator._subscript, "subscript_expression lookup_type"),
        (Translator._call, "call_expression new_expression"),
        (Translator._inner, "parenthesized_expression non_null_expression satisfies_expression"),
        (Translator._inner, "parenthesized_type readonly_type optional_type type_query literal_type"),
        (Translator._inner, "instantiation_expression constraint default_type type_arguments"),
        (Translator._last, "assignment_expression augmented_assignment_expression sequence_expression"),
        (Translator._options, "union_type intersection_type conditional_type ternary_expression"),
        (Translator._binary, "binary_expression"),
        (Translator._annotation, "type_annotation opting_type_annotation omitting_type_annotation"),
        (Translator._cast, "as_expression type_assertion"),
        (Translator._variable, "variable_declarator required_parameter optional_parameter pair"),
        (Translator._variable, "assignment_pattern index_signature " + " ".join(nodes.FIELDS)),
        (Translator._generic, "generic_type"),
        (Translator._predefined, "predefined_type"),
        (Translator._array, "array array_type tuple_type"),
        (Translator._await, "await_expression"),
        (Translator._module, "import_statement import_require_clause export_statement"),
        (Translator._definition, " ".join(shapes.MAKERS)),
    )
    for kind in kinds.split()
}
