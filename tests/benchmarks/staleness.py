"""Replay a Python project's history under anchored decisions, and count false and missed flags.

    python tests/benchmarks/staleness.py GIT_DIR PACKAGE_FOLDER [--commits 100] [--functions 30] [--until REV]

The judge shares no code with okf: it compares Python's own syntax trees of each function, without
docstrings, and of the upper-case constants that the function names, in its module or class or imported.
The functions are those that the commits touch most, so that there is much to get wrong. After each
commit, flagged decisions are fixed and verified, and one whose function is gone gives way to the next.
"""

import ast
import io
import shutil
import subprocess
import tarfile
from argparse import ArgumentParser
from collections import Counter
from functools import cache
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from okf.bundle.layout import find_layout
from okf.query.stale import stale
from okf.query.view import open_view
from okf.write.authoring import new, remove, verify
from okf.write.following import follow_moves
from okf.write.sync import sync

ACTOR = "human:replay"
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def git(folder, *arguments):
    identity = ("-c", "user.name=replay", "-c", "user.email=replay@example.com")
    return subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True).stdout


def sources_at(git_dir, commit, package):
    with tarfile.open(fileobj=io.BytesIO(git(git_dir, "archive", commit, package))) as archive:
        return {
            each.name: archive.extractfile(each).read().decode()
            for each in archive
            if each.name.endswith(".py")
        }


def statements(body):
    for node in body:
        if isinstance(node, ast.If | ast.Try):
            yield from statements(node.body + node.orelse)
        else:
            yield node


class Module:
    def __init__(self, text):
        self.lines, self.functions, self.constants, self.imports = text.split("\n"), {}, {}, {}
        tree = ast.parse(text)
        for node in ast.walk(tree):
            if isinstance(node, ast.ImportFrom):
                self.imports |= {
                    each.asname or each.name: (node.module or "", each.name) for each in node.names
                }
            if isinstance(node, (*FUNCTIONS, ast.ClassDef)) and ast.get_docstring(node) is not None:
                del node.body[0]
        self._define(tree.body, "")

    def _define(self, body, prefix):
        for node in statements(body):
            if isinstance(node, FUNCTIONS):
                self.functions.setdefault(prefix + node.name, []).append(node)
            elif isinstance(node, ast.ClassDef):
                self._define(node.body, f"{prefix}{node.name}.")
            elif isinstance(node, ast.Assign | ast.AnnAssign):
                for target in getattr(node, "targets", None) or [node.target]:
                    if isinstance(target, ast.Name) and target.id.isupper():
                        self.constants.setdefault(prefix + target.id, []).append(ast.dump(node))


module_of = cache(Module)


def text_of(sources, reference):
    path, _, name = reference.partition("::")
    module = module_of(sources.get(path, ""))
    return [module.lines[node.lineno - 1 : node.end_lineno] for node in module.functions.get(name, ())]


def meaning(sources, reference):
    """None if the function is not there."""
    path, _, name = reference.partition("::")
    module = module_of(sources.get(path, ""))
    if name not in module.functions:
        return None
    used = set()
    for node in (inner for function in module.functions[name] for inner in ast.walk(function)):
        if isinstance(node, ast.Name):
            used.add(node.id)
        elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            owner = name.rpartition(".")[0] if node.value.id in ("self", "cls") else node.value.id
            used.add(f"{owner}.{node.attr}")
    constants = {each: value for each in used if (value := constant(sources, module, each))}
    return [ast.dump(function) for function in module.functions[name]], constants


def constant(sources, module, name):
    first, dot, rest = name.partition(".")
    if name in module.constants or first not in module.imports:
        return module.constants.get(name)
    origin, original = module.imports[first]
    wanted = {origin.rpartition(".")[2]: original + dot + rest, original: rest}
    found = (module_of(text).constants.get(wanted.get(Path(path).stem)) for path, text in sources.items())
    return next(filter(None, found), None)


def functions_in(sources):
    return [f"{path}::{name}" for path, text in sources.items() for name in module_of(text).functions]


