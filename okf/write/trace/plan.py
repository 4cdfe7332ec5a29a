"""The requirements that a plan lists."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from okf.errors import InputError
from okf.format.body import events
from okf.format.markdown import one_line

_LINE = re.compile(
    r"(?:\[.?\]\s*)?\[?(?P<id>(?:REQ|N?FR)(?:-[A-Z]+)*-\d+(?:\.\d+)*[a-z]?)\]?(?:\s*[:：]\s*|\.?\s+(?:[-–—]+\s+)?)(?P<text>.*)",
    re.IGNORECASE,
)


class Planned(NamedTuple):
    id: str
    text: str


def requirements_in(plan: str, name: str) -> list[Planned]:
    """Each list item that starts with an id such as REQ-001, however it is ticked or emphasised."""
    found: dict[str, Planned] = {}
    for start, item in sorted(_items(plan)):
        if line := _LINE.fullmatch(item):
            planned = Planned(line["id"].upper(), line["text"])
            is_stated = bool(planned.text) and item[line.end("id") : line.start("text")].strip(" ]") != ""
            if planned.id in found and not is_stated:  # a task that only mentions it
                continue
            if not planned.text or found.setdefault(planned.id, planned) != planned:
                number = plan.encode().count(b"\n", 0, start) + 1
                fault = "is listed twice, with different texts" if planned.text else "has no text"
                raise InputError("bad-plan", f"{name}:{number}: {planned.id} {fault}")
    if not found:
        raise InputError("bad-plan", f"{name} lists no requirement. Write each as `- [ ] REQ-001: text`")
    return list(found.values())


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
