"""`okf session close --merge`: land a session that collides with nothing. Nothing is ever forced."""

import random
import re
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from okf.bundle.git import GitError, finish_git, git, start_git
from okf.bundle.lock import write_lock
from okf.bundle.sparse import check_out_bundle
from okf.bundle.walk import sweep
from okf.errors import RefusedError
from okf.query.findings import Finding
from okf.query.view import open_view
from okf.write.forges.forge import Forge, ForgeError, Pull
from okf.write.sessions.caches import seed_caches
from okf.write.sessions.clone import Clone, as_committer, merge_folder, stage_all
from okf.write.sessions.inspection import findings_in, invalid
from okf.write.sessions.records import BRANCH_PREFIX, Record
from okf.write.sessions.work import bundle_in, inner_path, paths_between
from okf.write.sync import sync_catalogs

_TRIES_WITHOUT_A_RIVAL = 3
_MAX_BACKOFF = 32  # in lengths of one try
_SECONDS_FOR_CHECKS_TO_START = 30
_CI_FILES = (".github/workflows", ".gitea/workflows", ".forgejo/workflows", ".gitlab-ci.yml")
_NOT_YET = (405, 406, 409, 422)


def merge_with_git(clone: Clone, record: Record, head: str, title: str) -> None:
    """Merge, regenerate the catalogs and push, again after each lost race. The caller holds the lock."""
    deadline, failures = time.monotonic() + clone.layout.settings.forge.wait_seconds, 0
    tip = clone.tip(record.target_ref)
    with _scratch(clone, record) as folder:
        for attempt in count(1):
            began = time.monotonic()
            _try_merge(clone, record, head, tip)
            layout = bundle_in(folder, record)
            with write_lock(layout):
                sync_catalogs(sweep(layout))
            stage_all(folder)
            message = f"Merge {record.branch}\n\n{title}\n".encode()
            as_committer(folder, record.actor, "commit", "--quiet", "--file=-", stdin=message)
            try:
                _advance_target(clone, record, git(folder, "rev-parse", "HEAD"), tip)
                return
            except GitError as error:
                refusal = error.message
            time.sleep(random.uniform(0, min(2**attempt, _MAX_BACKOFF)) * min(time.monotonic() - began, 2))
            tried, tip = tip, _latest(clone, record)
            if clone.contains(tip, head):  # the push went through, and only its answer was lost
                return
            failures = failures + 1 if tip == tried else 0
            if failures >= _TRIES_WITHOUT_A_RIVAL or time.monotonic() > deadline:
                raise RefusedError(
                    "not-merged", f"{record.target} did not take the merge: {refusal}. {_kept(record)}"
                )


def merge_on_forge(clone: Clone, record: Record, head: str, forge: Forge, pull: Pull) -> None:
    """Wait for the checks without the lock, since other sessions need it meanwhile."""
    began, wait = time.monotonic(), clone.layout.settings.forge.wait_seconds
    has_ci = bool(git(clone.home, "ls-tree", head, "--", *_CI_FILES))
    cleared = _check_clear(clone, record, head, forge, "")
    for attempt in count():
        if (pull := forge.pull(pull.number)).state == "merged":
            break
        is_early = has_ci and time.monotonic() - began < min(_SECONDS_FOR_CHECKS_TO_START, wait)
        if not (obstacle := _obstacle(record, head, forge, pull, is_early=is_early)):
            cleared = _check_clear(clone, record, head, forge, cleared) if attempt else cleared
            if not (obstacle := _ask_to_merge(record, head, forge, pull)):
                break
        if time.monotonic() - began > wait:
            raise RefusedError(
                "not-merged", f"{pull.url} is not merged after {wait} s: {obstacle}. {_kept(record)}"
            )
        time.sleep(min(0.5 * 1.5 ** min(attempt, 10), 15))
    with clone.locked(record.id):
        _latest(clone, record)


def _obstacle(record: Record, head: str, forge: Forge, pull: Pull, *, is_early: bool) -> str:
    """What is still to be waited for."""
    if pull.state == "closed":
        raise RefusedError("not-merged", f"{pull.url} was closed. {_kept(record)}")
    if pull.head != head:
        return "its branch is not at the commit that was checked"
    checks = forge.checks(pull)
    if failed := [check.name for check in checks if check.verdict == "failed"]:
        raise RefusedError("checks-failed", f"{pull.url} failed {', '.join(failed)}. {_kept(record)}")
    if pending := [check.name for check in checks if check.verdict == "pending"]:
        return f"it waits for {', '.join(pending)}"
    return "no check has started" if is_early and not checks else ""


