"""Killing an okf command at seeded random points inside its work.

    for point in kills(folder, "sync", prepare=snapshot(tmp_path), count=3):
        ...  # okf has just been killed: look at what it left, and run it again

`OKF_TEST_KILLS=100` overrides every count, and `OKF_TEST_SEED` the seed. With `pytest -s`, a line says
where the kills fell. Run as a program, this file is the okf that gets killed.
"""

import os
import random
import shutil
import signal
import subprocess
import sys
import time
from bisect import bisect
from collections import Counter
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple

# A step is one of these audit events, or opening a file to write. Imports cause none of them.
STEPS = {"os.rename", "os.remove", "os.mkdir", "os.rmdir", "subprocess.Popen", "sqlite3.connect"}
STEPS |= {"socket.connect"}
ORPHAN_SECONDS = 20


class Point(NamedTuple):
    """Just before a step, or with `delay` some way into it, and so inside Git, SQLite or a worker."""

    step: int
    delay: float
    whole_group: bool  # else okf alone is killed, and what it started must end by itself


def snapshot(path):
    """A function that puts a folder back as it is now, in the same place."""
    copy = shutil.copytree(path, f"{path}-snapshot", symlinks=True)

    def restore():
        shutil.rmtree(path)
        shutil.copytree(copy, path, symlinks=True)

    return restore


def kills(folder, *arguments, prepare, count, by="SIGKILL", at=""):
    """Yield `count` times, each time after `prepare()` and a run that was killed before its work was done.

    With `at`, a method as `module:Class.name`, the steps are its calls: for work that opens no files.
    """
    count = int(os.environ.get("OKF_TEST_KILLS", count))
    draw = random.Random(f"{os.environ.get('OKF_TEST_SEED', 0)} {arguments[:2]} {by}")
    prepare()
    times = [float(line.split()[1]) for line in _run(folder, arguments, Point(-1, 0, False), by, at)]
    hits, late = Counter(), 0
    while hits.total() < count:
        point = _drawn(draw, times, is_timed=hits.total() % 2 == 1, whole_group=by == "SIGINT")
        prepare()
        last = _run(folder, arguments, point, by, at)[-1].split()[0]
        if last == "done":
            late += 1
            assert late < 20 + 2 * count, "the kills keep coming too late"
            continue
        hits[last] += 1
        yield point
    print(f"\n{by} {' '.join(arguments[:2])}: {count} inside {len(times) - 1} steps, {late} too late: {hits}")


def _drawn(draw, times, *, is_timed, whole_group):
    whole_group |= draw.random() < 0.5
    if not is_timed:
        return Point(draw.randrange(len(times) - 1), 0, whole_group)
    moment = draw.uniform(times[0], times[-1])
    step = bisect(times, moment) - 1
    return Point(step, moment - times[step], whole_group)


def _run(folder, arguments, point, by, at):
    """The log of the steps that okf reached. Its last line is `done` if the work ended first."""
    log, errors = (Path(f"{folder.path.parent}-{name}") for name in ("steps", "errors"))
    reached, tell = os.pipe()
    command = [sys.executable, "-P", __file__, log, tell, point.step, point.delay, at, *arguments]
    with open(reached, "rb"), errors.open("wb") as stderr:
        okf = subprocess.Popen(
            list(map(str, command)),
            cwd=folder.path,
            env=os.environ | folder.env,
            stdout=subprocess.DEVNULL,
            stderr=stderr,
            pass_fds=[tell],
            start_new_session=True,
        )
        os.close(tell)
        if os.read(reached, 1):
            time.sleep(point.delay)
            with suppress(ProcessLookupError):
                (os.killpg if point.whole_group else os.kill)(okf.pid, signal.Signals[by])
        status = okf.wait()
    _await_orphans(okf.pid)
    steps, said = log.read_text().splitlines(), errors.read_text()
    assert status in (0, 128 + signal.Signals[by], -signal.Signals[by]), f"exit {status} at {point}: {said}"
    assert "Traceback" not in said or steps[-1].startswith("done"), said
    return steps


def _await_orphans(group):
    deadline = time.monotonic() + ORPHAN_SECONDS
    with suppress(ProcessLookupError):
        while True:
            os.killpg(group, 0)
            table = subprocess.check_output(["ps", "-A", "-o", "pgid=,stat=,args="], text=True)
            rows = (line.split(None, 2) for line in table.splitlines())
            if not (alive := [row[2] for row in rows if int(row[0]) == group and row[1][0] != "Z"]):
                return
            if time.monotonic() > deadline:
                os.killpg(group, signal.SIGKILL)
                raise AssertionError(f"left running: {alive}")
            time.sleep(0.05)


def _be_killed(log, tell, step, delay, at, *arguments):
    from okf.cli.main import main

    own, out, left = os.getpid(), os.open(log, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), int(step)

    def note(event, details):
        nonlocal left
        is_step = event in STEPS or (event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR))
        is_step = event == at if at else is_step
        is_pipe = event == "open" and isinstance(details[0], int)
        if is_step and not is_pipe and os.getpid() == own and "__pycache__" not in str(details[0]):
            os.write(out, f"{event} {time.monotonic()}\n".encode())
            left -= 1
            if left == -1:
                os.write(int(tell), b"!")
                time.sleep(0 if float(delay) else ORPHAN_SECONDS)

    if at:
        method, (owner, _, name) = resolve_name(at), at.rpartition(".")
        setattr(resolve_name(owner), name, lambda *given: note(at, [""]) or method(*given))
    sys.argv[1:] = arguments
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background inherits "ignore"
    sys.addaudithook(note)
    status = main()
    own = None
    if status == 0:
        os.write(out, f"done {time.monotonic()}\n".encode())
    return status


if __name__ == "__main__":
    sys.exit(_be_killed(*sys.argv[1:]))