def touched(before, after):
    """Each function whose text differs, and five times each that spells a constant that does."""
    old, new = (
        {(name, *value) for text in sources.values() for name, value in module_of(text).constants.items()}
        for sources in (before, after)
    )
    names = {name.rpartition(".")[2] for name, *_ in old - new}
    for reference in functions_in(before):
        text = text_of(before, reference)
        yield from [reference] * (
            (text != text_of(after, reference)) + 5 * any(name in str(text) for name in names)
        )


class Replay:
    def __init__(self, folder, package, history):
        self.folder, self.package = folder, package
        self.touched = Counter(each for pair in pairwise(history) for each in touched(*pair))
        self.decisions, self.counts = {}, Counter()
        (folder / "knowledge").mkdir()
        (folder / "okf.toml").write_text('bundle = "knowledge"\nformat = 1\n')
        git(folder, "init", "-q")
        self.layout = find_layout(start=folder)

    def check_out(self, sources):
        shutil.rmtree(self.folder / self.package, ignore_errors=True)
        for path, text in sources.items():
            (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / path).write_bytes(text.encode())
        git(self.folder, "add", "-A")
        git(self.folder, "commit", "-q", "--allow-empty", "-m", "Replay")

    def top_up(self, sources, count):
        sync(self.layout)
        free = (each for each in functions_in(sources) if each not in self.decisions.values())
        for reference in sorted(free, key=lambda each: -self.touched[each])[: count - len(self.decisions)]:
            self.counts["decisions"] += 1
            title, links = f"Decision {self.counts['decisions']}", [("governs", reference)]
            self.decisions[new(self.layout, "DecisionRecord", title, links=links, actor=ACTOR).id] = reference

    def judge(self, commit, before, after):
        with open_view(self.layout) as view:
            flags = {entry.id: entry for entry in stale(view).stale}
        for decision, reference in self.decisions.items():
            is_real = meaning(before, reference) != meaning(after, reference)
            is_edited = text_of(before, reference) != text_of(after, reference)
            self.counts["checks"] += 1
            self.counts["real changes"] += is_real
            self.counts["of a constant alone"] += is_real and not is_edited
            self.counts["edits that change nothing"] += is_edited and not is_real
            if is_real != (decision in flags):
                self.counts["missed" if is_real else "false flags"] += 1
                print("missed" if is_real else "false flag", commit[:10], reference)
        self.counts.update(entry.reason for entry in flags.values())
        self.settle(flags.values())

    def settle(self, flags):
        if any(entry.moved_to for entry in flags):
            follow_moves(self.layout, actor=ACTOR)
        for entry in flags:
            if entry.reason == "gone":
                remove(self.layout, entry.id, actor=ACTOR)
                del self.decisions[entry.id]
            else:
                verify(self.layout, entry.id, actor=ACTOR)
                self.decisions[entry.id] = entry.moved_to or entry.target


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("git_dir", type=Path)
    parser.add_argument("package")
    parser.add_argument("--commits", type=int, default=100)
    parser.add_argument("--functions", type=int, default=30)
    parser.add_argument("--until", default="HEAD")
    args = parser.parse_args()
    listing = git(
        args.git_dir, "rev-list", "--first-parent", f"-{args.commits + 1}", args.until, "--", args.package
    )
    commits = listing.decode().split()[::-1]
    history = [sources_at(args.git_dir, commit, args.package) for commit in commits]
    with TemporaryDirectory() as folder:
        replay = Replay(Path(folder).resolve(), args.package, history)
        replay.check_out(history[0])
        for commit, (before, after) in zip(commits[1:], pairwise(history), strict=True):
            replay.top_up(before, args.functions)
            replay.check_out(after)
            replay.judge(commit, before, after)
    print(f"{len(commits) - 1} commits, {commits[0][:10]}..{commits[-1][:10]}")
    for name, count in ({"false flags": 0, "missed": 0} | replay.counts).items():
        print(f"{count:>7,}  {name}")


if __name__ == "__main__":
    main()
