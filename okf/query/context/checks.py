"""The tests to run for a task."""

from collections import defaultdict
from collections.abc import Sequence

from okf.format.model import Node
from okf.query.context.results import TestFile
from okf.query.reach import Reach
from okf.query.view import View

MAX_FILES, MAX_NAMES = 4, 3


def tests_for(view: View, symbols: Sequence[Node]) -> list[TestFile]:
    reach = Reach(view, symbols, expand=False)
    reach.advance()
    by_file = defaultdict(list)
    for hit in reach.hits:
        if hit.node.type == "Test":
            by_file[hit.node.path].append(hit.node.symbol)
    files = sorted(by_file.items(), key=lambda file: (-len(file[1]), file[0]))[:MAX_FILES]
    return [TestFile(path, names[:MAX_NAMES], len(names)) for path, names in files]
