"""`okf trace summary` and `validate`."""

from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import Struct, structs

from okf.bundle.git import commit_of
from okf.code.anchors import working_code
from okf.format.markdown import code_span, escape
from okf.format.model import Edge
from okf.format.names import ConceptId
from okf.format.record import text_of
from okf.query.findings import Finding
from okf.query.stale_checks import broken_ties
from okf.query.ties import Tie
from okf.query.validate import Validation, validate
from okf.query.view import BundleView
from okf.write.trace.feature import RELS, Feature, Requirement, files_of, load_feature, remarks_on, status_of
from okf.write.trace.scope import Widening, scope_of

# In a trace, these leave a link without its meaning.
_ERRORS = ("illegal-ends", "missing-fact", "ambiguous-link", "broken-link")


class Traced(Struct, frozen=True):
    """`id` is local to the feature. Each link has `trace_status` and `code`."""

    id: str
    title: str
    concept: ConceptId
    links: list[Edge]


class Summary(Struct, frozen=True):
    """`unimplemented` and `untested` hold local ids."""

    feature: str
    requirements: list[Traced]
    unimplemented: list[str]
    untested: list[str]
    widened: list[Widening]
    markdown: str


def summary(view: BundleView, name: str) -> Summary:
    feature = load_feature(view, name)
    requirements, code = feature.in_force, working_code(view.source)
    remarks = remarks_on(view, requirements)

    def lacking(rel: str) -> list[str]:
        return [
            each.id
            for each in requirements
            if not any(code.holder(tie.reference) for tie in each.linked(rel))
        ]

    traced = [
        Traced(each.id, each.node.title, each.node.id, list(map(_link, each.links))) for each in requirements
    ]
    found = Summary(
        name, traced, lacking("implements"), lacking("verified_by"), scope_of(view, feature).widened, ""
    )
    rows = [_row(each, remarks) for each in requirements]
    return structs.replace(found, markdown="\n\n".join(_sections(found, rows)) + "\n")


def _link(tie: Tie) -> Edge:
    return structs.replace(
        tie.edge, facts=tie.edge.facts | {"trace_status": status_of(tie), "code": tie.reference}
    )


def _row(requirement: Requirement, remarks: dict[tuple[str, str, str], str]) -> str:
    def cell(tie: Tie) -> str:
        remark = remarks.get(tie.edge.key)
        return code_span(tie.reference).replace("|", "\\|") + f" ({remark})" * bool(remark)

    statuses = {status_of(tie) for tie in requirement.links}
    status = next((each for each in ("STALE", "PROPOSED", "VALIDATED") if each in statuses), "not linked")
    cells = ["<br>".join(map(cell, requirement.linked(rel))) or "none" for rel in RELS]
    return (
        f"| **{escape(requirement.id)}** {escape(requirement.node.title)} | {' | '.join(cells)} | {status} |"
    )


def _sections(found: Summary, rows: Sequence[str]) -> Iterator[str]:
    yield f"## Trace: {escape(found.feature)}"
    yield "\n".join(
        ["| Requirement | Proposed | Implemented by | Verified by | Status |", "|---" * 5 + "|", *rows]
    )
    for title, ids in (("Not implemented", found.unimplemented), ("Untested", found.untested)):
        if ids:
            yield f"**{title}:** {', '.join(map(escape, ids))}"
    if found.widened:
        lines = (
            f"- {code_span(each.path)}: {escape(each.reason) or 'no reason given'}"
            + f" ({escape(each.by)})" * bool(each.by)
            for each in found.widened
        )
        yield "\n".join(["**Scope widened**", *lines])


def validate_trace(view: BundleView, name: str) -> Validation:
    """`okf validate` for the feature's files, and what only a trace can get wrong."""
    feature = load_feature(view, name)
    general = validate(view, paths=files_of(view, name))
    # Whether the code is there is asked of the source below, since the code layer may lag.
    of_code = {f"{tie.stated_in[-1]}.md" for each in feature.requirements for tie in each.links}
    findings = [
        structs.replace(each, severity="error") if each.code in _ERRORS else each
        for each in general.findings
        if each.code != "orphan" and not (each.code == "broken-link" and each.path in of_code)
    ]
    findings += [*_of_links(view, feature), *_of_requirements(view, feature)]
    findings.sort(key=lambda each: (("error", "warning", "info").index(each.severity), each.path))
    return structs.replace(general, ok=all(each.severity != "error" for each in findings), findings=findings)


def _of_links(view: BundleView, feature: Feature) -> Iterator[Finding]:
    ties, code = [tie for each in feature.in_force for tie in each.links], working_code(view.source)
    for tie in broken_ties(view.source, ties):
        path = f"{tie.stated_in[-1]}.md"
        if code.holder(tie.reference):
            yield Finding(
                "warning", "code-changed", path, 1, f"{tie.reference} has changed since it was linked"
            )
        else:
            message = f"{tie.reference} is gone or has moved. Run `okf stale --fix`, or remove the link"
            yield Finding("error", "code-gone", path, 1, message)
    commits = {text_of(tie.edge.facts.get("commit")): f"{tie.stated_in[-1]}.md" for tie in ties}
    for commit, path in commits.items():
        if commit and not commit_of(view.layout.repository, commit):
            message = f"Git has no commit {commit[:12]} here, as after a squash merge or in a shallow clone"
            yield Finding("info", "unknown-commit", path, 1, message)


def _of_requirements(view: BundleView, feature: Feature) -> Iterator[Finding]:
    uses = Counter(each.id.upper() for each in feature.in_force)
    for each in feature.in_force:
        path = each.node.id + ".md"
        if uses[each.id.upper()] > 1:
            yield Finding("error", "duplicate-requirement", path, 1, f"another requirement is {each.id} too")
        if not each.linked("implements"):
            yield Finding("warning", "unimplemented", path, 1, f"no code implements {each.id}")
        if not each.linked("verified_by"):
            yield Finding("warning", "untested", path, 1, f"no test verifies {each.id}")
    for widening in scope_of(view, feature).widened:
        if not (widening.path and widening.reason):
            message = f"widening the scope by {widening.path!r} needs a `path` and a `reason`"
            yield Finding("error", "unexplained-scope", feature.scope + ".md", 1, message)
