"""`okf trace propose`, `implements` and `verified-by`."""

from functools import partial

from okf.bundle.git import commit_of
from okf.bundle.layout import Layout
from okf.code.anchors import anchor_in
from okf.errors import InputError, RefusedError
from okf.format.edit import remove_field
from okf.format.model import Edge
from okf.query.refs import resolve
from okf.write.change import changing
from okf.write.concepts import now
from okf.write.edges import add_edge
from okf.write.trace.feature import TraceRel, load_feature, status_of


def trace_link(
    layout: Layout,
    name: str,
    requirement: str,
    rel: TraceRel,
    code: str,
    *,
    confidence: float | None = None,
    method: str | None = None,
    evidence: str | None = None,
    commit: str = "HEAD",
    actor: str | None = None,
) -> Edge:
    """Stating a link again renews its commit, date and anchor, and keeps the facts that are not given."""
    if not (known := commit_of(layout.repository, commit)):
        raise RefusedError(
            "unknown-revision", f"Git knows no commit {commit!r}. Commit first, or name another"
        )
    with changing(layout, actor) as change:
        feature = load_feature(change.view, name)
        own, node = feature.requirement(requirement), resolve(change.view, code)
        if not node.code:
            raise RefusedError(
                "illegal-ends", f"{node.id} is a {node.type}, and a trace links to a file or a symbol"
            )
        if not (anchor := anchor_in(change.view.source, node.code)):
            raise InputError("unknown-reference", f"{node.code} is no longer in the source. Run `okf sync`")
        was = [status_of(tie) for tie in own.linked(rel) if tie.reference == node.code]
        given = {"confidence": confidence, "method": method, "evidence": evidence}
        facts = {
            "trace_status": "VALIDATED" if was == ["VALIDATED"] else "PROPOSED",
            **{key: value for key, value in given.items() if value is not None},
            "commit": known,
            "timestamp": now(),
            "anchor": anchor,
        }
        source, target = (node, own.node) if rel == "implements" else (own.node, node)
        edge = add_edge(change, source, rel, target, facts=facts, folder=f"{feature.folder}/links")
        if rel == "affects":  # proposed code is about to change
            change.edit(edge.facts["concept"], partial(remove_field, path="anchor"))
            del edge.facts["anchor"]
        return edge
