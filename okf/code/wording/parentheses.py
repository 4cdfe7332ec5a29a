"""Dropping the parentheses and trailing commas that change nothing.

A pair is redundant if the loosest operator in it binds more tightly than those on either side of it.
"""

from dataclasses import dataclass
from functools import cache

from okf.code.wording.dialects import Dialect
from okf.code.wording.statements import DEDENT, END, INDENT
from okf.code.wording.tokens import CLOSERS, OPENERS, Token

# Levels besides those of a dialect's operators, which count from _UNKNOWN + 1.
_EDGE = 0  # a bracket, a separator or a keyword
_UNKNOWN = 1
_POSTFIX = 98
_ATOM = 99

_NOTHING = Token("mark", "")
_ACCESS = frozenset((".", "?.", "::", "&.", "(", "[", "!", "++", "--"))
_TO_THE_RIGHT = frozenset(("=", "else", "**"))
_EITHER_WAY = frozenset(("&&", "||", "??"))
_STARTS = frozenset(("", END.text, INDENT.text, DEDENT.text))
_LISTING = frozenset(("import", "with", "del"))
_BEFORE_TUPLE = _STARTS | _LISTING | {"=", "+=", "return", "yield", "for", "for in", "except"}
_AFTER_TUPLE = frozenset((END.text, "=", ":"))


@dataclass(slots=True)
class _Group:
    start: int  # where its opening bracket stands in the output
    before: Token = _NOTHING
    is_call: bool = False
    left: int = _EDGE  # the level of the operator before it
    loosest: int = _ATOM
    commas: int = 0
    is_generator: bool = False
    awaits_in: bool = False


def without_redundant(tokens: list[Token], dialect: Dialect) -> list[Token]:
    reader = _Reader(dialect)
    for token, after in zip(tokens, [*tokens[1:], _NOTHING], strict=False):
        reader.take(token, after)
    return [token for token in reader.kept if token is not _NOTHING]


class _Reader:
    def __init__(self, dialect: Dialect) -> None:
        self.kept: list[Token] = []
        self._family = dialect.family
        self._levels = _levels(dialect.levels)
        self._keywords = frozenset(dialect.keywords.split())
        self._groups = [_Group(-1)]
        self._last = _NOTHING
        self._after_value = False
        self._level = _EDGE  # of the last token, if it is an operator

    def take(self, token: Token, after: Token) -> None:
        if token.text in OPENERS:
            is_call = self._after_value or self._last.text == "?."
            self._groups.append(_Group(len(self.kept), self._last, is_call, self._level))
            self.kept.append(token)
            self._after_value, self._level = False, _EDGE
        elif token.text in CLOSERS and len(self._groups) > 1:
            self._close(self._groups.pop(), token, after)
            self._after_value = True
        else:
            token = self._note(token, after)
        self._last = token

    def _note(self, token: Token, after: Token) -> Token:
        group, text = self._groups[-1], token.text
        if text == ",":
            group.commas += 1
            if after is END and group.commas > 1:
                return token
        elif token is END:
            group.commas = 0
        elif self._family == "python" and text == "for":
            group.is_generator = group.awaits_in = True
        elif text == "in" and group.awaits_in:
            token, group.awaits_in = token._replace(text="for in"), False
        level = self._level_of(token)
        is_operator = level < _POSTFIX or token.text in (".", "?.", "::", "&.")
        if text != ",":
            own = _UNKNOWN if self._is_juxtaposed(token, level) else max(level, _UNKNOWN)
            group.loosest = min(group.loosest, own)
        self._after_value = not is_operator and (token.kind != "mark" or self._after_value)
        self._level = level
        self.kept.append(token)
        return token

    def _is_juxtaposed(self, token: Token, level: int) -> bool:
        """As a cast and what it casts are."""
        return self._after_value and level == _ATOM and token.kind != "mark" and self._last.text != "}"

    def _level_of(self, token: Token) -> int:
        text = token.text
        if token.kind == "literal" or (token.kind == "word" and self._last.text in (".", "?.")):
            return _ATOM
        if text == "new" and self._family != "rust":
            return _POSTFIX - 1
        if text in self._keywords or text == "for in" or (text == "if" and self._last.text in _STARTS):
            return _EDGE
        if not self._after_value and "_" + text in self._levels and not self._continues_comparison(text):
            return self._levels["_" + text]
        if text in _ACCESS:
            return _POSTFIX
        return self._levels.get(text, _ATOM if token.kind == "word" else _EDGE)

    def _continues_comparison(self, text: str) -> bool:
        return text == "not" and self._last.text == "is"

    def _close(self, group: _Group, token: Token, after: Token) -> None:
        opener = self.kept[group.start].text
        if self._last.text == "," and not self._is_one_tuple(group, opener):
            self.kept.pop()
            group.commas -= 1
        if opener == "(" and self._is_redundant(group, after):
            self.kept[group.start] = _NOTHING
            outer = self._groups[-1]
            outer.loosest = min(outer.loosest, _ATOM if self._is_element(group) else group.loosest)
        else:
            self.kept.append(token)

    def _is_one_tuple(self, group: _Group, opener: str) -> bool:
        makes_tuple = (opener, group.is_call) in (("(", False), ("[", True))
        return (
            self._family == "python"
            and makes_tuple
            and group.commas == 1
            and group.before.text not in _LISTING
        )

    def _is_element(self, group: _Group) -> bool:
        """A JSX element."""
        return self.kept[-1].text == ">" and self.kept[group.start + 1].text == "<"

    def _is_redundant(self, group: _Group, after: Token) -> bool:
        if len(self.kept) == group.start + 1:
            return False
        if group.is_call:
            return (
                self._family == "go" and after.text == "{" and group.before.text == ")" and not group.commas
            )
        if self._is_element(group):
            return True
        if group.is_generator:
            return group.before.text == "(" and after.text == ")"
        if group.commas:
            is_bare = len(self._groups) == 1 or group.before.text == "for"
            is_target = after.text == "in" and group.before.text == "for"
            fits = is_target or (group.before.text in _BEFORE_TUPLE and after.text in _AFTER_TUPLE)
            return self._family == "python" and is_bare and fits
        first = [token.text for token in self.kept[group.start + 1 : group.start + 3]]
        is_object, is_parameter = (group.before.text, first[0]) == ("=>", "{"), first[1:] == [":"]
        return not (is_object or (is_parameter and self._family == "script")) and self._outbinds(group, after)

    def _outbinds(self, group: _Group, after: Token) -> bool:
        right = _POSTFIX if after.text in _ACCESS else self._levels.get(after.text, _EDGE)
        right = _EDGE if after.text == ":" or self._groups[-1].awaits_in else right
        inner = group.loosest
        if inner >= _POSTFIX or (group.left == right == _EDGE):
            return True
        leans_right = inner in {self._levels.get(text) for text in _TO_THE_RIGHT}
        regroups = group.before.text in _EITHER_WAY
        chains = self._family == "python" and inner == self._levels["<"]
        fits_left = inner > group.left or (inner == group.left and (leans_right or regroups))
        return fits_left and (inner > right or (inner == right and not leans_right and not chains))


@cache
def _levels(table: str) -> dict[str, int]:
    rows = table.strip().split("\n")
    return {text: level for level, row in enumerate(rows, _UNKNOWN + 1) for text in row.split()}
