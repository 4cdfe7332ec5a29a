"""A file that is named on the command line."""

from pathlib import Path
from typing import NamedTuple

from okf.bundle.layout import Layout


class Given(NamedTuple):
    """`source` is its path in the repository or, for a file from elsewhere, its name alone."""

    source: str
    text: str
    is_inside: bool


def place_of(layout: Layout, name: str) -> str | None:
    """The path in the repository of what was typed, if it is there."""
    path, root = Path(name).resolve(), layout.repository.resolve()
    return path.relative_to(root).as_posix() if name != "-" and path.is_relative_to(root) else None
