"""Does an impact across repositories stay right, and stay quick, as a store fills?

    python tests/benchmarks/domains.py REPO... --one URL --all URL --ref click:src/click/utils.py::echo

Each REPO has had `okf init`, and is pushed to --all under its folder's name. --one gets only the domain of
the REFs, which are top-level functions of the package of that name. Timings take turns between the two
stores. The callers in other domains are checked against what Python's `ast` finds in their source.
"""

import argparse
import ast
import time
from pathlib import Path
from statistics import median

from okf.bundle.layout import layout_at
from okf.query.impact import impact
from okf.query.lookup import links
from okf.stores.asking import store_status
from okf.stores.push import push
from okf.stores.view import open_store_view

RUNS = 9
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def imported_names(tree):
    names = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and not node.level:
            names |= {one.asname or one.name: f"{node.module}.{one.name}" for one in node.names}
        elif isinstance(node, ast.Import):
            names |= {one.asname: one.name for one in node.names if one.asname}
    return names


def calls(node, owner="", in_function=False):
    """Each call, with the symbol that okf counts it to."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Call):
            yield owner, ast.unparse(child.func)
        is_symbol = not in_function and isinstance(child, (ast.ClassDef, *FUNCTIONS))
        inner = f"{owner}.{child.name}".lstrip(".") if is_symbol else owner
        yield from calls(child, inner, in_function or isinstance(child, FUNCTIONS))


def callers_in_source(repositories, ref):
    """Those that call the function by its module, or by a package around that."""
    package, _, code = ref.partition(":")
    path, _, name = code.partition("::")
    module = path.removeprefix("src/").removesuffix(".py").split("/")
    spellings = {".".join([*module[:end], name]) for end in range(1, len(module) + 1)}
    for repository in (one for one in repositories if one.name != package):
        for file in repository.rglob("*.py"):
            data = file.read_bytes() if file.is_file() else b""
            if package.encode() in data and name.encode() in data:
                tree = ast.parse(data)
                names, place = imported_names(tree), file.relative_to(repository).as_posix()
                for owner, callee in calls(tree):
                    head, dot, rest = callee.partition(".")
                    if names.get(head, head) + dot + rest in spellings:
                        yield f"{repository.name}:{place}" + f"::{owner}" * bool(owner)


def callers_in_store(url, ref):
    with open_store_view(url, None) as view:
        found = links(view, ref, outbound=False, rels=["calls"])
        hits = {hit.ref for hit in impact(view, [ref], depth=1, limit=10**6).affected}
    return {card.ref for card in found.nodes if card.member != found.root.member} & hits


def timed_impact(url, ref):
    """From connecting to the answer."""
    start = time.perf_counter()
    with open_store_view(url, None) as view:
        total = impact(view, [ref]).total
    return time.perf_counter() - start, total


def fill(url, repositories):
    for repository in repositories:
        start = time.perf_counter()
        done = push(layout_at(repository), url, repository.name)
        print(f"{done.domain}: {done.written:,} written in {time.perf_counter() - start:.1f} s", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path, metavar="REPO")
    parser.add_argument("--one", required=True, metavar="URL")
    parser.add_argument("--all", required=True, metavar="URL")
    parser.add_argument("--ref", action="append", required=True)
    parser.add_argument("--pushed", action="store_true", help="--all is filled already")
    args = parser.parse_args()
    fill(args.one, [one for one in args.repositories if one.name == args.ref[0].partition(":")[0]])
    fill(args.all, [] if args.pushed else args.repositories)
    domains = store_status(args.all).domains
    concepts, edges = sum(one.concepts for one in domains), sum(one.edges for one in domains)
    print(f"{len(domains)} domains, {concepts:,} concepts, {edges:,} edges within them")
    for ref in args.ref:
        runs = [(timed_impact(args.one, ref), timed_impact(args.all, ref)) for _ in range(RUNS)]
        one, every = (median(run[side][0] for run in runs) * 1000 for side in (0, 1))
        hits = f"{runs[0][0][1]} -> {runs[0][1][1]} hits"
        found, expected = callers_in_store(args.all, ref), set(callers_in_source(args.repositories, ref))
        print(f"{ref}: {hits}, {one:.0f} -> {every:.0f} ms, {every / one:.2f}x")
        print(f"  callers elsewhere: {len(found & expected)} of {len(expected)} in the source")
        print(f"  missed: {sorted(expected - found)}\n  extra: {sorted(found - expected)}", flush=True)


if __name__ == "__main__":
    main()
