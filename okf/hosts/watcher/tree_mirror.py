"""A repository's source tree and commit, kept current without running Git unless its answer may differ."""

import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from okf.bundle.git import GitError, commit_of, git, git_bytes
from okf.bundle.layout import Layout
from okf.bundle.stamps import Stamp, Stamper, is_provisional
from okf.code.languages import is_manifest, language_of
from okf.code.tree import SourceTree, start_listing
from okf.hosts.watcher.events import Changes

_IN_GIT_FOLDER = ("HEAD", "config", "config.worktree", "info/exclude", "packed-refs", "reftable/tables.list")


class TreeMirror:
    def __init__(self, layout: Layout) -> None:
        self.tree = SourceTree({}, {}, [], {})
        self.commit: str | None = None
        self._layout = layout
        self._own = (layout.prefix or layout.settings.code.dir) + "/"
        self._git_files = _git_files(layout.repository)
        self._git_stamps: dict[Path, Stamp | None] = {}
        self._restless: set[str] = set()

    def catch_up(self, changes: Changes) -> bool:
        """Returns whether anything was looked at."""
        if git_has_changed := self._git_has_changed():
            self.commit = commit_of(self._layout.repository)
        if not self._layout.has_code:
            return git_has_changed
        files = self._restless | set(filter(self._matters, changes.files))
        if git_has_changed or any(not f"{path}/".startswith(self._own) for path in changes.folders):
            self.tree = start_listing(self._layout)()
        elif files:
            self.tree = self._restamped(files) or start_listing(self._layout)()
        else:
            return False
        self._restless = {path for path, stamp in self.tree.stamps.items() if is_provisional(stamp)}
        return True

    def _matters(self, path: str) -> bool:
        steers_git = path.endswith(".gitignore") or "/.git/" in f"/{path}/"
        return not path.startswith(self._own) and bool(steers_git or language_of(path) or is_manifest(path))

    def _restamped(self, paths: set[str]) -> SourceTree | None:
        """None unless each of them was, and still is, a plain file of the tree."""
        tree, stamper = self.tree, Stamper()
        stamps = dict(tree.stamps)
        for path in paths:
            try:
                found = os.lstat(self._layout.repository / path)
            except OSError:
                return None
            if path not in stamps or path in tree.blobs or not stat.S_ISREG(found.st_mode):
                return None
            stamps[path] = stamper.stamp(found)
        return SourceTree(stamps, tree.blobs, tree.unmerged, tree.skipped)

    def _git_has_changed(self) -> bool:
        """Git's files may lie outside what is watched, so they are stamped each time, before Git runs."""
        stamper = Stamper()
        stamps = {file: _stamp(stamper, file) for file in self._git_files}
        if stamps == self._git_stamps:
            return False
        self._git_stamps, self._git_files = stamps, _git_files(self._layout.repository)
        return True


def _stamp(stamper: Stamper, file: Path) -> Stamp | None:
    try:
        found = os.stat(file)
    except OSError:
        return None
    return found.st_ino if stat.S_ISDIR(found.st_mode) else stamper.stamp(found)


def _git_files(repository: Path) -> set[Path]:
    """The files, present or not, that decide what Git lists and which commit is checked out."""
    user = os.environ.get("XDG_CONFIG_HOME") or "~/.config"
    names = [f"{user}/git/config", f"{user}/git/ignore", os.environ.get("GIT_CONFIG_GLOBAL", "~/.gitconfig")]
    for folder in (repository, *repository.parents):
        names += [f"{folder}/.git", f"{folder}/.git/HEAD", f"{folder}/.gitignore"]
    with suppress(GitError):
        names += _configured(repository)
        where = git_bytes(repository, "rev-parse", "--git-path", "index", "--git-dir", "--git-common-dir")
        index, *folders = os.fsdecode(where).splitlines()
        names += [index, *(f"{folder}/{name}" for folder in folders for name in _IN_GIT_FOLDER)]
        branch = git(repository, "symbolic-ref", "--quiet", "HEAD")
        names += [f"{folder}/{branch}" for folder in folders]
    return {repository / os.path.expanduser(name) for name in names}


def _configured(repository: Path) -> Iterator[str]:
    """Each file of Git's settings, and the ignore file that they name."""
    for field in os.fsdecode(git_bytes(repository, "config", "--list", "--show-origin", "-z")).split("\0"):
        for start in ("file:", "core.excludesfile\n"):
            if field.startswith(start):
                yield field.removeprefix(start)
