"""`okf trace settle`: each link's status follows the source, the default branch and a test report."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import partial

from msgspec import Struct

from okf.bundle.git import GitError, git
from okf.bundle.layout import Layout
from okf.code.anchors import Code, working_code
from okf.format.edit import set_field
from okf.format.names import ConceptId
from okf.query.pytest_ids import pytest_ids
from okf.query.review import default_branch_refs
from okf.query.ties import Tie
from okf.query.view import BundleView
from okf.write.change import changing
from okf.write.trace.feature import Requirement, feature_names, load_feature, status_of
from okf.write.trace.junit import Case, outcome_of

_NOT_PASSED = {"failed": "failed", "skipped": "was skipped", "absent": "is not in the report"}


class Settled(Struct, frozen=True):
    """`concept` is the Edge."""

    feature: str
    requirement: str
    rel: str
    code: str
    concept: ConceptId
    was: str
    now: str


class Waiting(Struct, frozen=True):
    """A requirement whose links stay PROPOSED or cannot be judged, and why."""

    feature: str
    requirement: str
    reasons: list[str]


class Settlement(Struct, frozen=True):
    changed: list[Settled]
    waiting: list[Waiting]


def settle(
    layout: Layout, name: str | None = None, *, cases: Sequence[Case] | None = None, actor: str | None = None
) -> Settlement:
    """Without a name, every feature. Without the `cases` of a report, nothing becomes VALIDATED."""
    result = Settlement([], [])
    with changing(layout, actor) as change:
        view, code = change.view, working_code(change.view.source)
        features = [load_feature(view, each) for each in ([name] if name else feature_names(view))]
        merged = _on_default_branch(layout)
        for feature, requirement in ((each, one) for each in features for one in each.in_force):
            links = [tie for tie in requirement.links if "concept" in tie.edge.facts]
            doubts = _doubts(view, code, links)
            reasons = [*doubts.values()] or list(_obstacles(view, code, requirement, merged, cases))
            statuses = [
                status_of(tie) if tie.reference in doubts else _status(code, tie, is_proven=not reasons)
                for tie in links
            ]
            for tie, status in zip(links, statuses, strict=True):
                if status != status_of(tie):
                    concept = tie.edge.facts["concept"]
                    change.edit(concept, partial(set_field, path="trace_status", value=status))
                    link = tie.edge.rel, tie.reference, concept
                    result.changed.append(
                        Settled(feature.name, requirement.id, *link, status_of(tie), status)
                    )
            if "PROPOSED" in statuses or doubts or not links:
                result.waiting.append(Waiting(feature.name, requirement.id, reasons))
    return result


def _doubts(view: BundleView, code: Code, links: Sequence[Tie]) -> dict[str, str]:
    """A symbol that is not found in a file which was not read whole may well be there."""
    missing = [tie for tie in links if not code.holder(tie.reference)]
    problems = view.source.gaps(())[1] if missing else {}
    return {
        tie.reference: f"{tie.reference} cannot be looked for: {problems[tie.path]}"
        for tie in missing
        if tie.path in problems
    }


def _status(code: Code, tie: Tie, *, is_proven: bool) -> str:
    if not code.holder(tie.reference):
        return "STALE"
    return "VALIDATED" if is_proven or status_of(tie) == "VALIDATED" else "PROPOSED"


def _on_default_branch(layout: Layout) -> set[ConceptId]:
    """The concepts that it has. An Edge's file outlives a squash merge, as its commit does not."""
    found: set[ConceptId] = set()
    for ref in default_branch_refs(layout):
        with suppress(GitError):  # the branch is not there yet
            listing = git(layout.root, "ls-tree", "-r", "-z", "--name-only", ref)
            found.update(path.removesuffix(".md") for path in listing.split("\0"))
    return found


def _obstacles(
    view: BundleView,
    code: Code,
    requirement: Requirement,
    merged: Collection[ConceptId],
    cases: Sequence[Case] | None,
) -> Iterator[str]:
    implementing, tests = (
        [tie for tie in requirement.linked(rel) if code.holder(tie.reference)]
        for rel in ("implements", "verified_by")
    )
    if not implementing:
        yield "no code implements it"
    elif any(tie.stated_in[-1] not in merged for tie in implementing):
        yield "its `implements` link is not on the default branch yet"
    if not tests:
        yield "no test verifies it"
    elif cases is None:
        yield "no test report was given (--junit FILE)"
    else:
        for tie in tests:
            if (outcome := outcome_of(_run_as(view, tie), cases)) != "passed":
                yield f"{tie.reference} {_NOT_PASSED[outcome]}"


def _run_as(view: BundleView, tie: Tie) -> list[str]:
    """pytest runs a test that classes inherit under their names."""
    return [tie.reference, *pytest_ids(view, list(view.files.nodes([tie.edge.target]).values()))]
