"""`okf validate`: every finding in a bundle, or in some of its files."""

import os
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from msgspec import Struct

from okf.bundle.catalogs import plan_catalogs
from okf.bundle.parallel import spread
from okf.bundle.sweeper import LEAVES_REPOSITORY
from okf.format.mentions import Mention
from okf.format.model import CODE_PRODUCER, HISTORY_PRODUCER, Edge, Node, ends_of
from okf.format.names import FEDERATED, Name, folder_of, member_of
from okf.format.problems import Severity
from okf.query.bounds import MOST, CutFrom, first_of_each
from okf.query.findings import Finding, check_file, line_finder
from okf.query.results import Provenance
from okf.query.rules import family_findings
from okf.query.view import BundleView, View

_ORDER: dict[Severity, int] = {"error": 0, "warning": 1, "info": 2}


class Validation(Struct, frozen=True):
    """`ok` is false on an error and, if strict, on a warning or an unknown type.

    `ok`, `total`, `totals` and `codes` are of every finding, also those that a limit cut.
    """

    ok: bool
    concepts: int
    findings: list[Finding]
    total: int
    totals: dict[Severity, int]
    codes: dict[str, int]
    fixed: list[str]
    provenance: Provenance
    cut_from: CutFrom = {}


def validate(
    view: BundleView,
    *,
    strict: bool = False,
    paths: Collection[str] | None = None,
    limit: int | None = MOST,
    workspace: View | None = None,
) -> Validation:
    """`limit` cuts the findings of each code. `paths` confines the work to those files, and cuts none.

    Links into other repositories are followed only with a `workspace`.
    """
    present = sorted(view.listing.paths())
    chosen = present if paths is None else sorted(set(present).intersection(paths))
    nodes = (
        view.files.all_nodes() if paths is None else list(view.files.nodes([p[:-3] for p in chosen]).values())
    )
    written = [node for node in nodes if node.generated_by != CODE_PRODUCER]
    findings = [
        *_of_files(view, chosen, workspace),
        *_passed_over(view, paths),
        *_of_edges(view, written),
        *family_findings(view, written),
        *_of_catalogs(view, None if paths is None else {folder_of(path) for path in paths}),
    ]
    findings = sorted(set(findings), key=lambda f: (_ORDER[f.severity], f.path, f.line, f.code, f.message))
    severities = Counter(finding.severity for finding in findings)
    return Validation(
        ok=not any(fails(finding, strict) for finding in findings),
        concepts=len(nodes),
        findings=first_of_each(findings, lambda finding: finding.code, limit if paths is None else None),
        total=len(findings),
        totals={severity: severities[severity] for severity in _ORDER},
        codes=dict(Counter(finding.code for finding in findings)),
        fixed=[],
        provenance=view.provenance,
    )


def fails(finding: Finding, strict: bool) -> bool:
    return finding.severity == "error" or (
        strict and (finding.severity == "warning" or finding.code == "unknown-type")
    )


def _of_files(view: BundleView, paths: Sequence[str], workspace: View | None) -> Iterator[Finding]:
    checks = spread("Validating", check_file, (view.layout, view.ontology), paths, 250)
    for path, checked in zip(paths, checks, strict=True):
        for problem in checked.problems:
            yield Finding(problem.severity, problem.code, path, problem.line, problem.message)
        view.files.named({name for mention in checked.mentions for name in mention.target.names})
        line_of = line_finder(view.layout, path)
        for mention in checked.mentions:
            for severity, code, message in _of_mention(view, path, mention, workspace):
                yield Finding(severity, code, path, mention.line or line_of(mention.field), message)


