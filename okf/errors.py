"""The errors that okf raises on purpose."""

from collections.abc import Iterable


class OkfError(Exception):
    """Says what happened, where, and what to do. `code` is stable and meant for programs."""

    exit_status = 2

    def __init__(self, code: str, message: str, candidates: Iterable[str] = ()) -> None:
        self.code = code
        self.message = message
        self.candidates = list(candidates)
        super().__init__(code, message, self.candidates)

    def __str__(self) -> str:
        return "\n  ".join([self.message, *self.candidates])


class InputError(OkfError):
    """Bad usage or input: an unknown reference, a bad setting, a missing tool."""


class RefusedError(OkfError):
    """The request was understood and refused: over budget, not fresh, not allowed."""

    exit_status = 3
