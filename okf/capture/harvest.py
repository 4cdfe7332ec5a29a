"""What a capture found: facts that are not yet concepts, and the files that it had to leave out."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from msgspec import Struct

from okf.bundle.reconcile import Skipped
from okf.errors import InputError
from okf.format.markdown import one_line, shorten
from okf.format.model import Node
from okf.format.secrets import redact


class Tie(NamedTuple):
    rel: str
    target: "Fact | Node"
    basis: str


class Fact(Struct, eq=False, kw_only=True):
    """One concept to be. Its path follows from its type's catalog and its `key`."""

    type: str  # `family:Name` where two families have the name
    key: str
    title: str
    source: str  # the file that it was read from
    description: str = ""
    fields: dict[str, Any] = {}
    body: str = ""  # Markdown, in which users' text is already escaped
    ties: list[Tie] = []

    def tie(self, rel: str, target: "Fact | Node | None", *, inferred: bool = False) -> None:
        """An edge from this fact. A target that was not found gives none."""
        if target is not None and target is not self:
            self.ties.append(Tie(rel, target, "inferred" if inferred else "resolved"))


class Harvest:
    def __init__(self) -> None:
        self.facts: dict[tuple[str, str], Fact] = {}
        self.skipped: list[Skipped] = []
        self.failed: set[str] = set()  # what was captured from these before is left as it is
        self.parsed = 0

    def fact(self, type: str, title: str, source: str, *, key: str | None = None) -> Fact:
        """The fact of this type and key (by default the title), which is made if it is new."""
        key = title if key is None else key
        if (type, key) not in self.facts:
            self.facts[type, key] = Fact(type=type, key=key, title=title, source=source)
        return self.facts[type, key]

    def skip(self, path: str, reason: str) -> None:
        self.skipped.append(Skipped(path, shorten(redact(one_line(reason)), 240)))

    @contextmanager
    def reading(self, path: str, *faults: type[Exception]) -> Iterator[None]:
        """Read one file. If that fails, with one of its parser's `faults` too, the rest go on."""
        expected: tuple[type[Exception], ...] = (OSError, ValueError, RecursionError, InputError, *faults)
        try:
            yield
        except expected as error:
            self.failed.add(path)
            self.skip(path, getattr(error, "strerror", None) or str(error) or type(error).__name__)
        else:
            self.parsed += 1
