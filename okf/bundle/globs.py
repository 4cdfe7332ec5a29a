"""Globs over paths, read as Git reads its ignore patterns."""

from collections.abc import Callable
from functools import cache

from okf.errors import InputError


@cache
def matcher(globs: tuple[str, ...]) -> Callable[[str], bool]:
    """`*` stays within a folder, `**` crosses folders, and a folder stands for all that it holds."""
    if not globs or globs == ("**",):  # the defaults need no library
        return lambda _path: bool(globs)
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(
            glob.replace("./", "/", glob.startswith("./")) for glob in globs
        ).match_file
    except ValueError as error:
        raise InputError("bad-glob", f"{', '.join(globs)}: {error}") from None
