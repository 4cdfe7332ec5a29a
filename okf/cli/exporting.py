"""`export`."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Callable

from okf.cli.command import Command, Reply, add_read_flags, at_least, reading
from okf.export.c4 import to_c4
from okf.export.dot import to_dot
from okf.export.graphml import to_graphml
from okf.export.mermaid import to_mermaid
from okf.query.lookup import Subgraph, subgraph
from okf.query.results import to_json

_WRITERS: dict[str, Callable[[Subgraph], str]] = {
    "json": lambda graph: json.dumps(to_json(graph), ensure_ascii=False),
    "mermaid": to_mermaid,
    "dot": to_dot,
    "graphml": to_graphml,
    "c4": to_c4,
}


def _flags(parser: ArgumentParser) -> None:
    parser.add_argument("--format", choices=list(_WRITERS), default="json", help="default: json")
    parser.add_argument("--root", metavar="REF", help="only what lies around this concept")
    parser.add_argument("--hops", type=at_least(0), default=2, metavar="N", help="with --root (default: 2)")
    add_read_flags(parser)


def _export(args: Namespace) -> Reply:
    with reading(args) as view:
        graph = subgraph(view, args.root, hops=args.hops)
    return Reply(graph, () if args.json else [_WRITERS[args.format](graph)])


COMMANDS = {
    "export": Command(_export, _flags, Subgraph, "okf export --format mermaid --root decisions/use-jwt")
}
