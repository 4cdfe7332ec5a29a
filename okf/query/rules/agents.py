"""The rules of the agents family."""

from collections.abc import Iterator, Sequence

from okf.format.model import Node
from okf.query.findings import Finding
from okf.query.view import View


def findings(view: View, nodes: Sequence[Node]) -> Iterator[Finding]:
    yield from ()
