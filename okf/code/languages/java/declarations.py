"""What a Java file declares: its package, imports, types and their members."""

import tree_sitter_java
from msgspec.structs import replace
from tree_sitter import Node

from okf.code.facts import Facts, Symbol, SymbolType
from okf.code.languages.java import code
from okf.code.languages.java.types import array_of, bind_parameters, parameters, path_of, type_of
from okf.code.languages.syntax import child_of, doc_before, field, parse, part, parts, text
from okf.code.languages.typed.forms import (
    FUNCTION,
    NOTHING,
    UNKNOWN,
    Construct,
    Declaration,
    Import,
    Name,
    TypeRef,
    constructor_key,
    qualify,
    simple,
)
from okf.code.languages.typed.guess import method_key
from okf.code.languages.typed.heirs import heir_keys
from okf.code.languages.typed.reader import Reader, Rule, Walk, for_each, skip
from okf.code.languages.typed.signatures import header, signature

_TESTS = frozenset(("Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate", "Theory"))
_INTERFACES = ("interface_declaration", "annotation_type_declaration")


class JavaReader(Reader):
    def __init__(self) -> None:
        super().__init__(_RULES, closure="lambda_expression")
        self.owner = Declaration("", "type")  # the type whose members are being read


def type_key(package: str, name: str) -> str:
    """What a file provides for each of its top-level types."""
    return f"java:{qualify(package, name)}"


def read_source(source: bytes) -> Facts:
    root = parse(tree_sitter_java.language, source)
    reader, clause = JavaReader(), child_of(root, "package_declaration")
    reader.package = ".".join(path_of(part(clause, -1)))
    reader.read(root)
    doc = _doc(clause) if clause and len(parts(root)) == 1 else ""
    return reader.facts(root, doc)


def _doc(node: Node) -> str:
    return doc_before(node, ("/**", "///"))


def _modifiers(node: Node) -> set[str]:
    """A declaration's keywords, and the last names of its annotations."""
    modifiers = child_of(node, "modifiers")
    children = modifiers.children if modifiers else []
    return {simple(text(field(child, "name"))) if child.is_named else child.type for child in children}


def _import(reader: JavaReader, node: Node) -> int:
    path, is_wild = path_of(part(node)), child_of(node, "asterisk")
    reader.add_import(Import(path, "*" if is_wild else path[-1], static=bool(child_of(node, "static"))))
    return NOTHING


def _add_generics(reader: JavaReader, node: Node) -> tuple[str, ...]:
    bounds = {
        text(child_of(parameter, "type_identifier")): parts(child_of(parameter, "type_bound"))
        for parameter in parts(field(node, "type_parameters"))
    }
    reader.add_generics(bounds, lambda bound: type_of(reader, bound))
    for name in bounds:
        reader.typed(reader.generics[name])
    return tuple(bounds)


def _type(reader: JavaReader, node: Node) -> Walk:
    name, body, is_interface = field(node, "name"), field(node, "body"), node.type in _INTERFACES
    qualified, outside = qualify(reader.scope, text(name)), reader.scope
    shown = Symbol(qualified, "Interface" if is_interface else "Class", header(node, body), _doc(node))
    symbol = reader.define(shown, node, name)
    if not outside:
        reader.provide(type_key(reader.package, qualified))
    with reader.within(symbol, outside):
        yield child_of(node, "modifiers")
        generics, bases = _add_generics(reader, node), _bases(reader, node)
        for base in bases:
            reader.typed(base)
        reader.scope = qualified
        function = _function_type(reader, text(name), body) if is_interface else UNKNOWN
        own = Declaration(
            qualified, "interface" if is_interface else "type", symbol, outside, function, generics, bases
        )
        for key in heir_keys("java", own):
            reader.provide(key)
        _components(reader, own, field(node, "parameters"))
        if field(node, "superclass") and not child_of(body, "constructor_declaration"):
            _construct_base(reader)
        yield _members(reader, replace(own, private="private" in _modifiers(node)), body)
    return NOTHING


def _bases(reader: JavaReader, node: Node) -> tuple[TypeRef, ...]:
    """The class that a type extends, if it is no interface, then its interfaces."""
    listed = parts(part(field(node, "interfaces") or child_of(node, "extends_interfaces")))
    interfaces = tuple(type_of(reader, base) for base in listed)
    if node.type == "enum_declaration":
        return (TypeRef(("java", "lang", "Enum"), (TypeRef((text(field(node, "name")),)),)), *interfaces)
    if node.type in _INTERFACES:
        return interfaces
    return (type_of(reader, part(field(node, "superclass"))), *interfaces)


def _function_type(reader: JavaReader, interface: str, body: Node | None) -> TypeRef:
    """What a lambda must look like to implement an interface of one abstract method."""
    methods = [m for m in parts(body) if m.type == "method_declaration" and not field(m, "body")]
    if len(methods) != 1:
        return UNKNOWN
    types = (type for _, type, _ in parameters(reader, field(methods[0], "parameters")))
    nested = {text(field(member, "name")) for member in parts(body) if field(member, "body")}

    def from_outside(type: TypeRef) -> TypeRef:
        path = (interface, *type.path) if nested.intersection(type.path[:1]) else type.path
        return TypeRef(path, tuple(map(from_outside, type.args)), type.form)

    return from_outside(TypeRef((FUNCTION,), (type_of(reader, field(methods[0], "type")), *types)))


def _components(reader: JavaReader, record: Declaration, listed: Node | None) -> None:
    """Each component of a record is a field and a method, and both are part of the record's symbol."""
    for name, type, _ in parameters(reader, listed):
        reader.typed(type)
        component = Declaration(qualify(record.name, name), "value", record.symbol, record.name, type)
        reader.declare(component)
        methods = parts(field(listed.parent if listed else None, "body"))
        if not any(text(field(m, "name")) == name and not parts(field(m, "parameters")) for m in methods):
            reader.declare(replace(component, kind="function"))


