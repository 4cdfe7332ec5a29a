"""From arguments to a command, and the one boundary that turns errors into messages and exit codes."""

import io
import json
import os
import sys
from argparse import HelpFormatter, RawDescriptionHelpFormatter
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from okf.cli.table import COMMANDS, GROUPS
from okf.cli.usage import Parser, unknown_command
from okf.errors import InputError, OkfError
from okf.version import VERSION

if TYPE_CHECKING:
    from okf.cli.command import Command, Entry


def run_as_program(arguments: Sequence[str]) -> int:
    from okf.bundle.parallel import may_spawn

    if not arguments and "_ARGCOMPLETE" in os.environ:
        from okf.cli.completion import complete

        complete()
    may_spawn.set(True)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    return run(arguments)


def run(arguments: Sequence[str]) -> int:
    try:
        status = _dispatch(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        if os.environ.get("OKF_DEBUG") and not isinstance(error, OkfError | OSError):
            raise
        return _report(_explained(error), as_json="--json" in arguments)
    return status


def _explained(error: Exception) -> OkfError:
    import sqlite3

    if isinstance(error, OkfError):
        return error
    if isinstance(error, FileNotFoundError) and not _has_working_folder():
        return InputError("io-error", "the folder that you are in has been removed. `cd` to another")
    if isinstance(error, OSError):
        return InputError("io-error", f"{error.filename}: {error.strerror}" if error.filename else str(error))
    if isinstance(error, sqlite3.OperationalError):
        return InputError("io-error", f"the bundle's cache cannot be written: {error}")
    return InputError(
        "internal", f"internal error: {error!r}. Set OKF_DEBUG=1 to see where, and please report it"
    )


def _has_working_folder() -> bool:
    try:
        return bool(os.getcwd())
    except FileNotFoundError:
        return False


def _report(error: OkfError, *, as_json: bool) -> int:
    if as_json:
        candidates = {"candidates": error.candidates} if error.candidates else {}
        print(json.dumps({"error": {"code": error.code, "message": error.message, **candidates}}))
    else:
        print(f"okf: {error}", file=sys.stderr)
    return error.exit_status


def _dispatch(arguments: Sequence[str]) -> int:
    if len(arguments) > 1 and arguments[0] == "help":
        arguments = [*arguments[1:], "--help"]
    name = arguments[0] if arguments else "--help"
    if name in ("--version", "-V", "--help", "-h", "help"):
        print(f"okf {VERSION}" if name in ("--version", "-V") else overview())
        return 0
    if name not in COMMANDS:
        raise unknown_command(name, COMMANDS)
    from okf.cli.terminal import showing_progress
    from okf.query.results import json_pieces, to_json

    args = parser_for(name).parse_line(arguments[1:])
    with showing_progress(also_in_logs=name == "init"):
        reply = args.run_command(args)
    if not args.json or reply.result is None:
        sys.stdout.writelines(line.removesuffix("\n") + "\n" for line in reply.text)
    elif sys.stdout.isatty():
        print(json.dumps(to_json(reply.result), ensure_ascii=False, indent=2))
    else:
        sys.stdout.writelines(json_pieces(reply.result))
        print()
    return int(reply.status)


def entry_for(name: str) -> "Entry":
    entry: Entry = import_module(f"okf.cli.{COMMANDS[name][0]}").COMMANDS[name]
    return entry


def parser_for(name: str) -> Parser:
    from okf.cli.command import Command

    entry = entry_for(name)
    unmeasured = partial(HelpFormatter, width=80)  # to measure the terminal for each flag would load shutil
    parser = Parser(f"okf {name}", description=_sentence(COMMANDS[name][1]), formatter_class=unmeasured)
    if isinstance(entry, Command):
        return _configured(parser, entry)
    inner = parser.add_subparsers(title="commands", required=True, metavar="COMMAND", dest="subcommand")
    for word, command in entry.items():
        _configured(
            inner.add_parser(word, help=command.summary, description=_sentence(command.summary)), command
        )
    return _with_examples(parser, [command.example for command in entry.values()])


def _configured(parser: Parser, command: "Command") -> Parser:
    command.configure(parser)
    parser.add_argument("--bundle", metavar="DIR", help="the bundle (default: the nearest one)")
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.set_defaults(run_command=command.run, parser=parser)
    return _with_examples(parser, [command.example])


def _with_examples(parser: Parser, examples: Sequence[str]) -> Parser:
    parser.formatter_class = RawDescriptionHelpFormatter
    parser.allow_abbrev = False  # a flag that is added later must not break a script
    parser.epilog = "\n  ".join(["example:", *"\n".join(examples).split("\n")])
    return parser


def _sentence(summary: str) -> str:
    return f"{summary[:1].upper()}{summary[1:]}."


def overview() -> str:
    lines = [
        "usage: okf COMMAND [--bundle DIR] [--json] ...",
        "",
        "Decisions and code as one graph of Markdown files.",
    ]
    for title, commands in GROUPS.items():
        lines += ["", f"{title}:", *(f"  {name:<12}{summary}" for name, _, summary in commands)]
    return "\n".join(
        [*lines, "", "Start with `okf init`. `okf COMMAND --help` gives the flags and an example."]
    )
