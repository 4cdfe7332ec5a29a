"""Parses C and C++ without a preprocessor, by blanking what only a preprocessor could make readable."""

import re
from collections.abc import Iterator

import tree_sitter_c
import tree_sitter_cpp
from tree_sitter import Node

from okf.code.languages import syntax

_MACRO = rb"[A-Z][A-Z\d_]{2,}"
_ATTRIBUTES = rb"API|EXPORT|EXTERN|INLINE|NODISCARD|NORETURN|CONSTEXPR|DEPRECATED|FORCEINLINE"

# A directive is matched only so that nothing within it is.
_UNREADABLE = re.compile(
    b"|".join(
        (
            rb'^#[ \t]*if.*__cplusplus.*\s+(?:extern "C" *\{|\}.*)\s+#[ \t]*endif',
            rb"(?P<directive>^[ \t]*#(?:.*\\\n)*.*)",
            rb"(?<=\bclass )%b(?= +(?!final\b)[A-Za-z_])" % _MACRO,
            rb"(?<=\bstruct )%b(?= +\w+ *[:{])" % _MACRO,
            rb"\b(?:[A-Z][A-Z\d_]*_)?(?:%b)(?=\s+[A-Za-z_])" % _ATTRIBUTES,
            rb"\b(?:WINAPI|CALLBACK|[A-Z][A-Z\d_]*_(?:NOEXCEPT|(?:BEGIN|END)_(?:DECLS|NAMESPACE)))\b(?!\()",
            rb"\b[A-Z_]*(?:GUARDED_BY|LOCKS_REQUIRED|LOCKS_EXCLUDED|LOCK_FUNCTION)\([^()\n]*\)",
            rb"^[ \t]+[A-Z][A-Z\d_]*_(?:FIELDS|HEAD|OBJECT)$",
        )
    ),
    re.MULTILINE,
)
_CONDITIONAL = re.compile(rb"[ \t]*#[ \t]*(if|el|endif)")


def parse(path: str, source: bytes) -> Node:
    """The first reading that has no error, else the one whose errors cover the least."""
    tried = []
    for root in _readings(path, _UNREADABLE.sub(_unless_directive, source)):
        if not root.has_error:
            return root
        tried.append(root)
    return min(tried, key=_unread)


def _readings(path: str, source: bytes) -> Iterator[Node]:
    grammars = [tree_sitter_c.language] if path.endswith(".c") else [tree_sitter_cpp.language]
    grammars += [tree_sitter_c.language] if path.endswith(".h") else []
    yield from (syntax.parse(grammar, source) for grammar in grammars)
    if (flat := _without_inner_conditionals(source)) != source:
        yield from (syntax.parse(grammar, flat) for grammar in grammars)


def _without_inner_conditionals(source: bytes) -> bytes:
    """The source with its conditionals gone, and of those that cut through a statement only the first branch.

    A conditional is taken to stand between statements if each branch ends one and closes its own braces.
    """
    lines = source.split(b"\n")
    open_conditionals: list[list[int]] = []
    for number, line in enumerate(lines):
        if not (found := _CONDITIONAL.match(line)) or line.endswith(b"\\"):
            continue
        lines[number] = b""
        if found[1] == b"if":
            open_conditionals.append([])
        if open_conditionals:
            open_conditionals[-1].append(number)
            marks = open_conditionals.pop() if found[1] == b"endif" else []
            if len(marks) > 2 and not _is_whole(b"".join(lines[marks[0] : marks[1]])):
                lines[marks[1] : number] = [b""] * (number - marks[1])
    return b"\n".join(lines)


def _is_whole(branch: bytes) -> bool:
    ends = branch.rstrip().endswith((b";", b"}", b"*/")) or branch.lstrip().startswith(b"#")
    return ends and branch.count(b"{") == branch.count(b"}")


def _unless_directive(found: re.Match[bytes]) -> bytes:
    return found[0] if found.lastgroup else re.sub(rb"[^\n]", b" ", found[0])


def _unread(root: Node) -> int:
    size, stack = 0, [root]
    while stack:
        node = stack.pop()
        if node.is_error or node.is_missing:
            size += node.end_byte - node.start_byte + 1
        else:
            stack += [child for child in node.children if child.has_error]
    return size
