"""The captures that read the whole repository, and so can run with every `sync`."""

from collections.abc import Iterator
from importlib import import_module
from typing import Protocol, cast

from okf.bundle.settings import STANDING_CAPTURES
from okf.capture.inputs import Inputs
from okf.capture.producer import Gathered


class Standing(Protocol):
    """What the module of each offers. Importing it must load no heavy parser."""

    def would_find(self, inputs: Inputs) -> bool:
        """Told from file names, or a quick look."""

    def gather(self, inputs: Inputs) -> Gathered:
        """With the settings under `[capture]`."""


def standing(name: str) -> Standing:
    return cast("Standing", import_module(f"okf.capture.{name}"))


def promising(inputs: Inputs) -> Iterator[str]:
    """The captures that would find something in this repository."""
    return (name for name in STANDING_CAPTURES if standing(name).would_find(inputs))
