"""The words of one definition, cut out of the lines on which it stands."""

from collections.abc import Iterator, Sequence

from okf.code.facts import Span
from okf.code.wording.dialects import Dialect
from okf.code.wording.spelling import words_of
from okf.code.wording.tokens import CLOSERS, OPENERS, Token, tokens_of

_OWN_NAME = Token("word", "\0")
_OWN_RECEIVERS = frozenset(("self", "Self", "cls", "this"))
_ACCESS = frozenset((".", "?.", "::", "->"))


def file_words(lines: Sequence[str], dialect: Dialect) -> list[str]:
    return words_of(tokens_of("\n".join(lines), dialect), dialect)


def definition_words(lines: Sequence[str], span: Span, next_name: str, dialect: Dialect) -> list[str]:
    """With a placeholder for its own name. `next_name` is that of a later symbol on its last line, if any."""
    first = _first_line(lines, span, dialect)
    tokens = tokens_of("\n".join(lines[first - 1 : span.last]), dialect, first)
    name = span.name.rpartition(".")[2]
    declared = _declaration(tokens, name, span.line)
    if declared is None or (name, dialect.family) == ("default", "script"):
        return words_of(tokens, dialect)
    start = _start(tokens, declared, dialect) if first == span.first else 0
    end = _end(tokens, declared, span.last, dialect)
    following = (
        _declaration(tokens[declared + 1 : end], next_name, span.last, last=True) if next_name else None
    )
    if following is not None and (cut := _start(tokens, declared + 1 + following, dialect)) > declared:
        end = cut - (tokens[cut - 1].text == ",")
    return words_of(list(_unnamed(tokens[start:end], declared - start)), dialect)


def _first_line(lines: Sequence[str], span: Span, dialect: Dialect) -> int:
    """A Go constant that counts with `iota` takes its value from those above it."""
    own = lines[span.first - 1].partition("//")[0] if span.first <= len(lines) else ""
    if dialect.family == "go" and ("iota" in own or own.strip().isidentifier()):
        for number in range(span.first, 0, -1):
            if lines[number - 1].lstrip().startswith("const"):
                return number
    return span.first


def _declaration(tokens: list[Token], name: str, line: int, *, last: bool = False) -> int | None:
    """None also where the name is a string, as that of a JavaScript test is."""
    places = [
        at for at, token in enumerate(tokens) if token.line == line and token.text in (name, '"' + name)
    ]
    return places[-last] if places and tokens[places[0]].kind != "literal" else None


def _has_braces(dialect: Dialect) -> bool:
    return dialect.family not in ("python", "ruby")


def _start(tokens: list[Token], declared: int, dialect: Dialect) -> int:
    """Where the definition starts whose name stands at `declared`."""
    depth = angles = 0
    for at in range(declared - 1, -1, -1):
        text = tokens[at].text
        is_list = text == "," and angles <= 0
        if not depth and (text == ";" or (_has_braces(dialect) and (is_list or text in ("}", *OPENERS)))):
            return at + 1
        depth += (text in CLOSERS) - (text in OPENERS)
        if not depth and tokens[at].kind == "mark":
            angles += text.count(">") - text.count("<")
    return 0


def _end(tokens: list[Token], declared: int, last_line: int, dialect: Dialect) -> int:
    """Where the last line goes on with something else."""
    is_header = any(token.text in ("def", "class") for token in tokens[:declared])
    if not _has_braces(dialect) and (is_header or dialect.family == "ruby"):
        return len(tokens)
    depth = 0
    for at in range(declared, len(tokens)):
        text = tokens[at].text
        depth = depth + (text in OPENERS) - (text in CLOSERS)
        if tokens[at].line < last_line or (depth < 0 and not _has_braces(dialect)):
            depth = max(depth, 0)
        elif depth < 0 or (text == ";" and not depth):
            return at - (tokens[at - 1].text == ",")
    return len(tokens) - (tokens[-1].text == ",")


def _unnamed(tokens: list[Token], declared: int) -> Iterator[Token]:
    """The name goes where it is declared and where the definition calls itself, so that a rename is seen."""
    name = tokens[declared].text if declared < len(tokens) else ""
    for at, token in enumerate(tokens):
        if token.text != name:
            yield token
            continue
        is_member = at > 1 and tokens[at - 1].text in _ACCESS and tokens[at - 2].text not in _OWN_RECEIVERS
        yield _OWN_NAME if at == declared or not is_member else token