def _of_mention(
    view: BundleView, path: str, mention: Mention, workspace: View | None
) -> Iterator[tuple[Severity, str, str]]:
    target = mention.target
    if mention.may_be_words:
        return
    if mention.rel and not view.ontology.knows_rel(mention.rel):
        yield "info", "unknown-rel", f"no family knows the rel `{mention.rel}`"
    if target.escapes:
        yield "error", "path-escapes", f"{mention.text} leaves the repository"
        return
    meant = view.files.meant_by(target.names)
    if len(meant) > 1:
        yield (
            "warning",
            "ambiguous-link",
            f"{mention.text} could be {' or '.join(node.id for node in meant[:4])}",
        )
    elif mention.text.startswith(FEDERATED):
        if fault := _fault_elsewhere(target.names, workspace):
            yield "warning", "broken-link", f"{mention.text} {fault}"
    elif meant or not mention.text or not target.names or target.names[0].startswith(FEDERATED):
        if not target.names and target.files and not _exists(view, target.files):
            yield "warning", "broken-link", f"{mention.text} does not exist"
    elif not _exists(view, target.files) and not _is_unbuilt_code(view, mention):
        node = view.files.nodes([path[:-3]]).get(path[:-3])  # none if a session's view has dropped it
        lags = node and node.generated_by in (CODE_PRODUCER, HISTORY_PRODUCER) and mention.field
        yield "info" if lags else "warning", "broken-link", f"{mention.text} names no concept and no file"


def _fault_elsewhere(names: Sequence[Name], workspace: View | None) -> str:
    if not names:
        return "is not of the form federation:MEMBER:/path"
    if workspace is None:
        return ""
    if workspace.within(member_of(names[0])[0]) is workspace:
        return "names a member that the workspace lacks or cannot read"
    found = workspace.graph.named(names)
    meant = next(filter(None, map(found.get, names)), ())
    return "" if len(meant) == 1 else f"names {len(meant) or 'no'} concepts in that member"


def _exists(view: BundleView, files: Sequence[str]) -> bool:
    return any(os.path.exists(view.layout.repository / file) for file in files)


def _is_unbuilt_code(view: BundleView, mention: Mention) -> bool:
    """A code layer that is kept out of Git is absent from a new clone, which breaks no link."""
    code = view.layout.settings.code
    into_code = mention.target.names[0].startswith(("code:", f"id:{code.dir}/"))
    return code.local and into_code and not (view.layout.root / code.dir).exists()


def _passed_over(view: BundleView, paths: Collection[str] | None) -> Iterator[Finding]:
    for path, why in view.listing.passed_over.items():
        if paths is None or path in paths:
            yield Finding("error", "path-escapes" if why == LEAVES_REPOSITORY else "unreadable", path, 1, why)


def _of_edges(view: BundleView, written: Sequence[Node]) -> Iterator[Finding]:
    concepts = [node.id for node in written]
    outbound = [edge for edge in view.files.edges_from(concepts) if edge.rel != "lists"]
    inbound = [edge for edge in view.files.edges_to(concepts) if edge.rel != "lists"]
    linked = {edge.source for edge in outbound} | {edge.target for edge in inbound}
    for node in written:
        if node.id not in linked and node.type not in ("Catalog", "Edge", "ContextPack"):
            yield Finding("info", "orphan", node.id + ".md", 1, "nothing but a catalog links to or from it")
    edges = {edge.key: edge for edge in (*outbound, *inbound)}.values()
    ends = view.files.nodes(ends_of(edges))
    for edge in edges:
        yield from _of_edge(view, edge, ends[edge.source], ends[edge.target])


def _of_edge(view: BundleView, edge: Edge, source: Node, target: Node) -> Iterator[Finding]:
    path = f"{edge.facts.get('concept', edge.source)}.md"
    ends = view.type_of(source), view.type_of(target)
    if "Catalog" not in (source.type, target.type) and (why := view.ontology.check_ends(edge.rel, *ends)):
        yield Finding("warning", "illegal-ends", path, 1, why)
    if "concept" in edge.facts:
        for fact in view.ontology.required_facts(edge.rel, *ends):
            if fact not in edge.facts:
                yield Finding("warning", "missing-fact", path, 1, f"this `{edge.rel}` edge needs `{fact}`")


def _of_catalogs(view: BundleView, folders: Collection[str] | None) -> Iterator[Finding]:
    for path in plan_catalogs(view.listing, view.files.records, folders).changes:
        yield Finding(
            "info", "catalog-out-of-date", path, 1, "does not match its folder; `okf sync` updates it"
        )
