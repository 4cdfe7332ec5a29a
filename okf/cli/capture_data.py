"""Subcommands of `capture`."""

from okf.cli.command import Command

SUBCOMMANDS: dict[str, Command] = {}
