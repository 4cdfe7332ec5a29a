"""Running the git program, so that it answers alike under anyone's settings and from within any hook."""

import os
import subprocess
from pathlib import Path

from okf.bundle.programs import find_program
from okf.errors import InputError

OLDEST_GIT = (2, 30)

_SETTINGS = (
    "core.fsmonitor=",  # it names a program to run
    "core.longpaths=true",
    "diff.autoRefreshIndex=true",  # or a file that was only touched counts as changed
    "i18n.commitEncoding=UTF-8",
    "i18n.logOutputEncoding=UTF-8",
    "log.follow=false",
    "log.showRoot=true",
    "log.showSignature=false",
    "safe.bareRepository=explicit",
    "submodule.recurse=false",  # a new worktree has none checked out
)
# Git sets these for its hooks. They would aim a command at the caller's checkout, whichever okf means.
_OF_THE_CALLER = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX"),
    *(f"GIT_{reading}_PATHSPECS" for reading in ("LITERAL", "GLOB", "NOGLOB", "ICASE")),
)


class GitError(InputError):
    """Git is missing or said no. The message is Git's own."""


class _Process(subprocess.Popen[bytes]):
    is_awaited = False

    def __del__(self) -> None:
        """A command may end without needing an answer that it had asked for in advance."""
        if getattr(self, "pid", None) and not self.is_awaited:
            with self:
                self.kill()


def start_git(folder: Path, *arguments: str, apart: bool = False) -> _Process:
    """Start Git, so that other work can go on beside it. `finish_git` gives its output.

    With `apart`, it has no terminal, and a signal to okf's process group does not stop it half-way.
    """
    if not (program := find_program("git")):
        raise GitError("no-git", "git is not on PATH. Install Git and try again")
    _refuse_bare(folder)
    command = [program, *(word for setting in _SETTINGS for word in ("-c", setting)), *arguments]
    pipe = subprocess.PIPE
    return _Process(
        command, cwd=folder, env=_environment(), stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=apart
    )


def _environment() -> dict[str, str]:
    """Only the language is set, since the user's hooks and signing program need the rest of the locale."""
    kept = {name: value for name, value in os.environ.items() if name not in _OF_THE_CALLER}
    if not (os.isatty(0) or os.isatty(2)):  # Git would ask for a password on the terminal of an agent's host
        kept.setdefault("GIT_TERMINAL_PROMPT", "0")
    return kept | {"GIT_OPTIONAL_LOCKS": "0", "LANGUAGE": "en"}


def _refuse_bare(start: Path) -> None:
    """A clone can hold a folder that passes for a Git folder, and whose config names programs to run.

    `safe.bareRepository` guards against that from Git 2.38 only.
    """
    for folder in (start, *start.parents):
        if (folder / ".git").exists():
            return
        head = folder / "HEAD"
        has_head = head.is_file() or head.is_symlink()
        if has_head and any((folder / name).exists() for name in ("refs", "commondir")):
            raise GitError("git-failed", f"{folder} looks like a bare repository, so Git is not run in it")


def finish_git(process: _Process, stdin: bytes = b"") -> bytes:
    process.is_awaited = True
    output, errors = process.communicate(stdin)
    if process.returncode:
        said = " ".join((errors or output).decode(errors="replace").split())
        raise GitError("git-failed", f"git failed: {said}")
    return output


def git_bytes(folder: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    return finish_git(start_git(folder, *arguments), stdin)


def git(folder: Path, *arguments: str, stdin: bytes = b"") -> str:
    """Git's output as text, without the last line end."""
    return git_bytes(folder, *arguments, stdin=stdin).decode(errors="replace").removesuffix("\n")


def commit_of(folder: Path, revision: str = "HEAD") -> str | None:
    """The commit that a revision names, or None if there is none (or no Git)."""
    if revision.startswith("-"):  # Git would take it for a flag
        return None
    try:
        return git(folder, "rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}")
    except GitError:
        return None


def known_commit(folder: Path, revision: str = "HEAD") -> str | None:
    """As `commit_of`, but where Git cannot or will not read the checkout, its reason is raised."""
    if not (commit := commit_of(folder, revision)):
        git(folder, "rev-parse", "--git-dir")
    return commit


def main_remote(folder: Path) -> str:
    """`origin`, else the first. Empty if there is none."""
    names = git(folder, "remote").split("\n")
    return "origin" if "origin" in names else names[0]


def remote_urls(folder: Path, remote: str) -> list[str]:
    """As it was typed, and as Git's `insteadOf` rewrites it."""
    return [git(folder, "config", f"remote.{remote}.url"), git(folder, "remote", "get-url", "--", remote)]


def default_branch(folder: Path) -> str:
    """The remote's HEAD where known, else `main`, else `master`."""
    listing = git(folder, "for-each-ref", "--format=%(refname) %(symref)", "refs/remotes", "refs/heads")
    refs = dict(line.split(" ") for line in listing.split("\n") if line)
    remote = f"refs/remotes/{main_remote(folder)}/"
    for start in (remote, *(name.removesuffix("HEAD") for name in refs if name.endswith("/HEAD"))):
        if (head := refs.get(f"{start}HEAD", "")).startswith(start):
            return head.removeprefix(start)
    for name in ("main", "master"):
        if f"refs/heads/{name}" in refs or remote + name in refs:
            return name
    unborn = git(folder, "branch", "--show-current")
    return "master" if unborn == "master" else "main"


def merge_base(folder: Path, base: str) -> str:
    """The commit at which HEAD left `base`."""
    commit = known_commit(folder, base)
    if not commit:
        raise InputError("unknown-revision", f"Git knows no commit {base!r}. Fetch it, or name another")
    try:
        return git(folder, "merge-base", commit, "HEAD")
    except GitError:
        message = f"HEAD and {base} share no history here. In a shallow clone, run `git fetch --unshallow`"
        raise InputError("no-merge-base", message) from None
