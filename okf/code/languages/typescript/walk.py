"""One pass over a file's tree, which builds its scopes and finds the places that use a name."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from tree_sitter import Node

from okf.code.facts import Symbol
from okf.code.languages.syntax import parts, text
from okf.code.languages.typescript import declare, nodes
from okf.code.languages.typescript.nodes import EXPORTS
from okf.code.languages.typescript.scopes import Origin, Scope
from okf.code.languages.typescript.terms import ITEM, PROTOTYPE, TYPE, SiteKind


class Use(NamedTuple):
    source: str
    kind: SiteKind
    node: Node
    scope: Scope


class Walk:
    """A file's scopes and uses. `symbols` holds the symbol of each defining node, by the node's id."""

    def __init__(self, root: Node, symbols: dict[int, Symbol]) -> None:
        self.symbols = symbols
        self.globals = Scope(None)
        self.commonjs = Scope(None)
        self.commonjs.declare(EXPORTS)
        self.top = Scope(self.commonjs, is_function=True)
        self.exports = declare.Exports()
        self.is_module = False
        self.uses: list[Use] = []
        self.scopes: dict[int, Scope] = {}  # inside each function, class, interface, alias and namespace
        self.owners: dict[int, str] = {}  # the symbol around each function
        self._receivers: dict[int, Origin] = {}  # what `this` is in a function
        self._assignments: list[tuple[tuple[str, ...], Origin]] = []
        self._stack = [(child, self.top, "") for child in reversed(root.named_children)]
        while self._stack:
            node, scope, owner = self._stack.pop()
            if symbol := symbols.get(node.id):
                owner = symbol.name
            _VISITS.get(node.type, Walk._children)(self, node, scope, owner)
        for path, origin in self._assignments:
            origin.scope.assign(path, origin)

    def _visit(self, found: Iterable[Node | None], scope: Scope, owner: str) -> None:
        self._stack += [(node, scope, owner) for node in found if node][::-1]

    def _children(self, node: Node, scope: Scope, owner: str) -> None:
        for child in reversed(node.named_children):
            self._stack.append((child, scope, owner))

    def _besides(self, node: Node, skipped: Node | None, scope: Scope, owner: str) -> None:
        self._visit((child for child in node.named_children if child != skipped), scope, owner)

    def _nothing(self, node: Node, scope: Scope, owner: str) -> None:
        pass

    def _block(self, node: Node, scope: Scope, owner: str) -> None:
        self._children(node, Scope(scope), owner)

    def _name(self, node: Node, scope: Scope, owner: str) -> None:
        self.uses.append(Use(owner, "references", node, scope))

    def _member(self, node: Node, scope: Scope, owner: str) -> None:
        self._name(node, scope, owner)
        self._stack.append((node.children[0], scope, owner))

    def _subscript(self, node: Node, scope: Scope, owner: str) -> None:
        self.uses.append(Use(owner, "computed-member" if _is_computed(node) else "references", node, scope))
        self._children(node, scope, owner)

    def _call(self, node: Node, scope: Scope, owner: str) -> None:
        if specifier := nodes.loaded_by(node):
            fixed = nodes.literal(specifier) is not None
            self.is_module = True
            self.uses.append(Use("", "imports" if fixed else "computed-import", specifier, scope))
            self._visit([specifier], scope, owner)
        else:
            callee = node.child_by_field_name("function") or node.child_by_field_name("constructor")
            self._besides(node, callee, scope, owner)
            self._callee(callee, scope, owner)

    def _callee(self, callee: Node | None, scope: Scope, owner: str) -> None:
        if callee and callee.type == "await_expression":  # how the grammar reads `await f<T>()`
            callee = nodes.first_part(callee)
        if callee:
            self.uses.append(Use(owner, "computed-call" if _is_computed(callee) else "calls", callee, scope))
            if callee.type in ("member_expression", "subscript_expression"):
                self._children(callee, scope, owner)
            elif callee.type != "identifier":
                self._visit([callee], scope, owner)

    def _element(self, node: Node, scope: Scope, owner: str) -> None:
        name = node.child_by_field_name("name")
        self._besides(node, name, scope, owner)
        if name and (name.type == "member_expression" or not text(name)[:1].islower()):
            self._callee(name, scope, owner)

    def _decorator(self, node: Node, scope: Scope, owner: str) -> None:
        for part in parts(node):
            (self._call if part.type == "call_expression" else self._callee)(part, scope, owner)

    def _import(self, node: Node, scope: Scope, owner: str) -> None:
        self.is_module = True
        declare.declare_imports(node, scope)
        for holder in (node, *parts(node)):
            if specifier := holder.child_by_field_name("source"):
                self.uses.append(Use("", "imports", specifier, scope))

    def _import_alias(self, node: Node, scope: Scope, owner: str) -> None:
        named = parts(node)
        scope.declare(text(named[0]), Origin(named[-1], scope), fixed=True)

    def _export(self, node: Node, scope: Scope, owner: str) -> None:
        if scope is self.top:
            self.is_module = True
            if nodes.has_token(node, "="):
                self._assignments += [((EXPORTS,), Origin(value, scope)) for value in parts(node)]
            else:
                self.exports.read(node, scope, self.symbols)
        if specifier := node.child_by_field_name("source"):
            self.uses.append(Use("", "imports", specifier, scope))
        elif not ((value := node.child_by_field_name("value")) and value.type == "identifier"):
            self._children(node, scope, owner)

    def _variables(self, node: Node, scope: Scope, owner: str) -> None:
        home = scope.function if node.type == "variable_declaration" else scope
        for declarator in parts(node):
            if declarator.type == "variable_declarator":
                declare.declare_variable(declarator, scope, home, self.symbols)
        self._children(node, scope, owner)

    def _declarator(self, node: Node, scope: Scope, owner: str) -> None:
        name, value = node.children[0], node.child_by_field_name("value")
        if name.type == "identifier" and value and (EXPORTS,) in nodes.assignment_chain(value)[0]:
            self._assignments.append(((EXPORTS,), Origin(name, scope)))
        elif name.type != "identifier" and value:
            whole = value.children[0] if value.type == "call_expression" else value
            named = (self.symbols.get(part.id) for part, _ in nodes.bound_names(name))
            self.uses += [Use(symbol.name, "references", whole, scope) for symbol in named if symbol]
        self._besides(node, name, scope, owner)
        self._pattern(name, scope, owner)

    def _pattern(self, node: Node, scope: Scope, owner: str) -> None:
        """Visit the default values and computed keys of a pattern, and not the names that it binds."""
        stack = [node]
        while stack:
            node = stack.pop()
            if node.type in ("assignment_pattern", "object_assignment_pattern"):
                stack.append(node.children[0])
                self._visit(node.children[-1:], scope, owner)
            elif node.type.endswith("_pattern"):
                stack += node.named_children
            elif node.type not in ("identifier", "this"):
                self._visit([node], scope, owner)

    def _parameter(self, node: Node, scope: Scope, owner: str) -> None:
        pattern = node.child_by_field_name("pattern") or node.child_by_field_name("name")
        self._besides(node, pattern, scope, owner)
        self._pattern(pattern or node.children[0], scope, owner)

    def _assignment(self, node: Node, scope: Scope, owner: str) -> None:
        target, value = node.children[0], node.children[-1]
        if path := nodes.dotted(target):
            self.is_module |= path[0] == EXPORTS
            self._assignments.append((path, Origin(value, scope, (), self.symbols.get(node.id))))
            if len(path) > 1 and value.type == "function_expression":
                self._receivers[value.id] = Origin(target.children[0], scope)
        exported = path[:1] == (EXPORTS,) and value.type == "identifier"
        self._visit([] if exported else [target, value], scope, owner)

    def _object(self, node: Node, scope: Scope, owner: str) -> None:
        for member in node.named_children:
            function = member.child_by_field_name("value") or member
            if function.type in ("method_definition", "function_expression"):
                self._receivers[function.id] = Origin(node, scope)
            if (symbol := self.symbols.get(member.id)) and symbol.type == "Method":
                self.uses.append(Use(symbol.name, "overrides", member, scope))
        self._children(node, scope, owner)

    def _loop(self, node: Node, scope: Scope, owner: str) -> None:
        inner, field = Scope(scope), node.child_by_field_name
        pattern, items = field("left"), field("right")
        if pattern and items and field("kind"):
            for name, steps in nodes.bound_names(pattern):
                origin = Origin(items, scope, (ITEM, *steps)) if nodes.has_token(node, "of") else None
                inner.declare(text(name), origin)
        self._visit([items], scope, owner)
        self._visit([field("body")], inner, owner)

    def _catch(self, node: Node, scope: Scope, owner: str) -> None:
        inner, pattern = Scope(scope), node.child_by_field_name("parameter")
        for name, _ in nodes.bound_names(pattern) if pattern else ():
            inner.declare(text(name))
        self._besides(node, pattern, inner, owner)

    def _return(self, node: Node, scope: Scope, owner: str) -> None:
        scope.function.results += [Origin(value, scope) for value in parts(node)]
        self._children(node, scope, owner)

    def _enter(self, node: Node, scope: Scope, *, is_function: bool = False) -> Scope:
        inner = self.scopes[node.id] = Scope(scope, is_function=is_function)
        declare.declare_type_parameters(node, inner)
        return inner

    def _function(self, node: Node, scope: Scope, owner: str) -> None:
        kind, name, body = node.type, node.child_by_field_name("name"), node.child_by_field_name("body")
        self.owners[node.id] = owner
        if name and kind in nodes.FUNCTION_VALUES:
            scope = Scope(scope)
        if name and kind not in nodes.METHODS:
            scope.declare(text(name), Origin(node, scope, (), self.symbols.get(node.id)))
        inner = self._enter(node, scope, is_function=True)
        if receiver := self._receivers.get(node.id):
            inner.declare("this", receiver).alias = nodes.dotted(receiver.node)
        elif body and kind not in ("arrow_function", "method_definition"):
            this = inner.declare("this")
            if name and text(name)[:1].isupper():
                this.origins.append(Origin(name, scope, (PROTOTYPE,)))
                this.alias = (text(name), PROTOTYPE)
        declare.declare_parameters(node, inner)
        inner.declared_result = node.child_by_field_name("return_type")
        if body and body.type != "statement_block":
            inner.results.append(Origin(body, inner))
        self._visit([body] if inner.results else parts(body), inner, owner)
        for child in node.named_children:
            if child.type == "formal_parameters":
                for parameter in child.named_children:
                    self._pattern(parameter, inner, owner)
            elif child != body and child.type != "identifier":
                self._visit([child], inner, owner)

    def _class(self, node: Node, scope: Scope, owner: str) -> None:
        name, symbol = node.child_by_field_name("name"), self.symbols.get(node.id)
        inner = self._enter(node, scope)
        if name:
            home = inner if node.type == "class" else scope
            home.declare(text(name), Origin(node, scope, (), symbol))
            home.declare(TYPE + text(name), Origin(node, scope, (PROTOTYPE,), symbol))
        static = Scope(inner)
        inner.declare("this", Origin(node, scope, (PROTOTYPE,)))
        static.declare("this", Origin(node, scope), fixed=True)
        for implemented, base, _ in nodes.heritage(node):
            if not implemented:
                inner.declare("super", Origin(base, scope, (PROTOTYPE,)))
                static.declare("super", Origin(base, scope))
        self._supertypes(node, inner, owner)
        for member in parts(node.child_by_field_name("body")):
            is_static = member.type == "class_static_block" or nodes.has_token(member, "static")
            self._visit([member], static if is_static else inner, owner)
        self._visit(
            (part for part in parts(node) if part.type in ("decorator", "type_parameters")), inner, owner
        )

    def _supertypes(self, node: Node, scope: Scope, owner: str) -> None:
        bases = list(nodes.heritage(node))
        for implemented, base, type_arguments in bases:
            named = base.children[0] if base.type == "generic_type" else base
            rel: SiteKind = "implements" if implemented else "inherits"
            self.uses.append(Use(owner, rel if node.id in self.symbols else "references", named, scope))
            inside = [base] if base.type == "call_expression" else parts(base)[1:]
            self._visit([*inside, type_arguments], scope, owner)
        for member in parts(node.child_by_field_name("body")) if bases else ():
            symbol = self.symbols.get(member.id)
            if symbol and symbol.type == "Method" and nodes.key_of(member) not in (None, "constructor"):
                self.uses.append(Use(symbol.name, "overrides", member, scope))

    def _type(self, node: Node, scope: Scope, owner: str) -> None:
        """An interface, a type alias or an enum."""
        name, origin = node.child_by_field_name("name"), Origin(node, scope, (), self.symbols.get(node.id))
        for space in declare.SPACES if node.type == "enum_declaration" else (TYPE,):
            scope.declare(space + text(name), origin)
        inner = self._enter(node, scope)
        inner.declare("this", Origin(node, scope))
        self._supertypes(node, inner, owner)
        self._visit(map(node.child_by_field_name, ("type_parameters", "body", "value")), inner, owner)

    def _type_variable(self, node: Node, scope: Scope, owner: str) -> None:
        """`infer T` or `K in keyof T`."""
        name = nodes.first_part(node)
        scope.declare(TYPE + text(name))
        self._besides(node, name, scope, owner)

    def _namespace(self, node: Node, scope: Scope, owner: str) -> None:
        name = node.child_by_field_name("name")
        inner = self._enter(node, scope, is_function=True)
        if name and (path := nodes.dotted(name)):
            binding = scope.declare(path[0])
            for key in path[1:]:
                binding = binding.member(key)
            binding.origins.append(Origin(node, scope))
        self._visit(parts(node.child_by_field_name("body")), inner, owner)

    def _ambient(self, node: Node, scope: Scope, owner: str) -> None:
        if nodes.has_token(node, "global"):
            self.globals.parent = scope
            self._visit(parts(nodes.first_part(node)), self.globals, owner)
        else:
            self._children(node, scope, owner)


def _is_computed(node: Node) -> bool:
    index = node.child_by_field_name("index") if node.type == "subscript_expression" else None
    return index is not None and index.type != "number" and nodes.literal(index) is None


_VISITS: dict[str, Callable[[Walk, Node, Scope, str], None]] = {
    kind: visit
    for visit, kinds in (
        (Walk._nothing, "comment string regex jsx_text jsx_closing_element export_clause"),
        (Walk._block, "statement_block for_statement switch_body"),
        (Walk._name, "identifier type_identifier shorthand_property_identifier nested_type_identifier"),
        (Walk._member, "member_expression"),
        (Walk._subscript, "subscript_expression"),
        (Walk._call, "call_expression new_expression"),
        (Walk._element, "jsx_opening_element jsx_self_closing_element"),
        (Walk._decorator, "decorator"),
        (Walk._import, "import_statement"),
        (Walk._import_alias, "import_alias"),
        (Walk._export, "export_statement"),
        (Walk._variables, " ".join(nodes.VARIABLES)),
        (Walk._declarator, "variable_declarator"),
        (Walk._parameter, "required_parameter optional_parameter"),
        (Walk._assignment, "assignment_expression"),
        (Walk._object, "object"),
        (Walk._loop, "for_in_statement"),
        (Walk._catch, "catch_clause"),
        (Walk._return, "return_statement"),
        (Walk._function, " ".join(nodes.FUNCTIONS)),
        (Walk._class, " ".join(nodes.CLASSES)),
        (Walk._type, "interface_declaration type_alias_declaration enum_declaration"),
        (Walk._type_variable, "infer_type mapped_type_clause"),
        (Walk._namespace, " ".join(nodes.NAMESPACES)),
        (Walk._ambient, "ambient_declaration"),
    )
    for kind in kinds.split()
}
