"""Text for people: warnings, cards and, on a terminal only, colour and progress."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from okf.bundle.parallel import progress

if TYPE_CHECKING:
    from okf.query.results import Card

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def _has_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def paint(text: str, style: str) -> str:
    if not _has_colour():
        return text
    from rich.style import Style

    return Style.parse(style).render(text)


def inert(text: str) -> str:
    """A concept's or a source file's text, which must not steer the terminal."""
    return _CONTROL.sub("\ufffd", text) if sys.stdout.isatty() else text


def warn(message: str) -> None:
    print(f"okf: warning: {_CONTROL.sub('?', message)}", file=sys.stderr)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def card_text(card: "Card", *, with_type: bool = True) -> str:
    """A card on one line: its name, where it is, and what is worth knowing about it."""
    marks = [card.type * with_type, "deprecated" * (card.status == "deprecated"), "STALE" * card.stale]
    place = "" if card.place == card.title else "  " + paint(inert(card.place), "cyan")
    said = ", ".join(filter(None, marks))
    return (
        paint(card.title, "bold")
        + place
        + (paint(f"  [{said}]", "yellow" if card.stale else "dim") if said else "")
    )


@contextmanager
def showing_progress(*, also_in_logs: bool) -> Iterator[None]:
    """A bar for each long step. In a log, a line for each, if the command is one that people wait for."""
    report = _draw_bar if sys.stderr.isatty() else _log_line if also_in_logs else None
    token = progress.set(report)
    try:
        yield
    finally:
        progress.reset(token)


def _log_line(label: str, done: int, total: int) -> None:
    if done == total:
        print(f"{label}: done", file=sys.stderr)


def _draw_bar(label: str, done: int, total: int) -> None:
    # Drawn by hand: rich's live display starts a thread, and workers are forked only where there is none.
    from rich.console import Console
    from rich.progress_bar import ProgressBar

    console = Console(stderr=True)
    with suppress(OSError):
        sys.stderr.write("\r\x1b[K")
        if done < total:
            console.print(
                f"{label:<19}", ProgressBar(total, done, width=30), f" {done * 100 // total}%", end=""
            )
        sys.stderr.flush()
