"""A dbt model as plain SQL, without running its template: a cloned repository's macros are never executed."""

import re
from collections.abc import Callable
from typing import NamedTuple

_TAG = re.compile(r"\{#.*?(?:#\}|\Z)|\{\{.*?(?:\}\}|\Z)|\{%.*?(?:%\}|\Z)", re.DOTALL)
_CALL = re.compile(r"""\b(ref|source)\s*\(\s*['"]([^'"]+)['"]\s*(?:,\s*['"]([^'"]+)['"])?""")
_MATERIALIZED = re.compile(r"""\bmaterialized\s*=\s*['"](\w+)""")
_ALIAS_NEXT = re.compile(r"(?:\bas\s+|\.)\Z", re.IGNORECASE)
_WORDS = re.compile(r"\w+")
_QUOTED_NAME = re.compile(r"""['"]([A-Za-z_][\w.]*)['"]""")

TEMPLATED = "__templated__"  # stands for the part of a name that only running the template would give


class Rendered(NamedTuple):
    sql: str
    relations: list[str]  # every one that it refers to, in any branch
    materialized: str
    snapshot: str


def render(template: str, name_of: Callable[[tuple[str, ...]], str]) -> Rendered:
    """`name_of` takes a `ref`'s model, or a `source`'s two names. Of an `if`, one branch stays."""
    parts, relations, materialized, snapshot, done = [], [], "", "", 0
    hidden: list[bool] = []  # for each open block, whether its current branch is left out
    for tag in _TAG.finditer(template):
        parts.append("" if any(hidden) else template[done : tag.start()])
        done, text = tag.end(), tag[0]
        if text.startswith("{#"):
            continue
        called = [name_of((a, b) if kind == "source" else (b or a,)) for kind, a, b in _CALL.findall(text)]
        relations += called
        first, second, *_ = [*_WORDS.findall(text[:200]), "", ""]
        if found := _MATERIALIZED.search(text):
            materialized = found[1]
        if text.startswith("{%"):
            snapshot = second if first == "snapshot" else snapshot
            _follow_branches(hidden, first, second, is_assignment="=" in text)
        elif first != "config" and not any(hidden):
            beside = template[tag.start() - 1 : tag.start()] + template[done : done + 1]
            is_in_name = not called and bool(_WORDS.search(beside) or _ALIAS_NEXT.search(parts[-1][-20:]))
            parts.append(TEMPLATED if is_in_name else _stand_in(first, text, called))
    return Rendered("".join([*parts, template[done:]]), relations, materialized, snapshot)


def _follow_branches(hidden: list[bool], first: str, second: str, *, is_assignment: bool) -> None:
    if first == "if":
        hidden.append(second == "is_incremental")  # the full build is the one that defines the model
    elif first in ("else", "elif") and hidden:
        hidden[-1] = first == "elif" or not hidden[-1]
    elif first in ("macro", "call") or (first == "set" and not is_assignment):
        hidden.append(True)  # what these hold is not written where it stands
    elif first in ("endif", "endmacro", "endcall", "endset") and hidden:
        hidden.pop()


def _stand_in(first: str, text: str, called: list[str]) -> str:
    if first in ("ref", "source") and called:
        return called[0]
    # A macro is commonly given its columns by name, as in `cents_to_dollars('price')`.
    columns = [] if called or first in ("var", "env_var") else _QUOTED_NAME.findall(text)
    return f"macro({', '.join(columns)})"
