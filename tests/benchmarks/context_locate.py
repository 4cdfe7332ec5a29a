"""Scores `okf context` on bug reports: is the file that the fix edits on top?

    python tests/benchmarks/context_locate.py TASKS.jsonl TREES

Each line of TASKS.jsonl has `package`, `version`, `query` and `gold`, a list of paths. TREES has a folder
PACKAGE-VERSION for each, in which `okf init` has run. Queries run in this process, so a rerun takes seconds.
"""

import argparse
import json
from collections import Counter, defaultdict
from pathlib import Path

from okf.bundle.layout import layout_around
from okf.query.context import context
from okf.query.view import open_view


def accuracy(places: list[int]) -> str:
    shares = (f"Acc@{k} {100 * sum(place <= k for place in places) / len(places):.1f}" for k in (1, 5, 10))
    return f"n={len(places)} " + " ".join(shares)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("trees", type=Path)
    args = parser.parse_args()
    by_tree = defaultdict(list)
    for task in map(json.loads, args.tasks.read_bytes().splitlines()):
        by_tree[task["package"], task["version"]].append(task)
    places, qualities = defaultdict(list), Counter()
    for (package, version), tasks in sorted(by_tree.items()):
        with open_view(layout_around(args.trees / f"{package}-{version}")) as view:
            for task in tasks:
                found = context(view, task["query"], limit=10)
                hits = (place for place, file in enumerate(found.files, 1) if file.path in task["gold"])
                places[package].append(next(hits, 11))
                qualities[found.match] += 1
    for package, found in places.items():
        print(f"{package:14} {accuracy(found)}")
    print(accuracy([place for found in places.values() for place in found]), dict(qualities))


if __name__ == "__main__":
    main()
