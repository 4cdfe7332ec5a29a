"""Each family's own rules, which `validate` applies. A module has `findings(view, nodes)`."""

from collections.abc import Iterator, Sequence

from okf.format.model import Node
from okf.query.findings import Finding
from okf.query.rules import agents, data, project
from okf.query.view import View


def family_findings(view: View, nodes: Sequence[Node]) -> Iterator[Finding]:
    """`nodes` are those that are being validated, without generated code."""
    for family in (agents, data, project):
        yield from family.findings(view, nodes)
