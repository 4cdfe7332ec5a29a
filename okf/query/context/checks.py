"""The tests to run for a task: the nearest that reach the best anchors' symbols."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from okf.format.model import Node
from okf.query.context.matches import Match
from okf.query.context.results import TestFile
from okf.query.reach import Reach
from okf.query.view import View

MAX_FILES, MAX_NAMES = 4, 3
NEAR_BEST = 0.85  # of the best score, for an anchor's tests to count
MAX_DEPTH = 3
_WIDE = 60  # past so many callers, another level costs much and says little


def tests_for(view: View, code: Sequence[Node], anchors: Sequence[Match]) -> list[TestFile]:
    """A shallow form of `okf tests`: the walk ends at the first level that has a test."""
    best = {anchor.key for anchor in anchors[:2] if anchor.score >= NEAR_BEST * anchors[0].score}
    symbols = [node for node in code if node.symbol and node.path in best]
    roots = [node for node in symbols if node.type != "Class"] or symbols
    reach = Reach(view, roots, expand=False)
    tests = [node for node in roots if node.type == "Test"]
    for _ in range(MAX_DEPTH):
        if tests or len(reach.hits) > _WIDE or not reach.advance():
            break
        tests = [hit.node for hit in reach.hits if hit.node.type == "Test" and hit.node.code]
    by_file = defaultdict(list)
    for node in sorted(tests, key=lambda node: node.code):
        by_file[node.path].append(node.symbol)
    most = Counter({path: len(names) for path, names in by_file.items()}).most_common(MAX_FILES)
    return [TestFile(path, by_file[path][:MAX_NAMES], total) for path, total in most]
