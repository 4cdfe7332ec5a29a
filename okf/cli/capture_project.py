"""`capture adr`, `pr`, `meeting`, `tickets`, `docs` and `agents`."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from datetime import date
from pathlib import Path

from okf.bundle.layout import Layout
from okf.capture import adr, agents, docs, meeting, pr, tickets
from okf.capture.given import Given, place_of
from okf.capture.inputs import MAX_INPUT_BYTES, Inputs
from okf.capture.producer import Gathered
from okf.cli.authoring import add_write_flags
from okf.cli.capturing import run_capture
from okf.cli.command import Command, Reply, read_text
from okf.errors import InputError
from okf.write.sync import SyncReport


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

    return run_capture(args, usable)


def _adr_flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folders",
        nargs="*",
        metavar="DIR",
        help="default: `capture.adr`, else folders named adr or decisions",
    )
    add_write_flags(parser)


def _adr(args: Namespace) -> Reply:
    return run_capture(args, lambda inputs: adr.gather(inputs, [_folder(inputs, n) for n in args.folders]))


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
    return run_capture(args, docs.gather)


def _agents(args: Namespace) -> Reply:
    return run_capture(args, agents.gather)


SUBCOMMANDS = {
    name: Command(run, flags, SyncReport, f"okf capture {name} {example}".strip(), summary)
    for name, run, flags, example, summary in (
        ("adr", _adr, _adr_flags, "docs/adr", "read decision records, and what each supersedes"),
        ("pr", _pr, _pr_flags, "128", "tie a pull request to the symbols that it touched"),
        (
            "meeting",
            _meeting,
            _meeting_flags,
            "notes/2030-01-31.md",
            "read a meeting's decisions and actions",
        ),
        ("tickets", _tickets, _file_flags, "export.csv", "read a tracker's JSON or CSV export"),
        ("docs", _docs, add_write_flags, "", "tie Markdown pages to the code that they name"),
        ("agents", _agents, add_write_flags, "", "read agents, skills, MCP servers and LangGraph graphs"),
    )
}
