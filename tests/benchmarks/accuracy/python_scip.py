"""Scores the precision of okf's Python call edges against the index that scip-python made of a tree.

    python -m tests.benchmarks.accuracy.python_scip TREE INDEX [--show 20]

An index holds only names that are written, so it has nothing for `len(x)`, `with x`, `cls()` or a call
through a variable. `scip.py` counts such edges as wrong. This prints its figure, and the figure for the edges
whose callee is named in the caller's text. `python_calls.py` judges both kinds.
"""

import argparse
import re
from collections import Counter, defaultdict
from pathlib import Path

from tests.benchmarks.accuracy.scip import last_name, read_tree, score, share
from tests.code.analyse import extract_all


def words_by_symbol(sources):
    """The words of each symbol's text after its name, by `(path, name)`."""
    words = defaultdict(set)
    for path, facts in extract_all(sources).items():
        lines = sources[path].decode(errors="replace").split("\n")
        for span in facts.spans:
            text = "\n".join(lines[span.first - 1 : span.last])
            words[path, span.name].update(re.findall(r"(?<!def )\b\w+", text))
    return words


def precision(verdicts):
    counts = Counter(verdicts)
    return (
        f"{share(counts['confirmed'], counts['confirmed'] + counts['wrong'])}, {counts['unjudged']} unjudged"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tree", type=Path, help="the folder in which scip-python ran")
    parser.add_argument("index", type=Path, help="the index.scip that it wrote")
    parser.add_argument("--show", type=int, default=0, help="list this many of the wrong, named edges")
    arguments = parser.parse_args()
    scored, _ = score(arguments.tree, arguments.index)
    words = words_by_symbol(read_tree(arguments.tree))
    for basis in ("resolved", "inferred"):
        verdicts = {edge: verdict for edge, (made, verdict) in scored.items() if made == basis}
        named = {
            edge: verdict for edge, verdict in verdicts.items() if last_name(edge[1][1]) in words[edge[0]]
        }
        print(f"{basis}: named {precision(named.values())}; all {precision(verdicts.values())}")
        for caller, callee in [edge for edge in named if named[edge] == "wrong"][: arguments.show]:
            print(f"wrong {basis}: {'::'.join(caller)} -> {'::'.join(callee)}")


if __name__ == "__main__":
    main()
