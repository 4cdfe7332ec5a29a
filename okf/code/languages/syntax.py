"""What every language needs around tree-sitter: reading nodes, and gathering symbols and dependencies."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache
from typing import Literal
from unicodedata import category

from msgspec.structs import replace
from tree_sitter import Language, Node, Parser

from okf.code.facts import CallCounts, CodeBasis, CodeRel, Dependency, Gap, Resolution, Span, Symbol

Outcome = Literal["resolved", "inferred", "outside", "unresolved"]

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


class Symbols:
    """A file's definitions. Overloads and redefinitions become one symbol with several spans."""

    def __init__(self) -> None:
        self._symbols: dict[str, Symbol] = {}
        self._spans: list[Span] = []

    def __contains__(self, name: str) -> bool:
        return name in self._symbols

    def add(self, symbol: Symbol, node: Node, name: Node | None = None, first: Node | None = None) -> None:
        """Note a definition, from `first` (else `node`) to the end of `node`, and declared at `name`.

        The first definition gives the type and signature, and the first doc comment is kept.
        """
        known = self._symbols.setdefault(symbol.name, symbol)
        if symbol.doc and not known.doc:
            self._symbols[symbol.name] = replace(known, doc=symbol.doc)
        self._spans.append(
            Span(symbol.name, first_line(first or node), first_line(name or node), last_line(node))
        )

    @property
    def symbols(self) -> tuple[Symbol, ...]:
        return tuple(self._symbols.values())

    @property
    def spans(self) -> tuple[Span, ...]:
        return tuple(self._spans)


class Findings:
    """What the resolution of the file at `path` has found so far, each thing once and in order."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._bases: dict[tuple[str, CodeRel, str, str], CodeBasis] = {}
        self._gaps: dict[Gap, None] = {}
        self._calls: Counter[Outcome] = Counter()

    def depend(self, source: str, rel: CodeRel, path: str, name: str, basis: CodeBasis = "resolved") -> None:
        """Note an edge. `resolved` beats `inferred`, and an edge from a symbol to itself is dropped."""
        if (path, name) != (self._path, source) and self._bases.get((source, rel, path, name)) != "resolved":
            self._bases[source, rel, path, name] = basis

    def gap(self, gap: Gap) -> None:
        self._gaps[gap] = None

    def count(self, outcome: Outcome) -> None:
        """Note how one call site came out."""
        self._calls[outcome] += 1

    def resolution(self) -> Resolution:
        calls = self._calls
        return Resolution(
            tuple(Dependency(*edge, basis) for edge, basis in self._bases.items()),
            tuple(self._gaps),
            CallCounts(calls["resolved"], calls["inferred"], calls["outside"], calls["unresolved"]),
        )
