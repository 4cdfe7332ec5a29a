"""A file's bytes as text, cut at the `---` lines around its frontmatter."""

import re

from frontmatter.default_handlers import BaseHandler
from msgspec import Struct

from okf.format.problems import MAX_CONCEPT_BYTES, MAX_FRONTMATTER_BYTES, MIB, UnreadableError


class Parts(Struct, frozen=True):
    """A file without its byte order mark and with LF line ends. `yaml` is None without frontmatter."""

    text: str
    yaml: str | None
    yaml_start: int
    body: str

    @property
    def body_start(self) -> int:
        return len(self.text) - len(self.body)

    def line_at(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1

    def yaml_line_at(self, offset: int) -> int:
        return self.line_at(self.yaml_start + offset)


class _ExactHandler(BaseHandler):
    """Unlike the library's YAML handler, takes nothing but the fence lines from the text."""

    FM_BOUNDARY = re.compile(r"^(?:-{3,}|\.{3})[ \t\xa0]*(?:\n|\Z)", re.MULTILINE)
    OPENING = re.compile(r"(?:[ \t]*\n)*+---[ \t\xa0]*\n")


_HANDLER = _ExactHandler()
_TYPESET_OPENING = re.compile(r"-?[–—]-?[ \t]*\n\w+: ")


def split_file(data: bytes) -> Parts:
    text = _decode(data)
    opening = _HANDLER.OPENING.match(text)
    if not opening:
        if _TYPESET_OPENING.match(text):
            message = "an editor has joined the `---` around the frontmatter into a dash: type three hyphens"
            raise UnreadableError("bad-yaml", message)
        return Parts(text, None, 0, text)
    try:
        yaml, body = _HANDLER.split(text)
    except ValueError:
        message = "the frontmatter is never closed: end it with a line of `---`"
        raise UnreadableError("unclosed-frontmatter", message, opening[0].count("\n")) from None
    if len(data) > MAX_FRONTMATTER_BYTES and len(yaml.encode()) > MAX_FRONTMATTER_BYTES:
        message = f"the frontmatter is over the limit of {MAX_FRONTMATTER_BYTES // MIB} MiB"
        raise UnreadableError("limit-exceeded", message)
    return Parts(text, yaml, opening.end(), body)


def with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _decode(data: bytes) -> str:
    if len(data) > MAX_CONCEPT_BYTES:
        message = f"the file is over the limit of {MAX_CONCEPT_BYTES // MIB} MiB for a concept"
        raise UnreadableError("limit-exceeded", message)
    try:
        return with_lf(data.decode().removeprefix("\ufeff"))
    except UnicodeDecodeError as error:
        message = f"byte 0x{data[error.start]:02x} is not UTF-8: save the file as UTF-8"
        raise UnreadableError("not-utf8", message, data.count(b"\n", 0, error.start) + 1) from None
