"""`session open`, `close`, `list` and `abort`."""

import shlex
from argparse import ArgumentParser, Namespace

from okf.cli.command import Command, Reply
from okf.cli.opening import layout_of
from okf.cli.terminal import inert, paint, plural
from okf.write.sessions.closing import Closed, close_session
from okf.write.sessions.opening import Session, Sessions, abort_session, list_sessions, open_session


def _open_flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--actor", metavar="NAME", help="who writes in it; a person's name starts with human:"
    )
    parser.add_argument("--base", metavar="REF", help="start here, not at the remote's default branch")


def _open(args: Namespace) -> Reply:
    session = open_session(layout_of(args), args.actor, base=args.base)
    lines = [
        f"Opened session {session.id} for {session.actor}, on {session.branch}.",
        "Write in its worktree, then close it:",
        "  " + paint(f"cd {shlex.quote(session.worktree)}", "bold"),
        "  " + paint(f"okf session close {session.id}", "bold"),
    ]
    return Reply(session, lines)


def _close_flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "id", nargs="?", metavar="ID", help="default: the one you are in, or the only open one"
    )
    parser.add_argument(
        "--merge", action="store_true", help="also merge it, if it is valid and overlaps nothing"
    )


def _close(args: Namespace) -> Reply:
    layout = layout_of(args)
    closed = close_session(layout, args.id, merge=args.merge)
    lines = [
        f"{closed.branch}: {closed.note}",
        *([inert(closed.pull_request)] if closed.pull_request else []),
    ]
    if not layout.root.exists():
        home = next(folder for folder in layout.root.parents if (folder / ".git").exists())
        lines.append(f"Its worktree is gone: cd {shlex.quote(str(home))}")
    return Reply(closed, lines)


def _list(args: Namespace) -> Reply:
    found = list_sessions(layout_of(args))
    lines = [
        f"{paint(each.id, 'bold')}  {each.actor}  {plural(each.changed, 'file')} changed  "
        + inert(each.pull_request or each.worktree)
        for each in found.sessions
    ]
    return Reply(found, lines or ["No session is open."])


def _abort_flags(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="as `okf session list` gives it")
    parser.add_argument("--force", action="store_true", help="even if it has work that is not pushed")


def _abort(args: Namespace) -> Reply:
    session = abort_session(layout_of(args), args.id, force=args.force)
    left = f" Close {inert(session.pull_request)} if it is still open." if session.pull_request else ""
    return Reply(session, [f"Dropped session {session.id}. Whatever it pushed stays on the remote.{left}"])


COMMANDS = {
    "session": {
        "open": Command(
            _open,
            _open_flags,
            Session,
            "okf session open --actor planner/1.0",
            "make a worktree on a new branch",
        ),
        "close": Command(
            _close,
            _close_flags,
            Closed,
            "okf session close --merge",
            "check, commit, push, and open a pull request",
        ),
        "list": Command(_list, lambda _: None, Sessions, "okf session list", "list the open sessions"),
        "abort": Command(
            _abort,
            _abort_flags,
            Session,
            "okf session abort 19b5a2c41f0d3e8a7b1",
            "drop a session and its branch",
        ),
    }
}
