"""Work that takes too long for a hook, done by a process that outlives it."""

import subprocess
import sys
import threading
from pathlib import Path
from typing import Literal

# `warm` writes only caches. `sync` and `rebuild` also bring the code layer up to date, if it is behind.
Job = Literal["warm", "sync", "rebuild", "init"]


def start_job(job: Job, folder: str | Path) -> None:
    # -P keeps a repository's own modules from being imported in the place of okf's.
    command = [sys.executable, "-P", "-m", "okf.hosts.jobs", job]
    nowhere = subprocess.DEVNULL  # a host waits until every holder of the hook's output has closed it
    process = subprocess.Popen(
        command,
        cwd=folder,
        stdin=nowhere,
        stdout=nowhere,
        stderr=nowhere,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    threading.Thread(target=process.wait, daemon=True).start()  # so that it leaves no zombie
