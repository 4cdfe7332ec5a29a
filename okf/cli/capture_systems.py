"""`capture architecture`."""

from argparse import Namespace

from okf.cli.authoring import add_write_flags
from okf.cli.capturing import run_capture
from okf.cli.command import Command, Reply
from okf.write.sync import SyncReport


def _architecture(args: Namespace) -> Reply:
    from okf.capture.architecture import gather

    return run_capture(args, gather)


SUBCOMMANDS = {
    "architecture": Command(
        _architecture,
        add_write_flags,
        SyncReport,
        "okf capture architecture",
        "read packages, containers, infrastructure, APIs, pipelines and owners",
    )
}
