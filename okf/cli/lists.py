"""A list under a heading, cut short with the count of the rest."""

from collections.abc import Iterator, Sequence

from okf.cli.terminal import paint

BRIEF_LINES = 8


def heading(title: str, count: int) -> str:
    return "\n" + paint(f"{title} ({count:,})", "bold underline")


def cut(lines: Sequence[str], in_full: bool, length: int = BRIEF_LINES, total: int = 0) -> Iterator[str]:
    """The first lines, and how many more there are."""
    shown = lines[: None if in_full else length]
    yield from shown
    if max(total, len(lines)) > len(shown):
        yield more(len(shown), max(total, len(lines)))


def more(shown: int, total: int) -> str:
    return f"  and {total - shown:,} more: --limit {total} shows all"
