"""Statements and blocks in languages that indent them."""

from collections.abc import Iterator

from okf.code.wording.tokens import CLOSERS, OPENERS, Token

END = Token("mark", "\n")
INDENT = Token("mark", "\t")
DEDENT = Token("mark", "\b")

_COMPOUND = frozenset(
    (
        "if",
        "elif",
        "else",
        "for",
        "while",
        "try",
        "except",
        "finally",
        "with",
        "def",
        "class",
        "async",
        "case",
    )
)


def with_blocks(tokens: list[Token], *, python: bool) -> list[Token]:
    """Marks in place of line breaks. In Python, a block may share its header's line, and docstrings go."""
    marked: list[Token] = []
    widths: list[int] = []
    depth = 0
    for width, line in logical_lines(tokens):
        while widths and width < widths[-1]:
            widths.pop()
        if not widths or width > widths[-1]:
            widths.append(width)
        for deeper, statement in _statements(line) if python else [(0, line)]:
            if statement and not (python and _says_nothing(statement)):
                change = len(widths) - 1 + deeper - depth
                marked += [*[INDENT] * change, *[DEDENT] * -change, *statement, END]
                depth += change
    return marked


def logical_lines(tokens: list[Token]) -> Iterator[tuple[int, list[Token]]]:
    line: list[Token] = []
    width = depth = 0
    for token in tokens:
        if token.kind != "line":
            depth = max(0, depth + (token.text in OPENERS) - (token.text in CLOSERS))
            line.append(token)
        elif not depth:
            if line:
                yield width, line
            width, line = len(token.text.expandtabs()), []
    if line:
        yield width, line


def _statements(line: list[Token]) -> Iterator[tuple[int, list[Token]]]:
    """Each statement of a line, and whether it stands in the block that the line opens."""
    in_header = line[0].text in _COMPOUND
    start = depth = lambdas = deeper = 0
    for at, token in enumerate(line):
        depth += (token.text in OPENERS) - (token.text in CLOSERS)
        if depth:
            continue
        if token.text == "lambda":
            lambdas += 1
        elif token.text == ":" and lambdas:
            lambdas -= 1
        elif token.text == ":" and in_header:
            yield 0, line[: at + 1]
            start, deeper, in_header = at + 1, 1, False
        elif token.text == ";":
            yield deeper, line[start:at]
            start = at + 1
    yield deeper, line[start:]


def _says_nothing(statement: list[Token]) -> bool:
    return all(token.text[0] in "\"'()" for token in statement)
