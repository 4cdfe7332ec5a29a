"""Finds the markers that Git leaves in a file that it could not merge."""

import re

from okf.format.fences import Parts
from okf.format.problems import UnreadableError
from okf.format.splices import spliced

_OPENING = re.compile(r"^<{7}(?: |$)", re.MULTILINE)
_CLOSING = re.compile(r"^>{7}(?: |$)", re.MULTILINE)


def refuse_conflicts(parts: Parts) -> None:
    """Raise at the first conflict. One that a code block quotes is only text."""
    if "<<<<<<<" not in parts.text:
        return
    text = parts.text[: parts.body_start] + _without_code_blocks(parts.body)
    opening = _OPENING.search(text)
    if not opening:
        return
    line = text.count("\n", 0, opening.start()) + 1
    # Either side may open a code block that hides the closing marker, so look in the whole text.
    if opening.start() < parts.body_start or _CLOSING.search(parts.text):
        raise UnreadableError("conflict-markers", "an unresolved merge conflict starts here", line)


def _without_code_blocks(body: str) -> str:
    """`body` with only the line ends of its code blocks."""
    import pyromark

    data, blanks = body.encode(), []
    for event, span in pyromark.events_with_range(body):
        match event:
            case {"Start": {"CodeBlock": _}}:
                blanks.append(
                    (span["start"], span["end"], b"\n" * data.count(b"\n", span["start"], span["end"]))
                )
    return spliced(data, blanks).decode()
