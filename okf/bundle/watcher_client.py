"""Asking a bundle's watcher. Any doubt gives None, and the caller then does the work itself.

It imports next to nothing, since it runs before the rest of okf loads.
"""

from __future__ import annotations

import marshal
import os
import stat
import sys
import time
from zlib import adler32, crc32

from okf.version import VERSION

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

HAS_SOCKETS = os.name == "posix"
PATIENCE_SECONDS = 0.5
STILL_WORKING = b"."  # what a watcher sends, well within the caller's patience, until its answer follows
ANSWER = b"="

_PROGRAM = VERSION, __file__, os.stat(__file__).st_mtime_ns, sys.prefix, sys.version
_SHUNNED_SECONDS = 5.0
# The variables that decide which files Git lists, and those that decide what a read says.
_FOR_GIT = ("GIT_CEILING", "GIT_CONFIG", "XDG_CONFIG_HOME")
_FOR_READS = ("OKF_", "SECOND_BRAIN_", "TZ")
_FOR_WRITES = ("OKF_ACTOR", "SECOND_BRAIN_IDENTITY")
TERMINAL_VARIABLES = ("NO_COLOR", "TERM")

# The watcher runs only what needs no stdin, no network and no file of the caller's, and writes none.
_READS = ("search", "show", "links", "pack", "impact", "context", "tests", "why")
_FLAGS = frozenset(
    ("--json", "--only", "--require-fresh", "--limit", "--type", "--tag", "--in", "--out", "--rel")
) | {"--tiny", "--hops", "--max-nodes", "--max-tokens", "--depth", "--diff"}

_silent_since: dict[str, float] = {}


def _user() -> int:
    return os.getuid()  # type: ignore[attr-defined, no-any-return, unused-ignore]


def socket_folder() -> str:
    """Not from the environment: an MCP host passes little of it on, and a socket's path must be short."""
    return f"/tmp/okf-{_user()}"


def socket_path(root: str) -> str:
    name = os.fsencode(root)
    return f"{socket_folder()}/{crc32(name):08x}{adler32(name):08x}"


def is_private(folder: str) -> bool:
    found = os.lstat(folder)
    return stat.S_ISDIR(found.st_mode) and found.st_uid == _user() and not found.st_mode & 0o077


def is_wanted() -> bool:
    return HAS_SOCKETS and os.environ.get("OKF_WATCHER") != "off"


def identity(root: str) -> tuple[Any, ...]:
    """What a caller and a watcher must agree on before one may look at the disk for the other."""
    folder = os.stat(root)
    return _PROGRAM, root, folder.st_dev, folder.st_ino, os.environ.get("HOME"), _variables(_FOR_GIT)


def read_variables() -> list[tuple[str, str]]:
    return [variable for variable in _variables(_FOR_READS) if variable[0] not in _FOR_WRITES]


def _variables(starts: tuple[str, ...]) -> list[tuple[str, str]]:
    return sorted((name, os.environ[name]) for name in os.environ if name.startswith(starts))


def is_plain_read(arguments: list[str]) -> bool:
    flags = {word.partition("=")[0] for word in arguments if word.startswith("-")}
    return bool(arguments) and arguments[0] in _READS and flags <= _FLAGS


def hand_over(root: str, arguments: list[str]) -> tuple[int, bytes, bytes] | None:
    """The exit status, stdout and stderr of a command that the watcher has run in this one's place."""
    if not is_plain_read(arguments):
        return None
    terminal = {name: os.environ.get(name, "") for name in TERMINAL_VARIABLES}
    ran: tuple[int, bytes, bytes] | None = ask(
        root, "read", read_variables(), arguments, os.getcwd(), os.isatty(1), terminal
    )
    return ran


def is_watched(root: str) -> bool:
    return bool(ask(root, "ready"))


def ask(root: str, *question: Any) -> Any:
    if not is_wanted() or time.monotonic() < _silent_since.get(root, -_SHUNNED_SECONDS) + _SHUNNED_SECONDS:
        return None
    try:
        if not (is_private(socket_folder()) and os.path.exists(path := socket_path(root))):
            return None
        reply = _exchange(path, marshal.dumps((identity(root), *question))).lstrip(STILL_WORKING)
        return marshal.loads(reply[1:]) if reply.startswith(ANSWER) else None
    except TimeoutError:
        _silent_since[root] = time.monotonic()
    except (OSError, EOFError, ValueError):  # it is dead, or died while it answered
        pass
    return None


def _exchange(path: str, request: bytes) -> bytes:
    import _socket  # `socket` takes longer to load than an answer takes to come

    line = _socket.socket(_socket.AF_UNIX)  # type: ignore[attr-defined, unused-ignore]
    try:
        line.settimeout(PATIENCE_SECONDS)
        line.connect(path)
        line.sendall(request)
        line.shutdown(_socket.SHUT_WR)
        return b"".join(iter(lambda: line.recv(1 << 18), b""))
    finally:
        line.close()
