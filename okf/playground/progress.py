"""Progress over a large bundle's concepts, for whoever is showing any."""

from collections.abc import Iterator, Sequence

from okf.bundle.parallel import progress
from okf.format.model import Node

_STEP = 500


def with_progress(label: str, nodes: Sequence[Node]) -> Iterator[Node]:
    report = progress.get() if len(nodes) > _STEP else None
    for done, node in enumerate(nodes, 1):
        yield node
        if report and (done % _STEP == 0 or done == len(nodes)):
            report(label, done, len(nodes))
