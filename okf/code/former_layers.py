"""Taking away a code layer that a change of `[code] dir` has left behind."""

import os
import re
from pathlib import PurePosixPath

from okf.bundle.files import read_bytes
from okf.bundle.layout import Layout
from okf.bundle.reconcile import Plan, reconcile
from okf.code.drafts import CLAIM
from okf.code.survey import Survey
from okf.format.markdown import url_for

_OWN_LINK = re.compile(rb"- target: (.*)\s+rel: (?:contains|imports)\b")


def plan_former_layers(seen: Survey) -> Plan:
    layout, listing = seen.listing.layout, seen.listing
    if not layout.has_code:
        return Plan({}, 0, [])
    current = layout.settings.code.dir + "/"
    # Of a former layer inside the present one, only catalogs are left by now.
    others = [f for f, (_, rest) in listing.folders.items() if not (rest and f"{f}/".startswith(current))]
    tops = {str(top) for folder in others for top in PurePosixPath(folder, "index.md").parents}
    tops -= {".", current[:-1]}
    files, marks = set(), []
    for top in sorted(top for top in tops if os.path.isfile(f"{layout.root}/{top}/.generator")):
        held = sorted(listing.paths(folder for folder in others if f"{folder}/".startswith(top + "/")))
        if _was_written_at(layout, top, held):
            files.update(held)
            marks += [f"{top}/.generator"]
    plan = reconcile(layout, CLAIM, (), files)
    return plan._replace(changes=plan.changes | dict.fromkeys(marks))


def _was_written_at(layout: Layout, top: str, files: list[str]) -> bool:
    """The layer of another bundle that lies inside this one has its links from that bundle's root."""
    links = filter(None, (_OWN_LINK.search(read_bytes(layout, file)) for file in files))
    link = next(links, None)
    return not link or link[1].lstrip(b"\"'").startswith((f"/{top}/".encode(), url_for(f"/{top}/").encode()))
