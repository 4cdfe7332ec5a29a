"""`status`."""

from argparse import Namespace
from collections.abc import Iterator

from okf.cli.command import Command, Reply, add_read_flags, layout_of, read_options
from okf.cli.terminal import paint, plural
from okf.query.status import Status, status


def _status(args: Namespace) -> Reply:
    result = status(layout_of(args), read_options(args))
    return Reply(result, _status_text(result))


def _status_text(result: Status) -> Iterator[str]:
    advice = (
        "the code layer is behind the source. Run `okf sync`" if result.state == "drift" else "up to date"
    )
    yield f"{paint(result.state, 'bold')}: {advice}"
    yield f"{result.bundle}: {plural(result.concepts, 'concept')}, {plural(result.edges, 'edge')}"
    if result.unreadable:
        yield f"{plural(result.unreadable, 'file')} cannot be read. Run `okf validate`"


COMMANDS = {"status": Command(_status, add_read_flags, Status, "okf status")}
