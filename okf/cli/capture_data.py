"""`capture data` and `capture research`."""

from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from okf.capture import data
from okf.capture.research import parse_claims
from okf.cli.authoring import add_write_flags
from okf.cli.capturing import run_capture
from okf.cli.command import Command, Reply, layout_of, read_text
from okf.cli.upkeep import sync_text
from okf.write.research import ingest
from okf.write.sync import SyncReport


def _data_flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--dialect", metavar="NAME", help="a dialect of sqlglot, such as postgres, bigquery or tsql"
    )
    add_write_flags(parser)


def _data(args: Namespace) -> Reply:
    return run_capture(args, partial(data.gather, dialect=args.dialect))


def _research_flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="a source, from anywhere on disk; - is stdin"
    )
    parser.add_argument("--subject", required=True, metavar="NAME", help="what the research is about")
    parser.add_argument(
        "--claims", metavar="FILE.json", help="what the one source claims, each with its quote"
    )
    add_write_flags(parser)


def _research(args: Namespace) -> Reply:
    claims = parse_claims(read_text(args.claims), args.claims) if args.claims else None
    report = ingest(
        layout_of(args), [Path(name) for name in args.files], args.subject, claims, actor=args.actor
    )
    return Reply(report, sync_text(report, check=False))


SUBCOMMANDS = {
    "data": Command(
        _data,
        _data_flags,
        SyncReport,
        "okf capture data --dialect postgres",
        "read tables, columns and their lineage from SQL and dbt",
    ),
    "research": Command(
        _research,
        _research_flags,
        SyncReport,
        "okf capture research survey.md --subject Caching --claims claims.json",
        "archive a source, with its claims and their quotes",
    ),
}
