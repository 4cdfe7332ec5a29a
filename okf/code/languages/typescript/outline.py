"""Which nodes of a file are symbols."""

import re

from msgspec import Struct
from tree_sitter import Node

from okf.code.facts import Symbol, SymbolType
from okf.code.languages import syntax
from okf.code.languages.gathering import Symbols
from okf.code.languages.paths import may_hold_tests
from okf.code.languages.syntax import parts, text
from okf.code.languages.typescript import describe, nodes
from okf.code.languages.typescript.nodes import unwrapped
from okf.code.languages.typescript.terms import PROTOTYPE

MAX_NESTING = 12

_ESCAPE = re.compile(r"\\[nrt]|\\(.)")
_SUITES = frozenset(("describe", "context", "suite", "fdescribe", "xdescribe"))
_TESTS = frozenset(("it", "test", "specify", "fit", "xit", "xtest"))
_NOT_TESTS = frozenset(("step", "extend", "use", "beforeEach", "afterEach", "beforeAll", "afterAll"))
_COMPONENT_WRAPPERS = frozenset(("memo", "forwardRef", "observer"))
_BLOCKS = frozenset(
    (
        *("program", "statement_block", "ERROR", "if_statement", "else_clause", "try_statement"),
        *("parenthesized_expression", "unary_expression"),
    )
)
_DECLARATIONS: dict[str, SymbolType] = {
    **dict.fromkeys(nodes.FUNCTION_DECLARATIONS, "Function"),
    "class_declaration": "Class",
    "abstract_class_declaration": "Class",
    "interface_declaration": "Interface",
    "type_alias_declaration": "TypeAlias",
    "enum_declaration": "Class",
}


class Definition(Struct, frozen=True):
    symbol: Symbol
    node: Node
    name: Node | None
    first: Node


class Outline:
    """A file's definitions, and the symbol that each defining node, or its value, stands for."""

    def __init__(self, path: str, root: Node) -> None:
        self.by_node: dict[int, Symbol] = {}
        self._definitions: list[Definition] = []
        self._pending: list[tuple[Node, Node, str]] = [(root, root, "")]
        while self._pending:
            self._statement(*self._pending.pop())
        if may_hold_tests(path):
            self._tests(root)

    def symbols(self) -> Symbols:
        symbols = Symbols()
        for found in sorted(self._definitions, key=lambda found: found.node.start_byte):
            symbols.add(found.symbol, found.node, found.name, found.first)
        return symbols

    def _statement(self, node: Node, outer: Node, prefix: str) -> None:
        """`outer` is the whole statement, which starts at `export` or `declare`."""
        kind, name = node.type, node.child_by_field_name("name")
        if kind in _DECLARATIONS and name:
            self._define(prefix, text(name), _DECLARATIONS[kind], node, node, outer, name)
        elif kind in nodes.VARIABLES:
            for declarator in parts(node):
                self._variable(declarator, outer, prefix, node.children[0].type == "const")
        elif kind == "export_statement" and (value := node.child_by_field_name("value")):
            self._export(value, node, node, "default")
        elif kind in ("export_statement", "ambient_declaration", "expression_statement"):
            self._pending.extend((part, outer, prefix) for part in parts(node))
        elif kind in nodes.NAMESPACES and name and name.type != "string" and prefix.count(".") < MAX_NESTING:
            inner = f"{prefix}{''.join(text(name).split())}."
            self._pending.extend((part, part, inner) for part in parts(node.child_by_field_name("body")))
        elif kind == "assignment_expression":
            self._assignment(node, outer, prefix)
        elif block := node if kind in _BLOCKS else _run_at_once(node):
            self._pending.extend((part, part, prefix) for part in parts(block))

    def _variable(self, declarator: Node, outer: Node, prefix: str, constant: bool) -> None:
        pattern, initial = declarator.child_by_field_name("name"), declarator.child_by_field_name("value")
        value = unwrapped(nodes.assignment_chain(initial)[1]) if initial else declarator
        if not pattern or _is_import(value):
            return
        kind = _kind_of(value) if pattern.type == "identifier" else "Constant"
        if not (constant or kind != "Constant" or value.type == "object" or outer.type == "export_statement"):
            return
        if pattern.type == "identifier":
            self._define(prefix, text(pattern), kind, declarator, value, outer, pattern)
        else:
            for name, _ in nodes.bound_names(pattern):
                self._define(prefix, text(name), kind, name, name, outer, name)

    def _assignment(self, node: Node, outer: Node, prefix: str) -> None:
        targets, value = nodes.assignment_chain(node)
        path, value = targets[0], unwrapped(value)
        names = [name for name in path if name not in (PROTOTYPE, nodes.EXPORTS, "window", "globalThis")]
        if not path or path[0] == "this" or _is_import(value):
            return
        if not names:
            self._export(value, node, outer, nodes.EXPORTS)
        elif path[-1] == PROTOTYPE:
            self._members(value, prefix + ".".join(names) + ".")
        elif (kind := _kind_of(value)) != "Constant" or (path[0] == nodes.EXPORTS and _is_made(value)):
            kind = "Method" if kind == "Function" and len(names) > 1 else kind
            owner = prefix + "".join(name + "." for name in names[:-1])
            self._define(owner, names[-1], kind, node, value, outer, node.children[0])

    def _export(self, value: Node, holder: Node, outer: Node, fallback: str) -> None:
        """The value of `export default` or `module.exports`, unless it only names something else."""
        value = unwrapped(value)
        name = value.child_by_field_name("name")
        if value.type == "object" and fallback == nodes.EXPORTS:
            self._members(value, "")
        elif value.type in nodes.FUNCTION_VALUES or value.type == "class":
            self._define("", text(name) or fallback, _kind_of(value), value, value, outer, name)
        elif _is_made(value):
            self._define("", fallback, _kind_of(value), holder, value, outer, None)

    def _members(self, body: Node | None, prefix: str) -> None:
        if not body or body.type not in ("object", "class_body", "interface_body", "object_type"):
            return
        decorators: list[Node] = []
        for member in parts(body) if prefix.count(".") < MAX_NESTING else ():
            if member.type == "decorator":
                decorators.append(member)
                continue
            if (key := nodes.key_of(member)) and (symbol := self._member(member, key, prefix, decorators)):
                self.by_node.update((decorator.id, symbol) for decorator in decorators)
            decorators = []

    def _member(self, member: Node, key: str, prefix: str, decorators: list[Node]) -> Symbol | None:
        initial = member.child_by_field_name("value")
        value = unwrapped(initial) if initial else member
        kind = "Function" if member.type in nodes.METHODS or _declares_function(member) else _kind_of(value)
        if kind == "Constant" and member.type == "pair":
            self._members(value, f"{prefix}{syntax.name_part(key)}.")
        if kind == "Constant" and not (initial and nodes.has_token(member, "static")):
            return None
        kind = "Method" if kind == "Function" and prefix else kind
        name = member.child_by_field_name("name")
        return self._define(
            prefix, syntax.name_part(key), kind, member, value, next(iter(decorators), member), name
        )

    def _define(
        self,
        prefix: str,
        last: str,
        kind: SymbolType,
        holder: Node,
        value: Node,
        outer: Node,
        name: Node | None,
    ) -> Symbol:
        last = last or "_"  # missing from a broken file
        symbol = Symbol(
            prefix + last, kind, describe.signature(last, kind, holder, value), describe.doc(outer)
        )
        several = holder.type == "variable_declarator" and holder.prev_named_sibling
        self._definitions.append(Definition(symbol, holder, name, holder if several else outer))
        self.by_node[holder.id] = self.by_node[value.id] = symbol
        if kind == "Class":
            self.by_node.update((part.id, symbol) for part in parts(outer) if part.type == "decorator")
        if kind not in ("Function", "Method"):
            for body in _bodies(value):
                self._members(body, symbol.name + ".")
        return symbol

    def _tests(self, root: Node) -> None:
        taken = {found.symbol.name for found in self._definitions}
        stack = [(root, "")]
        while stack:
            node, prefix = stack.pop()
            if node.type == "call_expression" and (block := _test_block(node)):
                runner, title = block
                name = prefix + title + (" (test)" if prefix + title in taken else "")
                symbol = self.by_node[node.id] = Symbol(name, "Test", f'{runner}("{title}")', "")
                self._definitions.append(Definition(symbol, node, None, node))
                if _SUITES.isdisjoint(runner.split(".")) or prefix.count(".") >= MAX_NESTING:
                    continue
                prefix = name + "."
            stack.extend((child, prefix) for child in node.named_children if child.id not in self.by_node)


