"""The background jobs themselves: `python -m okf.hosts.jobs JOB`."""

import os
import sqlite3
import sys
from contextlib import closing

from okf.bundle.activity import activity, announced, syncing
from okf.bundle.cache import cache_file
from okf.bundle.database import is_busy
from okf.bundle.git import commit_of, git
from okf.bundle.layout import Layout, checkout_around, find_layout
from okf.hosts.failures import record_failure
from okf.query.context import context
from okf.query.status import lacks_index
from okf.query.view import open_view
from okf.write.init import set_up
from okf.write.sync import sync

_FILES_OF_WORK = ("MERGE_HEAD", "BISECT_LOG", "rebase-merge", "rebase-apply", "sequencer")
_REFS_OF_WORK = ("CHERRY_PICK_HEAD", "REVERT_HEAD")  # in a reftable repository these are not files


def run_job(job: str) -> None:
    """Do nothing if another job or a writer is at work: whoever came first sees it through."""
    layout = set_up() if job == "init" else find_layout()
    with closing(sqlite3.connect(cache_file(layout, "job.lock"), timeout=0, isolation_level=None)) as lock:
        try:
            lock.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError as error:
            if is_busy(error):
                return
            raise
        if not activity(layout):
            _work(job, layout)


def _work(job: str, layout: Layout) -> None:
    if job == "rebuild":
        with syncing(layout, rebuild=True):
            _is_behind(layout)
    elif job == "warm" or (job == "sync" and lacks_index(layout)):
        with announced(layout, "rebuilding"), open_view(layout):
            pass  # to open a view is to build the index, for which a hook should not wait
    if (job == "init" or _is_behind(layout)) and job != "warm" and not _git_is_at_work(layout):
        sync(layout)
        _is_behind(layout)
    if layout.settings.hook.mode == "task":
        with open_view(layout) as view:
            context(view, "index")  # any task builds the index of the source's words


def _is_behind(layout: Layout) -> bool:
    """To find out is also to bring the caches up to date."""
    with open_view(layout) as view:
        return view.source.freshness(find_out=True) == "stale"


def _git_is_at_work(layout: Layout) -> bool:
    """Files that change unasked would stop a merge, a rebase or a bisection."""
    if not checkout_around(layout.repository):
        return False
    own = git(layout.repository, "rev-parse", "--absolute-git-dir")
    has_file = any(os.path.exists(os.path.join(own, name)) for name in _FILES_OF_WORK)
    return has_file or any(commit_of(layout.repository, ref) for ref in _REFS_OF_WORK)


if __name__ == "__main__":
    try:
        run_job(sys.argv[1])
    except Exception as failure:  # noqa: BLE001 - nobody is listening, so it is kept for `okf doctor`
        record_failure(f"background {sys.argv[1]}", os.getcwd(), str(failure) or repr(failure))
