"""The programs that peers.py times: how each is asked the same things, and how a run of one is measured."""

import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

OKF = str(Path(sys.executable).with_name("okf"))
DEPTH = 3  # of impact, for all alike. It is okf's default; the peers' is 2
OFFLINE = {
    "DO_NOT_TRACK": "1",
    "CODEGRAPH_TELEMETRY": "0",
    "CODEGRAPH_NO_UPDATE_CHECK": "1",
    "CODEGRAPH_NO_DOWNLOAD": "1",
    "CODEGRAPH_NO_DAEMON": "1",  # its MCP server then watches in its own process
    "CODEGRAPH_MCP_TOOLS": "search,impact",
    "FASTMCP_CHECK_FOR_UPDATES": "off",
}


class Contender(NamedTuple):
    name: str
    program: str
    index: list[str]
    sync: list[str]
    search: str
    impact: list[str]
    serve: list[str]
    search_tool: tuple[str, str]  # the MCP tool, and its argument
    impact_tool: tuple[str, dict]


def okf(ref):
    return Contender(
        name="okf",
        program=OKF,
        index=["init"],
        sync=["sync"],
        search="search",
        impact=["impact", ref, "--depth", str(DEPTH)],
        serve=["mcp"],
        search_tool=("search", "text"),
        impact_tool=("impact", {"ref": ref, "depth": DEPTH}),
    )


def codegraph(program, ref):
    name = ref.partition("::")[2]
    return Contender(
        name="CodeGraph",
        program=program,
        index=["init", "-y"],
        sync=["sync"],
        search="query",
        impact=["impact", name, "--depth", str(DEPTH)],
        serve=["serve", "--mcp"],
        search_tool=("codegraph_search", "query"),
        impact_tool=("codegraph_impact", {"symbol": name, "depth": DEPTH}),
    )


def code_review_graph(program, ref):
    """It knows the impact of files only."""
    path = ref.partition("::")[0]
    return Contender(
        name="code-review-graph",
        program=program,
        index=["build"],
        sync=["update"],
        search="search",
        impact=["impact", "--files", path, "--depth", str(DEPTH)],
        serve=["serve", "--auto-watch"],
        search_tool=("semantic_search_nodes_tool", "query"),
        impact_tool=("get_impact_radius_tool", {"changed_files": [path], "max_depth": DEPTH}),
    )


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # of its largest process
    output: str


class Copy:
    """A committed copy of the tree, and a home folder, for one contender alone."""

    def __init__(self, contender, tree, scratch):
        self.contender = contender
        self.folder = Path(shutil.copytree(tree, scratch / contender.name, symlinks=True))
        home = Path(tempfile.mkdtemp(dir=scratch))
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(home), "LANG": "C.UTF-8", **OFFLINE}
        self.commit()

    def commit(self):
        settings = ("-c", "user.name=dev", "-c", "user.email=dev@example.com", "-c", "gc.auto=0")
        for step in (("init", "-q"), ("add", "-A"), ("commit", "-qm", "Measure", "--allow-empty")):
            self.run("git", *settings, *step)

    def ask(self, *arguments, samples=None):
        return self.run(self.contender.program, *arguments, samples=samples)

    def start(self, *command, output=subprocess.DEVNULL):
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
        return subprocess.Popen(
            command, cwd=self.folder, env=self.environment, start_new_session=True, **streams
        )

    def run(self, *command, samples=None):
        """`samples` is filled with the memory of all its processes together, in megabytes."""
        with tempfile.TemporaryFile("w+") as output:
            started = time.perf_counter()
            with self.start(*command, output=output) as process:
                if samples is not None:
                    threading.Thread(target=_sample, args=(process.pid, samples), daemon=True).start()
                _, status, usage = os.wait4(process.pid, 0)
                seconds = time.perf_counter() - started
            output.seek(0)
            if status:
                sys.exit(f"{' '.join(command)} failed:\n{output.read()}")
            return Run(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output.read())


def _sample(session, samples):
    while pages := sum(_resident_pages(session)):
        samples.append(pages * os.sysconf("SC_PAGESIZE") / 2**20)
        time.sleep(0.25)


def _resident_pages(session):
    for process in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError):
            if os.getsid(int(process)) == session:
                yield int(Path(f"/proc/{process}/statm").read_text().split()[1])
