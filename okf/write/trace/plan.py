"""The requirements that a plan lists."""

import re
from collections.abc import Iterator
from textwrap import dedent
from typing import NamedTuple

from okf.errors import InputError
from okf.format.body import events
from okf.format.bullets import with_markdown_lists
from okf.format.markdown import one_line

_LINE = re.compile(
    r"(?:(?:\[[^][]{0,20}\]|\([^()]{0,20}\)|[^\w\s[(]{1,8}+)\s*+){0,4}?"  # a checkbox, tags and emoji
    r"\[?(?P<id>(?:REQ|N?FR)(?:-[A-Z]+)*-\d+(?:\.\d+)*[a-z]?)\b\]?\s*"
    r"(?P<mark>(?:\([^()]*\)\s*)?[:：]|[.)](?=\s)|[–—]|-+(?=\s))?(?:\*\*)?\s*(?P<text>.*)",
    re.IGNORECASE,
)
_LOOSE_BULLET = re.compile(r"^([ \t]*)(?:–\s?|(?:[-*+]|\d+[.)] ?)?(?=\[[ xX]?\][^(:]))", re.MULTILINE)
_TYPESET_ID = re.compile(r"\b(?:REQ|N?FR)(?:[-\u2010-\u2013][A-Z]+){0,8}[-\u2010-\u2013]\d")
_DASH = re.compile(r"[\u2010-\u2013]")
_FOLD = re.compile(r"^[ \t]*</?(?:details|summary|div)\b.*", re.MULTILINE)  # would hide the list under it


class Planned(NamedTuple):
    id: str
    text: str


def requirements_in(plan: str, name: str) -> list[Planned]:
    """Each list item that starts with an id such as REQ-001, however it is ticked or emphasised."""
    plan = _TYPESET_ID.sub(lambda id: _DASH.sub("-", id[0]), plan)
    plan = _unindented(_LOOSE_BULLET.sub(r"\1- ", with_markdown_lists(_FOLD.sub("", plan))))
    lines = [(start, line) for start, item in sorted(_items(plan)) if (line := _LINE.fullmatch(item))]
    stated = {line["id"].upper() for _, line in lines if line["mark"]}
    found: dict[str, Planned] = {}
    for start, line in lines:
        planned = Planned(line["id"].upper(), line["text"])
        if planned.id in stated and not line["mark"]:  # a task that only mentions it
            continue
        if not planned.text or found.setdefault(planned.id, planned) != planned:
            number = plan.encode().count(b"\n", 0, start) + 1
            fault = "is listed twice, with different texts" if planned.text else "has no text"
            raise InputError("bad-plan", f"{name}:{number}: {planned.id} {fault}")
    if not found:
        raise InputError("bad-plan", f"{name} lists no requirement. Write each as `- [ ] REQ-001: text`")
    return list(found.values())


def _unindented(plan: str) -> str:
    """A list that is pasted in with its indentation is a list, though Markdown takes it for code."""
    data, done = plan.encode(), 0
    parts = []
    for kind, content, start, end in events(plan):
        if (kind, content) == ("Start", {"CodeBlock": "Indented"}):
            start = data.rfind(b"\n", 0, start) + 1
            parts += [data[done:start].decode(), dedent(data[start:end].decode())]
            done = end
    return "".join(parts) + data[done:].decode()


def _items(plan: str) -> Iterator[tuple[int, str]]:
    """The first paragraph of each list item as plain text, with the offset at which the item starts."""
    words: list[str] | None = None
    begun = 0
    for kind, content, start, _ in events(plan):
        is_block = content in ("Item", "Paragraph") or (
            isinstance(content, dict) and not content.keys().isdisjoint(("List", "CodeBlock", "BlockQuote"))
        )
        if kind in ("Start", "End") and is_block:
            if words:
                yield begun, one_line("".join(words))
                words = None
            if (kind, content) == ("Start", "Item"):
                words, begun = [], start
            elif (kind, content) != ("Start", "Paragraph"):
                words = None
        elif words is not None and kind in ("Text", "Code", "InlineHtml", "SoftBreak", "HardBreak"):
            words.append("" if (content or "").startswith("<!--") else content or " ")
