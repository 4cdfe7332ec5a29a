"""How time, memory and answers grow from a tenth of a large bundle to the whole. Needs `os.wait4`.

python -m tests.benchmarks.scale code PROJECT path/to/file.py::Hub --copies 10
python -m tests.benchmarks.scale notes --concepts 100000 --links 20000 [--flat]
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import NamedTuple

OKF = (sys.executable, "-m", "okf")
GIT = ("git", "-c", "user.name=dev", "-c", "user.email=dev@example.com", "-c", "gc.auto=0")
MOST_GROWTH = 1.2  # times the growth of the input
MOST_MEGABYTES = 4000
NOTES_IN_A_FOLDER = 100


class Row(NamedTuple):
    name: str
    arguments: tuple[str, ...]
    before: Callable[[], object] = lambda: None
    status: int = 0


class Cost(NamedTuple):
    seconds: float  # of wall time, since processor time would leave out a sweep that okf does not wait for
    megabytes: float  # of the largest process
    answer: int  # bytes of JSON


def measure(repository, row):
    row.before()
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        started = time.perf_counter()
        process = subprocess.Popen([*OKF, *row.arguments, "--json"], cwd=repository, stdout=out, stderr=err)
        _, status, usage = os.wait4(process.pid, 0)
        wall, process.returncode = time.perf_counter() - started, os.waitstatus_to_exitcode(status)
        answer = out.seek(0, os.SEEK_END)
        if process.returncode != row.status:
            out.seek(0), err.seek(0)
            sys.exit(f"{row.name} exited with {process.returncode}:\n{out.read(2000)}\n{err.read(2000)}")
    megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return Cost(wall, megabytes, answer)


def commit(repository):
    for step in (("init", "-q", "-b", "main"), ("add", "-A"), ("commit", "-qm", "Measure")):
        subprocess.run([*GIT, *step], cwd=repository, check=True, capture_output=True)


def append(file, text):
    with file.open("a", encoding="utf-8") as opened:
        opened.write(text)


def rows_for(hub, rare, common, edit):
    return [
        Row("init", ("init",)),
        Row("first search", ("search", rare)),
        Row("first sync", ("sync",)),
        Row("sync, no change", ("sync",)),
        Row("sync, one edit", ("sync",), edit),
        Row("status", ("status",)),
        Row("validate", ("validate",)),
        Row("search, rare", ("search", rare)),
        Row("search, common", ("search", common)),
        Row("pack", ("pack", hub, "--max-tokens", "1000000")),  # a hub's own text may pass the usual budget
        *(Row(name, (name, hub)) for name in ("impact", "links", "show", "tests", "why")),
        Row("unknown REF", ("show", hub + "x"), status=2),
        Row("first context", ("context", f"{rare} fails for {common}")),
        Row("context", ("context", f"{common} breaks {rare}")),
        *(Row(name, (name,)) for name in ("stale", "report", "export")),
        Row("new", ("new", "DecisionRecord", "Keep it", "--link", f"related_to={hub}")),
        Row("link", ("link", "Keep it", "depends_on", hub)),
    ]


def code_case(repository, options, is_whole):
    """Copies of a project side by side and unchanged, so that every name collides."""
    for copy in range(options.copies if is_whole else 1):
        shutil.copytree(options.project, repository / f"copy{copy}", ignore=shutil.ignore_patterns(".git"))
    path, _, name = options.hub.partition("::")
    added = f"\n\ndef added():\n    return {name}\n"
    return [
        *rows_for(
            f"copy0/{options.hub}", options.rare, "e", lambda: append(repository / "copy0" / path, added)
        ),
        Row("mv", ("mv", "Keep it", "moved/")),
        Row("rm", ("rm", "Keep it", "--force")),
    ]


def notes_case(repository, options, is_whole):
    """The hub links to some notes and as many link to it, each in the frontmatter and in the body."""
    count, links = (number // (1 if is_whole else 10) for number in (options.concepts, options.links))
    bundle = repository / "knowledge"

    def path(number):
        return f"notes/{'' if options.flat else f'{number // NOTES_IN_A_FOLDER}/'}note-{number}.md"

    for number in range(count - 1):
        targets = [path(number // 2)] * (number > 0) + ["hub.md"] * (number >= count - 1 - links)
        write_note(bundle, path(number), f"Note {number}", f"What we know of topic{number}x.", targets)
    write_note(bundle, "hub.md", "Hub", "Where it all meets.", [path(number) for number in range(links)])
    (repository / "main.py").write_text("def main():\n    pass\n", encoding="utf-8")
    return [
        *rows_for("hub", "topic77x", "know", lambda: append(bundle / path(0), "\nOne more line.\n")),
        Row("mv, a note", ("mv", path(1), "moved/")),
        Row("mv, the hub", ("mv", "hub", "moved/")),
        Row("rm, refused", ("rm", "moved/hub"), status=3),
        Row("rm", ("rm", "moved/hub", "--force")),
    ]


def write_note(bundle, path, title, description, targets):
    entries = "".join(f"  - target: /{target}\n    rel: depends_on\n" for target in targets)
    lines = "".join(f"- See [this]({'../' * path.count('/')}{target}).\n" for target in targets)
    head = f"type: Note\ntitle: {title}\ndescription: {description}\n" + f"links:\n{entries}" * bool(targets)
    (bundle / path).parent.mkdir(parents=True, exist_ok=True)
    (bundle / path).write_text(f"---\n{head}---\n# {title}\n\n{description}\n\n{lines}", encoding="utf-8")


def run_case(options, is_whole):
    with tempfile.TemporaryDirectory() as scratch:
        repository, costs = Path(scratch), {}
        rows = options.case(repository, options, is_whole)
        commit(repository)
        for row in rows:
            costs[row.name] = measure(repository, row)
            print(row.name, *(round(figure, 2) for figure in costs[row.name]), file=sys.stderr)
        return costs


def typical(runs):
    """Each row's median time, with its largest process and answer."""
    rows = {}
    for name in runs[0]:
        seconds, megabytes, answers = zip(*(run[name] for run in runs), strict=True)
        rows[name] = Cost(median(seconds), max(megabytes), max(answers))
    return rows


