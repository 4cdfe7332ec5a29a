"""What a Go file declares: its package, imports, types, functions, constants and variables."""

import re
from posixpath import dirname

import tree_sitter_go
from msgspec.structs import replace
from tree_sitter import Node

from okf.code.facts import Facts, Symbol, SymbolType
from okf.code.languages.go import code, keys
from okf.code.languages.go.types import initial_type, parameter_types, result_of, type_of
from okf.code.languages.syntax import child_of, comment_text, comments_before, field, parse, part, parts, text
from okf.code.languages.typed.forms import NOTHING, UNKNOWN, Declaration, Import, Kind, qualify, simple
from okf.code.languages.typed.guess import method_key
from okf.code.languages.typed.heirs import heir_keys
from okf.code.languages.typed.reader import Reader, Rule, Walk, for_each, skip
from okf.code.languages.typed.signatures import header, signature

_TEST = re.compile(r"(?:Test|Benchmark|Fuzz|Example)(?![a-z])")
_DIRECTIVE = re.compile(r"//(?:[a-z]+:\S|line |export |nolint\b| ?\+build )")
_STANDALONE = re.compile(rb"^//(?:go:build| \+build) ignore\b", re.MULTILINE)


class GoReader(Reader):
    def __init__(self, path: str) -> None:
        super().__init__(_RULES)
        self.is_test = path.endswith("_test.go")

    def publish(self, declaration: Declaration) -> None:
        self.declare(declaration)
        for key in (
            keys.name_key(self.package, declaration.name),
            *keys.method_keys(self.package, declaration),
            *heir_keys("go", declaration),
        ):
            self.provide(key)
        if declaration.kind == "function" and "." in declaration.name:
            self.provide(method_key("go", simple(declaration.name)))


def read_source(path: str, source: bytes) -> Facts:
    root = parse(tree_sitter_go.language, source if source.endswith(b"\n") else source + b"\n")
    reader, clause = GoReader(path), child_of(root, "package_clause")
    name, reader.package = text(part(clause)), dirname(path)
    if _STANDALONE.search(source, 0, clause.start_byte if clause else 0):
        reader.package = path
    elif reader.is_test and name.endswith("_test"):
        reader.package += "//test"
    elif not reader.is_test:
        reader.provide(keys.package_key(reader.package))
    reader.declare(Declaration(name, "module"), key=keys.PACKAGE)
    reader.read(root)
    return reader.facts(root, _doc(clause) if clause else "")


def _doc(node: Node) -> str:
    """The comment above a declaration, or above the keyword where that introduces it alone."""
    parent = node.parent
    if node.type.endswith(("_spec", "_alias")) and parent and parent.start_point[0] == node.start_point[0]:
        node = parent
    return comment_text(c for c in comments_before(node) if not _DIRECTIVE.match(text(c)))


def _import(reader: GoReader, node: Node) -> int:
    name = text(field(node, "name"))
    reader.add_import(Import((text(field(node, "path")).strip('"`'),), "*" if name == "." else name))
    return NOTHING


def _add_generics(reader: GoReader, node: Node) -> tuple[str, ...]:
    bounds = {
        text(name): declaration.children_by_field_name("type")
        for declaration in parts(field(node, "type_parameters"))
        for name in declaration.children_by_field_name("name")
    }
    reader.add_generics(bounds, lambda bound: type_of(reader, bound))
    for name in bounds:
        reader.typed(reader.generics[name])
    return tuple(bounds)


def _type(reader: GoReader, node: Node) -> Walk:
    name, body = field(node, "name"), field(node, "type")
    qualified, shape = qualify(reader.scope, text(name)), body.type if body else ""
    kind: Kind = (
        "alias" if node.type == "type_alias" else "interface" if shape == "interface_type" else "type"
    )
    has_members = kind != "alias" and shape in ("struct_type", "interface_type")
    shown = header(node, body) + " " + shape.removesuffix("_type") if has_members else header(node, None)
    symbol = reader.define(Symbol(qualified, _SYMBOL_TYPES[kind], f"type {shown}", _doc(node)), node, name)
    with reader.within(symbol, reader.scope):
        generics = _add_generics(reader, node)
        own = Declaration(qualified, kind, symbol, reader.scope, generics=generics)
        if has_members and body:
            _declare_members(reader, own, body)
        else:
            reader.publish(
                Declaration(qualified, kind, symbol, reader.scope, type_of(reader, body), generics)
            )
            yield body
    return NOTHING


