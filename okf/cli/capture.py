"""`capture`."""

from okf.cli import capture_data, capture_project, capture_systems

COMMANDS = {"capture": capture_project.SUBCOMMANDS | capture_systems.SUBCOMMANDS | capture_data.SUBCOMMANDS}
