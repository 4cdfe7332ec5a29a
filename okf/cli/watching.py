"""`watch`."""

import io
import os
import signal
import sys
import threading
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from contextlib import chdir, redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from okf.bundle.parallel import may_spawn
from okf.bundle.watcher_client import HAS_SOCKETS, TERMINAL_VARIABLES
from okf.cli.command import Command, Reply
from okf.cli.dispatch import run
from okf.cli.opening import layout_of
from okf.errors import InputError

if TYPE_CHECKING:
    from okf.hosts.watcher.server import Read


class _Captured(io.StringIO):
    on_terminal = False

    def isatty(self) -> bool:
        return self.on_terminal


def _flags(parser: ArgumentParser) -> None:
    either = parser.add_mutually_exclusive_group()
    either.add_argument("--sync", action="store_true", help="also keep the code layer current")
    either.add_argument(
        "--attached", action="store_true", help="wait for a bundle if there is none; stop when stdin closes"
    )


def _watch(args: Namespace) -> Reply:
    from okf.hosts.watcher.in_step import keep_in_step

    say = _speaker()
    if args.attached:
        bundle = args.bundle and Path(args.bundle).expanduser().absolute()  # a read changes the folder
        threading.Thread(target=_stop_with_stdin, daemon=True).start()
    else:
        layout = layout_of(args)
        bundle = layout.root
        os.chdir(layout.repository)
        for name in ("OKF_BUNDLE", "SECOND_BRAIN_ROOT"):  # what it starts must find this bundle
            os.environ.pop(name, None)
    if not HAS_SOCKETS:
        if not args.sync:
            raise InputError("cannot-watch", "the watcher needs Unix sockets. Reads work without it")
        keep_in_step(bundle, say)
    from okf.hosts.watcher.watch import watch

    if args.sync:
        threading.Thread(target=keep_in_step, args=(bundle, _speaker()), daemon=True).start()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    watch(bundle, _run_read, say)


def _speaker() -> Callable[[str], None]:
    """Says each thing once in a row, on the real stderr even while a read has taken that over."""
    last = ""

    def say(message: str) -> None:
        nonlocal last
        if message != last:
            with suppress(OSError):
                # Python aborts if it exits while another thread holds the lock of `sys.stderr`.
                os.write(2, f"{message}\n".encode(errors="replace"))
        last = message

    return say


def _stop_with_stdin() -> None:
    while os.read(0, 4096):
        pass
    os.kill(os.getpid(), signal.SIGTERM)


def _run_read(read: "Read") -> tuple[int, bytes, bytes]:
    may_spawn.set(True)
    os.environ.update({name: read.terminal[name] for name in TERMINAL_VARIABLES})
    output, warnings = _Captured(), _Captured()
    output.on_terminal = read.on_terminal
    with chdir(read.folder), redirect_stdout(output), redirect_stderr(warnings):
        status = run(read.arguments)
    return status, output.getvalue().encode(errors="replace"), warnings.getvalue().encode(errors="replace")


COMMANDS = {"watch": Command(_watch, _flags, None, "okf watch --sync")}
