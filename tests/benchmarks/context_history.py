"""Scores `okf context` on a project's own history: does it find all the files of a change?

    python tests/benchmarks/context_history.py REPOSITORY... [--commits 60]

A task is a commit that edits two to six source files other than tests, with its message as the text. It is
run on the tree and the history from before the commit, in a scratch clone.
"""

import argparse
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import mean, pstdev
from tempfile import TemporaryDirectory
from typing import NamedTuple

from okf.bundle.git import git
from okf.bundle.layout import Layout, layout_around
from okf.code.languages import language_of
from okf.query.context.index.store import with_index
from okf.query.context.matches import find_matches, is_test, standing
from okf.query.context.neighbours import neighbours
from okf.query.context.operation import MAX_NEARBY, context
from okf.query.context.ranking import ANCHORS, anchors_of, choose
from okf.query.context.task import read_task
from okf.query.view import open_view
from okf.write.sync import sync

TRAILER = re.compile(r"^[\w-]+-by: .*$", re.MULTILINE | re.IGNORECASE)
MIN_WORDS = 4
TOP = 10
TRIAL_WEIGHT = 0.1  # of PageRank beside the best match, where reach takes part in the ranking


class Change(NamedTuple):
    parent: str
    message: str
    files: set[str]


def changes(repository: Path, count: int) -> list[Change]:
    """The latest commits that qualify, oldest first."""
    found = []
    log = git(repository, "log", "--no-merges", "--no-renames", "--name-status", "--format=%x01%P%x02%B%x02")
    for entry in log.split("\x01")[1:]:
        parent, message, listing = entry.split("\x02")
        edited = [line[2:] for line in listing.splitlines() if line.startswith("M\t")]
        files = {path for path in edited if language_of(path) and not is_test(path)}
        message = TRAILER.sub("", message).strip()
        if 2 <= len(files) <= 6 and len(message.split()) >= MIN_WORDS:
            found.append(Change(parent, message, files))
    return found[:count][::-1]


def replay(repository: Path, count: int) -> Iterator[tuple[Layout, Change]]:
    """One checkout, moved to the parent of each change in turn."""
    with TemporaryDirectory() as scratch:
        clone = Path(scratch)
        git(clone, "clone", "--quiet", "--no-checkout", "--shared", str(repository.resolve()), ".")
        (clone / "okf.toml").write_text('bundle = "okf-bundle"\n')
        (clone / "okf-bundle").mkdir()
        for change in changes(clone, count):
            git(clone, "checkout", "--quiet", "--force", "--detach", change.parent)
            yield layout_around(clone), change


def rankings(layout: Layout, message: str) -> dict[str, list[str]]:
    """The files that each method would offer."""
    task = read_task(message)
    with open_view(layout) as view:
        matches = with_index({"": view.source}, lambda index: find_matches(index, task, view, TOP)).files
        reached = neighbours(view.graph, anchors_of(matches))
        found = context(view, message, limit=TOP)
    words = [match.key for match in matches]
    mixed = Counter({match.key: match.score / matches[0].score for match in matches[ANCHORS:]})
    for path in sorted(reached.keys() - set(words[:ANCHORS])):
        mixed[path] += TRIAL_WEIGHT * reached[path].rank * standing(path, task)
    related = [one.path for one in choose(task, matches, reached, TOP - 2) if one.role == "related"]
    return {
        "words, 10": words[:TOP],
        "words and reach, 10": [*words[:ANCHORS], *(path for path, _ in mixed.most_common(TOP - ANCHORS))],
        "reach in the last two, 10": list(dict.fromkeys([*words[: TOP - 2], *related, *words]))[:TOP],
        "files, 10": [file.path for file in found.files],
        "words, 14": words[: TOP + MAX_NEARBY],
        "files and nearby, 14": [file.path for file in (*found.files, *found.nearby)],
    }


def report(name: str, recalls: list[dict[str, float]]) -> None:
    print(f"{name}: {len(recalls)} commits")
    for method in recalls[0]:
        gains = [one[method] - one[f"words, {method[-2:]}"] for one in recalls]
        recall, error = mean(one[method] for one in recalls), pstdev(gains) / len(gains) ** 0.5
        print(
            f"  {method:26} {recall:5.1f}  {mean(gains):+.1f} over words, standard error {error:.1f}",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=60)
    args = parser.parse_args()
    everything = []
    for repository in args.repositories:
        recalls = []
        for layout, change in replay(repository, args.commits):
            sync(layout, history=True)
            offered = rankings(layout, change.message).items()
            recalls.append(
                {how: 100 * len(change.files & set(paths)) / len(change.files) for how, paths in offered}
            )
        report(str(repository), recalls)
        everything += recalls
    report("all", everything)


if __name__ == "__main__":
    main()
