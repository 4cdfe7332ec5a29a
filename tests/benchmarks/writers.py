"""Writers in separate clones close their sessions at the same moment, to one remote.

    python tests/benchmarks/writers.py [WRITERS]

Each adds a decision that governs one function, and an Edge concept from it. Exits 1 if any is lost.
"""

import json
import os
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

GIT_SETTINGS = "[user]\nname = writer\nemail = writer@example.com\n"
COUNT_TRIES = '#!/bin/sh\nif grep -q refs/heads/main; then echo >> "$TRIES"; fi\n'


def run(folder, *command, check=True):
    program = [sys.executable, "-m", "okf"] if command[0] == "okf" else [command[0]]
    return subprocess.run([*program, *command[1:]], cwd=folder, check=check, capture_output=True, text=True)


def okf(folder, *arguments):
    return json.loads(run(folder, "okf", *arguments, "--json").stdout)


def make_remote(root):
    seed = root / "seed"
    run(root, "git", "init", "-b", "main", "seed")
    (seed / "ship.py").write_text("def weigh(kg):\n    return kg <= 30\n\n\ndef label():\n    return ''\n")
    okf(seed, "init")
    run(seed, "git", "add", "--all")
    run(seed, "git", "commit", "-m", "Start")
    run(root, "git", "clone", "--bare", "seed", "remote.git")


def prepare(root, number):
    clone = root / f"clone-{number}"
    run(root, "git", "clone", "remote.git", clone.name)
    (hook := clone / ".git/hooks/pre-push").write_text(COUNT_TRIES)
    hook.chmod(0o755)
    worktree = okf(clone, "session", "open", "--actor", f"writer-{number}")["worktree"]
    decision = okf(worktree, "new", "DecisionRecord", f"Decision {number}", "--link", "governs=weigh")["id"]
    okf(worktree, "link", decision, "governs", "label")
    return clone


def close(clone):
    began = time.monotonic()
    done = run(clone, "okf", "session", "close", "--merge", check=False)
    if done.returncode:
        print(done.stderr, file=sys.stderr)
    return done.returncode == 0, time.monotonic() - began


def cpu_seconds():
    return os.times().children_user + os.times().children_system


def measure(root, writers):
    make_remote(root)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        alone, *clones = pool.map(lambda number: prepare(root, number), range(writers + 1))
    start = cpu_seconds()
    close(alone)
    floor = cpu_seconds() - start
    (root / "tries").write_text("")
    with ThreadPoolExecutor(writers) as pool:
        merged, seconds = zip(*pool.map(close, clones), strict=True)
    each = (cpu_seconds() - start - floor) / writers

    run(root, "git", "clone", "remote.git", "check")
    edges = [edge for edge in okf(root / "check", "export")["edges"] if edge["rel"] == "governs"]
    lost = 2 * (writers + 1) - len(edges)
    checks = [("sync", "--check"), ("validate", "--strict")]
    failed = [
        " ".join(words) for words in checks if run(root / "check", "okf", *words, check=False).returncode
    ]
    print(f"merged: {sum(merged)} of {writers}; edges lost: {lost}; checks failed: {failed or 'none'}")
    print(f"pushes to main per writer: {len((root / 'tries').read_text()) / writers:.1f}")
    print(f"CPU per writer: {each:.2f} s, {each / floor:.1f} times that of a writer alone")
    print(f"wait: median {statistics.median(seconds):.0f} s, longest {max(seconds):.0f} s")
    return all(merged) and not lost and not failed


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        Path(folder, "gitconfig").write_text(GIT_SETTINGS)
        os.environ |= {"GIT_CONFIG_GLOBAL": f"{folder}/gitconfig", "TRIES": f"{folder}/tries"}
        sys.exit(not measure(Path(folder), int(sys.argv[1]) if sys.argv[1:] else 64))
