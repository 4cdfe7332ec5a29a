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
    with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        context.add_init_script(TIMER)
        page = context.new_page()
        page.goto(url, timeout=0)
        return page.evaluate("window.drawn")


def compare(browser, file, floor, fragment):
    data = re.search(r'<script [^>]*class="facts">.*?</script>', file.read_text(encoding="utf-8"))[0]
    floor.write_text(FLOOR.format(data), encoding="utf-8")
    urls = file.as_uri() + fragment, floor.as_uri()
    runs = [[milliseconds(browser, url) for url in urls] for _ in range(RUNS)]
    page, least = map(statistics.median, zip(*runs, strict=True))
    size = file.stat().st_size / 1e6
    print(f"{file.name:14} {size:5.1f} MB {page:6.0f} ms, floor {least:5.0f} ms: {page / least:.1f}x")


if __name__ == "__main__":
    folder, *ref = sys.argv[1:]
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as scratch:
        flags = ["--disable-background-networking", "--disable-component-update"]
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        for each in sorted(Path(folder).resolve().glob("*.html")):
            compare(chromium, each, Path(scratch, "floor.html"), f"#ref={quote(ref[0])}" if ref else "")
