"""Spreading a large job over the cores, and saying how far it has come."""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any, TypeVar

from okf.errors import InputError

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")

Progress = Callable[[str, int, int], None]  # what is being done, items done, items in all
progress: ContextVar[Progress | None] = ContextVar("progress", default=None)

# A spawned worker imports the main module again, which only okf's own command is known to survive.
may_spawn: ContextVar[bool] = ContextVar("may_spawn", default=False)

_MAX_WORKERS = 8
_shared: Any = None
_starting = threading.Lock()
_aside: list[threading.Thread] = []


def spread(
    label: str, work: Callable[[Shared, Item], Result], shared: Shared, items: Sequence[Item], batch: int
) -> Iterator[Result]:
    """`work(shared, item)` for each item, in order. `batch` items should take some tens of milliseconds."""
    for results in spread_batches(label, partial(_each, work), shared, items, batch):
        yield from results


def spread_batches(
    label: str,
    work: Callable[[Shared, Sequence[Item]], Result],
    shared: Shared,
    items: Sequence[Item],
    batch: int,
) -> Iterator[Result]:
    """As `spread`, where `work` takes a whole batch."""
    report = progress.get() if len(items) > batch else None
    batches = [items[start : start + batch] for start in range(0, len(items), batch)]
    for done, result in enumerate(_run(work, shared, batches), 1):
        yield result
        if report:
            report(label, min(done * batch, len(items)), len(items))


def do_aside(work: Callable[[], object]) -> None:
    """Start work that mostly waits for the disk. It ends before any worker starts, and before Python does."""
    thread = threading.Thread(target=work)
    thread.start()
    _aside[:] = [*filter(threading.Thread.is_alive, _aside), thread]


def _each(work: Callable[[Shared, Item], Result], shared: Shared, batch: Sequence[Item]) -> list[Result]:
    return [work(shared, item) for item in batch]


def _run(work: Callable[[Shared, Item], Result], shared: Shared, batches: list[Item]) -> Iterator[Result]:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    workers = min(cores, _MAX_WORKERS, len(batches) // 2)
    for thread in _aside if workers > 1 else ():
        thread.join()
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    if workers < 2 or not (can_fork or may_spawn.get()):
        yield from (work(shared, batch) for batch in batches)
        return
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import get_context

    context = get_context("fork" if can_fork else "spawn")
    try:
        with ExitStack() as stack:
            with _safe_path():
                pool = ProcessPoolExecutor(workers, context, _start_worker, (shared,))
                stack.callback(pool.shutdown, cancel_futures=True)
                results = pool.map(partial(_work_on, work), batches)  # this starts every worker
            yield from results
    except BrokenProcessPool as error:
        raise InputError("worker-died", "a worker process died, perhaps for lack of memory") from error


@contextmanager
def _safe_path() -> Iterator[None]:
    """A worker is spawned by `python -c`, which would import a repository's struct.py in Python's place."""
    with _starting:
        was_set = bool(os.environ.get("PYTHONSAFEPATH"))
        os.environ["PYTHONSAFEPATH"] = "1"
        try:
            yield
        finally:
            if not was_set:  # it would reach the user's Git hooks
                del os.environ["PYTHONSAFEPATH"]


def _start_worker(shared: object) -> None:
    import signal

    global _shared
    _shared = shared
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_die_with_parent, daemon=True).start()


def _die_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _work_on(work: Callable[[Any, Item], Result], batch: Item) -> Result:
    return work(_shared, batch)
