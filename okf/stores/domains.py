"""What a store records of each domain, and which of them a checkout is."""

import re
from collections.abc import Collection
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct

from okf.bundle.git import GitError, commit_of, git, main_remote
from okf.bundle.layout import Layout
from okf.errors import InputError
from okf.read.index import INDEX_VERSION
from okf.stores.driver import Driver

_NAME = re.compile(r"\w[\w.-]{0,99}")
_BEFORE_HOST = re.compile(r"^(?:\w[\w+]*://)?(?:[^/]*@)?")


class Domain(Struct, frozen=True, kw_only=True):
    """It is not `complete` from the start of a push or a drop to its end."""

    name: str
    complete: bool = False
    commit: str | None = None
    index_version: int = INDEX_VERSION
    concepts: int = 0
    edges: int = 0
    synced: bool = False  # its code layer matched its source
    committed: bool = False  # its bundle was as in `commit`
    listing: str = ""  # the stamps of its files, which tell for a bundle that is not committed
    origin: str = ""
    code_dir: str = ""
    packages: tuple[str, ...] = ()  # those that it publishes
    families: tuple[str, ...] = ()

    @property
    def fault(self) -> str | None:
        """Why answers from it may be wrong even at its own commit."""
        if not self.complete:
            return "its last push has not finished"
        if self.index_version != INDEX_VERSION:
            return f"it was pushed with index version {self.index_version}, and this okf has {INDEX_VERSION}"
        return None if self.synced else "its code layer was behind its source when it was pushed"


class Origin(NamedTuple):
    """Which repository a checkout is of. Clones and worktrees of one agree."""

    key: str
    name: str


def read_domains(driver: Driver) -> dict[str, Domain]:
    try:
        rows = sorted(driver.read("MATCH (d:Domain)", "d.id, d.record"))
        return {name: msgspec.json.decode(record, type=Domain) for name, record in rows}
    except (msgspec.DecodeError, TypeError):
        raise InputError("bad-store", "this store holds domains that okf cannot read. Use another") from None


def checked_name(name: str) -> str:
    if not _NAME.fullmatch(name) or name == "federation":
        message = f"{name!r} cannot name a domain. Give --domain up to 100 letters, digits, `_`, `.` and `-`"
        raise InputError("bad-domain", message)
    return name


def origin_of(layout: Layout) -> Origin:
    place, inner = layout.repository.as_posix(), ""
    with suppress(GitError):
        asked = git(layout.repository, "rev-parse", "--git-common-dir", "--show-prefix")
        common, _, inner = asked.partition("\n")
        place = (layout.repository / common).resolve().as_posix()
        place = git(layout.repository, "config", "--get", f"remote.{main_remote(layout.repository)}.url")
    place = _BEFORE_HOST.sub("", place).replace(":", "/").rstrip("/").removesuffix(".git").rstrip("/")
    name = re.sub(r"[^\w.-]+", "-", Path(inner or place).name).strip(".-")
    return Origin(sha256(repr((place, inner, layout.prefix)).encode()).hexdigest()[:32], name)


def domains_of(layout: Layout, domains: Collection[Domain]) -> list[Domain]:
    """Those that were pushed from this repository, the one nearest to this checkout first."""
    origin, commit = origin_of(layout), commit_of(layout.repository)
    own = [one for one in domains if one.origin == origin.key]
    moved = [one for one in domains if commit and one.commit == commit and one.name == origin.name]
    return sorted(own or moved, key=lambda one: (one.commit != commit, one.name != origin.name))


def is_committed(layout: Layout) -> bool:
    """Whether the commit says what the graph is. A code layer that Git ignores follows the source."""
    try:
        layer = git(layout.root, "ls-files", "--", f":(literal){layout.settings.code.dir}/index.md")
        folder = layout.repository if layout.has_code and not layer else layout.root
        changes = git(folder, "status", "--porcelain", "--untracked-files=normal", "--", ".")
        return not changes and bool(git(layout.root, "ls-files", "--", ":(glob)*.md") or layout.has_code)
    except GitError:
        return False
