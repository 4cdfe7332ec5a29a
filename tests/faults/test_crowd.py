"""Eight readers against a writer and a `git checkout`. `OKF_TEST_ROUNDS=25` makes each read 25 times."""

import json
import os
import shutil
import subprocess
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import count, takewhile

import pytest

from okf.bundle.layout import find_layout
from okf.bundle.watcher_client import HAS_SOCKETS
from okf.code.survey import ask_watcher
from tests.faults.tour import answers
from tests.folders import FINES, LATE_FEE, note
from tests.hosts.agent import eventually

READS = (
    ("search", "fee"),
    ("search", "rule"),
    ("show", "rules/r1"),
    ("links", LATE_FEE),
    ("pack", "rules/r2"),
    ("impact", LATE_FEE),
    ("context", "late fee rule"),
    ("validate",),
)


def run(repo, *arguments):
    """The code of the error, if any."""
    with repo.spawn(*arguments, "--json") as okf:
        out, err = okf.communicate()
    assert "Traceback" not in err, err
    error = json.loads(out).get("error")
    return error and (f"{arguments[0]}: a file went" if "No such file" in error["message"] else error["code"])


def with_two_branches(repo):
    def rules(folder, word):
        links = [("governs", LATE_FEE)]
        return {f"knowledge/{folder}/r{n}.md": note(f"Rule {n}", word, links=links) for n in range(40)}

    repo.write(rules("rules", "A fee.") | rules("old", "Old fee.")).okf("sync")
    repo.commit().git("switch", "-qc", "other")
    repo.write(rules("rules", "A fie.") | dict.fromkeys(rules("old", "")) | rules("new", "New fee."))
    repo.replace(FINES, "receipt", "slip").write({"src/library/desk.py": None}).okf("sync")
    return repo.commit()


@pytest.mark.parametrize("is_watched", [False, True][: 1 + HAS_SOCKETS])
def test_readers_never_crash_and_afterwards_answer_as_a_scan(library, is_watched):
    repo, rounds = with_two_branches(library), int(os.environ.get("OKF_TEST_ROUNDS", 1))
    with ExitStack() as stack, ThreadPoolExecutor(len(READS) + 2) as pool:
        if is_watched:
            stack.callback(stack.enter_context(repo.spawn("watch")).terminate)
            eventually(lambda: ask_watcher(find_layout(repo.path)))
        readers = [pool.submit(lambda read=read: [run(repo, *read) for _ in range(rounds)]) for read in READS]

        def until_read(step):
            return [step(n) for n in takewhile(lambda _: not all(r.done() for r in readers), count())]

        def flip(n):
            time.sleep(0.05)
            subprocess.run(["git", "checkout", "-qf", ("main", "other")[n % 2]], cwd=repo.path)

        def write(n):
            return run(repo, "sync") if n % 2 else run(repo, "new", "Feature", f"Idea {n}")

        flips, writes = (pool.submit(until_read, step) for step in (flip, write))
        errors = Counter(error for each in (*readers, writes) for error in each.result())
        print(f"\n{len(flips.result())} checkouts, {len(writes.result())} writes, errors: {errors}")
        assert all(error in (None, "unknown-reference", "busy") or "a file went" in error for error in errors)
        for n, error in list(enumerate(writes.result()))[::2]:
            assert error or (repo.path / f"knowledge/features/idea-{n}.md").exists()
        repo.git("checkout", "-qf", "main")
        quiet = answers(repo, READS)
    shutil.rmtree(repo.path / "knowledge/.okf-cache")
    repo.okf("status")
    assert list(quiet.values()) == list(
        answers(repo, [(*read, "--engine", "scan") for read in READS]).values()
    )
    repo.okf("sync")
    repo.okf("sync", "--check")
