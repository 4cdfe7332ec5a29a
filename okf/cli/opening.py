"""Opening the bundle, session, workspace or store that a command's flags name."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from okf.bundle.layout import Layout, find_layout, layout_if_any
from okf.cli.terminal import plural, warn
from okf.errors import InputError
from okf.query.federation.workspace import default_workspace, own_workspace
from okf.query.view import BundleView, ReadOptions, View, open_view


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
    if args.store is not None:
        from okf.stores.view import open_store_view

        return open_store_view(args.store, layout_if_any(args.bundle), read_options(args))
    wants_one_bundle = args.workspace == "" or args.session or args.bundle or args.engine == "fts"
    if not args.workspace and (wants_one_bundle or not own_workspace()):
        return None
    from okf.query.federation.view import open_workspace

    here = layout_if_any(args.bundle)
    file = Path(args.workspace).expanduser() if args.workspace else default_workspace(here)
    return open_workspace(file, here, read_options(args)) if file else None
