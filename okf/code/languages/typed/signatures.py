"""Signatures on one line. Spaces stay where the author put them, since only they tell `a []T` from `a[T]`."""

from collections.abc import Iterable, Iterator

from tree_sitter import Node

from okf.code.languages.syntax import MAX_SIGNATURE, text

_OMITTED = frozenset(("annotation", "marker_annotation", "attribute_item", "field_declaration_list"))
_OPENERS = frozenset("([<")
_CLOSERS = frozenset(")]>")


def signature(nodes: Iterable[Node | None]) -> str:
    """These nodes, the same however they are wrapped, and without comments and annotations."""
    line: list[str] = []
    end = 0
    for leaf in _leaves([node for node in nodes if node]):
        token = " ".join(text(leaf).split())
        if token in _CLOSERS and line[-1:] == [","]:
            line.pop()
        is_apart = leaf.start_byte > end or line[-1:] == [","]
        if line and is_apart and line[-1] not in _OPENERS and token not in _CLOSERS and token != ",":
            line.append(" ")
        line.append(token)
        end = leaf.end_byte
    whole = "".join(line).rstrip(",; ")
    return whole if len(whole) <= MAX_SIGNATURE else whole[: MAX_SIGNATURE - 1] + "…"


def header(node: Node, body: Node | None) -> str:
    """The signature of what a definition has before its body, or of all of it if it has none."""
    return signature(child for child in node.children if not body or child.end_byte <= body.start_byte)


def _leaves(nodes: list[Node]) -> Iterator[Node]:
    stack = nodes[::-1]
    while stack:
        node = stack.pop()
        if node.type in _OMITTED or node.type.endswith("comment"):
            continue
        if node.child_count and not node.type.endswith("string_literal"):
            stack.extend(reversed(node.children))
        else:
            yield node
