"""Replay a project's real merges with both parents synced, and count those whose concepts merge too.

    python tests/benchmarks/merges.py REPOSITORY [--merges 100] [--branch HEAD] [--show]

REPOSITORY is only read. A merge is replayed if its source merges cleanly and both of its sides change a
source file, newest first. Any other clean merge leaves one side's concepts as they were, so cannot conflict.
"""

import argparse
import subprocess
import sys
from collections import Counter
from functools import cache
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import okf
from okf.bundle.git import git
from okf.code.languages import is_manifest, language_of

TARGET = 0.97


class Merge(NamedTuple):
    commit: str
    base: str
    parents: tuple[str, str]


class Merged(NamedTuple):
    tree: str
    conflicts: list[str]


def merge(clone: Path, ours: str, theirs: str) -> Merged:
    command = ["git", "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs]
    done = subprocess.run(command, cwd=clone, capture_output=True, encoding="utf-8")
    if done.returncode > 1:
        sys.exit(done.stderr)
    tree, *paths = done.stdout.split("\0")[:-1]
    return Merged(tree, paths or ["(a moved folder)"] * done.returncode)


def changes_source(clone: Path, base: str, commit: str) -> bool:
    paths = git(clone, "diff", "--name-only", "-z", base, commit).split("\0")
    return any(language_of(path) or is_manifest(path) for path in paths)


def merges_to_replay(clone: Path, branch: str, passed_over: Counter[str]):
    for line in git(
        clone, "rev-list", "--min-parents=2", "--max-parents=2", "--parents", branch
    ).splitlines():
        commit, ours, theirs = line.split()
        found = subprocess.run(["git", "merge-base", "--all", ours, theirs], cwd=clone, capture_output=True)
        bases = found.stdout.decode().split()
        if len(bases) != 1:
            passed_over["no single merge base"] += 1
        elif merge(clone, ours, theirs).conflicts:
            passed_over["the source conflicts"] += 1
        elif not all(changes_source(clone, bases[0], parent) for parent in (ours, theirs)):
            passed_over["clean, and at most one side changes source"] += 1
        else:
            yield Merge(commit, bases[0], (ours, theirs))


@cache
def synced(clone: Path, tree: str) -> str:
    """A tree with a bundle added. The bundle stays on disk, so the next sync has little to do."""
    git(clone, "read-tree", "--reset", "-u", tree)
    okf.init(clone)
    git(clone, "add", "--force", "--", "okf.toml", "knowledge", ":(exclude)knowledge/.okf-cache")
    result = git(clone, "write-tree")
    git(clone, "rm", "-r", "--cached", "--force", "--quiet", "okf.toml", "knowledge")
    return result


def replay(clone: Path, real: Merge) -> tuple[Merged, bool]:
    """The merge of the synced parents, and whether it is what a sync of the merged source gives."""
    base = git(clone, "commit-tree", "-m", "base", synced(clone, real.base))
    sides = [git(clone, "commit-tree", "-m", "side", "-p", base, synced(clone, p)) for p in real.parents]
    merged = merge(clone, *sides)
    return merged, not merged.conflicts and merged.tree == synced(clone, merge(clone, *real.parents).tree)


def show(clone: Path, merged: Merged) -> None:
    for path in merged.conflicts[:5]:
        pattern = ("grep", "-h", "-B2", "-A12", "^<<<<<<<", merged.tree, "--", path)
        print(
            f"--- {path}\n"
            + subprocess.run(["git", *pattern], cwd=clone, capture_output=True).stdout.decode()
        )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--merges", type=int, default=100)
    parser.add_argument("--branch", default="HEAD")
    parser.add_argument("--show", action="store_true", help="print the conflicts")
    args = parser.parse_args()
    passed_over: Counter[str] = Counter()
    replayed = clean = fresh = 0
    with TemporaryDirectory() as scratch:
        clone, start = Path(scratch, "clone").resolve(), git(args.repository, "rev-parse", args.branch)
        git(args.repository, "clone", "--quiet", "--shared", "--no-checkout", ".", str(clone))
        git(clone, "config", "user.name", "replay")
        git(clone, "config", "user.email", "replay@example.com")
        # Git would take merge drivers from whichever tree was checked out last.
        (clone / ".git/info").mkdir(exist_ok=True)
        (clone / ".git/info/attributes").write_text("* !merge\n")
        for real in islice(merges_to_replay(clone, start, passed_over), args.merges):
            merged, is_fresh = replay(clone, real)
            replayed, clean, fresh = replayed + 1, clean + (not merged.conflicts), fresh + is_fresh
            if merged.conflicts:
                print(
                    f"{replayed}: {real.commit[:10]} conflicts in {', '.join(merged.conflicts[:5])}",
                    flush=True,
                )
                if args.show:
                    show(clone, merged)
    print(f"From {start[:10]}, {clean} of {replayed} merged their concepts cleanly; {fresh} were then fresh.")
    print("Passed over:", "; ".join(f"{count} ({why})" for why, count in passed_over.items()))
    return int(not replayed or clean < TARGET * replayed)


if __name__ == "__main__":
    sys.exit(main())
