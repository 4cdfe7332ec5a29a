"""Scores okf's edges against what a compiler printed: see go_calls.go and java_calls.java.

    python -m tests.benchmarks.accuracy.compiler TREE CALLS.tsv [--show 20]

Only files that the compiler checked without an error count. Its lines become symbols through okf's spans:
the caller is the symbol around the call, and the callee is the one of that name around its declaration.
Methods of local and anonymous classes have no symbol, so calls of them are left out on both sides.
"""

import argparse
from collections import defaultdict
from pathlib import Path

from tests.benchmarks.accuracy.scip import last_name, owners, read_tree, share
from tests.code.analyse import extract_all, resolve_all


def read_truth(table, facts):
    """The files that were checked, and the edges by rel, each a pair of `(path, name)`."""
    rows = [line.split("\t") for line in table.read_text().splitlines()]
    checked = {row[1] for row in rows if row[0] == "file" and row[1] in facts}
    owner = {path: owners(facts[path].spans) for path in checked}
    spans, truth = defaultdict(list), defaultdict(set)
    for path in checked:
        for span in facts[path].spans:
            spans[path, last_name(span.name)].append(span)

    def declared(path, line, name):
        around = [span for span in spans[path, name] if span.first <= int(line) <= span.last]
        return (path, max(around, key=lambda span: len(span.name)).name) if around else None

    for rel, path, line, *target in (row for row in rows if row[0] != "file" and row[1] in checked):
        source = (path, owner[path].get(int(line), "")) if rel == "calls" else declared(path, line, target[2])
        if source and (callee := declared(*target)) and callee != source:
            truth[rel].add((source, callee))
    return checked, truth


def report(rel, found, truth, show):
    for basis in ("resolved", "inferred"):
        edges = {edge for edge in found if found[edge] == basis}
        print(f"{rel}, {basis}: precision {share(len(edges & truth), len(edges))}")
        list_some(f"wrong {basis}", edges - truth, show)
    print(f"{rel}: recall {share(len(truth & found.keys()), len(truth))}")
    list_some("missed", truth - found.keys(), show)


def list_some(label, edges, show):
    for source, target in sorted(edges)[:: max(1, len(edges) // max(1, show))][:show]:
        print(f"  {label}: {'::'.join(source)} -> {'::'.join(target)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tree", type=Path, help="the folder in which the compiler ran")
    parser.add_argument("table", type=Path, help="what it printed")
    parser.add_argument("--show", type=int, default=0, help="list this many edges of each kind of fault")
    arguments = parser.parse_args()
    facts = extract_all(read_tree(arguments.tree))
    checked, truth = read_truth(arguments.table, facts)
    found = defaultdict(dict)
    for path, resolution in resolve_all(facts).items():
        for edge in resolution.dependencies:
            # go_calls.go matches only the types that other packages can import with interfaces.
            is_judged = edge.rel != "overrides" or not path.endswith("_test.go")
            if is_judged and path in checked and edge.path in checked:
                found[edge.rel][(path, edge.source), (edge.path, edge.name)] = edge.basis
    print(f"{len(checked)} files")
    for rel in ("calls", "overrides"):
        report(rel, found[rel], truth[rel], arguments.show)


if __name__ == "__main__":
    main()