def _declare_members(reader: GoReader, own: Declaration, body: Node) -> None:
    """Declare a struct or an interface, with its fields or methods and what it embeds."""
    bases, methods = [], []
    for member in parts(child_of(body, "field_declaration_list") or body):
        if member.type == "method_elem":
            methods.append(_interface_method(reader, own, member))
            continue
        type = type_of(reader, member if member.type == "type_elem" else field(member, "type"))
        reader.typed(type)
        names = [text(name) for name in member.children_by_field_name("name")]
        if not names and type.path:
            bases.append(type)
        for name in names or type.path[-1:] if own.kind == "type" else ():
            reader.declare(Declaration(qualify(own.name, name), "value", own.symbol, own.scope, type))
    reader.publish(replace(own, bases=tuple(bases), members=tuple(methods)))


def _interface_method(reader: GoReader, owner: Declaration, node: Node) -> str:
    name = field(node, "name")
    qualified, parameters = qualify(owner.name, text(name)), parameter_types(reader, node)
    shown = Symbol(qualified, "Method", header(node, None), _doc(node))
    symbol = reader.define(shown, node, name)
    result = result_of(reader, node)
    reader.publish(Declaration(qualified, "function", symbol, reader.scope, result, parameters=parameters))
    with reader.within(symbol, reader.scope):
        for type in (*parameters, result):
            reader.typed(type)
    return text(name)


def _function(reader: GoReader, node: Node) -> Walk:
    name, receiver = field(node, "name"), field(part(field(node, "receiver")), "type")
    owner = type_of(reader, receiver)
    qualified = qualify(".".join(owner.path), text(name))
    is_test = reader.is_test and _TEST.match(text(name)) and text(name) != "TestMain"
    # A test suite's tests are methods without parameters; any other method only has a test's name.
    is_test = is_test and not (receiver and parts(field(node, "parameters")))
    type: SymbolType = "Test" if is_test else "Method" if receiver else "Function"
    symbol = reader.define(Symbol(qualified, type, header(node, field(node, "body")), _doc(node)), node, name)
    with reader.within(symbol, reader.scope):
        reader.add_generics({arg.path[0]: [] for arg in owner.args if arg.path}, lambda bound: UNKNOWN)
        generics = _add_generics(reader, node)
        declaration = Declaration(
            qualified,
            "function",
            symbol,
            type=result_of(reader, node),
            generics=generics,
            parameters=parameter_types(reader, node),
            receiver=type_of(reader, receiver),
        )
        reader.publish(declaration)
        reader.scope = reader.body_scope()
        yield code.function_body(reader, node)
    return NOTHING


def _values(reader: GoReader, node: Node) -> Walk:
    """A `const` or `var` declaration. A constant without a value repeats the one before it."""
    keyword, type = node.type.removesuffix("_declaration"), None
    for spec in parts(child_of(node, "var_spec_list") or node):
        if reader.is_local:
            yield code.assign(reader, _names(spec), field(spec, "value"), field(spec, "type"))
            continue
        if keyword == "var" or field(spec, "value"):
            type = field(spec, "type")
        yield _package_values(reader, keyword, spec, type)
    return NOTHING


def _names(spec: Node) -> list[Node]:
    return [name for name in spec.children_by_field_name("name") if name.is_named]


def _package_values(reader: GoReader, keyword: str, spec: Node, written: Node | None) -> Walk:
    names, values = _names(spec), parts(field(spec, "value"))
    for position, name in enumerate(names):
        value = values[position] if len(values) == len(names) else None
        shown = f"{keyword} {text(name)} {signature([written])}".rstrip()
        symbol = (
            ""
            if text(name) == "_"
            else reader.define(Symbol(text(name), "Constant", shown, _doc(spec)), spec, name)
        )
        with reader.within(symbol, reader.scope):
            type = type_of(reader, written) if written else initial_type(reader, value)
            if symbol:
                reader.publish(Declaration(symbol, "value", symbol, type=type))
            reader.scope = reader.body_scope()
            yield written
            yield value or (values[0] if values else None)
    return NOTHING


_SYMBOL_TYPES: dict[Kind, SymbolType] = {"type": "Class", "interface": "Interface", "alias": "TypeAlias"}
_RULES: dict[str, Rule] = {
    **code.RULES,
    "package_clause": skip,
    "import_spec": _import,
    **for_each("type_spec type_alias", _type),
    **for_each("function_declaration method_declaration", _function),
    **for_each("const_declaration var_declaration", _values),
}
