"""Times `pack` with a watcher running, as a share of a bare process that stats every file.

python tests/benchmarks/watcher.py REPOSITORY REF
"""

import asyncio
import statistics
import subprocess
import sys
import time
from pathlib import Path

from mcp import Client, StdioServerParameters

from okf.bundle.layout import layout_around
from okf.code.survey import ask_watcher
from okf.hosts.watcher.attached import watching

OKF = str(Path(sys.executable).with_name("okf"))
ROUNDS = 15
TARGETS = {"MCP pack": 1 / 10, "okf pack": 1 / 3}
STAT_EVERY_FILE = """
import os
folders = ["."]
for folder in folders:
    for entry in os.scandir(folder):
        if not entry.is_dir(follow_symlinks=False):
            entry.stat(follow_symlinks=False)
        elif entry.name != ".git":
            folders.append(entry.path)
"""


def seconds(repository, *command):
    started = time.perf_counter()
    subprocess.run(command, cwd=repository, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - started


async def rounds(repository, ref):
    """The first round warms up, and is left out."""
    taken = []
    async with Client(StdioServerParameters(command=OKF, args=["mcp"], cwd=repository)) as client:
        for _ in range(ROUNDS + 1):
            floor = seconds(repository, sys.executable, "-c", STAT_EVERY_FILE)
            started = time.perf_counter()
            reply = await client.call_tool("pack", {"ref": ref})
            over_mcp = time.perf_counter() - started
            if reply.is_error:
                sys.exit(reply.content[0].text)
            taken.append((floor, over_mcp, seconds(repository, OKF, "pack", ref)))
    return taken[1:]


def main(repository, ref):
    layout = layout_around(Path(repository))
    with watching(str(layout.root)):
        deadline = time.monotonic() + 120
        while not ask_watcher(layout):
            if time.monotonic() > deadline:
                sys.exit("The watcher did not start. `okf watch` says why.")
            time.sleep(0.2)
        floor, *medians = map(statistics.median, zip(*asyncio.run(rounds(repository, ref)), strict=True))
    print(f"floor    {floor * 1000:6.1f} ms")
    for (name, target), took in zip(TARGETS.items(), medians, strict=True):
        print(f"{name} {took * 1000:6.1f} ms = {took / floor:.3f} of the floor (target {target:.3f})")
    return any(took / floor > target for target, took in zip(TARGETS.values(), medians, strict=True))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
