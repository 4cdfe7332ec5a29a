"""Links in a concept's raw HTML. They are no edges, but people follow them, so a move keeps them whole."""

import html
import re
from collections.abc import Callable, Iterator

from okf.format.body import events
from okf.format.frontmatter import parse_envelope

_ATTRIBUTE = re.compile(rb"""(?<![\w-])(?:href|src)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s"'>]++))""", re.I)


def html_links(data: bytes) -> Iterator[tuple[str, int, int]]:
    """Each `href` and `src` in a file's body, with its range of bytes."""
    if not _ATTRIBUTE.search(data):
        return
    body = b"".join(data.splitlines(keepends=True)[parse_envelope(data).body_line - 1 :])
    offset = len(data) - len(body)
    for kind, _, start, end in events(body.decode()):
        if kind in ("Html", "InlineHtml"):
            for found in _ATTRIBUTE.finditer(data, offset + start, offset + end):
                group = found.lastindex or 1
                yield html.unescape(found[group].decode()), *found.span(group)


def relink_html(data: bytes, destination_for: Callable[[str], str]) -> bytes:
    pieces, done = [], 0
    for destination, start, end in html_links(data):
        if (new := destination_for(destination)) != destination:
            pieces += [data[done:start], html.escape(new).encode()]
            done = end
    return b"".join([*pieces, data[done:]])
