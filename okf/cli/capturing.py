"""What the subcommands of `capture` share."""

from argparse import Namespace
from collections.abc import Callable

from okf.capture.inputs import Inputs
from okf.capture.producer import Gathered
from okf.cli.command import Reply, layout_of
from okf.cli.terminal import plural
from okf.cli.upkeep import sync_text
from okf.write.capturing import capture


def run_capture(args: Namespace, gather: Callable[[Inputs], Gathered]) -> Reply:
    report = capture(layout_of(args), gather, actor=args.actor)
    if not (report.written or report.removed or report.unchanged or report.files.skipped):
        read = f" in {plural(report.files.parsed, 'file')}" * bool(report.files.parsed)
        return Reply(report, [f"Found nothing to capture{read}. See `{args.parser.prog} --help`"])
    return Reply(report, sync_text(report, check=False))
