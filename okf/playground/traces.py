"""The requirements of every traced feature, with their code and tests."""

from collections.abc import Iterator, Mapping

from okf.code.anchors import working_code
from okf.format.names import ConceptId
from okf.format.secrets import redact
from okf.playground.facts import Number, TracedRequirement, TraceLink
from okf.query.stale_checks import broken_ties
from okf.query.ties import Tie
from okf.query.view import BundleView
from okf.write.trace.feature import feature_names, load_feature, status_of


def traces_of(
    view: BundleView, numbers: Mapping[ConceptId, Number], *, live: bool
) -> Iterator[TracedRequirement]:
    for name in feature_names(view):
        requirements = [each for each in load_feature(view, name).in_force if each.node.id in numbers]
        remarks = _remarks(view, [tie for each in requirements for tie in each.links]) if live else {}
        for each in requirements:
            links = [
                TraceLink(
                    tie.edge.rel,
                    redact(tie.reference),
                    numbers.get(tie.edge.target if tie.edge.source == each.node.id else tie.edge.source),
                    redact(status_of(tie)),
                    remarks.get(tie.edge.key, ""),
                )
                for tie in each.links
                if view.shows(tie.path)
            ]
            yield TracedRequirement(redact(name), redact(each.id), numbers[each.node.id], links)


def _remarks(view: BundleView, ties: list[Tie]) -> dict[tuple[str, str, str], str]:
    code = working_code(view.source)
    return {
        tie.edge.key: "changed since" if code.holder(tie.reference) else "not found"
        for tie in broken_ties(view.source, ties)
    }
