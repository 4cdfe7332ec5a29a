"""C#."""

import re
from collections.abc import Iterator, Sequence

import tree_sitter_c_sharp
from tree_sitter import Node

from okf.code.facts import SymbolType
from okf.code.languages import syntax
from okf.code.languages.by_name import dialect as say
from okf.code.languages.by_name.dialect import (
    CONSTRUCTOR,
    ITEM,
    MANY,
    SUPER,
    THIS,
    TYPE,
    Define,
    Part,
    Statement,
)
from okf.code.languages.syntax import text

_TYPES: dict[str, SymbolType] = {
    "class_declaration": "Class",
    "struct_declaration": "Class",
    "record_declaration": "Class",
    "enum_declaration": "Class",
    "interface_declaration": "Interface",
    "delegate_declaration": "TypeAlias",
}
_TEST_ATTRIBUTE = re.compile(r"\w*(Fact|Theory)|Test|TestCase|TestCaseSource|(Data)?TestMethod")
_AWAITED = ("Task", "ValueTask")
_COLLECTION = re.compile(r"I?(ReadOnly|Immutable|Async|Hash)?(List|Enumerable|Collection|Set|Array|Span)")
_BODIES = ("block", "arrow_expression_clause", "accessor_list", "constructor_initializer", "=")

_BUILTIN = """
    Add AddRange All Any Append AppendLine AsSpan Cast Clear Clone CompareTo Concat ConfigureAwait Contains
    ContainsKey CopyTo Count Dequeue Dispose DisposeAsync Distinct EndsWith Enqueue Equals First
    FirstOrDefault Flush Format GetEnumerator GetHashCode GetType GetValue GroupBy IndexOf Insert Invoke
    Last LastOrDefault MoveNext OfType OrderBy Read ReadLine Remove RemoveAt Replace Select SelectMany
    SetValue Single SingleOrDefault Skip Split StartsWith Substring Sum Take ToArray ToDictionary ToList
    ToLower ToString ToUpper Trim TryAdd TryGetValue TryParse Where Write WriteLine
"""


def _doc(node: Node) -> str:
    """The summary of an XML doc comment, as plain text."""
    words = syntax.doc_before(node)
    summary = re.search(r"<summary>(.*?)</summary>", words, re.DOTALL)
    named = re.sub(
        r'<(?:see|paramref|typeparamref)\s+\w+="([^"]*)"\s*/>', r"\1", summary[1] if summary else words
    )
    return re.sub(r"</?(?:c|para|code|remarks|inheritdoc)\b[^<>]*>", "", named).strip()


def _header(node: Node) -> str:
    body = next((child for child in node.children if child.type in _BODIES), node.child_by_field_name("body"))
    return syntax.header(node, body, lambda part: part.type == "attribute_list")


def _type(node: Node) -> Sequence[Part]:
    return [TYPE, node.child_by_field_name("type") or node.child_by_field_name("returns")]


def _dotted(node: Node | None) -> str:
    return "".join(text(node).split()).removeprefix("global::")


def _namespace(node: Node, path: str) -> Iterator[Statement]:
    name = node.child_by_field_name("name")
    yield Define(tuple(_dotted(name).split(".")), None, name, holds=True)


def _using(node: Node, path: str) -> Iterator[Statement]:
    alias, words = node.child_by_field_name("name"), {child.type for child in node.children}
    for target in node.named_children[-1:]:
        if alias:
            yield say.Variable(alias, [TYPE, target], member=False)
        else:
            yield say.Open(_dotted(target), everywhere="global" in words)
        yield say.Use("imports", [TYPE, target])


def _class(node: Node, path: str) -> Iterator[Statement]:
    name = node.child_by_field_name("name")
    yield Define((text(name),), _TYPES[node.type], name, _header(node), holds=True)


def _bases(node: Node, path: str) -> Iterator[Statement]:
    for base in node.named_children:
        if base.type not in ("argument_list", "comment"):
            yield say.Base(base.child_by_field_name("type") or base)


def _method(node: Node, path: str) -> Iterator[Statement]:
    name, signature = node.child_by_field_name("name"), _header(node)
    attributes = [
        one for part in node.children if part.type == "attribute_list" for one in part.named_children
    ]
    is_test = any(_TEST_ATTRIBUTE.fullmatch(text(one.child_by_field_name("name"))) for one in attributes)
    yield Define(
        (_member_name(node, name),),
        "Test" if is_test else "Function",
        name,
        signature,
        _type(node),
        key=CONSTRUCTOR if node.type == "constructor_declaration" else "",
        extension="(this " in signature,
    )


def _member_name(node: Node, name: Node | None) -> str:
    if name:
        return "~" + text(name) if node.type == "destructor_declaration" else text(name)
    if node.type == "indexer_declaration":
        return "this[]"
    operator = node.child_by_field_name("operator") or node.child_by_field_name("type")
    return syntax.name_part("operator " + text(operator))


def _property(node: Node, path: str) -> Iterator[Statement]:
    """A property is a method if it has code of its own."""
    accessors = node.child_by_field_name("accessors")
    if not accessors or any(accessor.child_by_field_name("body") for accessor in accessors.named_children):
        yield from _method(node, path)
    else:
        yield from _typed_name(node, path)


