"""`impact`."""

from argparse import ArgumentParser, Namespace

from okf.cli.command import Command, Reply, add_read_flags, at_least, reading
from okf.cli.impact_text import impact_text
from okf.cli.reading import REF_HELP
from okf.query.impact import DEPTH, LIMIT, Impact, impact


def _flags(parser: ArgumentParser) -> None:
    parser.add_argument("refs", nargs="+", metavar="REF", help=REF_HELP)
    parser.add_argument("--depth", type=at_least(0), default=DEPTH, metavar="N", help=f"default: {DEPTH}")
    parser.add_argument(
        "--limit", type=at_least(0), metavar="N", help=f"hits in each group (default: {LIMIT})"
    )
    parser.add_argument(
        "--basis", choices=("all", "resolved"), default="all", help="resolved leaves guesses out"
    )
    add_read_flags(parser)


def _impact(args: Namespace) -> Reply:
    limit = LIMIT if args.limit is None else args.limit
    with reading(args) as view:
        result = impact(view, args.refs, depth=args.depth, limit=limit, basis=args.basis)
    return Reply(result, impact_text(result, in_full=args.limit is not None))


COMMANDS = {"impact": Command(_impact, _flags, Impact, "okf impact Cart.checkout --depth 2")}
