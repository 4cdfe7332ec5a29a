"""Times okf on a copy of a Python project, against floors measured in the same run.

python -m tests.benchmarks.speed PROJECT path/to/file.py::function
"""

import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.watcher import OKF, STAT_EVERY_FILE, seconds

ROUNDS = 9
PARSE_EVERY_FILE = """
import ast, glob
for name in glob.glob("**/*.py", recursive=True):
    try:
        ast.parse(open(name, "rb").read())
    except (SyntaxError, ValueError):
        pass
"""


def commit(repository):
    identity = ("-c", "user.name=dev", "-c", "user.email=dev@example.com", "-c", "gc.auto=0")
    for step in (("init", "-q"), ("add", "-A"), ("commit", "-qm", "Measure")):
        seconds(repository, "git", *identity, *step)


def report(row, took, floor):
    print(f"{row:8} {took:7.3f} s = {took / floor:5.2f} x its floor of {floor:.3f} s")


def main(project, ref):
    path, _, name = ref.partition("::")
    with tempfile.TemporaryDirectory() as scratch:
        repository = Path(shutil.copytree(project, Path(scratch, "project")))
        commit(repository)
        floor = min(seconds(repository, sys.executable, "-Wignore", "-c", PARSE_EVERY_FILE) for _ in range(2))
        report("init", seconds(repository, OKF, "init") + seconds(repository, OKF, "search", name), floor)
        commit(repository)
        rows = {"search": ("search", name), "pack": ("pack", ref), "impact": ("impact", ref)}
        for row, arguments in {**rows, "resync": ("sync",), "edit": ("sync",)}.items():
            pairs = []
            for number in range(ROUNDS + 1):  # the first warms up
                if row == "edit":
                    with (repository / path).open("a") as file:
                        file.write(f"\n\ndef added_{number}():\n    return {name}\n")
                took = seconds(repository, OKF, *arguments)
                pairs.append((took, seconds(repository, sys.executable, "-c", STAT_EVERY_FILE)))
            report(row, *map(statistics.median, zip(*pairs[1:], strict=True)))


if __name__ == "__main__":
    main(*sys.argv[1:])
