"""What a Rust file declares: modules, types, traits, `impl` blocks, functions, constants and macros."""

import re
from collections.abc import Mapping, Sequence

import tree_sitter_rust
from msgspec.structs import replace
from tree_sitter import Node

from okf.code.facts import Facts, Symbol, SymbolType
from okf.code.languages.rust import code, imports, keys, macros
from okf.code.languages.rust.patterns import bind
from okf.code.languages.rust.types import add_generics, bounds_of, name_of, type_of
from okf.code.languages.syntax import child_of, comment_text, comments_before, field, parse, parts, text
from okf.code.languages.typed.forms import (
    BOUNDS,
    FUNCTION,
    NOTHING,
    TUPLE,
    UNKNOWN,
    Declaration,
    Kind,
    TypeRef,
    qualify,
)
from okf.code.languages.typed.guess import method_key
from okf.code.languages.typed.reader import Reader, Rule, Walk, for_each
from okf.code.languages.typed.signatures import header

_TEST = re.compile(r"#\[\s*(?:\w+::)*(?:test|bench|rstest|test_case|quickcheck|wasm_bindgen_test)\s*[](]")
_PATH = re.compile(r'#\[\s*(?:cfg_attr\(.*,\s*)?path\s*=\s*"([^"]+)"')
_SHAPE_NAMES = {TUPLE: "tuple", FUNCTION: "fn", BOUNDS: "dyn"}


class RustReader(Reader):
    def __init__(self, path: str) -> None:
        super().__init__(_RULES, closure="closure_expression")
        self.path = path
        self.owner: Declaration | None = None  # the trait or `impl` whose items are being read

    def item(self, node: Node, kind: Kind, type: SymbolType, shown: str) -> Declaration:
        """Define the symbol of an item, and give the start of its declaration."""
        name, owner = field(node, "name"), self.owner
        qualified = qualify(owner.name if owner else self.scope, name_of(name))
        first = next(iter(_attributes(node)), None)
        symbol = self.define(Symbol(qualified, type, shown, _doc(node)), node, name, first)
        return Declaration(
            qualified, kind, symbol, self.scope, private=not owner and imports.is_private(node)
        )

    def publish(self, declaration: Declaration) -> None:
        """Declare an item. One of an `impl` is filed under its type, and has its trait as a base."""
        owner, name = self.owner, declaration.name.rpartition(".")[2]
        if owner and declaration.kind == "function":
            self.provide(method_key("rust", name))
        if owner and owner.kind == "impl":
            key = keys.impl_key(_key_name(owner.receiver), name)
            self.declare(replace(declaration, receiver=owner.receiver, bases=owner.bases), key)
        else:
            self.declare(declaration)


def read_source(path: str, source: bytes) -> Facts:
    root, reader = parse(tree_sitter_rust.language, source), RustReader(path)
    reader.read(root)
    declarations = reader.surface().declarations
    for key, found in declarations.items():
        if any(_is_for_another_files_type(one, declarations) for one in found):
            reader.provide(key)
    return reader.facts(root, comment_text(node for node in root.children if field(node, "inner")))


def _is_for_another_files_type(item: Declaration, declarations: Mapping[str, Sequence[Declaration]]) -> bool:
    """Other `impl`s are found through their type, so that its namesakes in a large project cost nothing."""
    if not item.receiver.path:
        return False
    declared = declarations.get(qualify(item.scope, "::".join(item.receiver.path)), ())
    return item.receiver.form == "variable" or not any(one.kind in ("type", "interface") for one in declared)


def _doc(node: Node) -> str:
    return comment_text(
        comment for comment in comments_before(node, ("attribute_item",)) if field(comment, "outer")
    )


def _attributes(node: Node) -> list[Node]:
    found, sibling = [], node.prev_named_sibling
    while sibling and (sibling.type == "attribute_item" or sibling.is_extra):
        found += [] if sibling.is_extra else [sibling]
        sibling = sibling.prev_named_sibling
    return found[::-1]


