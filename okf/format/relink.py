"""Changing where a file's body links lead, and no other byte of it."""

import re
from bisect import bisect_right
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator

from okf.errors import InputError
from okf.format.body import BodyLink, events, find_links
from okf.format.frontmatter import parse_envelope
from okf.format.splices import spliced

_Span = tuple[int, int]

_GAP = rb"[ \t]*+(?:(?:\r\n?|\n)[ \t>]*+)?"
_IN_ANGLES = rb"<((?:[^<>\\\r\n]|\\.)*+)>"
_DEFINITION = re.compile(rb"\[(?:[^\[\]\\]|\\.)++\]:%b(?:%b|(\S++))" % (_GAP, _IN_ANGLES))
_INLINE = re.compile(rb"\]\(%b(?:%b|(\S*)(?=\s|\)\Z))" % (_GAP, _IN_ANGLES))
_ESCAPED = re.compile(rb"\\([!-/:-@\[-`{-~])|(&)amp;")


def relink_body(data: bytes, destination_for: Callable[[BodyLink], str]) -> bytes:
    """Give each link, image and wikilink the destination that is returned for it, which needs no escapes."""
    lines = data.removeprefix(BOM_UTF8).splitlines(keepends=True)
    body = b"".join(lines[parse_envelope(data).body_line - 1 :])
    wanted = [(link, destination_for(link)) for link in find_links(body.decode())]
    changes = [(link, new) for link, new in wanted if new != link.destination]
    if not changes:
        return data
    changed = _relinked(body, changes)
    found = [link.destination for link in find_links(changed.decode())]
    if found != [new for _, new in wanted]:
        missed = (link for (link, new), now in zip(wanted, found, strict=False) if now != new)
        link = next(missed, changes[0][0])
        raise InputError("cannot-edit", f"cannot rewrite the link to {link.destination}; edit it by hand")
    return data[: len(data) - len(body)] + changed


def _relinked(body: bytes, changes: list[tuple[BodyLink, str]]) -> bytes:
    splices: dict[_Span, bytes] = {}
    defined: dict[bytes, list[_Span]] = {}
    for destination, span in _definitions(body):
        defined.setdefault(destination, []).append(span)
    for link, new in changes:
        spans = _within(body, link) or defined.pop(link.destination.encode(), [])
        splices |= dict.fromkeys(spans, new.encode())
    return spliced(body, [(*span, new) for span, new in sorted(splices.items())])


def _within(body: bytes, link: BodyLink) -> list[_Span]:
    """Where a link spells its own destination. One by reference does not."""
    destination = link.destination.encode()
    if link.kind == "wikilink":
        at = body.find(destination, body.index(b"[[", link.start) + 2, link.end)
        return [(at, at + len(destination))] if at >= 0 else []
    at = link.end - len(link.destination)
    while body.endswith(b")", 0, link.end) and (at := body.rfind(b"](", link.start, max(at, 0))) >= 0:
        if (match := _INLINE.match(body, at, link.end)) and (spelled := _spelled(match))[0] == destination:
            return [spelled[1]]
    return []


def _definitions(body: bytes) -> Iterator[tuple[bytes, _Span]]:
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
            yield _spelled(match)


def _spelled(match: re.Match[bytes]) -> tuple[bytes, _Span]:
    """A destination without its escapes, and where it stands."""
    group = match.lastindex or 1
    return _ESCAPED.sub(rb"\1\2", match[group]), match.span(group)
