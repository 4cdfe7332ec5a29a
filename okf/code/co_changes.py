"""The history Producer: an Edge concept for each pair of source files that often change together."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing

from okf.bundle.reconcile import Plan, Skipped, reconcile
from okf.code.history import Pair, has_commits, is_shallow, pairs_in_history
from okf.code.naming import Naming
from okf.code.source import Source
from okf.code.survey import Survey
from okf.format.draft import Claim, Draft
from okf.format.markdown import code_span, link_to
from okf.format.model import HISTORY_PRODUCER
from okf.format.portable import portable, suffix_for

FOLDER = "co-changes"
PER_FILE = 5
CLAIM = Claim(
    HISTORY_PRODUCER, frozenset(("type", "title", "from", "rel", "to", "basis", "commits")), frozenset()
)

_SHALLOW = "left as it is, since a shallow clone lacks the history. Run `git fetch --unshallow`"


def plan_co_changes(seen: Survey) -> Plan:
    layout = seen.listing.layout
    if not (layout.has_code and has_commits(layout)):
        return Plan({}, 0, [])
    if is_shallow(layout):
        return Plan({}, 0, [Skipped(FOLDER, _SHALLOW)])
    with closing(Source(seen)) as source:
        paths, naming = source.with_analysis(lambda analysis: (set(analysis.paths()), analysis.naming()))
    drafts = [_draft(pair, naming) for pair in _strongest(pairs_in_history(layout, paths.__contains__))]
    return reconcile(layout, CLAIM, drafts, seen.listing.stamps(FOLDER).keys() - {f"{FOLDER}/index.md"})


def _strongest(pairs: Iterable[Pair]) -> Iterator[Pair]:
    kept: Counter[str] = Counter()
    for pair in pairs:
        if all(kept[path] < PER_FILE for path in pair.paths):
            kept.update(pair.paths)
            yield pair


def _draft(pair: Pair, naming: Naming) -> Draft:
    """It holds the shared count alone, so that a commit to one of the files does not rewrite it."""
    names = "--".join(path.rpartition("/")[2] for path in pair.paths)
    concept = f"{FOLDER}/{portable(names)}{suffix_for(chr(0).join(pair.paths))}"
    first, second = map(naming.file, pair.paths)
    ends = [link_to(concept, naming.file(path), code_span(path)) for path in pair.paths]
    fields = {
        "type": "Edge",
        "title": " changes with ".join(pair.paths),
        "from": f"/{first}.md",
        "rel": "co_changes",
        "to": f"/{second}.md",
        "basis": "history",
        "commits": pair.shared,
    }
    return Draft(concept, fields, f"{ends[0]} and {ends[1]} changed together in {pair.shared} commits.")
