"""`okf session close`: check, commit, push, and open a pull request. Each step can be run again."""

from contextlib import suppress

from msgspec import Struct

from okf.bundle.files import apply_changes
from okf.bundle.git import GitError, commit_of, git, remote_urls
from okf.bundle.journal import undo_unfinished
from okf.bundle.layout import Layout
from okf.bundle.lock import write_lock
from okf.errors import InputError, OkfError, RefusedError
from okf.write.forges.choice import NoLoginError, forge_for
from okf.write.forges.forge import Forge, ForgeError, Pull
from okf.write.sessions.clone import Clone, as_committer, stage_all
from okf.write.sessions.inspection import check_edits, check_history
from okf.write.sessions.merging import merge_on_forge, merge_with_git
from okf.write.sessions.opening import check_out
from okf.write.sessions.records import Record
from okf.write.sessions.summary import Summary, summarise
from okf.write.sessions.work import bundle_in, edits_since, ignored_concepts


class Closed(Struct, frozen=True):
    """`pull_request` is its address. `note` says in words what became of the work."""

    id: str
    branch: str
    pull_request: str | None
    merged: bool
    note: str


def close_session(layout: Layout, session: str | None = None, *, merge: bool = False) -> Closed:
    """After any refusal or failure the session is still open, with all its work."""
    clone = Clone(layout)
    session = clone.record(session).id
    try:
        return _close(clone, session, merge=merge)
    except (GitError, ForgeError) as error:
        way = f"Nothing is lost: run `okf session close {session}{' --merge' * merge}` again"
        raise InputError(error.code, f"{error.message.rstrip('.')}. {way}") from None


def _close(clone: Clone, session: str, *, merge: bool) -> Closed:
    with clone.locked(session):
        record = clone.record(session)
        if record.state == "merged":
            return _finish(clone, record, record.start, merged=True)
        forge, no_forge = _forge(clone, record, is_needed=merge)
        record = _with_worktree(clone, record)
        summary = _publish(clone, record, only_bundle=merge)
        tip = clone.tip(record.own_ref)
        if not summary:
            has_landed = tip != record.start and clone.contains(record.target_ref, tip)
            return _finish(clone, record, tip, merged=has_landed, note="The session changed nothing.")
        if not forge:
            if merge:
                merge_with_git(clone, record, tip, summary.title)
            return _finish(clone, record, tip, merged=merge, note=no_forge)
        pull = _pull_request(forge, record, summary, tip)
        record = clone.save(record, pull_request=pull.url, pull_number=pull.number)
    if merge and pull.state != "merged":
        merge_on_forge(clone, record, tip, forge, pull)
    with clone.locked(session):
        return _finish(
            clone, record, tip, merged=merge or pull.state == "merged", note="It waits for review."
        )


def _forge(clone: Clone, record: Record, *, is_needed: bool) -> tuple[Forge | None, str]:
    """The forge if there is one, and what to say if not. A merge never goes round a forge's checks."""
    if not record.remote:
        way = f"To land it: okf session close {record.id} --merge"
        return None, f"There is no remote, so the branch is committed in this repository only. {way}"
    try:
        forge = forge_for(clone.layout.settings.forge, remote_urls(clone.home, record.remote))
    except NoLoginError as error:
        if is_needed:
            raise
        return None, f"The branch is pushed, but no pull request was opened: {error.message}."
    if is_needed and not forge and record.pull_request:
        raise InputError("no-forge", f"no forge is set up here for {record.pull_request}. Merge it there")
    return forge, "The branch is pushed. No forge is set up for its remote, so no pull request was opened."


def _with_worktree(clone: Clone, record: Record) -> Record:
    if record.has_worktree:
        return record
    record = clone.save(record, state="closed")
    check_out(clone, record)
    return clone.save(record, state="open")


