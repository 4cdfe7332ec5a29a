"""Source as tokens, each in one spelling. It accepts any text, in time linear in its length."""

import re
from functools import cache
from typing import Literal, NamedTuple

from okf.code.wording.dialects import Dialect

Kind = Literal["word", "literal", "mark", "line"]


class Token(NamedTuple):
    """A string's text starts with its quote. A `line` is a line break, and its text is the indentation."""

    kind: Kind
    text: str
    line: int = 0


OPENERS = frozenset(("(", "[", "{", "${"))
CLOSERS = frozenset(")]}")

_OPERATORS = (
    r">>>=?|[=!]==|\.\.[.=]?|(?:\*\*|//|<<|>>|&&|\|\||\?\?)=?|[-=]>|\+\+|--|\?\.(?!\d)|[-+*/%&|^<>=!:@]="
)
_OWN_OPERATORS = {"go": r"<-|&\^=?|", "rust": "::|", "c": "::|", "ruby": r"::|&\.|"}
_NUMBER = (
    r"0[xXoObB]\w+|(?:\d[\d_]*(?:\.(?!\.|[^\W\deEjJ]|[eEjJ][^\W\d])[\d_]*)?|\.\d[\d_]*)(?:[eE][-+]?\d+)?\w*"
)
_DECIMAL = re.compile(r"(\d*)(?:(\.)(\d*?)0*)?(?:(e)\+?(-?)0*(\d+))?([a-z]\w*)?")
_PATTERN = re.compile(r"/(?![*/>])(?:\\.|\[(?:\\.|[^\]\\\n]){0,300}\]|[^/\\\n\[]){1,2000}+/[a-z]*")
_BEFORE_PATTERN = frozenset(("return", "typeof", "case", "when", "if", "unless", "and", "or", "else"))
_BEFORE_QUOTE = _BEFORE_PATTERN | {"from", "import", "in", "throw", "default"}
_ESCAPE = re.compile(r"\\(?:x\w\w|u\w{4}|U\w{8}|.)", re.DOTALL)
_FIELD_OPENERS = {"python": r"\{", "script": r"\$\{", "ruby": r"#\{"}


class _String(NamedTuple):
    """A string that is being read."""

    quote: str
    prefix: str
    opener: str  # a regular expression for the start of an interpolation, if it may have one


def tokens_of(source: str, dialect: Dialect, first_line: int = 1) -> list[Token]:
    return _Scanner("\n" + source, dialect, first_line - 1).scan()


class _Scanner:
    def __init__(self, source: str, dialect: Dialect, line: int) -> None:
        self._source, self._dialect, self._line = source, dialect, line
        self._at = 0
        self._tokens: list[Token] = []
        self._open: list[_String | None] = []  # for each open bracket, the string that it interrupts

    def scan(self) -> list[Token]:
        pattern = _code_pattern(self._dialect)
        while found := pattern.match(self._source, self._at):
            kind, text = found.lastgroup, found[0].lstrip(" \t\f")
            self._at = found.end()
            if kind == "quote" and not self._is_apostrophe(found.start("quote"), text):
                self._start_string(text)
            elif kind in ("mark", "quote"):
                self._mark(text)
            elif kind == "word":
                self._add("word", text)
            elif kind == "number":
                self._add("literal", _number(text, self._dialect))
            else:
                self._lines(kind, text)
        return self._tokens

    def _add(self, kind: Kind, text: str) -> None:
        self._tokens.append(Token(kind, text, self._line))

    def _lines(self, kind: str | None, text: str) -> None:
        """A match that may hold line breaks."""
        if kind == "literal":
            self._add("literal", "`" + (_dedented(text) if text.startswith("<<") else text))
        self._line += text.count("\n")
        if kind == "line":
            self._add("line", text[1:])

    def _is_apostrophe(self, at: int, text: str) -> bool:
        """As in the prose between JSX tags."""
        follows_word = text == "'" and self._source[at - 1].isalnum()
        return (
            follows_word and self._tokens[-1].text not in _BEFORE_QUOTE and self._dialect.family == "script"
        )

    def _mark(self, text: str) -> None:
        within = self._open[-1] if self._open else None
        if within and text == "}":
            self._open.pop()
            self._add("mark", text)
            self._read_string(within)
        elif within and text in (":", ":=") and self._dialect.family == "python":
            self._read_format(self._at - len(text))
        elif text in ("/", "/=") and (found := self._pattern_at(self._at - len(text))):
            self._at = found.end()
            self._add("literal", found[0])
        else:
            self._add("mark", text)
            if text in OPENERS:
                self._open.append(None)
            elif text in CLOSERS and self._open and not within:
                self._open.pop()

    def _pattern_at(self, at: int) -> re.Match[str] | None:
        """The regular expression literal that a slash starts, if it is no division and ends no tag."""
        if self._dialect.family not in ("script", "ruby"):
            return None
        before = next((token for token in reversed(self._tokens) if token.kind != "line"), Token("mark", ""))
        expects_value = before.kind == "mark" and before.text not in (*CLOSERS, "<", "++", "--", "!")
        is_negated = before.text == "!" and not self._source[at - 2].isalnum()
        may_start = expects_value or is_negated or before.text in _BEFORE_PATTERN
        return _PATTERN.match(self._source, at) if may_start else None

    def _read_format(self, start: int) -> None:
        self._at = start
        while self._source[self._at : self._at + 1] not in "{}\n":
            self._at += 1
        self._add("mark", self._source[start : self._at])

    def _start_string(self, text: str) -> None:
        quote = text.lstrip("rRbBuUfFtT")
        prefix, family = text.removesuffix(quote).lower(), self._dialect.family
        interpolates = {
            "python": "f" in prefix or "t" in prefix,
            "script": quote == "`",
            "ruby": quote != "'",
        }
        self._read_string(_String(quote, prefix, _FIELD_OPENERS[family] if interpolates.get(family) else ""))

    def _read_string(self, string: _String) -> None:
        """Up to its end or its next interpolation."""
        found = _string_pattern(string, self._dialect.family).match(self._source, self._at)
        assert found
        self._add("literal", _string_text(found["text"], string, self._dialect))
        self._line += found[0].count("\n")
        self._at = found.end()
        if found["field"]:
            self._add("mark", "${")
            self._open.append(string)


