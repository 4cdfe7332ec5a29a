"""What can be wrong with one file, and the limits past which it is refused."""

from typing import Literal

from msgspec import Struct

from okf.errors import InputError

MIB = 1024 * 1024
MAX_CONCEPT_BYTES = 8 * MIB
MAX_FRONTMATTER_BYTES = 2 * MIB
MAX_FRONTMATTER_DEPTH = 64
MAX_SOURCE_BYTES = 2 * MIB

Severity = Literal["error", "warning", "info"]


class Problem(Struct, frozen=True, array_like=True):
    """A finding without its path. `line` counts from 1."""

    severity: Severity
    code: str
    line: int
    message: str


class UnreadableError(InputError):
    """A file that cannot be read as a concept. The message gives the cause; the caller knows the path."""

    def __init__(self, code: str, message: str, line: int = 1) -> None:
        super().__init__(code, message)
        self.line = line
        self.args = (code, message, line)  # what pickle rebuilds it from