def _publish(clone: Clone, record: Record, *, only_bundle: bool) -> Summary | None:
    """Commit and push the session's work, if it has any."""
    pushed = clone.remote_tip(record.remote, record.branch) if record.remote else ""
    if record.remote:
        clone.fetch(record.remote, record.target, *[record.branch] * bool(pushed))
    summary = _commit(clone, record, only_bundle=only_bundle)
    if pushed and not clone.contains(record.own_ref, record.pushed_ref):
        _take_in_pushed(record)
        summary = _commit(clone, record, only_bundle=only_bundle)
    if summary and record.remote and pushed != clone.tip(record.own_ref):
        git(clone.home, "push", "--quiet", "--", record.remote, f"{record.own_ref}:{record.own_ref}")
        git(clone.home, "update-ref", record.pushed_ref, record.own_ref)  # a single-branch clone would not
    return summary


def _commit(clone: Clone, record: Record, *, only_bundle: bool) -> Summary | None:
    folder, layout = record.folder, bundle_in(record.folder, record)
    if git(folder, "branch", "--show-current") != record.branch or commit_of(folder, "MERGE_HEAD"):
        message = (
            f"{folder} is not at rest on {record.branch}. Finish the merge or rebase, or switch back to it"
        )
        raise RefusedError("unmerged", message)
    with write_lock(layout):
        undo_unfinished(layout)
        if ignored := ignored_concepts(record, layout):
            message = "Git ignores these concepts, so they would be lost. Move, delete or `git add -f` them:"
            raise RefusedError("ignored", message, ignored[:20])
        fork = clone.fork(record)
        edits, catalogs = edits_since(record, fork)
        warnings = check_edits(layout, record, edits)
        check_history(record, fork)
        if only_bundle and (outside := [edit.path for edit in edits if not edit.inner]):
            message = "--merge is for changes to the bundle alone. Close without it, or undo the changes to:"
            raise RefusedError("outside-bundle", message, outside[:20])
        summary = summarise(layout, record, edits, warnings) if edits else None
        apply_changes(layout, catalogs)
        stage_all(folder)
        if git(folder, "diff", "--cached", "--name-only"):
            message = summary.commit_message if summary else "Take back the session's changes"
            as_committer(folder, record.actor, "commit", "--quiet", "--file=-", stdin=message.encode())
    return summary


def _take_in_pushed(record: Record) -> None:
    """Someone else has pushed to the session's branch, perhaps to resolve an overlap."""
    try:
        as_committer(record.folder, record.actor, "merge", "--quiet", "--ff", "--no-edit", record.pushed_ref)
    except GitError as error:
        with suppress(GitError):
            git(record.folder, "merge", "--abort")
        message = (
            f"{record.branch} was changed on {record.remote}. Merge that in {record.folder}, and close again"
        )
        raise RefusedError("overlap", f"{message} ({error.message})") from None


def _pull_request(forge: Forge, record: Record, summary: Summary, head: str) -> Pull:
    known = [forge.pull(record.pull_number)] if record.pull_number else []
    if known and known[0].state == "merged" and known[0].head == head:
        return known[0]
    for pull in [each for each in known if each.state == "open"] or forge.open_pulls():
        if (pull.branch, pull.target) == (record.branch, record.target):
            forge.describe(pull, summary.description)
            return pull
    return forge.create(record.branch, record.target, *summary)


def _finish(clone: Clone, record: Record, tip: str, *, merged: bool, note: str = "") -> Closed:
    if merged:
        where = f" on {record.remote}. Pull to see it" if record.remote else ""
        note = f"Merged into {record.target}{where}."
    if record.has_worktree and edits_since(record, tip)[0]:
        note += " Its worktree was changed meanwhile, so the session stays open."
    else:
        try:
            clone.discard_worktree(record.folder)
        except PermissionError:  # Windows keeps a folder that a shell is in
            note += f" {record.folder} is in use, so the session stays open. Close it again from elsewhere."
        else:
            record = clone.save(record, state="merged" if merged else "closed")
    if record.state == "merged":
        _delete_branch(clone, record)
    return Closed(record.id, record.branch, record.pull_request, merged, note)


def _delete_branch(clone: Clone, record: Record) -> None:
    """Only what was merged goes. A remote that refuses keeps the branch, which harms nothing."""
    if not (tip := commit_of(clone.home, record.own_ref)):
        return
    if record.remote:
        with suppress(OkfError):
            if clone.remote_tip(record.remote, record.branch) == tip:
                git(clone.home, "push", "--quiet", "--delete", "--", record.remote, record.own_ref)
    git(clone.home, "update-ref", "-d", record.own_ref)
