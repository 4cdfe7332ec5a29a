"""Scores the precision of okf's Python call edges against the index that scip-python made of a tree.

    python -m tests.benchmarks.accuracy.python_scip TREE INDEX [--show 20]

The index holds only names that are written and that it can type. It has nothing for `len(x)`, `cls()`, a call
through a variable or a property of an untyped receiver, and `scip.py` counts such edges as wrong. That figure
is printed as `raw`. In the other, an edge is wrong only where the caller's text has the callee's name and the
index gives each such place another meaning. `python_calls.py` can judge the edges that this leaves out.
"""

import argparse
import re
from collections import Counter, defaultdict
from pathlib import Path

from tests.benchmarks.accuracy.scip import last_name, owners, read_index, read_tree, score, share
from tests.code.analyse import extract_all


def explained_names(tree, index):
    """The pairs of a symbol and a name in its text of which the index explains every use."""
    sources, documents = read_tree(tree), read_index(index)
    places = defaultdict(list)
    for path, facts in extract_all(sources).items():
        lines = sources[path].decode(errors="replace").split("\n")
        known = {(at.line, at.end) for at in documents.get(path, ())}
        for number, owner in owners(facts.spans).items():
            for word in re.finditer(r"(?<!def )\b\w+", lines[number - 1]):
                places[(path, owner), word[0]].append((number, word.end()) in known)
    return {pair for pair, explained in places.items() if all(explained)}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tree", type=Path, help="the folder in which scip-python ran")
    parser.add_argument("index", type=Path, help="the index.scip that it wrote")
    parser.add_argument("--show", type=int, default=0, help="list this many wrong edges of each basis")
    arguments = parser.parse_args()
    scored, _ = score(arguments.tree, arguments.index)
    explained = explained_names(arguments.tree, arguments.index)
    for basis in ("resolved", "inferred"):
        verdicts = {edge: verdict for edge, (made, verdict) in scored.items() if made == basis}
        counts = Counter(verdicts.values())
        right = counts["confirmed"]
        doubted = [edge for edge in verdicts if verdicts[edge] == "wrong"]
        wrong = [
            (caller, callee) for caller, callee in doubted if (caller, last_name(callee[1])) in explained
        ]
        print(f"{basis}: precision {share(right, right + len(wrong))}", end=", ")
        print(f"raw {share(right, right + len(doubted))}, of {len(verdicts)} edges")
        for caller, callee in wrong[: arguments.show]:
            print(f"wrong {basis}: {'::'.join(caller)} -> {'::'.join(callee)}")


if __name__ == "__main__":
    main()
