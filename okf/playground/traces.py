"""The requirements of every traced feature, with their code and tests."""

from collections.abc import Iterator, Mapping

from okf.format.names import ConceptId
from okf.format.secrets import redact
from okf.playground.facts import Number, TracedRequirement, TraceLink
from okf.query.view import BundleView
from okf.write.trace.feature import feature_names, load_feature, remarks_on, status_of


def traces_of(
    view: BundleView, numbers: Mapping[ConceptId, Number], *, live: bool
) -> Iterator[TracedRequirement]:
    for name in feature_names(view):
        requirements = [each for each in load_feature(view, name).in_force if each.node.id in numbers]
        remarks = remarks_on(view, requirements) if live else {}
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
