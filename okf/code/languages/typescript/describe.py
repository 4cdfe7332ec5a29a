"""The signatures and doc comments that concepts show. No signature holds a constant's value."""

import re

from tree_sitter import Node

from okf.code.facts import SymbolType
from okf.code.languages import syntax
from okf.code.languages.syntax import text
from okf.code.languages.typescript import nodes

_DIRECTIVE = re.compile(
    r"/[/*]+\s*(eslint|@ts-|prettier-|biome-|tslint|istanbul|c8 |@flow|@jsx|#?region|<ref)"
)
_LICENCE = re.compile(r"copyright|licen[cs]e", re.IGNORECASE)
_FILE_TAG = re.compile(r"@(file|fileoverview|overview|module|packageDocumentation)\b[ \t]*")
_PREAMBLE = ("import_statement", "comment")


def signature(name: str, kind: SymbolType, holder: Node, value: Node) -> str:
    """The signature of a symbol that `holder` defines. `value` is the function or class, if it is one."""
    if value.type in nodes.FUNCTIONS or value.type in nodes.CLASSES:
        head = syntax.header(value, value.child_by_field_name("body"), _is_decorator).removesuffix(" =>")
        return head if holder == value else f"{_declared(name, holder)} = {head}"
    if kind == "Constant" and holder.type != "enum_declaration":
        return _declared(name, holder)
    if holder.type == "type_alias_declaration":
        return syntax.header(holder, None)
    if holder.type in nodes.FIELDS or holder.type in ("variable_declarator", "export_statement"):
        return _declared(name, holder)
    return syntax.header(holder, holder.child_by_field_name("body"))


def _declared(name: str, holder: Node) -> str:
    annotation = syntax.signature([holder.child_by_field_name("type")])
    if holder.type == "variable_declarator" and holder.parent:
        return f"{text(holder.parent.child(0))} {name}{annotation}"
    return name + annotation


def _is_decorator(node: Node) -> bool:
    return node.type == "decorator"


def doc(statement: Node) -> str:
    """The JSDoc block nearest above a statement or a member, or else its plain comments."""
    comments = _prose(syntax.comments_before(statement, ("decorator",)))
    if not comments and (above := statement.prev_named_sibling) and _is_loose_doc(above, statement):
        comments = _prose([above])
    blocks = [comment for comment in comments if text(comment).startswith("/**")]
    return syntax.comment_text(blocks[-1:] or comments)


def _is_loose_doc(above: Node, statement: Node) -> bool:
    """Some styles leave a blank line under a doc comment. One that opens the file is about the file."""
    near = syntax.first_line(statement) - syntax.last_line(above) == 2
    return (
        near and above.type == "comment" and text(above).startswith("/**") and above.prev_sibling is not None
    )


def file_doc(root: Node) -> str:
    """The opening block comment, unless it is a licence or describes the first definition."""
    opening = []
    for node in root.named_children:
        if node.type not in ("comment", "hash_bang_line"):
            break
        opening.append(node)
    for comment in _prose(opening):
        words, after = syntax.comment_text([comment]), comment.next_named_sibling
        if _FILE_TAG.search(words):
            return _FILE_TAG.sub("", words).strip()
        apart = (
            not after or after.type in _PREAMBLE or syntax.first_line(after) > syntax.last_line(comment) + 1
        )
        if apart and text(comment).startswith("/*") and not _LICENCE.search(words):
            return words
    return ""


def _prose(comments: list[Node]) -> list[Node]:
    return [comment for comment in comments if not _DIRECTIVE.match(text(comment))]