def _ask_to_merge(record: Record, head: str, forge: Forge, pull: Pull) -> str:
    try:
        forge.merge(pull, head)
    except ForgeError as error:
        if error.status not in _NOT_YET:
            raise
        if re.search("approv|review", error.message.rpartition("/merge:")[2], re.IGNORECASE):
            raise RefusedError(
                "not-merged", f"{pull.url} needs a person: {error.message}. {_kept(record)}"
            ) from None
        return error.message
    return ""


def _check_clear(clone: Clone, record: Record, head: str, forge: Forge, cleared: str) -> str:
    """Returns the target's tip. Pull requests come first, so that one which lands meanwhile is not missed."""
    own = paths_between(clone.home, clone.fork(record), head)
    for other in forge.open_pulls():
        is_rival = other.branch.startswith(BRANCH_PREFIX) and other.branch != record.branch
        if is_rival and other.target == record.target and (shared := own & forge.paths(other)):
            raise _overlap(record, shared, other.url)
    with clone.locked(record.id):
        if (tip := _latest(clone, record)) != cleared:
            with _scratch(clone, record):
                _try_merge(clone, record, head, tip)
    return tip


@contextmanager
def _scratch(clone: Clone, record: Record) -> Iterator[Path]:
    """Merges are made apart from the session's worktree, which a kill must find as it was."""
    folder = merge_folder(record)
    try:
        clone.add_worktree(folder, "--no-checkout", "--detach", record.start)
        yield folder
    finally:
        clone.discard_worktree(folder)


def _try_merge(clone: Clone, record: Record, head: str, tip: str) -> None:
    """Leave the merge uncommitted in the scratch worktree, or refuse it."""
    folder, fork = merge_folder(record), clone.fork(record)
    if not clone.contains(tip, fork):
        message = f"the session began at commits that are not on {record.target}, and would bring them along"
        raise RefusedError("not-merged", f"{message}. {_kept(record)}")
    own = paths_between(clone.home, fork, head)
    # A file that both sides made the same, such as a regenerated code concept, is no collision.
    if shared := own & paths_between(clone.home, fork, tip) & paths_between(clone.home, head, tip):
        raise _overlap(record, shared, f"what has landed on {record.target} since the session began")
    git(folder, "reset", "--quiet", "--hard", tip)
    check_out_bundle(folder, record.bundle)
    try:
        as_committer(folder, record.actor, "merge", "--quiet", "--no-ff", "--no-commit", head)
    except GitError as error:
        if not git(folder, "ls-files", "--unmerged"):  # no collision, but a full disk for instance
            raise
        raise RefusedError(
            "overlap", f"{record.branch} does not merge: {error.message}. {_kept(record)}"
        ) from None
    seed_caches(bundle_in(record.folder, record), bundle_in(folder, record))
    paths = {inner_path(record, path) for path in own}
    if findings := _findings(record, paths):
        merged = git(folder, "write-tree")
        git(folder, "read-tree", "--reset", "-u", tip)
        debt = {(each.path, each.message) for each in _findings(record, {each.path for each in findings})}
        git(folder, "read-tree", "--reset", "-u", merged)
        if added := [each for each in findings if (each.path, each.message) not in debt]:
            raise invalid(f"the merge would not pass `okf validate --strict`. {_kept(record)}:", added)


def _findings(record: Record, paths: Collection[str]) -> list[Finding]:
    with open_view(bundle_in(merge_folder(record), record)) as view:
        return findings_in(view, paths)


def _latest(clone: Clone, record: Record) -> str:
    if record.remote:
        clone.fetch(record.remote, record.target)
    return clone.tip(record.target_ref)


def _advance_target(clone: Clone, record: Record, merge: str, tip: str) -> None:
    ref = f"refs/heads/{record.target}"
    if record.remote:
        git(clone.home, "push", "--quiet", "--", record.remote, f"{merge}:{ref}")
    elif checkout := git(clone.home, "for-each-ref", "--format=%(worktreepath)", ref):
        # Nobody could tidy half a merge in the user's own checkout, so a kill of okf lets it finish.
        finish_git(start_git(Path(checkout), "merge", "--quiet", "--ff-only", merge, apart=True))
    else:
        git(clone.home, "update-ref", ref, merge, tip)


def _overlap(record: Record, paths: Collection[str], rival: str) -> RefusedError:
    listed = sorted(paths)
    names = ", ".join(listed[:20]) + f" and {len(listed) - 20} more" * (len(listed) > 20)
    way = f"A person can merge the other side in {record.worktree}, and close again"
    return RefusedError("overlap", f"not merged: it overlaps {rival} in {names}. {_kept(record)}. {way}")


def _kept(record: Record) -> str:
    return f"The session stays open, and {record.branch} is {'pushed' if record.remote else 'committed'}"
