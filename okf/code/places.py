"""A code reference, taken apart."""

from typing import NamedTuple


class Place(NamedTuple):
    """A symbol, or with an empty name a file."""

    path: str
    name: str = ""

    @property
    def code(self) -> str:
        return f"{self.path}::{self.name}" if self.name else self.path

    @property
    def last_name(self) -> str:
        return last_part(self.name)

    @property
    def holder(self) -> "Place":
        """The class around a symbol, else its file."""
        return Place(self.path, self.name.rpartition(".")[0])


def last_part(name: str) -> str:
    return name.rpartition(".")[2]
