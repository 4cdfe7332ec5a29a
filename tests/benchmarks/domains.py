"""Does an impact across repositories stay right, and stay quick, as a store fills?

    python tests/benchmarks/domains.py REPO... --one URL --all URL --ref click:src/click/utils.py::echo

Each REPO has had `okf init`, and is pushed to --all under its folder's name. --one gets only the domain of
the REFs, which are top-level functions of the package of that name. Each impact is timed as the whole
command, with no checkout, and as the walk alone. Timings take turns between the two stores. The callers in
other domains are checked against what Python's `ast` finds in their source.
"""

import argparse
import ast
import json
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit

from okf.bundle.layout import layout_at
from okf.query.impact import impact
from okf.query.lookup import links
from okf.stores.asking import store_status
from okf.stores.push import push
from okf.stores.view import open_store_view

RUNS = 9
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def imported_names(tree, module):
    """`module` holds the steps of the file's own name, with `__init__` for a package."""
    names = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            source = ".".join(filter(None, [*module[: -node.level], node.module]))
            names |= {one.asname or one.name: f"{source}.{one.name}" for one in node.names}
        elif isinstance(node, ast.Import):
            names |= {one.asname: one.name for one in node.names if one.asname}
    return names


def module_of(path):
    return path.removeprefix("src/").removesuffix(".py").split("/")


def calls(node, owner="", in_function=False):
    """Each call, with the symbol that okf counts it to."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Call):
            yield owner, ast.unparse(child.func)
        is_symbol = not in_function and isinstance(child, (ast.ClassDef, *FUNCTIONS))
        inner = f"{owner}.{child.name}".lstrip(".") if is_symbol else owner
        yield from calls(child, inner, in_function or isinstance(child, FUNCTIONS))


def callers_in_source(repositories, ref):
    """Those that call the function by its module, a package around that, or a re-export of their own."""
    package, _, code = ref.partition(":")
    path, _, name = code.partition("::")
    module = module_of(path)
    for repository in (one for one in repositories if one.name != package):
        spellings = {".".join([*module[:end], name]) for end in range(1, len(module) + 1)}
        files = list(files_naming(repository, name))
        for _ in files:  # a chain of re-exports is no longer than this
            for place, _, names in files:
                own = ".".join(module_of(place)).removesuffix(".__init__")
                spellings |= {f"{own}.{bound}" for bound, meant in names.items() if meant in spellings}
        for place, tree, names in files:
            for owner, callee in calls(tree):
                head, dot, rest = callee.partition(".")
                if names.get(head, head) + dot + rest in spellings:
                    yield f"{repository.name}:{place}" + f"::{owner}" * bool(owner)


def files_naming(repository, name):
    found = subprocess.run(
        ["git", "grep", "--untracked", "-lzwF", name, "--", "*.py"],
        cwd=repository,
        capture_output=True,
        text=True,
    )
    for place in found.stdout.split("\0")[:-1]:
        tree = ast.parse((repository / place).read_bytes())
        yield place, tree, imported_names(tree, module_of(place))


def callers_in_store(url, ref):
    with open_store_view(url, None) as view:
        found = links(view, ref, outbound=False, rels=["calls"])
        hits = {hit.ref for hit in impact(view, [ref], depth=1, limit=10**6).affected}
    return {card.ref for card in found.nodes if card.member != found.root.member} & hits


def walk(url, ref):
    """From connecting to the answer."""
    start = time.perf_counter()
    with open_store_view(url, None) as view:
        total = impact(view, [ref]).total
    return time.perf_counter() - start, total


def walk_cpu(url, ref):
    """Of this process and the server, which other work on the machine disturbs less."""
    start = time.process_time() + server_cpu(url)
    total = walk(url, ref)[1]
    return time.process_time() + server_cpu(url) - start, total


def server_cpu(url):
    if not url.startswith("falkor:"):
        return 0
    used = server(url).info("cpu")
    return used["used_cpu_user"] + used["used_cpu_sys"]


@cache
def server(url):
    import redis

    return redis.Redis(urlsplit(url).hostname, urlsplit(url).port)


def command(url, ref):
    with tempfile.TemporaryDirectory() as nowhere:
        start = time.perf_counter()
        said = subprocess.check_output(
            [sys.executable, "-m", "okf", "impact", ref, "--store", url, "--json"], cwd=nowhere
        )
        return time.perf_counter() - start, json.loads(said)["total"]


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
        print(ref)
        for timed in (command, walk, walk_cpu):
            runs = [(timed(args.one, ref), timed(args.all, ref)) for _ in range(RUNS)]
            one, every = (median(run[side][0] for run in runs) * 1000 for side in (0, 1))
            hits = f"{runs[0][0][1]} -> {runs[0][1][1]} hits"
            print(f"  {timed.__name__}: {hits}, {one:.0f} -> {every:.0f} ms, {every / one:.2f}x")
        found, expected = callers_in_store(args.all, ref), set(callers_in_source(args.repositories, ref))
        print(f"  callers elsewhere: {len(found & expected)} of {len(expected)} in the source")
        print(f"  missed: {sorted(expected - found)}\n  extra: {sorted(found - expected)}", flush=True)


if __name__ == "__main__":
    main()
