"""What a command is, and the flags and helpers that commands share."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from okf.bundle.layout import Layout, find_layout
from okf.cli.terminal import plural, warn
from okf.errors import InputError
from okf.query.federation.workspace import default_workspace, own_workspace
from okf.query.view import BundleView, ReadOptions, View, open_view

# The commands whose answers can span repositories.
_SPANNING = frozenset(("search", "show", "links", "pack", "impact", "context"))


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


def add_read_flags(parser: ArgumentParser, *, fts: bool = False) -> None:
    engines = ("auto", "index", "rg", "scan", *["fts"] * fts)
    parser.add_argument(
        "--engine", choices=engines, help="how to find candidates" + "; fts ranks by bm25" * fts
    )
    parser.add_argument(
        "--require-fresh", action="store_true", help="refuse unless the code layer is current"
    )
    parser.add_argument(
        "--only", action="append", default=[], metavar="GLOB", help="confine the answer to paths"
    )
    parser.add_argument("--session", metavar="ID", help="lay this session's changes over the shared truth")
    parser.set_defaults(workspace="", store=None)
    if parser.prog.removeprefix("okf ") in _SPANNING:
        parser.add_argument(
            "--workspace", default=None, metavar="FILE", help="span the repositories that this file names"
        )
        parser.add_argument("--store", metavar="URL", help="read a graph store instead of the files")


def read_options(args: Namespace) -> ReadOptions:
    return ReadOptions(engine=args.engine, require_fresh=args.require_fresh, only=tuple(args.only))


def layout_of(args: Namespace) -> Layout:
    layout = find_layout(args.bundle)
    for warning in layout.config.warnings:
        warn(warning)
    return layout


def checkout_of(args: Namespace) -> Layout:
    """The bundle, or its copy in the worktree of the session that `--session` names."""
    if not args.session:
        return layout_of(args)
    from okf.write.sessions.opening import session_layout

    return session_layout(layout_of(args), args.session)


def opened(args: Namespace) -> AbstractContextManager[BundleView]:
    if args.workspace or args.store:
        raise InputError("usage", "this reads one checkout, so it takes neither --workspace nor --store")
    if not args.session:
        return open_view(layout_of(args), read_options(args))
    from okf.write.sessions.overlay import open_session_view

    return open_session_view(layout_of(args), args.session, read_options(args))


@contextmanager
def reading_bundle(args: Namespace, *, live: bool = False) -> Iterator[BundleView]:
    """The bundle on disk, for a command with the read flags. Warns of what the answer may lack.

    A `live` command reads the source itself, so a stale layer costs it nothing.
    """
    with opened(args) as view:
        yield view
        if view.freshness == "stale" and not live:
            warn("the code layer is stale, so this answer may miss recent edits. Run `okf sync`")
        _warn_of_unreadable(view)


def _warn_of_unreadable(view: View) -> None:
    if unreadable := view.unreadable():
        warn(f"{plural(len(unreadable), 'file')} cannot be read ({min(unreadable)}). Run `okf validate`")


@contextmanager
def reading(args: Namespace, *, live: bool = False) -> Iterator[View]:
    """Whatever graph the flags name, for a command that needs no more than a `View`."""
    spanning = _spanning(args)
    with spanning or reading_bundle(args, live=live) as view:
        yield view
        if spanning:
            for note in view.provenance.notes():
                warn(note)
            _warn_of_unreadable(view)


def _spanning(args: Namespace) -> AbstractContextManager[View] | None:
    """The store or the workspace that is to be read instead of the one bundle."""
    if sum(map(bool, (args.workspace, args.store, args.session))) > 1:
        raise InputError("usage", "give only one of --workspace, --store and --session")
    if args.store:
        return _store(args)
    wants_one_bundle = args.workspace == "" or args.session or args.bundle or args.engine == "fts"
    if not args.workspace and (wants_one_bundle or not own_workspace()):
        return None
    from okf.query.federation.view import open_workspace

    here = _layout_if_any(args)
    file = Path(args.workspace).expanduser() if args.workspace else default_workspace(here)
    return open_workspace(file, here, read_options(args)) if file else None


def _store(args: Namespace) -> AbstractContextManager[View]:
    from okf.stores.view import open_store_view

    return open_store_view(args.store, _layout_if_any(args), read_options(args))


def _layout_if_any(args: Namespace) -> Layout | None:
    try:
        return find_layout(args.bundle)
    except InputError as error:
        if args.bundle or error.code != "no-bundle":
            raise
        return None


def read_text(name: str) -> str:
    """A file argument, where `-` is stdin."""
    data = sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes()
    try:
        return data.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError as error:
        raise InputError(
            "not-utf8", f"{name}: not UTF-8 text (byte {error.start}). Save it as UTF-8"
        ) from None