def _variables(node: Node, path: str) -> Iterator[Statement]:
    declarators = [child for child in node.named_children if child.type == "variable_declarator"]
    field = node.parent if node.parent and node.parent.type == "field_declaration" else None
    modifiers = [text(child) for child in field.children if child.type == "modifier"] if field else []
    written = node.child_by_field_name("type")
    for declarator in declarators:
        name, value = declarator.child_by_field_name("name"), declarator.children[-1]
        if name and ("const" in modifiers or {"static", "readonly"} <= set(modifiers)):
            signature = " ".join([*modifiers, syntax.signature([written]), text(name)])
            yield Define(
                (text(name),), "Constant", name, signature, _type(node), field, encloses=len(declarators) == 1
            )
        elif name:
            yield say.Variable(name, [value] if written and written.type == "implicit_type" else _type(node))
        if value.type == "implicit_object_creation_expression":
            yield say.Use("calls", _type(node))


def _typed_name(node: Node, path: str) -> Iterator[Statement]:
    if name := node if node.type == "implicit_parameter" else node.child_by_field_name("name"):
        yield say.Variable(name, _type(node))


def _loop(node: Node, path: str) -> Iterator[Statement]:
    written, name, items = map(node.child_by_field_name, ("type", "left", "right"))
    if name:
        yield say.Variable(name, [items, ITEM] if text(written) == "var" else _type(node))


def _call(node: Node, path: str) -> Iterator[Statement]:
    function = node.child_by_field_name("function")
    if not (function and function.type == "identifier" and text(function) == "nameof"):
        yield say.Use("calls", [function] if function else _type(node))


def _chained_constructor(node: Node, path: str) -> Iterator[Statement]:
    if any(child.type == "base" for child in node.children):
        yield say.Use("calls", [SUPER])


def _attribute(node: Node, path: str) -> Iterator[Statement]:
    *outer, name = _dotted(node.child_by_field_name("name")).split(".")
    yield say.Use("references", [TYPE, *outer, name.removesuffix("Attribute") + "Attribute"])


def _member(node: Node) -> Sequence[Part]:
    receiver = node.children[0]
    return [{"this": THIS, "base": SUPER}.get(receiver.type, receiver), node.child_by_field_name("name")]


def _conditional_member(node: Node) -> Sequence[Part]:
    """The `.b` of `a?.b`, which the grammar keeps apart from the `a`."""
    around = node.parent
    for _ in range(8):
        if around and around.type != "conditional_access_expression":
            around = around.parent
    receiver = around.child_by_field_name("condition") if around else None
    before = receiver if receiver and receiver.end_byte <= node.start_byte else say.UNKNOWN
    return [before, node.child_by_field_name("name")]


def _generic(node: Node) -> Sequence[Part]:
    name, arguments = node.children[0], node.children[-1]
    if _COLLECTION.fullmatch(text(name)):
        return [*arguments.named_children[:1], MANY]
    return arguments.named_children[:1] if text(name) in _AWAITED else [name]


_METHODS = "method constructor destructor operator conversion_operator indexer"
_TYPED_NAMES = "parameter implicit_parameter declaration_pattern declaration_expression catch_declaration"

DIALECT = say.Dialect(
    family="csharp",
    parse=lambda path, source: syntax.parse(tree_sitter_c_sharp.language, source),
    rules={
        **dict.fromkeys(_TYPES, _class),
        **dict.fromkeys((kind + "_declaration" for kind in _METHODS.split()), _method),
        **dict.fromkeys((*_TYPED_NAMES.split(), "local_function_statement"), _typed_name),
        **dict.fromkeys(("namespace_declaration", "file_scoped_namespace_declaration"), _namespace),
        **dict.fromkeys(("invocation_expression", "object_creation_expression"), _call),
        "using_directive": _using,
        "foreach_statement": _loop,
        "base_list": _bases,
        "property_declaration": _property,
        "variable_declaration": _variables,
        "constructor_initializer": _chained_constructor,
        "attribute": _attribute,
    },
    names=frozenset(("identifier",)),
    routes={
        **dict.fromkeys(("predefined_type", "string_literal", "typeof_expression"), say.outside),
        **dict.fromkeys(
            ("parenthesized_expression", "await_expression", "postfix_unary_expression"), say.inner
        ),
        **dict.fromkeys(("object_creation_expression", "cast_expression"), _type),
        "member_access_expression": _member,
        "member_binding_expression": _conditional_member,
        "invocation_expression": say.fields("function"),
        "qualified_name": say.fields("qualifier", "name"),
        "array_type": lambda node: [node.children[0], MANY],
        "element_access_expression": lambda node: [node.children[0], ITEM],
        "nullable_type": say.fields("type"),
        "as_expression": lambda node: [TYPE, node.child_by_field_name("right")],
        "generic_name": _generic,
    },
    references=frozenset(
        ("identifier", "member_access_expression", "member_binding_expression", "qualified_name")
    ),
    builtin_methods=frozenset(_BUILTIN.split()),
    doc=_doc,
)
