"""The cache folder. Deleting any of it is always safe."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from unicodedata import unidata_version
from zlib import crc32

from okf.bundle.layout import CACHE_NAME, Layout

_FILE_ENDINGS = (".sqlite", "-wal", "-shm", ".lock", ".journal", ".gitignore")


def cache_file(layout: Layout, name: str) -> Path:
    """A path in the cache folder, which is made if need be. Raises OSError where that cannot be done."""
    folder = layout.root / CACHE_NAME
    folder.mkdir(exist_ok=True)
    entries = list(os.scandir(folder))
    # A clone can hold links here, and SQLite would write through them.
    if folder.is_symlink() or any(entry.is_symlink() for entry in entries):
        raise PermissionError(0, "the cache must hold no symbolic link; delete it", str(folder))
    for entry in entries:
        if entry.name.endswith(_FILE_ENDINGS) and entry.is_dir():
            from shutil import rmtree

            rmtree(entry.path, ignore_errors=True)
    ignore = folder / ".gitignore"
    if not ignore.is_file() or ignore.read_bytes() != b"*\n":
        try:
            ignore.write_bytes(b"*\n")
        except OSError as error:  # that of a full disk names no file
            raise OSError(error.errno, error.strerror, str(ignore)) from error
    return folder / name


def program_digest(*packages: str) -> int:
    """Changes with the code of these packages, so that a cache never outlives the okf that wrote it."""
    return crc32(f"{unidata_version} {[_package_digest(package) for package in packages]}".encode())


@cache
def _package_digest(package: str) -> int:
    digest = 0
    for folder, inner, files in os.walk(Path(__file__).parent.parent / package):
        inner[:] = sorted(name for name in inner if name != "__pycache__")
        for name in sorted(files):
            with open(f"{folder}/{name}", "rb", buffering=0) as file:
                digest = crc32(file.readall(), digest)
    return digest


@contextmanager
def resuming(layout: Layout, job: str) -> Iterator[bool]:
    """Whether the last run of a job was cut short. The caller holds the write lock."""
    mark = cache_file(layout, f"{job}.journal")
    was_cut_short = is_unfinished(layout, job)
    mark.touch()
    yield was_cut_short
    mark.unlink(missing_ok=True)


def is_unfinished(layout: Layout, job: str) -> bool:
    """Whether a job that runs under `resuming` is running, or was cut short."""
    return os.path.exists(layout.root / CACHE_NAME / f"{job}.journal")
