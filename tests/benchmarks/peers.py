"""Times okf beside its peers, and against floors, each on its own copy of a Python project. Linux only.

python -m tests.benchmarks.peers TREE path/to/file.py::function path/to/edited.py \
    [--codegraph PROGRAM] [--code-review-graph PROGRAM]

It prints Markdown tables. Keep the machine idle.
"""

import argparse
import asyncio
import os
import sys
import tempfile
import time
import uuid
from collections import defaultdict
from contextlib import contextmanager, nullcontext
from pathlib import Path
from statistics import median

from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

from tests.benchmarks import contenders
from tests.benchmarks.contenders import OKF, Copy

READ_ROUNDS, SLOW_ROUNDS = 7, 3
PATIENCE_SECONDS = 120
INDEX, RESYNC, EDIT = "first index", "sync, no change", "sync after one edit"
FOUND = "from saving a function to finding it"
WATCHED, SERVED = "okf, watcher on", "over MCP"
STAT = """
import os
folders = ["."]
for folder in folders:
    for entry in os.scandir(folder):
        if not entry.is_dir(follow_symlinks=False):
            entry.stat(follow_symlinks=False)
        elif entry.name != ".git":
            folders.append(entry.path)
"""
PARSE = """
import ast, contextlib, pathlib
for file in pathlib.Path().rglob("*.py"):
    with contextlib.suppress(SyntaxError, ValueError):
        ast.parse(file.read_bytes())
"""


class Race:
    """Takes the measurements. `taken` holds them by who was measured and in what."""

    def __init__(self, copies, ref, edited):
        self.copies, self.own, self.ref, self.edited = copies, copies[0], ref, edited
        self.path, _, self.name = ref.partition("::")
        self.taken = defaultdict(list)

    def note(self, who, row, figure):
        self.taken[who, row].append(figure)
        print(f"{who}: {row}: {figure:.3f}", file=sys.stderr)

    def floor(self, name, code):
        self.note("floor", name, self.own.run(sys.executable, "-Wignore", "-c", code).seconds)

    def search(self, copy, name, path, *flags):
        run = copy.ask(copy.contender.search, name, *flags)
        if not (name in run.output and path in run.output):
            sys.exit(f"{copy.contender.name} did not find {name}:\n{run.output}")
        return run

    def add_function(self, copy):
        name = "f" + uuid.uuid4().hex[:16]
        with (copy.folder / self.edited).open("a") as file:
            file.write(f"\n\ndef {name}(value):\n    return value\n")
        return name

    def first_index(self):
        """With the first search, so that no work can be put off."""
        for _ in range(2):
            self.floor("parse", PARSE)
        for copy in self.copies:
            who, samples = copy.contender.name, []
            os.sync()
            runs = copy.ask(*copy.contender.index, samples=samples), self.search(copy, self.name, self.path)
            self.note(who, INDEX, sum(run.seconds for run in runs))
            self.note(who, "CPU", sum(run.cpu_seconds for run in runs))
            self.note(who, "largest", runs[0].megabytes)
            self.note(who, "together", max(runs[0].megabytes, *samples))
            copy.commit()
            copy.ask(*copy.contender.sync)
        os.sync()

    def commands(self, copies, who=None):
        """The contenders take turns, so that a slow spell of the machine falls on all."""
        for _ in range(READ_ROUNDS):
            self.floor("stat", STAT)
            self.note(who or "okf", "pack", self.own.ask("pack", self.ref).seconds)
            for copy in copies:
                name = who or copy.contender.name
                self.note(name, "search", self.search(copy, self.name, self.path).seconds)
                self.note(name, "impact", copy.ask(*copy.contender.impact).seconds)
                self.note(name, RESYNC, copy.ask(*copy.contender.sync).seconds)
        for _ in range(SLOW_ROUNDS):
            for copy in copies:
                added = self.add_function(copy)
                self.note(who or copy.contender.name, EDIT, copy.ask(*copy.contender.sync).seconds)
                self.search(copy, added, self.edited)

    def rungs(self):
        for _ in range(SLOW_ROUNDS):
            for engine in ("index", "rg", "scan"):
                for row, subject in (("search", self.name), ("pack", self.ref), ("impact", self.ref)):
                    self.note(engine, row, self.own.ask(row, subject, "--engine", engine).seconds)

    @contextmanager
    def watcher(self, *flags):
        with tempfile.TemporaryFile() as said, self.own.start(OKF, "watch", *flags, output=said) as process:
            try:
                while b"Watching" not in os.pread(said.fileno(), 4096, 0):
                    if process.poll() is not None:
                        sys.exit("The watcher did not start. `okf watch` says why.")
                    time.sleep(0.1)
                time.sleep(2)
                yield
            finally:
                process.terminate()

    async def resident(self, copy):
        contender, who = copy.contender, f"{copy.contender.name} {SERVED}"
        server = StdioServerParameters(
            command=contender.program, args=contender.serve, cwd=copy.folder, env=copy.environment
        )
        tool, argument = contender.search_tool
        calls = {"search": (tool, {argument: self.name}), "impact": contender.impact_tool}
        if copy is self.own:
            calls["pack"] = "pack", {"ref": self.ref}
        with tempfile.TemporaryFile("w") as log:
            async with Client(stdio_client(server, errlog=log), mode="legacy") as client:
                for call in calls.values():
                    await answer(client, *call)
                await asyncio.sleep(5)  # each catches up with the disk when it starts
                for _ in range(READ_ROUNDS):
                    for row, call in calls.items():
                        started = time.perf_counter()
                        if self.path not in (text := await answer(client, *call)):
                            sys.exit(f"{who} did not answer {row}:\n{text}")
                        self.note(who, row, time.perf_counter() - started)
                for _ in range(SLOW_ROUNDS):
                    self.note(who, FOUND, await self.until_found(copy, client))
                    await asyncio.sleep(3)

    async def until_found(self, copy, client):
        tool, argument = copy.contender.search_tool
        added, started = self.add_function(copy), time.perf_counter()
        while time.perf_counter() - started < PATIENCE_SECONDS:
            await asyncio.sleep(0.1)
            text = await answer(client, tool, {argument: added[:-1]})  # a reply may repeat the question
            if added in text:
                return time.perf_counter() - started
        return sys.exit(f"{copy.contender.name} never found {added}")


