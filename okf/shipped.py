"""Data folders that ship with okf."""

from pathlib import Path


def shipped(folder: str) -> Path:
    """A top-level data folder such as `schemas`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent
    in_wheel = package / "_data" / folder
    return in_wheel if in_wheel.is_dir() else package.parent / folder
