"""A watcher that lives as long as another process does."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from okf.bundle.watcher_client import is_wanted

_GRACE_SECONDS = 1.0


@contextmanager
def watching(bundle: str | None) -> Iterator[None]:
    """The bundle need not exist yet. If it cannot be watched, reads sweep as usual."""
    if not is_wanted():
        yield
        return
    # -P keeps a repository's own modules from being imported in the place of okf's.
    command = [
        sys.executable,
        "-P",
        "-m",
        "okf",
        "watch",
        "--attached",
        *[f"--bundle={bundle}"] * bool(bundle),
    ]
    nowhere = subprocess.DEVNULL
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=nowhere, stderr=nowhere) as watcher:
        try:
            yield
        finally:
            watcher.terminate()
            with suppress(subprocess.TimeoutExpired):
                watcher.wait(_GRACE_SECONDS)
            watcher.kill()
