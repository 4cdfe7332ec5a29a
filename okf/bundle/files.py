"""Reading concept files within the limit, and writing files whole or not at all."""

import errno
import os
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from threading import get_ident

from okf.bundle.layout import CACHE_NAME, Layout
from okf.errors import InputError, RefusedError
from okf.format.names import folder_of
from okf.format.problems import MAX_CONCEPT_BYTES

_PAUSES = (0.01, 0.05, 0.2, 0.5, 1.0) if os.name == "nt" else ()

Changes = Mapping[str, bytes | None]  # new contents by path in the bundle; None removes the file


def read_bytes(layout: Layout, path: str) -> bytes:
    """A concept file. Of one that is too large, just enough is read for the parser to refuse it."""
    with open(f"{layout.root}/{path}", "rb", buffering=0) as file:
        size = os.fstat(file.fileno()).st_size
        return file.readall() if size <= MAX_CONCEPT_BYTES else file.read(MAX_CONCEPT_BYTES + 1)


def read_if_present(layout: Layout, path: str) -> bytes | None:
    """All of a file in the bundle, for rewriting it."""
    file = layout.root / path
    if not layout.holds(file):
        raise RefusedError("outside-repository", f"{file} is a link that leaves the repository")
    try:
        return file.read_bytes()
    except FileNotFoundError:
        return None


def write_atomically(file: str | Path, data: bytes, scratch: str | Path | None = None) -> None:
    """Replace a file in one step, through a temporary one in `scratch` or else beside it."""
    temporary = f"{scratch or os.path.dirname(file) or '.'}/.okf-{os.getpid()}-{get_ident()}.tmp"
    try:
        with open(temporary, "wb", buffering=0) as out:
            while data:
                data = data[out.write(data) :]
        if os.access(file, os.F_OK):
            os.chmod(temporary, os.stat(file).st_mode & 0o7777)
        _replace(temporary, file)
    except BaseException as error:
        with suppress(OSError):
            os.unlink(temporary)
        if not isinstance(error, OSError):
            raise
        if scratch and error.errno == errno.EXDEV:  # the cache is a volume of its own, as in a container
            return write_atomically(file, data)
        raise InputError("write-failed", f"cannot write {file}: {error.strerror}") from error


def _replace(temporary: str, file: str | Path) -> None:
    """Windows refuses for as long as a reader or a virus scanner has either file open."""
    for pause in _PAUSES:
        with suppress(PermissionError):
            return os.replace(temporary, file)
        time.sleep(pause)
    return os.replace(temporary, file)


def apply_changes(layout: Layout, changes: Changes, *, prune: bool = True) -> None:
    """Write and remove files in the bundle, each atomically. The caller holds the write lock.

    Parallel callers leave emptied folders for `prune_folders`, since another may be about to fill them.
    """
    root, scratch = str(layout.root), str(scratch_folder(layout))
    for folder in sorted(set(map(folder_of, changes))):
        if not layout.holds(f"{root}/{folder}"):
            raise RefusedError("outside-repository", f"{layout.root / folder} leads out of the repository")
    # Removals come first: on a case-insensitive disk, a removed name may be an added one.
    removed = [path for path, data in changes.items() if data is None]
    for path in removed:
        (layout.root / path).unlink(missing_ok=True)
    if prune:
        prune_folders(layout, removed)
    made = set()
    for path, data in changes.items():
        if data is not None:
            file = f"{root}/{path}"
            if (folder := folder_of(file)) not in made:
                os.makedirs(folder, exist_ok=True)
                made.add(folder)
            write_atomically(_behind_link(layout, file), data, scratch)


def _behind_link(layout: Layout, file: str) -> str:
    """A concept that is a link to a Markdown file of the repository stays one: that file is edited."""
    if not (os.access(file, os.F_OK) and os.path.islink(file)):  # `access` is the quicker with a new file
        return file
    real = os.path.realpath(file)
    return real if file[-3:] == real[-3:] == ".md" and os.path.isfile(real) and layout.holds(real) else file


def prune_folders(layout: Layout, removed: Iterable[str]) -> None:
    """Remove the folders that removing these files left empty."""
    for path in removed:
        with suppress(OSError):
            for folder in (layout.root / path).parents[: path.count("/")]:
                folder.rmdir()


def scratch_folder(layout: Layout) -> Path:
    """Where writes are prepared, so that a kill leaves no litter among the concepts."""
    return layout.root / CACHE_NAME / "scratch"
