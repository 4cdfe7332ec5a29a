"""What a clone remembers of its sessions. It lies in Git's own folder, which no commit can write to."""

import json
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct, structs

from okf.bundle.files import write_atomically
from okf.bundle.git import git_bytes
from okf.bundle.layout import Layout, checkout_around
from okf.bundle.settings import ActorSettings
from okf.errors import InputError

WORKTREES = ".okf-sessions"
BRANCH_PREFIX = "brain/"


class Record(Struct, frozen=True, kw_only=True):
    """Only an `open` session has a worktree that may hold work."""

    id: str
    actor: str
    branch: str
    worktree: str
    bundle: str  # its path in the worktree
    remote: str  # empty if the repository has none
    target: str  # the branch that it is merged into
    start: str  # the commit that it began at
    actors: dict[str, ActorSettings] = {}  # as they were then, so that a session cannot widen its own rights
    forced: tuple[str, ...] = ()  # paths in the bundle that were written with --force
    state: Literal["open", "closed", "merged"] = "closed"
    pull_request: str | None = None
    pull_number: int | None = None

    @property
    def folder(self) -> Path:
        return Path(self.worktree)

    @property
    def has_worktree(self) -> bool:
        return self.state == "open" and self.folder.exists()

    @property
    def target_ref(self) -> str:
        """The target as this clone last saw it."""
        return f"refs/remotes/{self.remote}/{self.target}" if self.remote else f"refs/heads/{self.target}"

    @property
    def own_ref(self) -> str:
        return f"refs/heads/{self.branch}"

    @property
    def pushed_ref(self) -> str:
        return f"refs/remotes/{self.remote}/{self.branch}"


def common_folder(checkout: Path) -> Path:
    """The Git folder that all worktrees of a clone share."""
    named = git_bytes(checkout, "rev-parse", "--git-common-dir").removesuffix(b"\n")
    return (checkout / os.fsdecode(named)).resolve()


def records_folder(common: Path) -> Path:
    return common / "okf-sessions"


def save_record(common: Path, record: Record) -> None:
    text = json.dumps(msgspec.to_builtins(record))  # msgspec's JSON holds no path that is not UTF-8
    write_atomically(records_folder(common) / f"{record.id}.json", text.encode())


def load_record(common: Path, session: str) -> Record | None:
    file = records_folder(common) / f"{session}.json"
    if not re.fullmatch(r"[\w-]{1,64}", session) or not file.is_file():
        return None
    try:
        return msgspec.convert(json.loads(file.read_bytes()), Record)
    except (ValueError, msgspec.ValidationError) as error:
        message = f"{file} is damaged ({error}). Delete it: the session's worktree and branch stay"
        raise InputError("bad-session", message) from None


def all_records(common: Path) -> list[Record]:
    files = sorted(records_folder(common).glob("*.json"))
    return [record for file in files if (record := load_record(common, file.stem))]


def note_forced(layout: Layout, paths: Iterable[str]) -> None:
    """In a session, `close` then lets these changes pass too."""
    if record := session_around(layout):
        forced = tuple(sorted({*record.forced, *paths}))
        save_record(common_folder(record.folder), structs.replace(record, forced=forced))


def session_around(layout: Layout) -> Record | None:
    """The session in whose worktree a bundle lies."""
    checkout = checkout_around(layout.root)
    if not checkout or checkout.parent.name != WORKTREES:
        return None
    return load_record(common_folder(checkout), checkout.name)