async def answer(client, tool, arguments):
    reply = await client.call_tool(tool, arguments)
    if reply.is_error:
        sys.exit(f"{tool}: {reply.content[0].text}")
    return reply.content[0].text


def table(title, head, rows):
    print(f"\n### {title}\n")
    for cells in (head, ["---"] * len(head), *rows):
        print(f"| {' | '.join(cells)} |")


def shown(figure, unit="s"):
    if unit == "MB":
        return f"{figure:,.0f} MB"
    return f"{figure * 1000:.0f} ms" if figure < 1 else f"{figure:.1f} s"


def report(figures, peers):
    def beside(label, row, aim, own="okf", mode="", unit="s"):
        mine, theirs = figures[own + mode, row], [figures[peer + mode, row] for peer in peers]
        lead = min(theirs) / mine
        verdict = f"{aim}×{', **missed**' * (lead < aim)}" if aim else ""
        return [label, *(shown(figure, unit) for figure in (mine, *theirs)), f"{lead:.1f}×", verdict]

    def against(who, row, floor, aim):
        ratio = figures[who, row] / figures["floor", floor]
        verdict = f"{aim}{', **missed**' * (ratio > aim)}"
        return [f"{who}: {row}", shown(figures[who, row]), f"{ratio:.2f} × {floor}", verdict]

    reads, head = (RESYNC, "search", "impact"), ["", "okf", *peers, "lead over the best peer", "aim"]
    if peers:
        rows = [beside(INDEX, INDEX, 2), beside("its processor time", "CPU", 0)]
        rows += [beside("its largest process", "largest", 0, unit="MB")]
        rows += [beside("its processes together", "together", 0, unit="MB")]
        rows += [beside(EDIT, EDIT, 2), *(beside(row, row, 1) for row in reads)]
        table("Commands, with nothing resident", head, rows)
        rows = [beside(row, row, 2, WATCHED) for row in (EDIT, *reads)]
        table("Commands, with okf's watcher", head, rows)
        rows = [beside(row, row, 2, mode=f" {SERVED}") for row in ("search", "impact", FOUND)]
        table("Each tool's MCP server, with its own watcher", head, rows)
    rungs, reads = ("index", "rg", "scan"), ("search", "pack", "impact")
    rows = [[row, *(shown(figures[rung, row]) for rung in rungs)] for row in reads]
    table("The three rungs, with no watcher", ["", *rungs], rows)
    rows = [against("okf", INDEX, "parse", 4), *(against("okf", row, "stat", 1.5) for row in reads)]
    rows += [against("okf", RESYNC, "stat", 2), against("okf", EDIT, "stat", 5)]
    rows += [against(WATCHED, "pack", "stat", 0.33), against(f"okf {SERVED}", "pack", "stat", 0.1)]
    floors = ", ".join(f"{name} {shown(figures['floor', name])}" for name in ("parse", "stat"))
    table(f"Against the floors ({floors})", ["", "time", "ratio", "aim"], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("tree", "ref", "edited"):
        parser.add_argument(name)
    for name in ("--codegraph", "--code-review-graph"):
        parser.add_argument(name, type=os.path.abspath, metavar="PROGRAM")
    args = parser.parse_args()
    known = {contenders.codegraph: args.codegraph, contenders.code_review_graph: args.code_review_graph}
    peers = [make(program, args.ref) for make, program in known.items() if program]
    with tempfile.TemporaryDirectory() as scratch:
        copies = [Copy(each, args.tree, Path(scratch)) for each in (contenders.okf(args.ref), *peers)]
        race = Race(copies, args.ref, args.edited)
        race.first_index()
        race.commands(copies)
        race.rungs()
        with race.watcher():
            race.commands([race.own], WATCHED)
        for copy in copies:
            with race.watcher("--sync") if copy is race.own else nullcontext():
                asyncio.run(race.resident(copy))
        report({key: median(figures) for key, figures in race.taken.items()}, [peer.name for peer in peers])


if __name__ == "__main__":
    main()
