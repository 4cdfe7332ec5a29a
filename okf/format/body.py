"""What a CommonMark parser finds in a concept's body."""

import re
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import pyromark

_OPTIONS = (
    pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_FOOTNOTES
    | pyromark.Options.ENABLE_STRIKETHROUGH
    | pyromark.Options.ENABLE_TASKLISTS
    | pyromark.Options.ENABLE_WIKILINKS
)
_LONE_CR = re.compile(r"\r(?!\n)")  # the parser does not end a line of code at one


class BodyLink(NamedTuple):
    kind: Literal["link", "wikilink", "image"]
    destination: str
    line: int  # within the body, from 0
    start: int  # the link's bytes in the UTF-8 body
    end: int


def events(body: str) -> Iterator[tuple[str, Any, int, int]]:
    """Each parser event as its kind, its content and its range of bytes."""
    parsed: Any = pyromark.events_with_range(_LONE_CR.sub("\n", body), options=_OPTIONS)
    for event, span in parsed:
        kind, content = next(iter(event.items())) if isinstance(event, dict) else (event, None)
        yield kind, content, span["start"], span["end"]


def find_links(body: str) -> Iterator[BodyLink]:
    if "[" not in body:
        return
    data, line, counted = body.encode(), 0, 0
    for kind, tag, start, end in events(body):
        link = kind == "Start" and isinstance(tag, dict) and (tag.get("Link") or tag.get("Image"))
        if not link or link["link_type"] in ("Email", "Autolink"):
            continue
        line += data.count(b"\n", counted, start)
        counted = max(start, counted)
        if not isinstance(link["link_type"], dict):
            yield BodyLink("link" if "Link" in tag else "image", link["dest_url"], line, start, end)
        elif _is_name(link["dest_url"]) and data.startswith((b"[[", b"![["), start):
            # In a table, the bar before a label is typed with a backslash.
            yield BodyLink("wikilink", link["dest_url"].removesuffix("\\"), line, start, end)


def _is_name(text: str) -> bool:
    """Double brackets also stand around a test in a shell, and a list of lists. A name has one line."""
    is_test = text.startswith(" ") and text.endswith(" ") and ("$" in text or text.startswith((" -", " !")))
    return not (is_test or any(mark in text for mark in ("],[", "], [", "[[", "\n", "\r")))


def first_heading(body: str) -> str:
    words: list[str] | None = None
    for kind, content, _, _ in events(body):
        if kind in ("Start", "End") and isinstance(content, dict) and "Heading" in content:
            if words:
                break
            words = [] if kind == "Start" else None
        elif words is not None and kind in ("Text", "Code", "SoftBreak"):
            words.append(content or " ")
    return "".join(words or ())


def code_blocks_under(body: str, heading: str) -> int:
    """How many code blocks stand between this heading and the next."""
    count, inside, in_heading = 0, False, False
    for kind, content, _, _ in events(body):
        if isinstance(content, dict) and "Heading" in content:
            in_heading = kind == "Start"
            inside = inside and not in_heading
        elif in_heading and kind == "Text":
            inside = content.strip().casefold() == heading.casefold()
        elif inside and kind == "Start" and isinstance(content, dict) and "CodeBlock" in content:
            count += 1
    return count
