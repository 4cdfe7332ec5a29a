"""A shared remote, and writers with sessions on it."""

from typing import NamedTuple

from tests.folders import Folder, note


class Writer(NamedTuple):
    id: str
    branch: str
    tree: Folder


def team_at(path):
    """A committed bundle with one concept and no code."""
    files = {
        "okf.toml": "[code]\nenabled = false\n",
        "knowledge/features/shared.md": note("Shared", type="Feature"),
    }
    folder = Folder(path).write(files)
    folder.okf("sync")
    return folder.commit()


def remote_of(repository):
    remote = Folder(repository.path.parent / "origin.git")
    remote.git("init", "-q", "--bare", "-b", "main")
    repository.git("remote", "add", "origin", str(remote.path))
    repository.git("push", "-q", "-u", "origin", "main")
    return remote


def clone_of(remote, name):
    Folder(remote.path.parent).git("clone", "-q", str(remote.path), name)
    return Folder(remote.path.parent / name)


def writer(repository, actor, *titles, flags=()):
    """An open session with a new Feature for each title."""
    session = repository.json("session", "open", "--actor", actor, *flags)
    tree = Folder(session["worktree"])
    for title in titles:
        tree.okf("new", "Feature", title)
    return Writer(session["id"], session["branch"], tree)


def close(repository, session, *flags, **options):
    return repository.json("session", "close", session.id, *flags, **options)


def open_ids(repository):
    return [session["id"] for session in repository.json("session", "list")["sessions"]]
