"""Macros. They are never expanded, but what is passed to one is read wherever it looks like Rust."""

import re

import tree_sitter_rust
from tree_sitter import Node

from okf.code.facts import Gap
from okf.code.languages.rust.types import path_of
from okf.code.languages.syntax import child_of, field, parse, part, text
from okf.code.languages.typed.forms import NOTHING, Call, Compose, Implied, Name, TypeRef
from okf.code.languages.typed.reader import Reader, Walk

_MAX_NESTING = 6  # each level is parsed again
_QUOTING = frozenset(("quote", "quote_spanned", "parse_quote", "stringify", "cfg"))
_CAPTURED = re.compile(r"\{\{|\{([A-Z][A-Z0-9_]+)[:}]")
_CALLED = re.compile(r"(?<![\w$])(?<!fn )([a-z_]\w*)\(")


def invocation(reader: Reader, node: Node) -> Walk:
    names, tokens = path_of(field(node, "macro")), child_of(node, "token_tree")
    if not names:
        return NOTHING
    reader.step(Call(reader.step(Name("/".join(names) + "!", "call")), (), reader.line(node)))
    if not tokens or names[-1] in _QUOTING or len(reader.pieces) >= _MAX_NESTING:
        return NOTHING
    _read_captures(reader, tokens)
    source = (tokens.text or b"")[1:-1]
    is_braced = tokens.children[0].type == "{"
    root = parse(tree_sitter_rust.language, source if is_braced else b"[%s];" % source)
    if is_braced and root.has_error:
        note_calls(reader, tokens)
        return NOTHING
    with reader.piece(tokens):
        if is_braced:
            return (yield reader.children(root))
        value = yield (root if root.has_error else part(part(root)))
    if names[-1] == "vec":
        return reader.step(Compose("Vec", (reader.step(Implied(value, "index")),)))
    return reader.typed(TypeRef(("String",))) if names[-1] == "format" else NOTHING


def _read_captures(reader: Reader, tokens: Node) -> None:
    """The constants that a format string names, as in `"over {MAX} kg"`."""
    for literal in (child for child in tokens.children if child.type.endswith("string_literal")):
        for name in filter(None, _CAPTURED.findall(text(literal))):
            reader.step(Name(name, "value"))


def note_calls(reader: Reader, node: Node) -> None:
    """Admit the calls that tokens seem to hold, where they cannot be read as code."""
    for offset, line in enumerate(text(node).split("\n")):
        for name in _CALLED.findall(line.partition("//")[0]):
            reader.gaps.append(Gap("unresolved-call", reader.line(node) + offset, name))
