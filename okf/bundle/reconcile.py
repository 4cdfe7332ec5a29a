"""The Producer seam: write what differs from a producer's drafts, and remove what it no longer makes."""

from collections.abc import Iterable, Iterator, Set
from typing import NamedTuple

from msgspec import Struct

from okf.bundle.files import read_bytes
from okf.bundle.layout import Layout
from okf.format.draft import Claim, Draft, NotOursError, overlay, render, retire


class Skipped(Struct, frozen=True, order=True):
    path: str
    reason: str


class Plan(NamedTuple):
    """What would bring files in line. Paths are in the bundle, and None removes a file."""

    changes: dict[str, bytes | None]
    unchanged: int
    blocked: list[Skipped]


class Outcome(Struct):
    """What one or more plans came to."""

    written: list[str] = []
    removed: list[str] = []
    unchanged: int = 0
    skipped: list[Skipped] = []
    parsed: int = 0

    @classmethod
    def of(cls, plan: Plan, layout: Layout) -> "Outcome":
        return cls(
            [path for path, data in plan.changes.items() if data is not None],
            [path for path, data in plan.changes.items() if data is None],
            plan.unchanged,
            [Skipped(layout.from_repository(file.path), file.reason) for file in plan.blocked],
        )

    def add(self, other: "Outcome") -> None:
        self.written += other.written
        self.removed += other.removed
        self.unchanged += other.unchanged
        self.skipped += other.skipped
        self.parsed += other.parsed

    @property
    def paths(self) -> list[str]:
        return self.written + self.removed


def reconcile(layout: Layout, claim: Claim, drafts: Iterable[Draft], existing: Set[str]) -> Plan:
    """Compare drafts with the files at `existing`: each path that is a draft's, or may be the producer's.

    People's notes are kept. A file that the producer did not generate is never changed.
    """
    changes: dict[str, bytes | None] = {}
    blocked, unchanged = [], 0
    for path, draft in _pairs(drafts, existing):
        if draft and path not in existing:
            changes[path] = render(draft, claim)
            continue
        old = b""
        try:
            old = read_bytes(layout, path)
            if not draft and claim.actor.encode() not in old:
                continue
            new = overlay(draft, claim, old) if draft else retire(path[:-3], claim, old)
        except (NotOursError, OSError) as error:
            if draft or b"<<<<<<<" in old:
                blocked.append(Skipped(path, getattr(error, "strerror", None) or str(error)))
            continue
        if new == old:
            unchanged += 1
        else:
            changes[path] = new
    return Plan(changes, unchanged, blocked)


def _pairs(drafts: Iterable[Draft], existing: Set[str]) -> Iterator[tuple[str, Draft | None]]:
    left = set(existing)
    for draft in drafts:
        left.discard(draft.id + ".md")
        yield draft.id + ".md", draft
    for path in sorted(left):
        yield path, None
