"""The record of hooks and background jobs that failed, which `okf doctor` reads.

It is kept with the user, since a failure may be that no bundle could be opened or written to.
"""

import json
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from okf.format.secrets import redact

_MAX_BYTES = 64_000
_MAX_CAUSE = 500


class Failure(NamedTuple):
    time: float
    job: str
    folder: str
    cause: str


def failures_file() -> Path:
    base = os.environ.get("XDG_STATE_HOME") or os.environ.get("LOCALAPPDATA")
    return Path(base or os.path.expanduser("~/.local/state"), "okf", "failures.jsonl")


def record_failure(job: str, folder: str, cause: str) -> None:
    file = failures_file()
    file.parent.mkdir(parents=True, exist_ok=True)
    failure = Failure(time.time(), job, os.path.realpath(folder), redact(cause)[:_MAX_CAUSE])
    is_full = file.exists() and file.stat().st_size > _MAX_BYTES
    with file.open("w" if is_full else "a", encoding="utf-8") as out:
        out.write(json.dumps(failure) + "\n")


def failures_in(project: Path, since: float) -> list[Failure]:
    """Oldest first."""
    found = []
    with suppress(OSError):
        for line in failures_file().read_bytes().splitlines():
            with suppress(ValueError, TypeError):
                failure = Failure(*json.loads(line))
                if failure.time >= since and Path(failure.folder).is_relative_to(project):
                    found.append(failure)
    return found