def _module(reader: RustReader, node: Node) -> Walk:
    name, body = qualify(reader.scope, name_of(field(node, "name"))), field(node, "body")
    file = next((found[1] for one in _attributes(node) if (found := _PATH.match(text(one)))), "")
    module = Declaration(
        name, "module", scope=reader.scope, private=imports.is_private(node), static=bool(body), file=file
    )
    reader.declare(module)
    for path in () if body else keys.module_files(reader.path, module):
        reader.provide(keys.parent_key(path))
    with reader.within("", name):
        return (yield body)


def _own_type(name: str, generics: tuple[str, ...]) -> TypeRef:
    return TypeRef((name,), tuple(TypeRef((parameter,), form="variable") for parameter in generics))


def _data_type(reader: RustReader, node: Node) -> int:
    """A struct, enum or union. Its fields and variants are part of its symbol."""
    body = field(node, "body")
    is_tuple = body is not None and body.type == "ordered_field_declaration_list"
    own = reader.item(node, "type", "Class", header(node, None if is_tuple else body))
    with reader.within(own.symbol, reader.scope):
        own = replace(own, generics=add_generics(reader, node))
        whole = _own_type(name_of(field(node, "name")), own.generics)
        reader.generics = {**reader.generics, "Self": whole}
        reader.declare(replace(own, parameters=_fields(reader, own, body)))
        for variant in (child for child in parts(body) if child.type == "enum_variant"):
            name = qualify(own.name, name_of(field(variant, "name")))
            shape = Declaration(name, "variant", own.symbol, own.scope, whole, own.generics)
            reader.declare(replace(shape, parameters=_fields(reader, shape, field(variant, "body"))))
    return NOTHING


def _fields(reader: RustReader, owner: Declaration, body: Node | None) -> tuple[TypeRef, ...]:
    """Declare named or numbered fields, and give the types of the numbered ones."""
    numbered = [type_of(reader, type) for type in body.children_by_field_name("type")] if body else []
    named = [child for child in parts(body) if child.type == "field_declaration"]
    for name, type in (
        *((str(position), type) for position, type in enumerate(numbered)),
        *((name_of(field(child, "name")), type_of(reader, field(child, "type"))) for child in named),
    ):
        reader.typed(type)
        reader.declare(Declaration(qualify(owner.name, name), "value", owner.symbol, owner.scope, type))
    return tuple(numbered)


def _items(reader: RustReader, owner: Declaration | None, body: Node | None) -> Walk:
    before, reader.owner = reader.owner, owner
    value = yield body
    reader.owner = before
    return value


def _trait(reader: RustReader, node: Node) -> Walk:
    body = field(node, "body")
    own = reader.item(node, "interface", "Interface", header(node, body))
    with reader.within(own.symbol, reader.scope):
        own = replace(own, generics=add_generics(reader, node), bases=bounds_of(reader, node))
        reader.declare(own)
        whole = _own_type(name_of(field(node, "name")), own.generics)
        reader.generics = {**reader.generics, "Self": TypeRef(("Self",), (whole,), "variable")}
        return (yield _items(reader, own, body))


def _key_name(type: TypeRef) -> str:
    return keys.ANY_TYPE if type.form == "variable" or not type.path else type.path[-1]


def _impl(reader: RustReader, node: Node) -> Walk:
    with reader.within("", reader.scope):
        add_generics(reader, node)
        type, body = type_of(reader, field(node, "type")), field(node, "body")
        if type.path == (BOUNDS,) and type.args:
            type = type.args[0]
        reader.generics = {**reader.generics, "Self": type}
        name = _SHAPE_NAMES.get(last := type.path[-1] if type.path else "impl", last)
        own = Declaration(qualify(reader.scope, name), "impl", scope=reader.scope, receiver=type)
        if field(node, "trait") and not child_of(node, "!"):
            own = replace(own, bases=(_implemented(reader, field(node, "trait"), body),))
            reader.declare(own, keys.impl_key(_key_name(type)))
        return (yield _items(reader, own, body))


