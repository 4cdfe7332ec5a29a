"""What a command is, and the arguments that commands share."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, get_args

from okf.bundle.settings import Engine
from okf.errors import InputError
from okf.query.view import ReadEngine

REF_HELP = "a concept id, a source path, path::Name, path:LINE, a dotted name or a title"


class Reply(NamedTuple):
    """`result` is printed with `--json`, and the lines of `text` without it."""

    result: Any
    text: Iterable[str]
    status: int = 0


class Command(NamedTuple):
    run: Callable[[Namespace], Reply]
    configure: Callable[[ArgumentParser], None]
    result: Any  # the type of `Reply.result`, from which its schema is made; None if it prints no JSON
    example: str
    summary: str = ""  # for a subcommand; a command has its own in the table


# A command such as `session` is a mapping of its subcommands.
Entry = Command | Mapping[str, Command]


def at_least(minimum: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if not text.isdecimal() or int(text) < minimum:
            raise ArgumentTypeError(f"expected a whole number from {minimum} up, not {text!r}")
        return int(text)

    return whole_number


def add_read_flags(
    parser: ArgumentParser, *, fts: bool = False, spanning: bool = False, session: bool = True
) -> None:
    """`spanning` is for a command whose answer can span repositories."""
    engines = get_args(ReadEngine if fts else Engine)
    parser.add_argument(
        "--engine", choices=engines, help="how to find candidates" + "; fts ranks by bm25" * fts
    )
    parser.add_argument(
        "--require-fresh", action="store_true", help="refuse unless the code layer is current"
    )
    parser.add_argument(
        "--only", action="append", default=[], metavar="GLOB", help="confine the answer to paths"
    )
    if session:
        parser.add_argument("--session", metavar="ID", help="lay a session's changes over the shared truth")
    parser.set_defaults(workspace="", store=None)
    if spanning:
        parser.add_argument(
            "--workspace", default=None, metavar="FILE", help="span the repositories that this file names"
        )
        parser.add_argument("--store", metavar="URL", help="read a graph store instead of the files")


def add_write_flags(parser: ArgumentParser, *, force: str = "") -> None:
    parser.add_argument("--actor", metavar="NAME", help="who writes; a person's name starts with human:")
    if force:
        parser.add_argument("--force", action="store_true", help=force)


def read_text(name: str) -> str:
    """A file argument, where `-` is stdin."""
    data = sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes()
    try:
        return data.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError as error:
        raise InputError(
            "not-utf8", f"{name}: not UTF-8 text (byte {error.start}). Save it as UTF-8"
        ) from None
