"""Parsing with tree-sitter, and reading the parts, signatures and comments of its nodes."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache
from unicodedata import category

from tree_sitter import Language, Node, Parser

MAX_NAME = 100
MAX_SIGNATURE = 400
_CLOSERS = frozenset(")]}>")
_NO_SPACE_AFTER = frozenset(("(", "[", "<", ".", "::", "?.", "@", "!", "~", "#"))
_NO_SPACE_BEFORE = frozenset((")", "]", ">", ",", ";", ":", ".", "?.", "?"))
_POSTFIX = frozenset(("(", "[", "<", "::", "..."))
_PREFIX = frozenset(("*", "**", "&", "&&", "...", "-", "^"))
_KEYWORDS = frozenset(("extends", "implements", "in", "keyof", "mut", "const", "readonly", "new", "where"))
_COMMENT_MARKS = re.compile(r"\A/\*[*!]*<?|\s*\*+/\Z|^[ \t]*(?:\*+(?!/)|//[/!]*|#+)", re.MULTILINE)


@cache
def _parser(grammar: Callable[[], object]) -> Parser:
    return Parser(Language(grammar()))


def parse(grammar: Callable[[], object], source: bytes) -> Node:
    """The root of a file's tree. `grammar` is a wheel's own function, such as `tree_sitter_go.language`."""
    return _parser(grammar).parse(source).root_node


def text(node: Node | None) -> str:
    """A node's source, or nothing for a missing node."""
    return (node.text or b"").decode(errors="replace") if node else ""


def parts(node: Node | None) -> list[Node]:
    """A node's named children, without comments."""
    return [child for child in node.named_children if not child.is_extra] if node else []


def part(node: Node | None, position: int = 0) -> Node | None:
    found = parts(node)
    return found[position] if found else None


def field(node: Node | None, name: str) -> Node | None:
    return node.child_by_field_name(name) if node else None


def child_of(node: Node | None, kind: str) -> Node | None:
    return next((child for child in node.children if child.type == kind), None) if node else None


def first_line(node: Node) -> int:
    return node.start_point[0] + 1


def last_line(node: Node) -> int:
    """The last line that a node stands on; a closing line end does not count as the next line."""
    row, column = node.end_point
    return row + 1 if column or row == node.start_point[0] else row


def error_line(root: Node) -> int:
    """The line of the first syntax error, or 0."""
    if not root.has_error:
        return 0
    node = root
    while inner := next((child for child in node.children if child.has_error), None):
        node = inner
    return first_line(node)


def signature(nodes: Iterable[Node | None], omit: Callable[[Node], bool] | None = None) -> str:
    """These nodes on one line, the same whatever their comments, spacing and trailing commas.

    A node for which `omit` is true is left out with all that it holds.
    """
    tokens: list[str] = []
    for token in _tokens([node for node in nodes if node], omit):
        if token in _CLOSERS and tokens and tokens[-1] in (",", ";"):
            tokens.pop()
        tokens.append(token)
    line = "".join(_spaced(tokens))
    return line if len(line) <= MAX_SIGNATURE else line[: MAX_SIGNATURE - 1] + "…"


def header(node: Node, body: Node | None, omit: Callable[[Node], bool] | None = None) -> str:
    """The signature of what a definition has before its body, or of all of it if it has none."""
    end = body.start_byte if body else node.end_byte
    return signature((child for child in node.children if child.end_byte <= end), omit).rstrip(";")


def _tokens(nodes: list[Node], omit: Callable[[Node], bool] | None) -> Iterator[str]:
    stack = nodes[::-1]
    while stack:
        node = stack.pop()
        kind = node.type
        if kind.endswith("comment") or (omit and omit(node)):
            continue
        if node.child_count and not (node.is_named and "string" in kind) and kind != "lifetime":
            stack.extend(reversed(node.children))
        elif token := " ".join(text(node).split()):
            yield token


def _spaced(tokens: list[str]) -> Iterator[str]:
    """Tokens with the spaces that most style guides would put between them."""
    before, glued = "", True
    for token in tokens:
        follows_value = _ends_value(before)
        if not (glued or token in _NO_SPACE_BEFORE or (token in _POSTFIX and follows_value)):
            yield " "
        yield token
        glued = token in _NO_SPACE_AFTER or (token in _PREFIX and not (token == "&" and follows_value))
        before = token


def _ends_value(token: str) -> bool:
    return (token[-1:].isalnum() or token[-1:] in ("_", "$", ")", "]", ">", "?")) and not (
        token in _KEYWORDS or token in ("=>", "->")
    )


def name_part(words: str) -> str:
    """Free text, such as a test's title, as one part of a qualified name."""
    # A character that this Python does not know yet, such as a new emoji, is printable to a later one.
    line = " ".join("".join(c if c.isprintable() or category(c) == "Cn" else " " for c in words).split())
    return re.sub(":+", ":", line.replace(".", "_"))[:MAX_NAME].strip(" :") or "_"


def comments_before(node: Node, skip: Collection[str] = ()) -> list[Node]:
    """The comments on lines of their own just above a node, looking past siblings of the `skip` kinds."""
    found: list[Node] = []
    line, sibling = first_line(node), node.prev_named_sibling
    while sibling and last_line(sibling) >= line - 1:
        earlier = sibling.prev_named_sibling
        if sibling.type.endswith("comment"):
            if earlier and last_line(earlier) == first_line(sibling):
                break
            found.append(sibling)
        elif sibling.type not in skip:
            break
        line, sibling = first_line(sibling), earlier
    return found[::-1]


def comment_text(comments: Iterable[Node]) -> str:
    """The words of `//`, `#` and `/* */` comments, without their marks."""
    bare = "\n".join(_COMMENT_MARKS.sub("", text(comment).strip()) for comment in comments)
    return "\n".join(line.removeprefix(" ").rstrip() for line in bare.split("\n")).strip()


def doc_before(node: Node, marks: tuple[str, ...] = ("",), skip: Collection[str] = ()) -> str:
    """The doc comment of a definition: those comments just above it that start with one of `marks`."""
    return comment_text(c for c in comments_before(node, skip) if text(c).startswith(marks))
