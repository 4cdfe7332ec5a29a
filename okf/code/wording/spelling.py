"""Tokens as the words that count: one spelling for all that formatters write in several ways."""

from collections.abc import Iterator

from okf.code.wording.dialects import Dialect
from okf.code.wording.parentheses import without_redundant
from okf.code.wording.statements import with_blocks
from okf.code.wording.tokens import CLOSERS, OPENERS, Token

_NOTHING = Token("mark", "")


def words_of(tokens: list[Token], dialect: Dialect) -> list[str]:
    family = dialect.family
    if dialect.indented:
        tokens = with_blocks(tokens, python=family == "python")
    elif family == "script":
        tokens = _script(list(_with_bare_returns(tokens)))
    else:
        tokens = [token for token in tokens if token.kind != "line"]
    if family in ("python", "script"):
        tokens = _without_empty_arguments(tokens, "class" if family == "python" else "new")
    if family == "rust":
        tokens = _without_lone_blocks(tokens)
    if family != "other":
        tokens = without_redundant(_joined(tokens) if family == "python" else tokens, dialect)
    if family == "go":
        tokens = _with_sorted_imports(tokens)
    if family not in ("python", "other"):
        tokens = list(_without_separators(tokens, keeps_in_parentheses=family != "go"))
    # `>>` and `> >` close the same two brackets.
    return [word for token in tokens for word in (token.text if token.kind == "mark" else [token.text])]


def _windows(tokens: list[Token]) -> Iterator[tuple[Token, Token, Token]]:
    return zip([_NOTHING, *tokens], tokens, [*tokens[1:], _NOTHING], strict=False)


def _joined(tokens: list[Token]) -> list[Token]:
    """Strings that stand side by side as one."""
    joined, pieces = [], []
    for _, token, after in _windows(tokens):
        if token.kind == "literal" and token.text[0] in "\"'":
            pieces.append(token.text[1:])
            if after.text[:1] == token.text[0]:
                continue
            token, pieces = token._replace(text=token.text[0] + "".join(pieces)), []
        joined.append(token)
    return joined


def _with_bare_returns(tokens: list[Token]) -> Iterator[Token]:
    """Line breaks go, but a `return` that one ends still returns nothing."""
    for _, token, after in _windows(tokens):
        if token.kind != "line":
            yield token
        if token.text == "return" and (after.kind == "line" or after.text in (";", "}")):
            yield Token("word", "undefined")


def _script(tokens: list[Token]) -> list[Token]:
    """Without quotes around keys, the bar before a union's first member, and the `{" "}` of JSX."""
    kept: list[Token] = []
    for before, token, after in _windows(tokens):
        follows_member = before.text in ("{", ",", ";", *CLOSERS) or (
            before.kind != "mark" and before.text != "case"
        )
        if token.text[0] == '"' and token.text[1:] and after.text in (":", "?") and follows_member:
            bare = token.text[1:]
            kept.append(
                token._replace(kind="word", text=bare) if bare.replace("$", "_").isidentifier() else token
            )
        elif token.text == "}" and [each.text for each in kept[-2:]] == ["{", '" ']:
            del kept[-2:]
        elif not (
            token.text == "|" and before.text in ("=", ":", "=>", "<", ",", "?", "as", "extends", *OPENERS)
        ):
            if token.text == ">" and before.text == ",":
                kept.pop()
            kept.append(token)
    return kept


def _without_empty_arguments(tokens: list[Token], keyword: str) -> list[Token]:
    """`class A():` as `class A:`, and `new A()` as `new A`."""
    kept: list[Token] = []
    in_name = False
    for before, token, after in _windows(tokens):
        if in_name and token.text == ")" and before.text == "(":
            kept.pop()
            in_name = False
            continue
        continues = (
            token.text == "." or before.text in (".", keyword) or (token.text, after.text) == ("(", ")")
        )
        in_name = token.text == keyword or (in_name and continues)
        kept.append(token)
    return kept


def _without_lone_blocks(tokens: list[Token]) -> list[Token]:
    """Without the braces that rustfmt puts around a long match arm or closure."""
    dropped: set[int] = set()
    opened: list[int | None] = []
    for at, (before, token, after) in enumerate(_windows(tokens)):
        if token.text in OPENERS:
            opened.append(at if token.text == "{" and before.text in ("=>", "|", "||") else None)
        elif token.text == ";" and after.text == "}":
            dropped.add(at)
        elif token.text == ";" and opened:
            opened[-1] = None
        elif token.text in CLOSERS and opened and (start := opened.pop()) is not None and start < at - 1:
            dropped.add(start)
            tokens[at] = Token("mark", ",")
            dropped.update([at] * (tokens[start - 1].text != "=>" or after.text == ","))
        elif (
            token.text == ","
            and after.text in (">", ">>", "{")
            and (after.text != "{" or before.kind == "word")
        ):
            dropped.add(at)
    return [token for at, token in enumerate(tokens) if at not in dropped]


def _with_sorted_imports(tokens: list[Token]) -> list[Token]:
    """Go's imports, in the order of their paths and without the words around them."""
    kept, imports = [], []
    in_imports = False
    for before, token, _ in _windows(tokens):
        in_imports = token.text == "import" or (
            in_imports and token.text not in ("func", "type", "var", "const")
        )
        if not in_imports:
            kept.append(token)
        elif token.kind == "literal":
            is_named = before.text == "." or (before.kind == "word" and before.text != "import")
            imports.append(Token("literal", token.text + " " + before.text * is_named))
    return sorted(imports) + kept


def _without_separators(tokens: list[Token], *, keeps_in_parentheses: bool) -> Iterator[Token]:
    """Semicolons are optional, and so are the commas between the members of a type or a match."""
    opened = ["{"]
    for before, token, after in _windows(tokens):
        if token.text in OPENERS:
            opened.append(token.text)
        elif token.text in CLOSERS and len(opened) > 1:
            opened.pop()
        in_block = opened[-1] == "{"
        if token.text == ";" and (in_block or not keeps_in_parentheses):
            continue
        is_plain = after.kind != "mark" or after.text in ("(", "[", "#", "&", ";", "") or before.text == "}"
        if not (token.text == "," and in_block and is_plain):
            yield token
