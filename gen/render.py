"""Write playgrounds/*.html from gen/data/*.json. Each page has a menu of the bundles."""

import sys

from committed import ROOT, keep

from okf.playground.facts import decode_facts
from okf.playground.render import render


def files() -> dict[str, bytes]:
    data = sorted(ROOT.glob("gen/data/*.json"), key=lambda file: (file.stem != "okf", file.stem))
    if not data:
        sys.exit("gen/data is empty. Run `python gen/extract.py` first")
    pages = render([decode_facts(file.read_text(encoding="utf-8"), str(file)) for file in data])
    return {f"playgrounds/{name}": page for name, page in pages.items()}


if __name__ == "__main__":
    keep(files, "playgrounds/*.html")
