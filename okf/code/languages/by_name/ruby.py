"""Ruby."""

import re
from collections.abc import Iterator, Sequence

import tree_sitter_ruby
from tree_sitter import Node

from okf.code.languages import syntax
from okf.code.languages.by_name import dialect as say
from okf.code.languages.by_name.dialect import CONSTRUCTOR, SUPER, THIS, TOP, Define, Part, Statement
from okf.code.languages.paths import may_hold_tests
from okf.code.languages.syntax import text

_SUITES = frozenset(("describe", "context", "feature"))
_TESTS = frozenset(("it", "specify", "test", "scenario"))
_SENDS = frozenset(("send", "public_send", "__send__"))
_CALLBACK = re.compile(r"(before|after|around)_\w+|validate|helper_method|alias_method")
_LITERALS = (
    "string array hash integer float simple_symbol regex range string_array symbol_array heredoc_beginning"
)

_BUILTIN = """
    all? any? append as_json between? blank? bytesize call chomp clear close collect compact concat count
    delete delete_if detect dig downcase dup each each_key each_line each_pair each_value each_with_index
    each_with_object empty? end_with? eql? fetch filter_map find find_all find_by first flat_map flatten
    force_encoding freeze frozen? gets group_by gsub has_key? hash include? index inject inspect
    instance_eval instance_variable_get instance_variable_set is_a? join key? keys kind_of? last length map
    match match? max merge merge! message min name nil? pop present? push puts raise read reduce reject
    replace respond_to? respond_to_missing? reverse rewind select shift size slice sort sort_by split
    start_with? strip sub sum tap then to_a to_ary to_f to_h to_hash to_i to_json to_path to_proc to_s
    to_str to_sym transform_keys transform_values uniq unshift upcase update values values_at where write
    zip
"""


def _doc(node: Node) -> str:
    """The grammar puts the comments above a body's first statement before the body."""
    parent = node.parent
    first = (
        parent
        if parent and parent.type == "body_statement" and parent.start_byte == node.start_byte
        else node
    )
    comments = syntax.comments_before(first)
    return syntax.comment_text(
        one for one in comments if not re.match(r"#\s*(frozen_string|rubocop|!|:no)", text(one))
    )


def _class(node: Node, path: str) -> Iterator[Statement]:
    name, superclass = node.child_by_field_name("name"), node.child_by_field_name("superclass")
    base = superclass.named_children[-1] if superclass and superclass.named_children else None
    signature = f"{node.type} {syntax.signature([name])}" + (f" < {syntax.signature([base])}" if base else "")
    yield Define(tuple(re.findall(r"\w+", text(name))) or ("",), "Class", name, signature, holds=True)
    if base and base.type != "call":
        yield say.Base(base)


def _method(node: Node, path: str) -> Iterator[Statement]:
    name, owner, parameters = map(node.child_by_field_name, ("name", "object", "parameters"))
    word = text(name)
    listed = syntax.signature([parameters])
    signature = (
        f"def {text(owner) + '.' if owner else ''}{word}{listed if listed[:1] in '(' else f'({listed})'}"
    )
    is_test = word.startswith("test_") and not parameters and may_hold_tests(path)
    key = CONSTRUCTOR if word == "initialize" else ""
    yield Define((word,), "Test" if is_test else "Function", name, signature, key=key)


def _parameters(node: Node, path: str) -> Iterator[Statement]:
    for parameter in node.named_children:
        name = parameter.child_by_field_name("name") or parameter
        if name.type == "identifier":
            yield say.Variable(name, member=False)


def _assignment(node: Node, path: str) -> Iterator[Statement]:
    left, value = node.children[0], node.child_by_field_name("right")
    if left.type == "constant":
        made = (
            value
            and value.type == "call"
            and text(value.children[0]) in ("Struct", "Class", "Data", "Module")
        )
        yield Define(
            (text(left),), "Class" if made else "Constant", left, text(left), [value], holds=bool(made)
        )
    elif left.type in ("identifier", "instance_variable"):
        yield say.Variable(left, [value], member=left.type == "instance_variable")
    elif left.type == "call":
        yield say.Use("calls", [left.children[0], text(left.children[-1]) + "="])