@cache
def _code_pattern(dialect: Dialect) -> re.Pattern[str]:
    quote = "|".join(dialect.quotes) or "(?!)"
    if dialect.family == "python":
        quote = rf"[rRbBuUfFtT]{{0,2}}(?:\"\"\"|'''|{quote})"
    elif dialect.family in ("c", "other") and '"' in dialect.quotes:
        quote = f'"""|{quote}'
    groups = {
        "line": r"\n[ \t]*",
        "skip": rf"{dialect.comments}|\\\n|\s",
        "literal": dialect.literals,
        "quote": quote,
        "number": _NUMBER,
        "word": r"[#$]?\w[\w$]*|\$[\w$]*" if dialect.family == "script" else r"\w+",
        "mark": f"{_OWN_OPERATORS.get(dialect.family, '')}{_OPERATORS}|.",
    }
    choices = "|".join(f"(?P<{name}>{pattern})" for name, pattern in groups.items())
    return re.compile(rf"[ \t\f]*+(?:{choices})", re.DOTALL)


@cache
def _string_pattern(string: _String, family: str) -> re.Pattern[str]:
    is_one_line = string.quote in ('"', "'") and family not in ("rust", "ruby")
    stops = "|".join(filter(None, (string.quote, string.opener, r"\n" * is_one_line)))
    escapes = r"\{\{|\\N\{[^}\n]*\}|\\(?=\{)|\\." if string.opener and family == "python" else r"\\."
    ends = f"{string.quote}|(?P<field>{string.opener or '(?!)'})"
    return re.compile(f"(?P<text>(?:{escapes}|(?!{stops}).)*+)(?:{ends})?", re.DOTALL)


def _string_text(text: str, string: _String, dialect: Dialect) -> str:
    if string.opener and dialect.family == "python":
        text = text.replace("{{", "{").replace("}}", "}")
    if "r" in string.prefix:
        text = text.replace("\\", "\\\\")
    elif "\\" in text:
        text = _ESCAPE.sub(lambda found: _escape(found[0], dialect), text)
    if string.quote == '"""' and dialect.family != "python":
        text = _dedented(text)
    return ("'" if "b" in string.prefix else '"') + text


def _escape(text: str, dialect: Dialect) -> str:
    if text[1] in dialect.quotes:
        return text[1]
    return "" if text[1] == "\n" else text[:2] + text[2:].lower()


def _dedented(text: str) -> str:
    return "\n".join(line.strip() for line in text.split("\n"))


def _number(text: str, dialect: Dialect) -> str:
    text = text.lower().replace("_", "")
    found = None if text[:2] in ("0x", "0o", "0b") else _DECIMAL.fullmatch(text[:400])
    if not found or len(text) > 400:
        return text
    whole, point, fraction, *rest = found.groups("")
    return "".join((whole or "0", point if fraction or dialect.family != "script" else "", fraction, *rest))