def _members(reader: JavaReader, own: Declaration, body: Node | None) -> Walk:
    reader.declare(own)
    before, reader.owner = reader.owner, own
    with reader.within("", own.name):
        for member in parts(body):
            for declarator in member.children_by_field_name("declarator"):
                reader.hide(text(field(declarator, "name")))
        yield reader.children(body)
    reader.owner = before
    return NOTHING


def _anonymous(reader: JavaReader, base: TypeRef, body: Node | None) -> Walk:
    """A class without a name. Its methods belong to the symbol around it."""
    name = reader.body_scope()
    return _members(
        reader, Declaration(name, "type", scope=reader.scope, bases=(base,), around=reader.source), body
    )


def _creation(reader: JavaReader, node: Node) -> Walk:
    created = yield code.creation(reader, node)
    if body := child_of(node, "class_body"):
        yield _anonymous(reader, type_of(reader, field(node, "type")), body)
    return created


def _construct_base(reader: JavaReader) -> None:
    reader.step(Construct(reader.step(Name("super", "value")), (), implied=True))


def _method(reader: JavaReader, node: Node) -> Walk:
    name, body, listed, modifiers = (
        field(node, "name"),
        field(node, "body"),
        field(node, "parameters"),
        _modifiers(node),
    )
    qualified, is_constructor = qualify(reader.scope, text(name)), "constructor" in node.type
    shown = header(node, body or child_of(node, "default"))
    type: SymbolType = "Test" if _is_test(reader, text(name), modifiers) else "Method"
    symbol = reader.define(Symbol(qualified, type, shown, _doc(node)), node, name)
    with reader.within(symbol, reader.scope):
        generics, found = _add_generics(reader, node), parameters(reader, listed)
        declaration = Declaration(
            qualified,
            "function",
            symbol,
            reader.scope,
            type_of(reader, field(node, "type")),
            generics,
            parameters=tuple(type for _, type, _ in found),
            variadic=any(is_variadic for _, _, is_variadic in found),
            static=is_constructor or "static" in modifiers,
            private="private" in modifiers,
        )
        reader.declare(declaration, constructor_key(reader.scope) if is_constructor else "")
        if not is_constructor:
            reader.provide(method_key("java", text(name)))
        reader.scope = reader.body_scope()
        for annotated in (node, *parts(listed)):
            yield child_of(annotated, "modifiers")
        bind_parameters(reader, listed)
        reader.bind(code.RESULT, reader.typed(declaration.type))
        yield child_of(node, "throws")
        if is_constructor and not child_of(body, "explicit_constructor_invocation"):
            _construct_base(reader)
        yield body
    return NOTHING


def _is_test(reader: JavaReader, name: str, modifiers: set[str]) -> bool:
    """By JUnit's and TestNG's annotations, or by its name in a subclass of JUnit 3's `TestCase`."""
    is_case = any(base.path and base.path[-1].endswith("TestCase") for base in reader.owner.bases)
    return bool(modifiers & _TESTS) or (is_case and name.startswith("test") and "public" in modifiers)


def _fields(reader: JavaReader, node: Node) -> Walk:
    modifiers, written = _modifiers(node), field(node, "type")
    is_constant = node.type == "constant_declaration" or {"static", "final"} <= modifiers
    for declarator in node.children_by_field_name("declarator"):
        name, dimensions = field(declarator, "name"), field(declarator, "dimensions")
        qualified, type = qualify(reader.scope, text(name)), array_of(type_of(reader, written), dimensions)
        symbol = ""
        if is_constant:
            shown = signature([child_of(node, "modifiers"), written, name, dimensions])
            symbol = reader.define(Symbol(qualified, "Constant", shown, _doc(node)), node, name)
        private = "private" in modifiers
        reader.declare(
            Declaration(
                qualified, "value", symbol or reader.owner.symbol, reader.scope, type, private=private
            )
        )
        with reader.within(symbol, reader.scope):
            yield child_of(node, "modifiers")
            yield code.initialiser(reader, reader.typed(type), field(declarator, "value"))
    return NOTHING


def _enum_constant(reader: JavaReader, node: Node) -> Walk:
    name, type = field(node, "name"), TypeRef((simple(reader.scope),))
    qualified = qualify(reader.scope, text(name))
    symbol = reader.define(Symbol(qualified, "Constant", text(name), _doc(node)), node, name)
    reader.declare(Declaration(qualified, "value", symbol, reader.scope, type))
    with reader.within(symbol, reader.scope):
        own = reader.typed(type)
        reader.step(Construct(own, (yield from reader.arguments(own, field(node, "arguments")))))
        if body := field(node, "body"):
            yield _anonymous(reader, type, body)
    return NOTHING


def _block(reader: JavaReader, node: Node) -> Walk:
    """An initialiser's block is a body of its own, so that the classes in it are no members."""
    with reader.within("", reader.scope if reader.scope != reader.owner.name else reader.body_scope()):
        return (yield reader.children(node))


_RULES: dict[str, Rule] = {
    **code.RULES,
    **for_each("package_declaration module_declaration", skip),
    **for_each("class_declaration enum_declaration record_declaration", _type),
    **dict.fromkeys(_INTERFACES, _type),
    **for_each("method_declaration annotation_type_element_declaration", _method),
    **for_each("constructor_declaration compact_constructor_declaration", _method),
    **for_each("field_declaration constant_declaration", _fields),
    "import_declaration": _import,
    "enum_constant": _enum_constant,
    "object_creation_expression": _creation,
    "block": _block,
}
