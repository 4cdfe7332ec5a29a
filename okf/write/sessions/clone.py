"""The clone that sessions share: its records, its worktrees and its remote."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec import structs

from okf.bundle.git import GitError, commit_of, git
from okf.bundle.layout import Layout, checkout_around
from okf.bundle.lock import write_lock
from okf.errors import InputError, OkfError
from okf.write.sessions.records import (
    WORKTREES,
    Record,
    all_records,
    common_folder,
    load_record,
    records_folder,
    save_record,
    session_around,
)


class Clone:
    """`home` is the user's checkout, in which Git is run."""

    def __init__(self, layout: Layout) -> None:
        checkout = checkout_around(layout.root)
        if not checkout:
            raise InputError("no-repository", f"sessions need Git, and {layout.root} is in no repository")
        self.layout = layout
        self.checkout = checkout
        self.home = checkout.parent.parent if checkout.parent.name == WORKTREES else checkout
        self.common = common_folder(checkout)

    def open_records(self) -> list[Record]:
        return [self._placed(record) for record in all_records(self.common) if record.state == "open"]

    def _placed(self, record: Record) -> Record:
        """Git ties a worktree to its clone by absolute paths, which a move or a copy breaks."""
        here = self.home / WORKTREES / record.id
        if record.state == "open" and here != record.folder and here.exists():
            message = f"session {record.id} was opened at {record.folder}, and the repository has moved since"
            raise InputError(
                "bad-session", f"{message}. Move it back, or take your files from {here} and delete that"
            )
        return record if record.has_worktree else structs.replace(record, worktree=str(here))

    def record(self, session: str | None) -> Record:
        """The session that is named, else the one that this is run in, else the only open one."""
        named = session.rpartition("/")[2] if session else None
        if record := load_record(self.common, named) if named else session_around(self.layout):
            return self._placed(record)
        records = self.open_records()
        if not session and len(records) == 1:
            return records[0]
        message = f'there is no session "{session}".' if session else "name the session."
        more = " These are open:" if records else " None is open: see `okf session open`"
        raise InputError("unknown-session", message + more, [each.id for each in records])

    def save(self, record: Record, **changes: object) -> Record:
        record = structs.replace(record, **changes)
        save_record(self.common, record)
        return record

    @contextmanager
    def locked(self, session: str) -> Iterator[None]:
        """Git's commands on refs and worktrees fail when they run at once, so sessions take turns."""
        folder = records_folder(self.common)
        folder.mkdir(exist_ok=True)
        with write_lock(structs.replace(self.layout, root=folder)):
            marker = folder / "busy"
            if marker.exists():
                self._tidy_after_kill(marker.read_text("utf-8", errors="replace"), marker.stat().st_mtime)
            marker.write_text(session, "utf-8")
            try:
                yield
            except OkfError:  # anything else, such as Ctrl-C, may have cut the tidying short
                marker.unlink()
                raise
            marker.unlink()

    def _tidy_after_kill(self, session: str, since: float) -> None:
        if not (record := load_record(self.common, session)):
            return
        refs = [record.own_ref, record.pushed_ref, record.target_ref, "packed-refs"]
        locks = [
            *(self.common / "worktrees" / session).glob("*.lock"),
            *(self.common / f"{r}.lock" for r in refs),
            self.common / "reftable" / "tables.list.lock",
            self.common / "packed-refs.new",
            *records_folder(self.common).glob(".okf-*.tmp"),
            *self._locks_in_remote(record),
        ]
        time.sleep(1)  # a Git that outlived okf ends by itself
        for lock in locks:
            with suppress(FileNotFoundError, NotADirectoryError):  # with reftable, refs/heads is a file
                if since <= lock.stat().st_mtime <= time.time() - 1:
                    lock.unlink()
        self.discard_worktree(merge_folder(record))
        if record.state != "open":
            self.discard_worktree(record.folder)

    def _locks_in_remote(self, record: Record) -> list[Path]:
        """Git's side of a push to a bare repository on this disk is a child of okf, and dies with it."""
        try:
            url = git(self.home, "remote", "get-url", "--push", "--", record.remote)
        except GitError:
            return []
        folder = self.home / url.removeprefix("file://")
        refs = (record.own_ref, f"refs/heads/{record.target}", "HEAD", "packed-refs")
        return [folder / f"{ref}.lock" for ref in refs] if os.path.isdir(folder / "objects") else []

    def add_worktree(self, folder: Path, *what: str) -> None:
        """Checks out `what` in a folder that Git's own list of exclusions keeps out of the user's status."""
        if folder.parent.is_symlink():
            raise InputError(
                "bad-config", f"{folder.parent} is a symbolic link, and is not followed. Delete it"
            )
        exclude, line = self.common / "info" / "exclude", f"/{WORKTREES}/".encode()
        if not exclude.is_file() or line not in exclude.read_bytes().splitlines():
            exclude.parent.mkdir(exist_ok=True)
            with exclude.open("ab") as file:
                file.write(b"\n" + line + b"\n")
        self.discard_worktree(folder)
        git(self.home, "worktree", "add", "--quiet", str(folder), *what)

    def discard_worktree(self, folder: Path) -> None:
        """It is renamed first, since half a worktree would read as a session that deleted files."""
        trash = folder.with_name(folder.name + "-removed")
        shutil.rmtree(trash, ignore_errors=True)
        with suppress(FileNotFoundError):
            os.rename(folder, trash)
        shutil.rmtree(self.common / "worktrees" / folder.name, ignore_errors=True)
        shutil.rmtree(trash, ignore_errors=True)
        with suppress(OSError):
            folder.parent.rmdir()

    def fetch(self, remote: str, *branches: str) -> None:
        refspecs = [f"+refs/heads/{branch}:refs/remotes/{remote}/{branch}" for branch in branches]
        git(self.home, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--", remote, *refspecs)

    def remote_tip(self, remote: str, branch: str) -> str:
        """Empty if the remote has no such branch."""
        return git(self.home, "ls-remote", "--", remote, f"refs/heads/{branch}").partition("\t")[0]

    def tip(self, ref: str) -> str:
        if commit := commit_of(self.home, ref):
            return commit
        raise InputError(
            "unknown-revision", f"{ref} is gone from {self.home}. Restore it, or abort the session"
        )

    def contains(self, descendant: str, ancestor: str) -> bool:
        """False also if either is not there."""
        try:
            git(self.home, "merge-base", "--is-ancestor", ancestor, descendant)
        except GitError:
            return False
        return True

    def fork(self, record: Record) -> str:
        """Where the session's own work starts: later than it began, if its target was merged into it."""
        try:
            shared = git(self.home, "merge-base", record.own_ref, record.target_ref)
        except GitError:
            return record.start
        return shared if shared == record.start or self.contains(shared, record.start) else record.start


def merge_folder(record: Record) -> Path:
    return record.folder.with_name(f"{record.id}-merge")


def stage_all(folder: Path) -> None:
    """okf writes new files with LF, which `core.safecrlf` would refuse in a checkout with CRLF."""
    git(folder, "-c", "core.safecrlf=false", "add", "--all")


def as_committer(folder: Path, actor: str, *arguments: str, stdin: bytes = b"") -> str:
    """Run a Git command that commits. On a machine where Git knows no user, the actor stands in."""
    try:
        git(folder, "var", "GIT_COMMITTER_IDENT")
        identity = []
    except GitError:
        identity = ["-c", f"user.name={actor}", "-c", "user.email=okf@localhost"]
    return git(folder, *identity, *arguments, stdin=stdin)