def _test_block(call: Node) -> tuple[str, str] | None:
    """The runner and the title of `it("title", ...)`, `describe.each(rows)("title", ...)` and the like."""
    arguments, callee = nodes.arguments_of(call), call.children[0]
    if len(arguments) < 2:
        return None
    path = nodes.dotted(callee.children[0] if callee.type == "call_expression" else callee)
    path = path[1:] if path[:1] == ("Deno",) else path
    if not path or not (path[0] in _TESTS or path[0] in _SUITES) or not _NOT_TESTS.isdisjoint(path):
        return None
    if arguments[-1].type == "string":  # `test.skip(condition, "reason")`
        return None
    quoted = arguments[0].type in ("string", "template_string")
    title = (
        _ESCAPE.sub(lambda found: found[1] or " ", text(arguments[0])[1:-1])
        if quoted
        else syntax.signature(arguments[:1])
    )
    return ".".join(name for name in path if name in _TESTS or name in _SUITES), syntax.name_part(title)


def _kind_of(value: Node) -> SymbolType:
    callee = nodes.dotted(value.children[0]) if value.type == "call_expression" else ()
    if value.type in nodes.FUNCTION_VALUES or not _COMPONENT_WRAPPERS.isdisjoint(callee):
        return "Function"
    return "Class" if value.type == "class" else "Constant"


def _declares_function(member: Node) -> bool:
    declared = nodes.first_part(member.child_by_field_name("type"))
    return member.type == "property_signature" and declared is not None and declared.type == "function_type"


def _bodies(value: Node) -> list[Node | None]:
    """Where the members of a definition are written, as in `defineStore({ ... })`."""
    if value.type in ("call_expression", "new_expression"):
        return [unwrapped(argument) for argument in nodes.arguments_of(value)]
    if value.type == "type_alias_declaration" and (aliased := value.child_by_field_name("value")):
        return [*parts(aliased)] if aliased.type == "intersection_type" else [aliased]
    return [value.child_by_field_name("body") or value]


def _is_made(value: Node) -> bool:
    return not nodes.dotted(value) and value.type != "unary_expression"


def _is_import(value: Node) -> bool:
    while value.type in ("member_expression", "await_expression") and (inner := nodes.first_part(value)):
        value = unwrapped(inner)
    return value.type == "call_expression" and nodes.loaded_by(value) is not None


def _run_at_once(node: Node) -> Node | None:
    """The body of `(function () { ... })()`, which older code has in place of a module."""
    if node.type != "call_expression":
        return None
    callee = node.children[0]
    callee = unwrapped(callee.children[0] if callee.type == "member_expression" else callee)
    return callee.child_by_field_name("body") if callee.type in nodes.FUNCTION_VALUES else None
