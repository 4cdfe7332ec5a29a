"""The words of one definition, cut out of the lines on which it stands."""

from collections.abc import Iterator, Sequence

from okf.code.facts import Span
from okf.code.wording.dialects import Dialect
from okf.code.wording.spelling import words_of
from okf.code.wording.tokens import CLOSERS, OPENERS, Token, tokens_of

_OWN_NAME = Token("word", "\0")
_OWN_RECEIVERS = frozenset(("self", "Self", "cls", "this"))
_ACCESS = frozenset((".", "?.", "::"))


def file_words(lines: Sequence[str], dialect: Dialect) -> list[str]:
    return words_of(tokens_of("\n".join(lines), dialect), dialect)


def definition_words(lines: Sequence[str], span: Span, beside: Sequence[Span], dialect: Dialect) -> list[str]:
    """Its own name is a placeholder. `beside` holds it and the spans that share an outer line with it."""
    first = _first_line(lines, span, dialect)
    tokens = tokens_of("\n".join(lines[first - 1 : span.last]), dialect, first)
    declared = _declaration(tokens, span)
    start, end = 0, len(tokens)
    if declared is None or (tokens[declared].text, dialect.family) == ("default", "script"):
        return words_of(tokens, dialect)
    is_whole = (
        any(token.text in ("typedef", "define") for token in tokens[:declared]) and dialect.family == "c"
    )
    if len(beside) > 1 and not is_whole:
        start = _start(tokens, declared, dialect) if first == span.line else 0
        end = _end(tokens, declared, span.last, dialect)
        later = [each for each in beside[beside.index(span) + 1 :] if each.line == span.last]
        end = min([end, *_starts_of(later, tokens[:end], declared, dialect)])
    while end > declared and tokens[end - 1].text in (",", ";"):
        end -= 1
    return words_of(list(_unnamed(tokens[start:end], declared - start, dialect)), dialect)


def _first_line(lines: Sequence[str], span: Span, dialect: Dialect) -> int:
    """A Go constant that counts with `iota` takes its value from those above it."""
    own = lines[span.first - 1].partition("//")[0] if span.first <= len(lines) else ""
    if dialect.family == "go" and ("iota" in own or own.strip().isidentifier()):
        for number in range(span.first, 0, -1):
            if lines[number - 1].lstrip().startswith("const"):
                return number
    return span.first


def _declaration(tokens: list[Token], span: Span) -> int | None:
    """The name's first place outside parentheses, else its first. None where a string is the name."""
    name, depth, places = span.name.rpartition(".")[2], 0, []
    for at, token in enumerate(tokens):
        depth += (token.text == "(") - (token.text == ")")
        if token.line == span.line and token.text in (name, '"' + name):
            places.append((depth > 0, at))
    return min(places)[1] if places and tokens[places[0][1]].kind != "literal" else None


def _starts_of(later: Sequence[Span], tokens: list[Token], declared: int, dialect: Dialect) -> Iterator[int]:
    """Where the first of these starts that is not within the brackets of the definition at `declared`."""
    depth, places = 0, {}
    for at in range(declared + 1, len(tokens)):
        depth += (tokens[at].text in OPENERS) - (tokens[at].text in CLOSERS)
        if not depth:
            places[tokens[at].text, tokens[at].line] = at
    found = (places.get((span.name.rpartition(".")[2], span.line)) for span in later)
    if (first := next(filter(None, found), None)) and (start := _start(tokens, first, dialect)) > declared:
        yield start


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
            return at
    return len(tokens)


def _unnamed(tokens: list[Token], declared: int, dialect: Dialect) -> Iterator[Token]:
    """The name goes where it is declared and where the definition calls itself, so that a rename is seen."""
    name = tokens[declared].text if declared < len(tokens) else ""
    access = _ACCESS | {"->"} if dialect.family == "c" else _ACCESS
    for at, token in enumerate(tokens):
        if token.text != name:
            yield token
            continue
        is_member = at > 1 and tokens[at - 1].text in access and tokens[at - 2].text not in _OWN_RECEIVERS
        yield _OWN_NAME if at == declared or not is_member else token
