"""How long each playground page takes to become usable, against a page that only parses the same data.

Usage: python tests/benchmarks/playground.py DIR [REF], where `okf playground -o DIR` has run.
"""

import re
import shutil
import statistics
import sys
import tempfile
from pathlib import Path
from urllib.parse import quote

from playwright.sync_api import sync_playwright

RUNS = 5
FLOOR = """<!doctype html><meta charset="utf-8"><p>Parsed</p>{}
<script>const facts = JSON.parse(document.querySelector(".facts").textContent)</script>"""
# From the start of the navigation until the first frame after the load is drawn.
TIMER = """window.drawn = new Promise((done) => addEventListener("load", () =>
  requestAnimationFrame(() => setTimeout(() => done(performance.now())))))"""


def milliseconds(browser, url):
    """The wall time, and the CPU time of the page's main thread."""
    with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        context.add_init_script(TIMER)
        page = context.new_page()
        session = context.new_cdp_session(page)
        session.send("Performance.enable", {"timeDomain": "threadTicks"})
        page.goto(url, timeout=0)
        wall = page.evaluate("window.drawn")
        metrics = {each["name"]: each["value"] for each in session.send("Performance.getMetrics")["metrics"]}
        return wall, metrics["ThreadTime"] * 1000


def compare(browser, file, floor, fragment):
    data = re.search(r'<script [^>]*class="facts">.*?</script>', file.read_text(encoding="utf-8"))[0]
    floor.write_text(FLOOR.format(data), encoding="utf-8")
    urls = file.as_uri() + fragment, floor.as_uri()
    runs = [[time for url in urls for time in milliseconds(browser, url)] for _ in range(RUNS)]
    wall, cpu, least_wall, least_cpu = map(statistics.median, zip(*runs, strict=True))
    print(
        f"{file.name:14} {file.stat().st_size / 1e6:4.1f} MB"
        f"  wall {wall:.0f} / {least_wall:.0f} ms = {wall / least_wall:.1f}"
        f"  CPU {cpu:.0f} / {least_cpu:.0f} ms = {cpu / least_cpu:.1f}"
    )


if __name__ == "__main__":
    folder, *ref = sys.argv[1:]
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as scratch:
        flags = ["--disable-background-networking", "--disable-component-update"]
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        for each in sorted(Path(folder).resolve().glob("*.html")):
            compare(chromium, each, Path(scratch, "floor.html"), f"#ref={quote(ref[0])}" if ref else "")
