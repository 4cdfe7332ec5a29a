"""What Git's history says of source files: their commits, and which of them change together."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from msgspec import Struct

from okf.bundle.git import git, known_commit
from okf.bundle.layout import Layout, checkout_around
from okf.errors import InputError

WINDOW = 5000  # commits, from HEAD back
BULK = 25  # a commit to more files than this is a sweep, and ties none of them together
MIN_SHARED = 3
MIN_SHARE = 0.3  # of the commits of the file that changes less often


class Commit(Struct, frozen=True):
    commit: str
    date: str
    author: str
    subject: str


class Pair(NamedTuple):
    """Two files in sorted order, the commits that they share, and those that each has in all."""

    paths: tuple[str, str]
    shared: int
    totals: tuple[int, int]

    @property
    def rank(self) -> tuple[float, int, tuple[str, str]]:
        """Strongest first, so that a file that changes with everything comes last."""
        return -self.shared / (sum(self.totals) - self.shared), -self.shared, self.paths


def has_commits(layout: Layout) -> bool:
    if not checkout_around(layout.repository):
        raise InputError(
            "no-repository", f"{layout.repository} is not in a Git checkout, so it has no history"
        )
    return known_commit(layout.repository) is not None


def is_shallow(layout: Layout) -> bool:
    return git(layout.repository, "rev-parse", "--is-shallow-repository") == "true"


def commits_to_file(layout: Layout, path: str, limit: int) -> list[Commit]:
    follow = ["--follow"] * (not (layout.repository / path).is_dir())
    return _commits(layout, limit, *follow, "HEAD", "--", f":(literal){path or '.'}")


def commits_to_lines(
    layout: Layout, path: str, ranges: Sequence[tuple[int, int]], limit: int
) -> list[Commit]:
    """`ranges` are first and last lines, as HEAD has them."""
    lines = [f"-L{first},{last}:{path}" for first, last in ranges]
    return _commits(layout, limit, *lines, "HEAD") if lines else []


def _commits(layout: Layout, limit: int, *selection: str) -> list[Commit]:
    shape = ("--no-patch", f"--max-count={limit}", "--format=%H%x00%aI%x00%aN%x00%s")
    lines = git(layout.repository, "log", *shape, *selection).split("\n")
    return [Commit(*line.split("\0")) for line in lines if line.count("\0") == 3]


def pairs_in_history(layout: Layout, counts: Callable[[str], bool]) -> list[Pair]:
    """The files that `counts` admits and that often change together, strongest first, as HEAD names them."""
    totals: Counter[str] = Counter()
    shared: Counter[tuple[str, str]] = Counter()
    for changed in _changes(layout):
        paths = sorted(filter(counts, changed))
        totals.update(paths)
        shared.update(combinations(paths, 2))
    pairs = (
        Pair((a, b), count, (totals[a], totals[b])) for (a, b), count in shared.items() if count >= MIN_SHARED
    )
    return sorted(
        (pair for pair in pairs if pair.shared >= MIN_SHARE * min(pair.totals)), key=lambda p: p.rank
    )


def _changes(layout: Layout) -> Iterator[set[str]]:
    """The files that each commit edits, newest first. Merges, sweeps and the bundle are left out."""
    own = layout.prefix or layout.settings.code.dir
    shape = ("-z", "--format=%x01", "--name-status", "--find-renames", "-l1000", "--relative")
    walk = ("--no-merges", "--full-history", "--topo-order", f"--max-count={WINDOW}", "HEAD")
    log = git(layout.repository, "log", *shape, *walk, "--", ".", f":(exclude,literal){own}")
    today: dict[str, str] = {}  # by a path of the past; empty where another file has since taken the path
    for commit in log.split("\x01\0")[1:]:
        fields = iter(commit.lstrip("\n").split("\0")[:-1])
        entries = [(status, next(fields), next(fields) if status[0] == "R" else "") for status in fields]
        edited = {today.get(new or path, new or path) for status, path, new in entries if status != "R100"}
        moves = [(old, new) for _, old, new in entries if new]
        today |= {new: "" for _, new in moves} | {old: today.get(new, new) for old, new in moves}
        if len(entries) <= BULK:
            yield edited - {""}
