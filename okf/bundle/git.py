"""Running the git program."""

import os
import subprocess
from pathlib import Path

from okf.errors import InputError


class GitError(InputError):
    """Git is missing or said no. The message is Git's own."""


def start_git(folder: Path, *arguments: str) -> "subprocess.Popen[bytes]":
    """Start Git, so that other work can go on beside it. `finish_git` gives its output."""
    pipe = subprocess.PIPE
    environment = {**os.environ, "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}
    # A clone can hold a folder that passes for a Git folder, and whose config names programs to run.
    command = ["git", "-c", "safe.bareRepository=explicit", *arguments]
    try:
        return subprocess.Popen(command, cwd=folder, env=environment, stdin=pipe, stdout=pipe, stderr=pipe)
    except FileNotFoundError as error:
        if not folder.is_dir():
            raise
        raise GitError("no-git", "git is not on PATH. Install Git and try again") from error


def finish_git(process: "subprocess.Popen[bytes]", stdin: bytes = b"") -> bytes:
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
    try:
        return git(folder, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
    except GitError:
        return None


def default_branch(folder: Path) -> str:
    """The remote's HEAD where known, else `main`, else `master`."""
    listing = git(folder, "for-each-ref", "--format=%(refname) %(symref)", "refs/remotes", "refs/heads")
    refs = dict(line.split(" ") for line in listing.splitlines())
    heads = [
        refs.get("refs/remotes/origin/HEAD"),
        *(to for name, to in refs.items() if name.endswith("/HEAD")),
    ]
    if head := next(filter(None, heads), None):
        return head.split("/", 3)[3]
    for name in ("main", "master"):
        if f"refs/heads/{name}" in refs or f"refs/remotes/origin/{name}" in refs:
            return name
    unborn = git(folder, "branch", "--show-current")
    return "master" if unborn == "master" else "main"


def merge_base(folder: Path, base: str) -> str:
    """The commit at which HEAD left `base`."""
    commit = commit_of(folder, base)
    if not commit:
        raise InputError("unknown-revision", f"Git knows no commit {base!r}. Fetch it, or name another")
    try:
        return git(folder, "merge-base", commit, "HEAD")
    except GitError:
        message = f"HEAD and {base} share no history here. In a shallow clone, run `git fetch --unshallow`"
        raise InputError("no-merge-base", message) from None
