"""Write playgrounds/*.html from gen/data/*.json. Each page has a menu of the bundles."""

import sys
from argparse import ArgumentParser
from pathlib import Path

from okf.playground.facts import decode_facts
from okf.playground.render import render
from okf.playground.site import update_folder

ROOT = Path(__file__).resolve().parent.parent

if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if a file would change")
    check = parser.parse_args().check
    files = sorted((ROOT / "gen" / "data").glob("*.json"), key=lambda file: (file.stem != "okf", file.stem))
    if not files:
        sys.exit("gen/data is empty. Run `python gen/extract.py` first")
    pages = render([decode_facts(file.read_text(encoding="utf-8"), str(file)) for file in files])
    changed = update_folder(ROOT / "playgrounds", "*.html", pages, check=check)
    if check and changed:
        sys.exit("\n".join(["Run `python gen/render.py`. Old:", *map(str, changed)]))
