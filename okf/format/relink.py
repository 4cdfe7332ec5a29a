"""Changing where a file's body links lead, and no other byte of it."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator

from okf.errors import InputError
from okf.format.body import BodyLink, events, find_links
from okf.format.frontmatter import parse_envelope

_BOM = b"\xef\xbb\xbf"
_DEFINITION = re.compile(
    rb"\[(?:[^\[\]\\]|\\.)++\]:[ \t]*+(?:(?:\r\n?|\n)[ \t>]*+)?(?:<([^<>\r\n]*+)>|(\S++))"
)
_ESCAPED = re.compile(rb"\\([!-/:-@\[-`{-~])")


def relink_body(data: bytes, destination_for: Callable[[BodyLink], str]) -> bytes:
    """Give each link, image and wikilink the destination that is returned for it, which needs no escapes."""
    lines = data.removeprefix(_BOM).splitlines(keepends=True)
    body = b"".join(lines[parse_envelope(data).body_line - 1 :])
    splices: dict[tuple[int, int], bytes] = {}
    defined: dict[bytes, list[tuple[int, int]]] = {}
    for destination, span in _definitions(body):
        defined.setdefault(destination, []).append(span)
    for link in find_links(body.decode()):
        if (new := destination_for(link)) != link.destination:
            spans = _within(body, link) or defined.get(link.destination.encode())
            if spans is None:
                raise InputError(
                    "cannot-edit", f"cannot rewrite the link to {link.destination}; edit it by hand"
                )
            splices |= dict.fromkeys(spans, new.encode())
            spans.clear()  # definitions are rewritten once, however many links use them
    pieces, done = [data[: len(data) - len(body)]], 0
    for (start, end), text in sorted(splices.items()):
        pieces += [body[done:start], text]
        done = end
    return b"".join([*pieces, body[done:]])


def _within(body: bytes, link: BodyLink) -> list[tuple[int, int]]:
    """Where a link spells its own destination. One by reference does not."""
    typed = "".join(
        each if each.isalnum() else r"(?:\\?&(?:amp;)?)" if each == "&" else rf"\\?{re.escape(each)}"
        for each in link.destination
    )
    if link.kind == "wikilink":
        found = re.compile(rf"!?\[\[\s*({typed})".encode()).match(body, link.start, link.end)
        return [found.span(1)] if found else []
    pattern, at = re.compile(rf"\]\([\s>]*<?({typed})(?=[\s>)])".encode()), link.end
    while body.endswith(b")", 0, link.end) and (at := body.rfind(b"](", link.start, at)) >= 0:
        if found := pattern.match(body, at, link.end):
            return [found.span(1)]
    return []


def _definitions(body: bytes) -> Iterator[tuple[bytes, tuple[int, int]]]:
    """The parser gives no event for a definition, which tells it from a look-alike in text or code."""
    if b"]:" not in body:
        return
    inline = [(0, 0)]
    for kind, tag, start, end in events(body.decode()):
        is_link = isinstance(tag, dict) and ("Link" in tag or "Image" in tag)
        if (is_link or kind not in ("Start", "End")) and start >= inline[-1][1]:
            inline.append((start, end))
    for match in _DEFINITION.finditer(body):
        if inline[bisect_right(inline, (match.start(), len(body))) - 1][1] <= match.start():
            group = match.lastindex or 1
            yield _ESCAPED.sub(rb"\1", match[group]).replace(b"&amp;", b"&"), match.span(group)
