"""Sweeping a bundle on another core while the command's modules are still being imported.

The bundle's place is only a guess at this point. A sweep of the wrong folder is simply not used.
"""

from __future__ import annotations

import marshal
import os
import sys

from okf.bundle.sweeper import Signatures, Sweeper, is_within

_started: dict[tuple[str, str], tuple[int, int]] = {}  # by bundle and repository: the process and its pipe


def guess_bundle() -> tuple[str, str] | None:
    """The bundle and the repository that the nearest okf.toml names, if it is written the usual way."""
    if "OKF_BUNDLE" in os.environ or "SECOND_BRAIN_ROOT" in os.environ:
        return None
    try:
        folder = os.getcwd()
        while not os.path.isfile(config := os.path.join(folder, "okf.toml")):
            if os.path.exists(os.path.join(folder, ".git")) or folder == os.path.dirname(folder):
                return None
            folder = os.path.dirname(folder)
        with open(config, "rb") as file:
            name = file.read(4096).partition(b'bundle = "')[2].partition(b'"')[0]
        root = os.path.realpath(os.path.join(folder, os.fsdecode(name) or "knowledge"))
    except (OSError, ValueError):
        return None
    return (root, folder) if is_within(root, folder) else None


def start_sweep(root: str, repository: str) -> None:
    if sys.platform == "win32" or not hasattr(os, "fork"):
        return
    reading, writing = os.pipe()
    try:
        process = os.fork()
    except OSError:
        return
    if process:
        os.close(writing)
        _started[root, repository] = process, reading
        return
    try:
        for descriptor in (reading, 0, 1, 2):
            os.close(descriptor)
        sweeper = Sweeper(root, repository)
        sweeper.sweep()
        with open(writing, "wb") as pipe:
            pipe.write(marshal.dumps((sweeper.folders, sweeper.passed_over)))
    finally:
        os._exit(0)


def is_sweeping() -> bool:
    return bool(_started)


def take_sweep(root: str, repository: str) -> tuple[dict[str, Signatures], dict[str, str]] | None:
    """The folders and the files passed over, once, if a sweep of this bundle was started and has worked."""
    if sys.platform == "win32" or (root, repository) not in _started:
        return None
    process, reading = _started.pop((root, repository))
    with open(reading, "rb") as pipe:
        data = pipe.read()
    os.waitpid(process, os.WNOHANG)
    try:
        swept: tuple[dict[str, Signatures], dict[str, str]] = marshal.loads(data)
    except (EOFError, ValueError):
        return None
    return swept


def drop_sweeps() -> None:
    """Forget what was started, for a caller that has waited or written since."""
    while _started:
        os.close(_started.popitem()[1][1])
