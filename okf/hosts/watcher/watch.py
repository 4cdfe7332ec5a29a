"""A watcher's life: wait for its turn, serve, and start afresh whenever it may have missed something."""

import fcntl
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NoReturn

import okf
from okf.bundle.cache import cache_file
from okf.bundle.git import GitError
from okf.bundle.layout import Layout, find_layout
from okf.bundle.watcher_client import socket_path
from okf.errors import InputError
from okf.hosts.watcher.events import Events
from okf.hosts.watcher.mirror import Mirror
from okf.hosts.watcher.server import RunRead, serving

_RETRY_SECONDS = 1.0
_REST_PER_TRY = 20  # this bounds the share of a core that goes on starts that fail
# On these, another machine or the host of a container can change a file, and no event says so.
_SHARED = (
    *("nfs", "cifs", "smb", "afs", "ceph", "lustre", "gpfs", "beegfs", "gfs2", "ocfs2", "fuse."),
    *("9p", "drvfs", "virtiofs", "vboxsf", "prl_fs", "fakeowner"),
)


def watch(bundle: str | Path | None, run_read: RunRead, say: Callable[[str], None]) -> NoReturn:
    is_outdated = _change_of_program()
    while not is_outdated():
        layout, began = _awaited(bundle, say), time.process_time()
        try:
            with _turn(layout, say), _mirror(layout) as mirror, serving(mirror, run_read, is_outdated):
                say(f"Watching {layout.repository}.")
                mirror.follow(socket_path(str(layout.root)))
        except (GitError, OSError) as error:  # the bundle may go, the disk fill or Git's files break
            say(f"Waiting: {error}")
            time.sleep(_RETRY_SECONDS + _REST_PER_TRY * (time.process_time() - began))
    raise InputError("cannot-watch", "the program has changed since this watcher started. Start it again")


@contextmanager
def _mirror(layout: Layout) -> Iterator[Mirror]:
    _refuse_shared_disk(layout.repository)
    cache_file(layout, "")
    with closing(Events(layout)) as events:
        events.flush(0)  # raises where no marker can be made, as every answer would
        yield Mirror(layout, events)


def _awaited(bundle: str | Path | None, say: Callable[[str], None]) -> Layout:
    """A checkout can take the bundle away for a while, and a merge can break okf.toml."""
    while True:
        try:
            return find_layout(bundle)
        except InputError as error:
            say(f"Waiting: {error.message}")
        time.sleep(_RETRY_SECONDS)


@contextmanager
def _turn(layout: Layout, say: Callable[[str], None]) -> Iterator[None]:
    """One watcher to a bundle. The lock is on its folder, and dies with the process."""
    folder = os.open(layout.root, os.O_RDONLY)
    try:
        try:
            fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)  # type: ignore[attr-defined, unused-ignore]
        except BlockingIOError:
            say("Another okf is watching this bundle. Standing by to take over.")
            fcntl.flock(folder, fcntl.LOCK_EX)  # type: ignore[attr-defined, unused-ignore]
        yield
    finally:
        os.close(folder)


def _refuse_shared_disk(repository: Path) -> None:
    mounts = Path("/proc/self/mounts")
    table = os.fsdecode(mounts.read_bytes()) if mounts.exists() else ""
    for place, kind in file_systems_of(repository, table).items():
        if kind.startswith(_SHARED):
            message = f"{place} is on a shared file system ({kind}), which does not report every change"
            raise InputError("cannot-watch", f"{message}. Reads work without a watcher")


def file_systems_of(path: Path, mounts: str) -> dict[Path, str]:
    """The type of the one that holds a folder and of those mounted in it, by a table in the form of fstab."""
    kinds = {
        Path(re.sub(r"\\([0-7]{3})", lambda octal: chr(int(octal[1], 8)), place)): kind
        for _, place, kind, *_ in (line.split(" ") for line in mounts.split("\n") if line)
    }
    around = next((kinds[folder] for folder in (path, *path.parents) if folder in kinds), "")
    return {path: around} | {place: kind for place, kind in kinds.items() if path in place.parents}


def _change_of_program() -> Callable[[], bool]:
    """After an upgrade, this process would still answer as the old okf."""
    files = [str(file) for file in Path(okf.__file__).parent.rglob("*.py")]

    def written() -> list[int]:
        try:
            return [os.stat(file).st_mtime_ns for file in files]
        except OSError:
            return []

    at_start = written()
    return lambda: written() != at_start