def _implemented(reader: RustReader, node: Node | None, body: Node | None) -> TypeRef:
    """The trait of an `impl`. What `Iterator` yields and `Deref` leads to is taken for its argument."""
    trait = type_of(reader, node)
    for item in parts(body) if not trait.args else ():
        if item.type == "type_item" and text(field(item, "name")) in ("Item", "Target"):
            return TypeRef(trait.path, (type_of(reader, field(item, "type")),))
    return trait


def _function(reader: RustReader, node: Node) -> Walk:
    body, listed = (
        field(node, "body"),
        [p for p in parts(field(node, "parameters")) if p.type.endswith("parameter")],
    )
    is_test = any(_TEST.match(text(attribute)) for attribute in _attributes(node))
    type: SymbolType = "Test" if is_test else "Method" if reader.owner else "Function"
    own = reader.item(node, "function", type, header(node, body))
    with reader.within(own.symbol, reader.scope):
        generics, result = add_generics(reader, node), type_of(reader, field(node, "return_type"))
        takes_self = bool(listed) and (
            listed[0].type == "self_parameter" or text(field(listed[0], "pattern")) == "self"
        )
        types = tuple(type_of(reader, parameter) for parameter in listed[takes_self:])
        reader.publish(replace(own, type=result, generics=generics, parameters=types, static=not takes_self))
        reader.scope = reader.body_scope()
        if takes_self:
            reader.bind("self", reader.typed(reader.generics.get("Self", UNKNOWN)))
        for parameter, written in zip(listed[takes_self:], types, strict=True):
            yield bind(reader, field(parameter, "pattern"), reader.typed(written))
        reader.typed(result)
        yield _items(reader, None, body)
    return NOTHING


def _constant(reader: RustReader, node: Node) -> Walk:
    shown = header(node, child_of(node, "="))
    if text(field(node, "name")) == "_":
        own = Declaration("_", "value", scope=reader.scope)
    else:
        own = reader.item(node, "value", "Constant", shown)
    with reader.within(own.symbol, reader.scope):
        type = type_of(reader, field(node, "type"))
        reader.publish(replace(own, type=type, static=True))
        reader.typed(type)
        reader.scope = reader.body_scope()
        yield _items(reader, None, field(node, "value"))
    return NOTHING


def _alias(reader: RustReader, node: Node) -> int:
    """A type alias, or an associated type, which is no symbol of its own."""
    if owner := reader.owner:
        own = Declaration(qualify(owner.name, name_of(field(node, "name"))), "alias", scope=reader.scope)
    else:
        own = reader.item(node, "alias", "TypeAlias", header(node, None))
    with reader.within(own.symbol, reader.scope):
        generics, written = add_generics(reader, node), field(node, "type")
        type = type_of(reader, written) if written else TypeRef((BOUNDS,), bounds_of(reader, node))
        reader.typed(type)
        reader.publish(replace(own, type=type, generics=generics))
    return NOTHING


def _macro(reader: RustReader, node: Node) -> int:
    name = name_of(field(node, "name"))
    own = reader.item(node, "function", "Function", f"macro_rules! {name}")
    is_exported = any("macro_export" in text(attribute) for attribute in _attributes(node))
    reader.declare(replace(own, private=not is_exported), keys.macro_key(name))
    reader.provide(keys.macro_key(name))
    macros.note_calls(reader, node)
    return NOTHING


_RULES: dict[str, Rule] = {
    **code.RULES,
    **for_each("struct_item enum_item union_item", _data_type),
    **for_each("function_item function_signature_item", _function),
    **for_each("const_item static_item", _constant),
    **for_each("type_item associated_type", _alias),
    "mod_item": _module,
    "trait_item": _trait,
    "impl_item": _impl,
    "macro_definition": _macro,
    "macro_invocation": macros.invocation,
    "use_declaration": imports.use,
    "extern_crate_declaration": imports.extern_crate,
}
