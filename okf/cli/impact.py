"""`impact`."""

from argparse import ArgumentParser, Namespace

from okf.cli.command import REF_HELP, Command, Reply, add_read_flags, at_least
from okf.cli.impact_text import impact_text
from okf.cli.opening import reading
from okf.errors import InputError
from okf.query.federation.impact import impact_across, impact_of_diff_across
from okf.query.impact import DEPTH, LIMIT, Impact


def add_subject_flags(parser: ArgumentParser) -> None:
    """What a walk starts from, and which edges it takes."""
    parser.add_argument("refs", nargs="*", metavar="REF", help=REF_HELP)
    parser.add_argument(
        "--diff",
        nargs="?",
        const="",
        metavar="BASE",
        help="start from what the working tree changes since HEAD, or since it left BASE",
    )
    parser.add_argument(
        "--basis", choices=("all", "resolved"), default="all", help="resolved leaves guesses out"
    )


def wants_diff(args: Namespace) -> bool:
    if not args.refs and args.diff is None:
        raise InputError("usage", "name what changes, such as a file or a function, or pass --diff")
    if args.refs and args.diff is not None:
        raise InputError("usage", "name what changes with REFs or with --diff, but not both")
    return not args.refs


def _flags(parser: ArgumentParser) -> None:
    add_subject_flags(parser)
    parser.add_argument("--depth", type=at_least(0), default=DEPTH, metavar="N", help=f"default: {DEPTH}")
    parser.add_argument(
        "--limit", type=at_least(0), metavar="N", help=f"hits in each group (default: {LIMIT})"
    )
    add_read_flags(parser, spanning=True)


def _impact(args: Namespace) -> Reply:
    limit = LIMIT if args.limit is None else args.limit
    options = {"depth": args.depth, "limit": limit, "basis": args.basis}
    is_diff = wants_diff(args)
    with reading(args, live=is_diff) as view:
        if is_diff:
            result = impact_of_diff_across(view, args.diff, **options)
        else:
            result = impact_across(view, args.refs, **options)
    return Reply(result, impact_text(result, in_full=args.limit is not None))


COMMANDS = {
    "impact": Command(_impact, _flags, Impact, "okf impact Cart.checkout --depth 2\nokf impact --diff main")
}
