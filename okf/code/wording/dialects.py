"""How each language writes comments and literals, and how tightly its operators bind."""

from typing import Literal, NamedTuple

from okf.code.languages import language_of

Family = Literal["python", "script", "go", "rust", "c", "ruby", "other"]

# Operators from the loosest to the tightest. Prefix operators stand behind a `_`.
_C_LEVELS = """
    = += -= *= /= %= **= &= |= ^= <<= >>= >>>= &&= ||= ??= := => -> ? : _yield _async
    .. ..=
    ??
    ||
    &&
    |
    ^
    &
    == != === !==
    < > <= >= in instanceof as satisfies extends
    << >> >>>
    + -
    * / %
    _! _~ _+ _- _* _& _++ _-- _typeof _void _delete _await
    **
"""
_GO_LEVELS = """
    = := <-
    ||
    &&
    == != < > <= >=
    + - | ^
    * / % << >> & &^
    _! _^ _+ _- _* _& _<-
"""
_PYTHON_LEVELS = """
    := _yield
    _lambda if else
    or
    and
    _not
    in not is < > <= >= == !=
    |
    ^
    &
    << >>
    + -
    * / // % @
    _+ _- _~ _* _**
    **
    _await
"""


class Dialect(NamedTuple):
    family: Family
    comments: str  # a regular expression
    quotes: str
    literals: str = "(?!)"  # a regular expression for those in which nothing is escaped or nested
    levels: str = _C_LEVELS
    keywords: str = "return"  # words that an expression may follow, other than operators
    indented: bool = False


_SLASHES = r"(?<!http:)(?<!https:)//[^\n]*|/\*.*?(?:\*/|\Z)"
_HASH = r"#[^\n]*"
_SPACED_HASH = r"(?<!\S)#[^\n]*"
_CHARACTER = r"'(?:\\.[^'\n]{0,9}|[^'\\\n])'"

_PYTHON = Dialect(
    "python",
    _HASH,
    "\"'",
    levels=_PYTHON_LEVELS,
    keywords="return elif while for with as del assert raise from import except match case",
    indented=True,
)
_SCRIPT = Dialect("script", _SLASHES, "\"'`", keywords="return throw case default else of new")
_C = Dialect(
    "c",
    _SLASHES,
    '"',
    _CHARACTER + r'|(?:u8|[uUL])?R"(?P<tag>[^ ("\n]{0,16})\(.*?(?:\)(?P=tag)"|\Z)|\$?@\$?"(?:[^"]|"")*"?',
)
_HASHED = Dialect("other", _SPACED_HASH, "\"'")
_DASHED = Dialect("other", r"(?<!\S)--(?=[\s-])[^\n]*", '"', _CHARACTER)
_LISP = Dialect("other", r"(?<!\\);[^\n]*", '"')
_SLASHED = Dialect("other", _SLASHES, "\"'`")
_TEXT = Dialect("other", "(?!)", "", indented=True)

_DIALECTS = {
    "python cython": _PYTHON,
    "typescript javascript": _SCRIPT,
    "go": Dialect("go", _SLASHES, '"', _CHARACTER + r"|`[^`]*`?", _GO_LEVELS, "return if for switch range"),
    "rust": Dialect(
        "rust",
        _SLASHES,
        '"',
        _CHARACTER + r'|[bc]?r(?P<tag>#*)".*?(?:"(?P=tag)|\Z)',
        keywords="return if while match",
    ),
    "c cpp csharp java cuda objective-c": _C,
    "ruby": Dialect(
        "ruby",
        _HASH + r"|(?<![^\n])=begin\b.*?(?:\n=end\b|\Z)",
        "\"'`",
        r"<<[~-]['\"]?(?P<tag>[A-Z_]\w*).*?(?:\n[ \t]*(?P=tag)\b|\Z)|\$[#'\"`]",
        keywords="return if elsif unless while until when and or not",
    ),
    "shell perl r julia elixir crystal powershell tcl": _HASHED,
    "nim coffeescript": _HASHED._replace(indented=True),
    "ada": _DASHED,
    "lua": _DASHED._replace(comments=r"--\[\[.*?(?:\]\]|\Z)|--[^\n]*", quotes="\"'"),
    "haskell elm": _DASHED._replace(comments=r"\{-(?!#).*?(?:-\}|\Z)|" + _DASHED.comments, indented=True),
    "lisp clojure assembly": _LISP,
    "erlang": Dialect("other", r"(?<!\$)%[^\n]*", "\"'"),
    "fortran": Dialect("other", r"![^\n]*", "\"'"),
    "visual-basic": Dialect("other", r"'[^\n]*", '"'),
    "ocaml": Dialect("other", r"\(\*.*?(?:\*\)|\Z)", '"', _CHARACTER),
    "pascal": Dialect("other", r"//[^\n]*|\(\*.*?(?:\*\)|\Z)|\{(?!\$)[^}]*\}?", "'"),
    "fsharp": Dialect("other", r"//[^\n]*|\(\*(?!\)).*?(?:\*\)|\Z)", '"', _CHARACTER, indented=True),
    "php": _SLASHED._replace(comments=_SLASHES + r"|#(?!\[)[^\n]*"),
    "astro svelte vue": _SLASHED._replace(comments=_SLASHES + r"|<!--.*?(?:-->|\Z)"),
    "dart gleam groovy kotlin scala solidity swift zig": _SLASHED,
}
_BY_LANGUAGE = {name: dialect for names, dialect in _DIALECTS.items() for name in names.split()}


def dialect_of(path: str) -> Dialect:
    return _BY_LANGUAGE.get(language_of(path) or "", _TEXT)
