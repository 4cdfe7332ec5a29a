"""What the subcommands of `capture` share."""

from argparse import Namespace
from collections.abc import Callable

from okf.capture.inputs import Inputs
from okf.capture.producer import Gathered
from okf.cli.command import Reply, layout_of
from okf.cli.upkeep import sync_text
from okf.write.capturing import capture


def run_capture(args: Namespace, gather: Callable[[Inputs], Gathered]) -> Reply:
    report = capture(layout_of(args), gather, actor=args.actor)
    return Reply(report, sync_text(report, check=False))