def _call(node: Node, path: str) -> Iterator[Statement]:
    receiver, method, listed, block = map(
        node.child_by_field_name, ("receiver", "method", "arguments", "block")
    )
    name, arguments = text(method), listed.named_children if listed else []
    if (
        block
        and name in _SUITES | _TESTS
        and (not receiver or text(receiver) == "RSpec")
        and may_hold_tests(path)
    ):
        yield from _test(name, method, arguments[:1])
    elif name in _SENDS and arguments:
        yield _send(receiver or THIS, arguments[0])
    elif not receiver and (declared := list(_declaration(name, arguments, block))):
        yield from declared
    elif not (node.next_sibling and node.next_sibling.type == "="):
        yield say.Use("calls", [node])
        return
    yield say.Skip(method)


def _test(runner: str, at: Node | None, titles: list[Node]) -> Iterator[Statement]:
    for title in titles:
        words = text(title)[1:-1] if title.type == "string" else text(title)
        signature = f"{runner} {syntax.signature([title])}"
        yield Define((syntax.name_part(words),), "Test", at, signature, holds=runner in _SUITES)
        if title.type in ("constant", "scope_resolution"):
            yield say.Variable("described_class", [title], member=False)
            yield say.Variable("subject", [title], member=False)


def _send(receiver: Part, name: Node) -> Statement:
    if word := _literal(name):
        return say.Use("calls", [receiver, word])
    is_text = name.type in ("string", "delimited_symbol")
    return say.Lookup([receiver], text(name).lstrip(':"').partition("#{")[0] if is_text else "")


def _declaration(name: str, arguments: list[Node], block: Node | None) -> Iterator[Statement]:
    """The calls that Ruby has in place of keywords."""
    words = [(argument, word) for argument in arguments if (word := _literal(argument))]
    if name in ("require", "require_relative", "autoload") and arguments:
        file = _literal(arguments[-1])
        relative = name == "require_relative"
        yield say.Import(file and file.removesuffix(".rb") + ".rb", beside=relative, anywhere=not relative)
    elif name in ("include", "prepend", "extend"):
        yield from (say.Base(one) for one in arguments if one.type in ("constant", "scope_resolution"))
    elif name in ("attr_reader", "attr_accessor"):
        for at, word in words:
            yield Define(
                (syntax.name_part(word),), "Function", at, f"{name} :{word}", ["@" + word], encloses=False
            )
    elif name in ("let", "let!", "subject") and block:
        body = block.child_by_field_name("body")
        value = body.named_children[-1:] if body else []
        yield say.Variable(words[0][1] if words else name, value, member=False)
    elif _CALLBACK.fullmatch(name):
        yield from (say.Use("references", [THIS, word]) for _, word in words)


def _literal(node: Node) -> str | None:
    if node.type == "simple_symbol":
        return text(node)[1:]
    plain = node.type == "string" and [part.type for part in node.named_children] == ["string_content"]
    return text(node.named_children[0]) if plain else None


def _scoped(node: Node) -> Sequence[Part]:
    return [node.child_by_field_name("scope") or TOP, node.child_by_field_name("name")]


def _super(node: Node, path: str) -> Iterator[Statement]:
    if not (node.parent and node.parent.type == "call" and node.parent.child_by_field_name("method") == node):
        yield say.Use("calls", [SUPER])


_PARAMETERS = (
    "method_parameters block_parameters lambda_parameters destructured_parameter left_assignment_list"
)

DIALECT = say.Dialect(
    family="ruby",
    parse=lambda path, source: syntax.parse(tree_sitter_ruby.language, source),
    rules={
        **dict.fromkeys(("class", "module"), _class),
        **dict.fromkeys(("method", "singleton_method"), _method),
        **dict.fromkeys((*_PARAMETERS.split(), "exception_variable"), _parameters),
        **dict.fromkeys(("assignment", "operator_assignment"), _assignment),
        "call": _call,
        "scope_resolution": lambda node, path: [say.Skip(node.child_by_field_name("scope"))],
        "super": _super,
    },
    names=frozenset(("identifier", "constant", "instance_variable", "operator")),
    routes={
        **dict.fromkeys(_LITERALS.split(), say.outside),
        "call": say.fields("receiver", "method"),
        "scope_resolution": _scoped,
        "setter": say.inner,
        "parenthesized_statements": lambda node: node.named_children[-1:],
        "self": lambda node: [THIS],
        "super": lambda node: [SUPER],
    },
    references=frozenset(("identifier", "constant", "scope_resolution")),
    builtin_methods=frozenset(_BUILTIN.split()),
    doc=_doc,
    dynamic=True,
)
