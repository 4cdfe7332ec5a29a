"""`export`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable
from pathlib import Path

from okf.bundle.files import write_atomically
from okf.cli.command import Command, Reply, add_read_flags, at_least
from okf.cli.opening import layout_of, reading
from okf.errors import InputError
from okf.export.c4 import to_c4
from okf.export.dot import to_dot
from okf.export.graphml import to_graphml
from okf.export.mermaid import to_mermaid
from okf.export.neo4j import to_neo4j
from okf.export.oracle import to_oracle
from okf.query.lookup import HOPS, Subgraph, subgraph
from okf.query.results import json_pieces
from okf.query.view import View
from okf.stores.domains import checked_name, origin_of

_WRITERS: dict[str, Callable[[Subgraph], str]] = {
    "json": lambda graph: "".join(json_pieces(graph)),
    "mermaid": to_mermaid,
    "dot": to_dot,
    "graphml": to_graphml,
}
_FILE_SUFFIXES = (".json", ".mermaid", ".mmd", ".dot", ".gv", ".graphml", ".xml", ".c4", ".csv", ".sql")


def _flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--format", choices=[*_WRITERS, "c4", "neo4j", "oracle"], default="json", help="default: json"
    )
    parser.add_argument("--domain", metavar="NAME", help="for neo4j and oracle (default: the repository's)")
    parser.add_argument("-o", "--output", type=Path, metavar="DIR", help="write the files to this folder")
    parser.add_argument("--root", metavar="REF", help="only what lies around this concept")
    parser.add_argument(
        "--hops", type=at_least(0), default=HOPS, metavar="N", help=f"with --root (default: {HOPS})"
    )
    add_read_flags(parser)


def _export(args: Namespace) -> Reply:
    if args.output and args.output.suffix.lower() in _FILE_SUFFIXES and not args.output.is_dir():
        raise InputError("usage", f"-o takes a folder. For one file: okf export ... > {args.output}")
    if args.format == "neo4j" and not (args.output or args.json):
        raise InputError("usage", "--format neo4j makes two files: name a folder for them with -o")
    args.json |= args.format == "json" and not args.output  # which prints it without holding all its text
    with reading(args) as view:
        graph = subgraph(view, args.root, hops=args.hops)
        files = _files(view, graph, args) if args.output or not args.json else {}
    return Reply(graph, _saved(files, args.output) if args.output else ["\n".join(files.values())])


def _files(view: View, graph: Subgraph, args: Namespace) -> dict[str, str]:
    if args.format == "c4":
        return {"graph.c4": to_c4(graph, lambda concept: view.graph.document(concept).frontmatter)}
    if args.format in _WRITERS:
        return {f"graph.{args.format}": _WRITERS[args.format](graph)}
    domain = checked_name(args.domain or origin_of(layout_of(args)).name)
    if args.format == "neo4j":
        return to_neo4j(graph, domain)
    return {"graph.sql": to_oracle(graph, domain, whole=not (args.root or args.only))}


def _saved(files: dict[str, str], folder: Path) -> Iterable[str]:
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        write_atomically(folder / name, text.encode())
    return [f"Wrote {folder / name}" for name in files]


COMMANDS = {
    "export": Command(_export, _flags, Subgraph, "okf export --format mermaid --root decisions/use-jwt")
}
