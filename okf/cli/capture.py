"""`capture` and its subcommands."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from datetime import date
from functools import partial
from pathlib import Path

from okf.bundle.layout import Layout
from okf.capture import adr, agents, data, docs, meeting, pr, tickets
from okf.capture.given import Given, place_of
from okf.capture.inputs import MAX_INPUT_BYTES, Inputs
from okf.capture.producer import Gathered
from okf.capture.research import parse_claims
from okf.cli.command import Command, Reply, add_write_flags, read_text
from okf.cli.opening import layout_of
from okf.cli.terminal import plural
from okf.cli.upkeep import sync_text
from okf.errors import InputError
from okf.write.capturing import capture
from okf.write.research import ingest
from okf.write.sync import SyncReport


def _run(args: Namespace, gather: Callable[[Inputs], Gathered]) -> Reply:
    report = capture(layout_of(args), gather, actor=args.actor)
    if not (report.written or report.removed or report.unchanged or report.files.skipped):
        read = f" in {plural(report.files.parsed, 'file')}" * bool(report.files.parsed)
        return Reply(report, [f"Found nothing to capture{read}. See `{args.parser.prog} --help`"])
    return Reply(report, sync_text(report, check=False))


def _given(layout: Layout, name: str) -> Given:
    if name != "-" and Path(name).stat().st_size > MAX_INPUT_BYTES:
        raise InputError("too-large", f"{name} is larger than {MAX_INPUT_BYTES >> 20} MiB. Split it")
    place = place_of(layout, name)
    source = place or ("stdin" if name == "-" else Path(name).name)
    return Given(source, read_text(name).replace("\r", "\n"), is_inside=place is not None)


def _from_files(
    args: Namespace,
    gather: Callable[[Inputs, list[Given]], Gathered],
    read: Callable[[Layout, str], Given] = _given,
) -> Reply:
    """One bad file among several is skipped. If none can be used, that is an error."""

    def usable(inputs: Inputs) -> Gathered:
        files, faults = [], {}
        for name in args.files:
            try:
                files.append(read(inputs.layout, name))
            except (InputError, OSError) as error:
                if len(args.files) == 1:
                    raise
                faults[name] = getattr(error, "strerror", None) or str(error)
        gathered = gather(inputs, files)
        for name, cause in faults.items():
            gathered.harvest.skip(name, cause)
        if not gathered.harvest.parsed:
            causes = {each.path: f"{each.path}: {each.reason}" for each in gathered.harvest.skipped}
            raise InputError("unusable-input", "\n".join(causes.values()))
        return gathered

    return _run(args, usable)


def _adr_flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folders",
        nargs="*",
        metavar="DIR",
        help="default: `capture.adr`, else folders named adr or decisions",
    )
    add_write_flags(parser)


def _adr(args: Namespace) -> Reply:
    return _run(args, lambda inputs: adr.gather(inputs, [_folder(inputs, n) for n in args.folders]))


def _folder(inputs: Inputs, name: str) -> str:
    place = place_of(inputs.layout, name)
    if place is None:
        raise InputError("outside-repository", f"{name} is outside the repository. Copy the records into it")
    if not Path(name).exists():
        raise InputError("no-such-folder", f"{name} does not exist")
    if f"{place}/".startswith(f"{inputs.layout.prefix}/"):
        raise InputError("inside-bundle", f"{name} is in the bundle, so its pages are concepts already")
    return place


def _pr_flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="+", metavar="NUMBER|FILE", help="a number on the forge, or a JSON file; - is stdin"
    )
    add_write_flags(parser)


def _pr(args: Namespace) -> Reply:
    return _from_files(args, pr.gather, _pull)


def _pull(layout: Layout, name: str) -> Given:
    if not name.lstrip("#!").isdecimal():
        return _given(layout, name)
    from okf.write.pulls import pull_from_forge

    return pull_from_forge(layout, int(name.lstrip("#!")))


def _file_flags(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="from anywhere on disk; - is stdin")
    parser.add_argument("--dates", choices=("dmy", "mdy"), help="how to read a date such as 01/02/2030")
    add_write_flags(parser)


def _day(text: str) -> str:
    try:
        return date.fromisoformat(text).isoformat()
    except ValueError:
        raise ArgumentTypeError(f"expected a date such as 2030-01-31, not {text!r}") from None


def _meeting_flags(parser: ArgumentParser) -> None:
    _file_flags(parser)
    parser.add_argument("--date", type=_day, metavar="YYYY-MM-DD", help="when it took place")


def _meeting(args: Namespace) -> Reply:
    return _from_files(
        args, lambda i, files: meeting.gather(i, files, date=args.date or "", order=args.dates)
    )


def _tickets(args: Namespace) -> Reply:
    return _from_files(args, lambda inputs, files: tickets.gather(inputs, files, args.dates))


def _docs(args: Namespace) -> Reply:
    return _run(args, docs.gather)


def _agents(args: Namespace) -> Reply:
    return _run(args, agents.gather)


def _architecture(args: Namespace) -> Reply:
    from okf.capture.architecture import gather

    return _run(args, gather)


def _data_flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--dialect", metavar="NAME", help="a dialect of sqlglot, such as postgres, bigquery or tsql"
    )
    add_write_flags(parser)


def _data(args: Namespace) -> Reply:
    return _run(args, partial(data.gather, dialect=args.dialect))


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


def _command(
    run: Callable[[Namespace], Reply], flags: Callable[[ArgumentParser], None], example: str, summary: str
) -> Command:
    return Command(run, flags, SyncReport, f"okf capture {example}", summary)


COMMANDS = {
    "capture": {
        "adr": _command(_adr, _adr_flags, "adr docs/adr", "read decision records, and what each supersedes"),
        "pr": _command(_pr, _pr_flags, "pr 128", "tie a pull request to the symbols that it touched"),
        "meeting": _command(
            _meeting, _meeting_flags, "meeting notes/2030-01-31.md", "read a meeting's decisions and actions"
        ),
        "tickets": _command(
            _tickets, _file_flags, "tickets export.csv", "read a tracker's JSON or CSV export"
        ),
        "docs": _command(_docs, add_write_flags, "docs", "tie Markdown pages to the code that they name"),
        "agents": _command(
            _agents, add_write_flags, "agents", "read agents, skills, MCP servers and LangGraph graphs"
        ),
        "architecture": _command(
            _architecture,
            add_write_flags,
            "architecture",
            "read packages, containers, infrastructure, APIs, pipelines and owners",
        ),
        "data": _command(
            _data,
            _data_flags,
            "data --dialect postgres",
            "read tables, columns and their lineage from SQL and dbt",
        ),
        "research": _command(
            _research,
            _research_flags,
            "research survey.md --subject Caching --claims claims.json",
            "archive a source, with its claims and their quotes",
        ),
    }
}
