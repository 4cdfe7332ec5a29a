"""`lineage`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from okf.cli.command import REF_HELP, Command, Reply, add_read_flags, at_least
from okf.cli.lists import more
from okf.cli.opening import reading
from okf.cli.terminal import card_text, paint
from okf.query.lineage import DEPTH, LIMIT, Lineage, lineage
from okf.query.trees import in_tree_order


def _flags(parser: ArgumentParser) -> None:
    parser.add_argument("ref", metavar="REF", help=REF_HELP)
    parser.add_argument("--up", action="store_true", help="only where its data comes from")
    parser.add_argument("--down", action="store_true", help="only where its data goes")
    parser.add_argument("--depth", type=at_least(1), default=DEPTH, metavar="N", help=f"default: {DEPTH}")
    parser.add_argument(
        "--limit", type=at_least(1), default=LIMIT, metavar="N", help=f"each way (default: {LIMIT})"
    )
    add_read_flags(parser)


def _lineage(args: Namespace) -> Reply:
    up, down = args.up or not args.down, args.down or not args.up
    with reading(args) as view:
        result = lineage(view, args.ref, up=up, down=down, depth=args.depth, limit=args.limit)
    return Reply(result, _text(result, up, down))


def _text(result: Lineage, up: bool, down: bool) -> Iterator[str]:
    yield card_text(result.root)
    for wanted, title, arrow, hops, total in (
        (up, "Comes from", "<-", result.upstream, result.upstream_total),
        (down, "Goes to", "->", result.downstream, result.downstream_total),
    ):
        if wanted:
            yield "\n" + paint(title, "bold underline")
            for hop, margin in in_tree_order(hops, lambda hop: hop.id, lambda hop: hop.parent):
                yield f"  {margin}{arrow} {card_text(hop)}"
            if not hops:
                yield "  nothing that the bundle knows of"
            if total > len(hops):
                yield more(len(hops), total)
    if result.cut:
        yield "\nThere is more: raise --depth or --limit."


COMMANDS = {"lineage": Command(_lineage, _flags, Lineage, "okf lineage marts.revenue.total --up")}