def compare(options):
    """The two sizes take turns, so that a slow spell of the machine does not fall on one alone."""
    rounds = [(run_case(options, False), run_case(options, True)) for _ in range(options.rounds)]
    tenth, whole = map(typical, zip(*rounds, strict=True))
    return print_table(tenth, whole, options.copies)


def print_table(tenth, whole, growth):
    """Returns whether every row met its targets."""
    print("| | seconds | × | peak MB | × | answer, kB |\n|---|--:|--:|--:|--:|--:|")
    met = []
    for name, large in whole.items():
        small = tenth[name]
        slower, memory = large.seconds / small.seconds, large.megabytes / small.megabytes
        met.append(max(slower, memory) <= MOST_GROWTH * growth and large.megabytes <= MOST_MEGABYTES)
        print(
            f"| {name}{'' if met[-1] else ', **missed**'} | {small.seconds:.2f} → {large.seconds:.2f}"
            f" | {slower:.1f} | {small.megabytes:,.0f} → {large.megabytes:,.0f}"
            f" | {memory:.1f} | {small.answer / 1000:,.1f} → {large.answer / 1000:,.1f} |"
        )
    return all(met)


def arguments():
    parser = ArgumentParser(description=__doc__)
    cases = parser.add_subparsers(required=True)
    code = cases.add_parser("code", help="copies of a Python project, against one")
    code.add_argument("project", type=Path)
    code.add_argument("hub", help="a top-level symbol with many users, as path::Name")
    code.add_argument("--copies", type=int, default=10)
    code.add_argument("--rare", default="paginate", help="a term that few concepts hold")
    code.set_defaults(case=code_case)
    notes = cases.add_parser("notes", help="hand-written concepts, against a tenth of them")
    notes.add_argument("--concepts", type=int, default=100_000)
    notes.add_argument("--links", type=int, default=20_000, help="to the hub, and as many from it")
    notes.add_argument("--flat", action="store_true", help="all in one folder")
    notes.set_defaults(case=notes_case, copies=10)
    for case in (code, notes):
        case.add_argument("--rounds", type=int, default=3, help="how often to time each row")
    return parser.parse_args()


if __name__ == "__main__":
    sys.exit(not compare(arguments()))
