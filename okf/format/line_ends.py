"""Working on a file with LF line ends, and giving it back its own, with its byte order mark."""

import re
from codecs import BOM_UTF8


def plain_text(data: bytes) -> bytes:
    """Without a byte order mark, and with LF line ends."""
    return _with_lf(data.removeprefix(BOM_UTF8))


def _with_lf(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def dressed_like(model: bytes, plain: bytes) -> bytes:
    """With the model's byte order mark and line ends. Lines that stay at either end keep their own."""
    if plain == plain_text(model):
        return model
    old, new = model.removeprefix(BOM_UTF8).splitlines(keepends=True), plain.splitlines(keepends=True)
    head = _same_lines(old, new)
    tail = _same_lines(old[head:][::-1], new[head:][::-1])
    changed = b"".join(new[head : len(new) - tail])
    if line_end := re.search(rb"\r\n?|\n", model):
        changed = changed.replace(b"\n", line_end[0])
    return b"".join([BOM_UTF8 * model.startswith(BOM_UTF8), *old[:head], changed, *old[len(old) - tail :]])


def _same_lines(old: list[bytes], new: list[bytes]) -> int:
    """How many lines at the start differ at most in their line ends."""
    pairs = enumerate(zip(old, new, strict=False))
    return next((at for at, (a, b) in pairs if _with_lf(a) != b), min(len(old), len(new)))
