"""C and C++. One table serves both, since they share their headers and most of their grammar."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from okf.code.facts import SymbolType
from okf.code.languages import syntax
from okf.code.languages.by_name import c_parse
from okf.code.languages.by_name import dialect as say
from okf.code.languages.by_name.dialect import (
    CONSTRUCTOR,
    ITEM,
    MANY,
    THIS,
    TOP,
    TYPE,
    Define,
    Part,
    Statement,
)
from okf.code.languages.syntax import text

_SOURCES = (".c", ".cc", ".cpp", ".cxx", ".c++")
_TEST_MACRO = re.compile(r"(\w+_)?TEST(_\w+)?|SCENARIO")
_POINTERS = frozenset(("unique_ptr", "shared_ptr", "optional", "make_unique", "make_shared"))
_COLLECTIONS = frozenset(("vector", "list", "deque", "set", "unordered_set", "array", "span"))
_CASTS = frozenset(("static_cast", "dynamic_cast", "reinterpret_cast", "const_cast"))

_BUILTIN = """
    append assign at back begin c_str capacity cbegin cend clear compare count data emplace emplace_back
    empty end erase fetch_add fetch_sub find flush front get has_value insert length load lock lower_bound
    notify_all notify_one pop pop_back pop_front push push_back push_front rbegin read release rend reserve
    reset resize size store str substr swap top try_lock unlock upper_bound value value_or wait wait_for
    what write
