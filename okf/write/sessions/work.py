"""What a session has changed, read from Git and so with hand edits in it."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from okf.bundle.catalogs import is_skeleton
from okf.bundle.git import git, git_bytes
from okf.bundle.layout import Layout, find_layout
from okf.bundle.sweeper import is_within
from okf.errors import RefusedError
from okf.format.line_ends import dressed_like, plain_text
from okf.format.markdown import BEGIN, END, outside_block, split_block
from okf.format.names import folder_of, is_catalog
from okf.write.sessions.records import Record


class Edit(NamedTuple):
    """`path` starts at the checkout's root. `inner` is its path in the bundle, or empty outside it."""

    path: str
    inner: str
    old: bytes | None
    new: bytes | None

    @property
    def is_concept(self) -> bool:
        return is_concept_path(self.inner)


def is_concept_path(inner: str) -> bool:
    return inner.endswith(".md") and not f"/{inner}".endswith("/log.md") and "/." not in f"/{inner}"


def bundle_in(folder: Path, record: Record) -> Layout:
    """The branch may have a symbolic link where the user's checkout has the bundle."""
    if not is_within(str(folder / record.bundle), os.path.realpath(folder)):
        message = f"on the session's branch, {record.bundle} is a link that leaves the repository"
        raise RefusedError("outside-repository", message)
    return find_layout(folder / record.bundle)


def inner_path(record: Record, path: str) -> str:
    """Empty outside the bundle. Where that is the whole repository, only Markdown counts as inside."""
    if not record.bundle:
        return path if path.endswith(".md") else ""
    return path[len(record.bundle) + 1 :] if path.startswith(record.bundle + "/") else ""


def ignored_concepts(record: Record, layout: Layout) -> list[str]:
    """Hand-written concepts that no commit would carry, and that would go with the worktree."""
    arguments = "ls-files", "--others", "--ignored", "--exclude-standard", "-z", "--", record.bundle or "."
    code = layout.settings.code.dir + "/"
    inner = (inner_path(record, path) for path in _paths(git_bytes(record.folder, *arguments)))
    return sorted(
        p for p in inner if is_concept_path(p) and not is_catalog(p[:-3]) and not p.startswith(code)
    )


def paths_between(folder: Path, *commits: str) -> set[str]:
    """The paths that differ between two commits, or between one and the working tree."""
    return _paths(
        git_bytes(folder, "diff", "--name-only", "--no-renames", "--no-relative", "-z", *commits, "--")
    )


def changed_paths(record: Record, since: str) -> set[str]:
    untracked = git_bytes(record.folder, "ls-files", "--others", "--exclude-standard", "-z")
    return paths_between(record.folder, since) | _paths(untracked)


def edits_since(record: Record, commit: str) -> tuple[list[Edit], dict[str, bytes | None]]:
    """The session's own edits, and what each catalog in the bundle is without the changes to its list."""
    edits, catalogs = [], {}
    for path, old in files_at(record.folder, commit, sorted(changed_paths(record, commit))).items():
        inner, new = inner_path(record, path), _read(record.folder / path)
        if is_concept_path(inner) and is_catalog(inner[:-3]):
            new = catalogs[inner] = _with_old_list(folder_of(inner), old, new)
            if new == old:
                continue
        edits.append(Edit(path, inner, old, new))
    return edits, catalogs


def unpushed_edits(record: Record, since: str) -> Iterator[tuple[str, Edit]]:
    """Each change in each commit that a push would publish, even one that a later commit took back."""
    commits = git(
        record.folder, "rev-list", "--no-merges", "--min-parents=1", "HEAD", "--not", since, "--remotes"
    )
    for commit in commits.split():
        paths = sorted(paths_between(record.folder, f"{commit}^", commit))
        old, new = (files_at(record.folder, each, paths) for each in (f"{commit}^", commit))
        yield from ((commit, Edit(path, inner_path(record, path), old[path], new[path])) for path in paths)


def files_at(folder: Path, commit: str, paths: Collection[str]) -> dict[str, bytes | None]:
    """Each file's content in a commit, or None where it has none."""
    asked = [path for path in paths if "\n" not in path]
    names = b"".join(os.fsencode(f"{commit}:{path}\n") for path in asked)
    output, at = git_bytes(folder, "cat-file", "--batch=%(objectsize)", stdin=names), 0
    files: dict[str, bytes | None] = dict.fromkeys(paths)
    for path in asked:
        end = output.index(b"\n", at)
        size, at = output[at:end], end + 1
        if size.isdigit():
            files[path] = output[at : at + int(size)]
            at += int(size) + 1
    return files


def _paths(listing: bytes) -> set[str]:
    return set(map(os.fsdecode, listing.split(b"\0")[:-1]))


def _read(file: Path) -> bytes | None:
    if file.is_symlink():
        return os.fsencode(os.readlink(file))
    return file.read_bytes() if file.is_file() else None


def _with_old_list(folder: str, old: bytes | None, new: bytes | None) -> bytes | None:
    """The list is left to whoever merges. What someone wrote around it is the session's work."""
    before, after = (plain_text(data or b"").decode(errors="surrogateescape") for data in (old, new))
    if old is None or new is None:
        return old if is_skeleton(folder, outside_block(before or after)) else new
    if outside_block(before).strip() == outside_block(after).strip():
        return old
    had, has = split_block(before), split_block(after)
    if not has:
        return new
    text = has.before + (f"{BEGIN}\n{had.block}{END}\n" if had else "") + has.after
    return dressed_like(new, text.encode(errors="surrogateescape"))
