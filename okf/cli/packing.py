"""`pack`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from okf.cli.command import REF_HELP, Command, Reply, add_read_flags, at_least
from okf.cli.opening import reading
from okf.cli.terminal import inert
from okf.query.pack import HOPS, MAX_NODES, TINY_HOPS, TINY_NODES, Pack, pack


def _flags(parser: ArgumentParser) -> None:
    parser.add_argument("ref", metavar="REF", help=REF_HELP)
    parser.add_argument("--hops", type=at_least(0), metavar="N", help=f"how far to walk (default: {HOPS})")
    parser.add_argument(
        "--max-nodes", type=at_least(1), metavar="N", help=f"with the root (default: {MAX_NODES})"
    )
    parser.add_argument(
        "--max-tokens", type=at_least(1), metavar="N", help="refuse a larger pack (default: 32000)"
    )
    parser.add_argument("--tiny", action="store_true", help=f"{TINY_HOPS} hop and {TINY_NODES} nodes")
    parser.add_argument("-o", "--output", metavar="FILE", help="save the pack as a ContextPack concept")
    add_read_flags(parser, spanning=True)


def _pack(args: Namespace) -> Reply:
    with reading(args) as view:
        result = pack(
            view,
            args.ref,
            hops=args.hops,
            max_nodes=args.max_nodes,
            max_tokens=args.max_tokens,
            tiny=args.tiny,
        )
    if args.output in (None, "-"):
        return Reply(result, [inert(result.markdown)])
    from okf.write.saved_pack import save_pack

    save_pack(result, Path(args.output))
    return Reply(result, [f"Saved {result.tokens:,} tokens to {args.output}."])


COMMANDS = {"pack": Command(_pack, _flags, Pack, "okf pack src/shop/cart.py::Cart.checkout --tiny")}
