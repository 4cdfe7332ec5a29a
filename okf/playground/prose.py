"""Markdown as a flat list of tokens, from which a page builds elements. No HTML is ever parsed.

A string is text, 0 closes an element, and a tuple opens one: its tag, and for a link the concept's
number or the URL, for a numbered list its start.
"""

import re
from collections.abc import Callable
from typing import Any

from okf.format.body import events
from okf.format.secrets import redact
from okf.playground.facts import Number, Token

CLOSE = 0
MAX_DEPTH = 32  # deeper elements give only their text

# Finds the concept that a link's destination means. The flag says that it is a wikilink.
Locate = Callable[[str, bool], Number | None]

_TAGS = {
    "Paragraph": "p",
    "BlockQuote": "blockquote",
    "CodeBlock": "pre",
    "HtmlBlock": "pre",
    "Item": "li",
    "Emphasis": "em",
    "Strong": "strong",
    "Strikethrough": "del",
    "Table": "table",
    "TableHead": "thead",
    "TableRow": "tr",
    "TableCell": "td",
    "FootnoteDefinition": "aside",
}
_WEB = re.compile(r"https?://", re.IGNORECASE)
_MARKER = "<!-- okf:"


def prose_of(markdown: str, locate: Locate) -> list[Token]:
    tokens: list[Token] = []
    text: list[str] = []
    depth = 0

    def add(*more: Token) -> None:
        # Escapes and entities can hide a secret from a search of the Markdown itself.
        if len(text) > 1:
            text[:] = [redact("".join(text))]
        tokens.extend((*text, *more))
        text.clear()

    lines = redact(markdown).split("\n")
    for kind, content, _, _ in events("\n".join("" if line.startswith(_MARKER) else line for line in lines)):
        depth += kind == "Start"
        if kind not in ("Start", "End", "Code", "HardBreak", "Rule"):
            text.append(_as_text(kind, content))
        elif depth <= MAX_DEPTH or kind == "Code":
            add(*_as_tokens(kind, content, locate))
        depth -= kind == "End"
    add()
    return tokens


def _as_text(kind: str, content: Any) -> str:
    if kind == "TaskListMarker":
        return "[x] " if content else "[ ] "
    return f"[{content}]" if kind == "FootnoteReference" else content or "\n"


def _as_tokens(kind: str, content: Any, locate: Locate) -> tuple[Token, ...]:
    if kind == "End":
        return (CLOSE,)
    if kind == "Code":
        return ("code",), content, CLOSE
    if kind != "Start":
        return ("hr" if kind == "Rule" else "br",), CLOSE
    name, detail = next(iter(content.items())) if isinstance(content, dict) else (content, None)
    if name == "FootnoteDefinition":
        return ("aside",), f"[{detail}] "
    return (_opening(name, detail, locate),)


def _opening(name: str, detail: Any, locate: Locate) -> Token:
    match name:
        case "Heading":
            return ("h3" if detail["level"] <= "H2" else "h4",)
        case "List":
            return ("ul",) if detail is None else ("ol", detail)
        case "Image":
            return ("image",)
        case "Link" if _WEB.match(detail["dest_url"]):
            return "a", redact(detail["dest_url"])
        case "Link":
            concept = locate(detail["dest_url"], isinstance(detail["link_type"], dict))
            return ("span",) if concept is None else ("a", concept)
    return (_TAGS.get(name, "span"),)