"""


def _declared(declarator: Node | None) -> tuple[Node | None, bool]:
    """The name inside a declarator, and whether it names a function rather than, say, a pointer to one."""
    is_function = False
    while declarator and declarator.type.endswith("declarator"):
        if declarator.type not in ("parenthesized_declarator", "attributed_declarator"):
            is_function = declarator.type == "function_declarator"
        inside = [
            child for child in declarator.named_children if child.type.endswith(("declarator", "identifier"))
        ]
        declarator = declarator.child_by_field_name("declarator") or next(
            iter(inside or declarator.named_children), None
        )
    return declarator, is_function or (declarator is not None and declarator.type == "operator_cast")


def _names(name: Node | None) -> tuple[str, ...]:
    """The parts of `a::B<T>::c`."""
    parts = []
    while name and name.type == "qualified_identifier":
        parts.append(name.child_by_field_name("scope"))
        name = name.child_by_field_name("name")
    bare = [(part.child_by_field_name("name") or part) for part in (*parts, name) if part]
    return tuple(syntax.name_part(_spelling(part)) for part in bare if text(part))


def _spelling(name: Node) -> str:
    if name.type == "operator_cast":
        return "operator " + syntax.signature([name.child_by_field_name("type")])
    return "".join(text(name).split())


def _whole(node: Node) -> Node:
    parent = node.parent
    wraps = parent and parent.type in (
        "template_declaration",
        "type_definition",
        "declaration",
        "field_declaration",
    )
    return parent if parent and wraps else node


def _type(node: Node) -> Sequence[Part]:
    return [TYPE, node.child_by_field_name("type")]


def _function(node: Node, name: Node | None, path: str, *, prototype: bool = False) -> Define:
    names, whole = _names(name), _whole(node)
    body = next((child for child in node.children if child.type == "field_initializer_list"), None)
    signature = syntax.header(node, body or node.child_by_field_name("body")).replace(" & ", " &")
    in_class = whole.parent is not None and whole.parent.type == "field_declaration_list"
    untyped = names and not node.child_by_field_name("type") and not names[-1].startswith(("~", "operator"))
    static = any(
        child.text == b"static" for child in node.children if child.type == "storage_class_specifier"
    )
    return Define(
        names or ("",),
        "Function",
        name,
        signature,
        _type(node),
        whole,
        key=CONSTRUCTOR if untyped and (in_class or len(names) > 1) else "",
        prototype=prototype,
        private=static and not in_class and path.endswith(_SOURCES),
    )


def _definition(node: Node, path: str) -> Iterator[Statement]:
    declarator, written = node.child_by_field_name("declarator"), node.child_by_field_name("type")
    name, is_function = _declared(declarator)
    macro = text(written if written and not is_function else name)
    if declarator and _TEST_MACRO.fullmatch(macro) and not (written and is_function):
        names = tuple(re.findall(r"\w+", text(declarator).partition("(")[2]))
        yield Define(
            names[:2] or (macro,), "Test", None, syntax.header(node, node.child_by_field_name("body"))
        )
    elif is_function:
        yield _function(node, name, path)


def _block(node: Node, path: str) -> Iterator[Statement]:
    """`TEST_CASE("title") { ... }`, which the grammar reads as a call and then a block."""
    before = node.prev_named_sibling
    is_call = before and before.type == "expression_statement"
    title = re.match(r'(\w+)\s*\(\s*"([^"\n]+)', text(before)) if is_call else None
    if title and _TEST_MACRO.fullmatch(title[1]):
        yield Define((syntax.name_part(title[2]),), "Test", before, f'{title[1]}("{title[2]}")', whole=before)


def _declaration(node: Node, path: str) -> Iterator[Statement]:
    declarators, holder = node.children_by_field_name("declarator"), _whole(node).parent
    around = holder.type if holder else ""
    local = not around.endswith(("_list", "_unit")) and "preproc" not in around
    start = "" if local or not declarators else syntax.header(node, declarators[0])
    constant = not {"const", "constexpr"}.isdisjoint(start.split())
    for declarator in declarators:
        name, is_function = _declared(declarator)
        value = declarator.child_by_field_name("value") or node.child_by_field_name("default_value")
        if not name:
            continue
        if is_function and not local:
            shared = not path.endswith(_SOURCES) or around == "field_declaration_list"
            yield _function(node, name, path, prototype=True) if shared else Define((), None, name)
        elif constant and value:
            private = path.endswith(_SOURCES) and "static" in start.split()
            signature, only = f"{start} {text(name)}", len(declarators) == 1
            yield Define(
                _names(name), "Constant", name, signature, _type(node), private=private, encloses=only
            )
        else:
            automatic = text(node.child_by_field_name("type")) == "auto"
            yield say.Variable(name, [value] if automatic else _type(node))
            if is_function or (value and value.type == "argument_list"):
                yield say.Use("calls", _type(node))


def _parameter(node: Node, path: str) -> Iterator[Statement]:
    if name := _declared(node.child_by_field_name("declarator"))[0]:
        yield say.Variable(name, _type(node), member=False)


def _class(node: Node, path: str) -> Iterator[Statement]:
    body, name, whole = node.child_by_field_name("body"), node.child_by_field_name("name"), _whole(node)
    if not name and whole.type == "type_definition":
        name = _declared(whole.child_by_field_name("declarator"))[0]
    if body and name:
        signature = syntax.header(node, body) + ("" if node.child_by_field_name("name") else " " + text(name))
        plain_enum = node.type == "enum_specifier" and not any(
            part.type in ("class", "struct") for part in node.children
        )
        yield Define(
            _names(name),
            "Class",
            name,
            signature,
            whole=whole,
            holds=node.type != "enum_specifier",
            encloses=not plain_enum,
        )


def _bases(node: Node, path: str) -> Iterator[Statement]:
    return (say.Base(base) for base in node.named_children if base.type in DIALECT.references)


def _alias(node: Node, path: str) -> Iterator[Statement]:
    written = node.child_by_field_name("type")
    name = node.child_by_field_name("name") or _declared(node.child_by_field_name("declarator"))[0]
    body = written.child_by_field_name("body") if written else None
    tag = written.child_by_field_name("name") if written else None
    if name and not (body and text(tag) in ("", text(name))):
        signature = syntax.signature([node], lambda part: part == body).rstrip(";")
        yield Define(_names(name), "TypeAlias", name, signature, _type(node), _whole(node), encloses=not body)


def _enumerator(node: Node, path: str) -> Iterator[Statement]:
    name = node.child_by_field_name("name")
    yield Define((text(name),), "Constant", name, text(name), private=path.endswith(_SOURCES))


def _macro(node: Node, path: str) -> Iterator[Statement]:
    name, value, parameters = map(node.child_by_field_name, ("name", "value", "parameters"))
    if value or parameters:
        signature = "#define " + syntax.signature([name, parameters])
        kind: SymbolType = "Function" if parameters else "Constant"
        yield Define((text(name),), kind, name, signature, private=path.endswith(_SOURCES))
        own = set(re.findall(r"\w+", text(parameters)))
        for callee in re.findall(r"(?<![\w.>#])([A-Za-z_]\w*)\s*\(", re.sub(r'"[^"\n]*"', "", text(value))):
            if callee not in own:
                yield say.Use("calls", [callee])


def _namespace(node: Node, path: str) -> Iterator[Statement]:
    yield Define(tuple(re.findall(r"\w+", text(node.child_by_field_name("name")))), None, holds=True)


def _using(node: Node, path: str) -> Iterator[Statement]:
    names = _names(node.named_children[-1]) if node.named_children else ()
    opened = names if any(child.type == "namespace" for child in node.children) else names[:-1]
    if opened:
        yield say.Open(".".join(opened))


def _include(node: Node, path: str) -> Iterator[Statement]:
    written = text(node.child_by_field_name("path"))
    yield say.Import(written[1:-1] if written[:1] in '"<' else None, beside=written[:1] == '"', anywhere=True)


def _call(node: Node, path: str) -> Iterator[Statement]:
    function = node.child_by_field_name("function")
    if not (function and text(function.child_by_field_name("name")) in _CASTS):
        yield say.Use("calls", [function] if function else _type(node))


def _loop(node: Node, path: str) -> Iterator[Statement]:
    automatic = text(node.child_by_field_name("type")) == "auto"
    if name := _declared(node.child_by_field_name("declarator"))[0]:
        yield say.Variable(name, [node.child_by_field_name("right"), ITEM] if automatic else _type(node))


def _qualified(node: Node) -> Sequence[Part]:
    scope, name = node.child_by_field_name("scope"), node.child_by_field_name("name")
    seen_through = name and text(name.child_by_field_name("name")) in _POINTERS | _COLLECTIONS
    return [name] if seen_through else [scope or TOP, name]


def _template(node: Node) -> Sequence[Part]:
    name, arguments = node.child_by_field_name("name"), node.child_by_field_name("arguments")
    first = arguments.named_children[:1] if arguments else []
    if first and text(name) in _COLLECTIONS and node.type == "template_type":
        return [*first, MANY]
    return first if text(name) in _POINTERS | _CASTS else [name]


_AGGREGATES = ("class_specifier", "struct_specifier", "union_specifier", "enum_specifier")

DIALECT: say.Dialect = say.Dialect(
    family="c",
    parse=c_parse.parse,
    rules={
        **dict.fromkeys(_AGGREGATES, _class),
        **dict.fromkeys(("declaration", "field_declaration"), _declaration),
        **dict.fromkeys(("parameter_declaration", "optional_parameter_declaration"), _parameter),
        **dict.fromkeys(("type_definition", "alias_declaration"), _alias),
        **dict.fromkeys(("preproc_def", "preproc_function_def"), _macro),
        **dict.fromkeys(("call_expression", "new_expression"), _call),
        "function_definition": _definition,
        "compound_statement": _block,
        "for_range_loop": _loop,
        "destructor_name": lambda node, path: map(say.Skip, node.named_children),
        "friend_declaration": lambda node, path: [Define((), None)],
        "base_class_clause": _bases,
        "enumerator": _enumerator,
        "namespace_definition": _namespace,
        "using_declaration": _using,
        "preproc_include": _include,
    },
    names=frozenset(("identifier", "type_identifier", "field_identifier", "namespace_identifier")),
    routes={
        **dict.fromkeys(_AGGREGATES, say.fields("name")),
        **dict.fromkeys(("template_type", "template_function", "template_method"), _template),
        **dict.fromkeys(("primitive_type", "sized_type_specifier", "string_literal"), say.outside),
        **dict.fromkeys(("parenthesized_expression", "dependent_name"), say.inner),
        **dict.fromkeys(("new_expression", "cast_expression"), _type),
        "qualified_identifier": _qualified,
        "field_expression": say.fields("argument", "field"),
        "call_expression": say.fields("function"),
        "pointer_expression": say.fields("argument"),
        "subscript_expression": lambda node: [node.children[0], ITEM],
        "type_descriptor": say.fields("type"),
        "this": lambda node: [THIS],
    },
    references=frozenset(("identifier", "type_identifier", "qualified_identifier", "template_type")),
    builtin_methods=frozenset(_BUILTIN.split()),
    doc=syntax.doc_before,
    prototypes=True,
)
