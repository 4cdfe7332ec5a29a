"""The tests to run for a task: the nearest that reach the best anchors' symbols."""

from collections import defaultdict
from collections.abc import Sequence

from okf.format.model import Node
from okf.query.context.matches import MAX_SYMBOLS, Match
from okf.query.context.neighbours import file_of
from okf.query.context.results import TestFile
from okf.query.reach import Reach
from okf.query.view import View

MAX_FILES, MAX_NAMES = 4, 3
NEAR_BEST = 0.85  # of the best score, for an anchor's tests to count
MAX_DEPTH = 3
_WIDE = 60  # past so many callers, another level costs much and says little


def tests_for(view: View, code: Sequence[Node], matches: Sequence[Match]) -> list[TestFile]:
    """A shallow form of `okf tests`: the walk ends at the first level that has a test."""
    best = {match.key for match in matches[:2] if match.score >= NEAR_BEST * matches[0].score}
    symbols = [node for node in code if node.symbol and file_of(node) in best]
    roots = [node for node in symbols if node.type != "Class"] or symbols
    reach = Reach(view, roots, expand=False)
    tests = [node for node in roots if node.type == "Test"]
    for _ in range(MAX_DEPTH):
        if tests or len(reach.hits) > _WIDE or not reach.advance():
            break
        tests = [hit.node for hit in reach.hits if hit.node.type == "Test" and hit.node.code]
    return _by_file(tests, matches)


def _by_file(tests: Sequence[Node], matches: Sequence[Match]) -> list[TestFile]:
    """Files and tests that match the task come first."""
    scores = {match.key: match.score for match in matches}
    places = {(match.key, one.name): at for match in matches for at, one in enumerate(match.chunks)}
    names = defaultdict(list)
    for node in sorted(
        tests, key=lambda node: (places.get((file_of(node), node.symbol), MAX_SYMBOLS), node.code)
    ):
        names[file_of(node)].append(node.symbol)
    first = sorted(names, key=lambda path: (-scores.get(path, 0), -len(names[path]), path))[:MAX_FILES]
    return [TestFile(path, names[path][:MAX_NAMES], len(names[path])) for path in first]
