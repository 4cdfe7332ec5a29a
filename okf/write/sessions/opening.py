"""`okf session open`, `list` and `abort`."""

import os
import re
import time
from contextlib import suppress

from msgspec import Struct

from okf.bundle.git import GitError, commit_of, default_branch, git, main_remote
from okf.bundle.layout import Layout
from okf.bundle.sparse import check_out_bundle
from okf.errors import InputError, RefusedError
from okf.write.actors import actor_for
from okf.write.sessions.caches import seed_caches
from okf.write.sessions.clone import Clone
from okf.write.sessions.records import BRANCH_PREFIX, WORKTREES, Record, records_folder
from okf.write.sessions.work import bundle_in, edits_since
from okf.write.sync import sync


class Session(Struct, frozen=True):
    """`changed` counts the files that it has changed, catalogs aside."""

    id: str
    actor: str
    branch: str
    worktree: str
    target: str
    changed: int
    pull_request: str | None

    @classmethod
    def of(cls, record: Record, changed: int) -> "Session":
        facts = record.id, record.actor, record.branch, record.worktree, record.target
        return cls(*facts, changed, record.pull_request)


class Sessions(Struct, frozen=True):
    sessions: list[Session]


def open_session(layout: Layout, actor: str | None = None, *, base: str | None = None) -> Session:
    clone, actor = Clone(layout), actor_for(layout, actor)
    session = f"{time.time_ns() // 1_000_000:011x}{os.urandom(4).hex()}"
    with clone.locked(session):
        remote = main_remote(clone.home)
        target, start = _starting_point(clone, remote, base)
        record = Record(
            id=session,
            actor=actor,
            branch=f"{BRANCH_PREFIX}{branch_safe(actor)}/{session}",
            worktree=str(clone.home / WORKTREES / session),
            bundle="/".join(layout.root.parts[len(clone.checkout.parts) :]),
            remote=remote,
            target=target,
            start=start,
        )
        _check_committed(clone, record, base or target)
        clone.save(record)
        try:
            git(clone.home, "branch", "--no-track", record.branch, start)
            own = check_out(clone, record)
        except BaseException:
            _forget(clone, record)
            raise
        record = clone.save(record, state="open", actors=own.settings.actors)
    if own.has_code and own.settings.code.local:  # Git brought no code layer to link to
        sync(own)
    return Session.of(record, 0)


def list_sessions(layout: Layout) -> Sessions:
    clone = Clone(layout)
    return Sessions(
        [Session.of(record, _count_edits(record, clone.fork(record))) for record in clone.open_records()]
    )


def abort_session(layout: Layout, session: str, *, force: bool = False) -> Session:
    """What was pushed stays on the remote."""
    clone = Clone(layout)
    with clone.locked(clone.record(session).id):
        record = clone.record(session)
        changed = _count_edits(record, clone.fork(record))
        if not force and _has_unpushed_work(clone, record):
            raise RefusedError(
                "unpushed",
                f"session {record.id} has work that is nowhere else. Keep it with `okf session close "
                f"{record.id}`, or drop it with --force",
            )
        _forget(clone, record)
    return Session.of(record, changed)


def session_layout(layout: Layout, session: str) -> Layout:
    """The bundle in a session's worktree. Writes to it are made as the session's actor."""
    record = open_record(Clone(layout), session)
    return bundle_in(record.folder, record)


def open_record(clone: Clone, session: str) -> Record:
    record = clone.record(session)
    if not record.has_worktree:
        raise InputError("unknown-session", f"session {record.id} has no worktree any more. Open another")
    return record


def branch_safe(actor: str) -> str:
    """Lower case, with a hyphen for each run of other characters, and nothing that Git forbids in a ref."""
    name = re.sub(r"\.{2,}", ".", re.sub(r"[^a-z0-9._-]+", "-", actor.lower()))[:64].strip(".-")
    return re.sub(r"\.lock$", "-lock", name) or "agent"


def check_out(clone: Clone, record: Record) -> Layout:
    clone.add_worktree(record.folder, record.branch)
    check_out_bundle(record.folder, record.bundle)
    layout = bundle_in(record.folder, record)
    seed_caches(clone.layout, layout)
    return layout


def _starting_point(clone: Clone, remote: str, base: str | None) -> tuple[str, str]:
    """The branch to merge into, which is `base` if it is a shared branch, and the commit to start at."""
    default, branches = _shared_branches(clone, remote)
    named = (
        (base or default).removeprefix("refs/heads/").removeprefix("refs/remotes/").removeprefix(f"{remote}/")
    )
    target = named if named in branches else default
    if target not in branches:
        where = (
            f"{remote} has no branch {target}. Push it"
            if remote
            else f"there is no commit on {target}. Commit"
        )
        raise InputError("unknown-revision", f"{where} first, or name another branch with --base")
    if remote:
        clone.fetch(remote, target)
    shared = f"refs/remotes/{remote}/{target}" if remote else f"refs/heads/{target}"
    start = commit_of(clone.checkout, base) if base else None
    if base and not start and named != target:
        raise InputError("unknown-revision", f"Git knows no commit {base!r}. Fetch it, or name another")
    is_behind = start and named == target and clone.contains(shared, start)
    return target, start if start and not is_behind else clone.tip(shared)


def _shared_branches(clone: Clone, remote: str) -> tuple[str, set[str]]:
    """The default branch and all branches: the remote's, or without one the clone's."""
    if remote:
        listing = git(clone.home, "ls-remote", "--symref", "--", remote, "HEAD", "refs/heads/*")
    else:
        listing = git(clone.home, "for-each-ref", "--format=%09%(refname)", "refs/heads")
    branches = set(re.findall(r"\trefs/heads/(.+)", listing))
    head = re.search(r"^ref: refs/heads/(.+)\tHEAD$", listing, re.MULTILINE)
    return head[1] if head else default_branch(clone.home), branches


def _check_committed(clone: Clone, record: Record, base: str) -> None:
    wanted = [record.bundle or "."]
    if config := clone.layout.config_file:
        wanted.append(config.relative_to(clone.checkout).as_posix())
    for path in wanted:
        if not git(clone.home, "--literal-pathspecs", "ls-tree", record.start, "--", path):
            push = " and push" * bool(record.remote)
            where = f" on {record.remote}" * bool(record.remote)
            message = f"{base} has no {path}{where}. Commit{push} it first, or pass --base"
            raise InputError("no-bundle", message)


def _count_edits(record: Record, since: str) -> int:
    return len(edits_since(record, since)[0]) if record.has_worktree else 0


def _has_unpushed_work(clone: Clone, record: Record) -> bool:
    if _count_edits(record, "HEAD"):
        return True
    tip = commit_of(record.folder) if record.has_worktree else record.start
    tips = {tip, commit_of(clone.home, record.own_ref)} - {record.start}
    kept = (record.pushed_ref, record.target_ref)
    return any(tip and not any(clone.contains(ref, tip) for ref in kept) for tip in tips)


def _forget(clone: Clone, record: Record) -> None:
    clone.save(record, state="closed")
    clone.discard_worktree(record.folder)
    with suppress(GitError):
        git(clone.home, "update-ref", "-d", record.own_ref)
    (records_folder(clone.common) / f"{record.id}.json").unlink()
