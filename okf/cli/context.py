"""`context`."""

from argparse import ArgumentParser, Namespace

from okf.cli.command import Command, Reply, add_read_flags, at_least, read_text
from okf.cli.opening import reading
from okf.cli.terminal import inert
from okf.errors import InputError
from okf.query.context import LIMIT, Context
from okf.query.federation.context import context_across


def _flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "task", nargs="+", metavar="TASK", help="a bug report or a request; - reads it from stdin"
    )
    parser.add_argument(
        "--limit", type=at_least(1), default=LIMIT, metavar="N", help=f"files to list (default: {LIMIT})"
    )
    parser.add_argument(
        "--max-tokens", type=at_least(1), metavar="N", help="cut the map to this size (default: 32000)"
    )
    add_read_flags(parser, spanning=True)


def _context(args: Namespace) -> Reply:
    if args.store:
        raise InputError("usage", "context reads the source, so it cannot be asked of a store")
    task = read_text("-") if args.task == ["-"] else " ".join(args.task)
    with reading(args) as view:
        result = context_across(view, task, limit=args.limit, max_tokens=args.max_tokens)
    return Reply(result, [inert(result.markdown)])


COMMANDS = {"context": Command(_context, _flags, Context, 'okf context "checkout ignores an expired coupon"')}
