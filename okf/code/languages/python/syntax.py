"""Reading tree-sitter's nodes, any part of which may be missing in a broken file."""

import re
from inspect import cleandoc

import tree_sitter_python
from tree_sitter import Node

from okf.code.languages import syntax

_SHORT = 50_000
_DOTTED = re.compile(rb"[A-Za-z_]\w*+(?:\.\w++){1,20}+")
_LITERALS = re.compile(
    rb"""(?:[][(){}\s\d,.:+-]++|"(?!"")[^"\\\n]*+"|'(?!'')[^'\\\n]*+'|\w++=(?!=)|(?:True|False|None)\b)*+"""
)
_MAY_OPEN_WITH_STRING = re.compile(rb"""\s*+(?:#|\w?["'])""")
_CODE_LINE = re.compile(rb"[ \t]*+[\w)\]}]")
_TIDY = re.compile(rb"\w+|\((?:\*{0,2}[\w.]+(?:=[\w.]+)?(?:, (?!\))|(?=\))))*\)")
_BEFORE_SPACE = frozenset((",", ":"))
_OPENING = frozenset(("(", "[", "{"))
_CLOSING = frozenset((")", "]", "}"))
_SPACED = frozenset(("binary_operator", "boolean_operator", "comparison_operator", "conditional_expression"))
_SPACED_SIGNS = frozenset(("union_type", "typed_default_parameter"))
_HOLDING_WHOLE = frozenset(("", "type", "default_parameter", "typed_default_parameter", "keyword_argument"))
_ESCAPE = re.compile(r"""\\([\\'"\n])""")


def parse(source: bytes) -> Node:
    return syntax.parse(tree_sitter_python.language, source)


def text_of(source: bytes, node: Node) -> str:
    return source[node.start_byte : node.end_byte].decode("utf-8", "replace")


def dotted_names(source: bytes, node: Node) -> list[str]:
    """The names of `a.b.c`, or none if the node is anything else. Far quicker than visiting its children."""
    found = _DOTTED.fullmatch(source, node.start_byte, node.end_byte)
    return found[0].decode().split(".") if found else []


def is_only_literals(source: bytes, node: Node) -> bool:
    """True if a short piece of code surely names nothing, so that its nodes need not be visited."""
    start, end = node.start_byte, node.end_byte
    return end - start < _SHORT and _LITERALS.fullmatch(source, start, end) is not None


def parts_of(node: Node) -> list[Node]:
    """The named children, without comments."""
    return [child for child in node.named_children if not child.is_extra]


def last_name(source: bytes, node: Node) -> str:
    """`c` for `a.b.c`, `a.b.c(...)` and `a.b.c[...]`; otherwise empty."""
    while node.type in ("call", "subscript", "generic_type", "type") and node.named_child_count:
        node = node.named_children[0]
    if node.type in ("attribute", "member_type"):
        node = node.named_children[-1]
    return text_of(source, node) if node.type == "identifier" else ""


def string_value(source: bytes, node: Node) -> str | None:
    """The text of a string literal with no interpolation. Only quotes and backslashes are unescaped."""
    if node.type == "concatenated_string":
        pieces = [string_value(source, part) for part in parts_of(node)]
        return None if None in pieces else "".join(filter(None, pieces))
    if node.type != "string":
        return None
    parts = node.named_children
    if len(parts) < 2 or any(part.type == "interpolation" for part in parts):
        return None
    text = source[parts[0].end_byte : parts[-1].start_byte].decode(errors="replace")
    if "\\" not in text or "r" in text_of(source, parts[0]).lower():
        return text
    return _ESCAPE.sub(lambda escape: escape[1].strip("\n"), text)


def docstring(source: bytes, body: Node) -> str:
    if not _MAY_OPEN_WITH_STRING.match(source, body.start_byte):
        return ""
    first = next((statement for statement in body.named_children if not statement.is_extra), None)
    return statement_doc(source, first) if first else ""


def statement_doc(source: bytes, statement: Node) -> str:
    """The dedented text of a statement that is only a string."""
    parts = statement.named_children if statement.type == "expression_statement" else []
    text = string_value(source, parts[0]) if len(parts) == 1 else None
    return cleandoc("\n".join(line.rstrip() for line in text.split("\n"))).strip() if text else ""


def last_line(source: bytes, node: Node) -> int:
    """Where a definition's code ends. The grammar also gives it the comments that follow."""
    end = node.end_byte
    if not node.has_error and _CODE_LINE.match(source, source.rfind(b"\n", 0, end) + 1, end):
        return node.end_point[0] + 1
    while node.child_count and node.type != "string":
        position = node.child_count - 1
        last = node.child(position)
        while last and last.is_extra and position:
            position -= 1
            last = node.child(position)
        if last is None or last.start_point[0] == last.end_point[0]:
            return (last or node).end_point[0] + 1
        node = last
    return node.end_point[0] + 1


def normalised(source: bytes, node: Node) -> str:
    """A piece of a signature on one line, the same whatever its spacing, quotes, comments and last commas."""
    text = source[node.start_byte : node.end_byte]
    if _TIDY.fullmatch(text):
        return text.decode()
    pieces: list[str] = []
    pending = [(node, "")]
    while pending:
        part, parent = pending.pop()
        kind = part.type
        if kind == "string":
            pieces.append(_normalised_string(source, part))
        elif part.child_count:
            pending.extend((child, kind) for child in reversed(_shown_children(part, parent)))
        else:
            if kind in _CLOSING and pieces:
                pieces[-1] = pieces[-1].rstrip()
            pieces.append(_spaced(text_of(source, part), part.is_named, parent))
    return "".join(pieces).strip()


def _shown_children(node: Node, parent: str) -> list[Node]:
    children = [child for child in node.children if not child.is_extra or child.is_error]
    if node.type == "parenthesized_expression" and parent in _HOLDING_WHOLE:
        return children[1:-1]
    closes_on_comma = len(children) > 2 and children[-2].type == "," and children[-1].type in _CLOSING
    if closes_on_comma and not (node.type == "tuple" and len(children) == 4):
        del children[-2]
    return children


def _spaced(token: str, is_named: bool, parent: str) -> str:
    if is_named or token in _OPENING or token in _CLOSING:
        return token
    if token in _BEFORE_SPACE:
        return token if parent == "slice" else token + " "
    if parent in _SPACED or parent in _SPACED_SIGNS or token in ("for", "in", "if"):
        return f" {token} "
    return token + " " if token in ("not", "await") or parent == "lambda" else token


def _normalised_string(source: bytes, node: Node) -> str:
    text = text_of(source, node).replace("\n", "\\n")
    prefix, quote, rest = text.partition("'")
    if quote and '"' not in text and "'" not in rest[:-1]:
        return f'{prefix}"{rest[:-1]}"'
    return text
