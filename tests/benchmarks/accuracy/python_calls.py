"""Scores okf's Python call edges against the calls that `python_record.py` saw.

    python -m tests.benchmarks.accuracy.python_calls TREE CALLS.json [--show 20]

A call is a pair of the project's named functions, methods and tests. Code in a lambda, comprehension or
nested function belongs to the symbol around it. Calls that syntax or a built-in makes (`==`, `sorted`) count.

Recall: the share of recorded calls for which okf has an edge to the callee or, as `impact` follows it, to
a method that the callee overrides. `exact` asks for an edge to the callee itself.

Precision: an edge is confirmed where the caller was seen to call the callee or an override of it, and wrong
where every function of that name that it was seen to call is another. The tests say nothing of the rest.
"""

import argparse
import json
from collections import Counter, defaultdict
from pathlib import Path

from tests.benchmarks.accuracy.scip import is_constructor, last_name, owners, read_tree, share
from tests.code.analyse import extract_all, resolve_all

FUNCTIONS = ("Function", "Method", "Test")


def recorded_calls(file, facts, functions):
    """The pairs of caller and callee, and the pairs of a caller and any name that it called."""
    around = {path: owners(found.spans) for path, found in facts.items()}
    calls, names = set(), set()
    for path, line, target, first, name in json.loads(file.read_text()):
        caller = (path, around.get(path, {}).get(line))
        if caller in functions:
            names.add((caller, last_name(name)))
            callee = (target, name)
            if callee in functions and callee != caller and around[target].get(first) == name:
                calls.add((caller, callee))
    return calls, names


def with_overridden(method, overrides):
    found, pending = set(), [method]
    while pending:
        if (method := pending.pop()) not in found:
            found.add(method)
            pending += overrides[method]
    return found


def okf_edges(facts, functions):
    edges, overrides = {}, defaultdict(list)
    for path, resolution in resolve_all(facts).items():
        for edge in resolution.dependencies:
            source, target = (path, edge.source), (edge.path, edge.name)
            if edge.rel == "overrides":
                overrides[source].append(target)
            elif edge.rel == "calls" and source in functions and target in functions:
                edges[source, target] = edge.basis
    return edges, overrides


def report(tree, file, show):
    facts = extract_all({path: source for path, source in read_tree(tree).items() if path.endswith(".py")})
    functions = {
        (path, s.name) for path, found in facts.items() for s in found.symbols if s.type in FUNCTIONS
    }
    calls, names = recorded_calls(file, facts, functions)
    edges, overrides = okf_edges(facts, functions)
    reaching = {call: {(call[0], to) for to in with_overridden(call[1], overrides)} for call in calls}
    bases = {call: max(edges.get(edge, "") for edge in reaching[call]) for call in calls}
    counts = Counter(bases.values())
    print(f"recall: {share(len(calls) - counts[''], len(calls))}", end=", ")
    print(f"by resolved edges alone {share(counts['resolved'], len(calls))}", end=", ")
    print(f"exact {share(len(calls & edges.keys()), len(calls))}")

    confirmed = set().union(*reaching.values())
    faults = {"missed": [call for call, basis in bases.items() if not basis]}
    for basis in ("resolved", "inferred"):
        made = [edge for edge in edges if edges[edge] == basis and not is_constructor(edge[1][1])]
        wrong = [e for e in made if e not in confirmed and (e[0], last_name(e[1][1])) in names]
        right = len(confirmed.intersection(made))
        print(f"{basis}: precision {share(right, right + len(wrong))}, of {len(made)} edges")
        faults[f"wrong {basis}"] = wrong
    for label, found in faults.items():
        for caller, callee in sorted(found)[:: max(1, len(found) // max(1, show))][:show]:
            print(f"{label}: {'::'.join(caller)} -> {'::'.join(callee)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tree", type=Path, help="the folder in which the tests ran")
    parser.add_argument("calls", type=Path, help="the file that python_record.py wrote")
    parser.add_argument("--show", type=int, default=0, help="list this many edges of each kind of fault")
    arguments = parser.parse_args()
    report(arguments.tree, arguments.calls, arguments.show)


if __name__ == "__main__":
    main()
