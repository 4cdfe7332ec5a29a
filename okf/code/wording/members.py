"""Constants that are no symbols of their own: those of a Python class, and the members of an enum."""

from collections.abc import Iterator, Sequence

from okf.code.facts import Span
from okf.code.wording.dialects import Dialect
from okf.code.wording.statements import logical_lines
from okf.code.wording.tokens import CLOSERS, OPENERS, Token, tokens_of


def member_spans(lines: Sequence[str], owner: Span, dialect: Dialect) -> Iterator[Span]:
    tokens = tokens_of("\n".join(lines[owner.line - 1 : owner.last]), dialect, owner.line)
    for member in _assignments(tokens) if dialect.family == "python" else _enumerated(tokens):
        last = member[-1].line + member[-1].text.count("\n")
        yield Span(f"{owner.name}.{member[0].text}", member[0].line, member[0].line, last)


def _assignments(tokens: list[Token]) -> Iterator[list[Token]]:
    body = list(logical_lines(tokens))[1:] if any(token.text == "class" for token in tokens[:2]) else []
    for width, line in body:
        if width == body[0][0] and line[0].text.isupper() and any(token.text == "=" for token in line):
            yield line


def _enumerated(tokens: list[Token]) -> Iterator[list[Token]]:
    member: list[Token] = []
    depth, is_enum = 0, False
    for token in tokens:
        is_enum = is_enum or (not depth and token.text == "enum")
        if depth == 1 and token.text in (",", "}"):
            if is_enum and member[1:] and member[1].text == "=":
                yield member
            member = []
        elif depth and token.kind != "line":
            member.append(token)
        depth += (token.text in OPENERS) - (token.text in CLOSERS)
