"""Holding a session's real diff to the rules, and to `okf validate`."""

from collections.abc import Collection, Iterable, Sequence

from okf.bundle.layout import Layout
from okf.errors import RefusedError
from okf.format.concept import Concept, parse_concept
from okf.format.markdown import split_block
from okf.format.model import CODE_PRODUCER
from okf.format.names import by_id, by_title
from okf.format.problems import UnreadableError
from okf.query.findings import Finding
from okf.query.validate import fails, validate
from okf.query.view import BundleView, open_view
from okf.read.rung import FROM, TO
from okf.write.ownership import Ownership
from okf.write.rules import check_open, check_secrets, generated_error, generated_keys, is_generated
from okf.write.sessions.records import Record
from okf.write.sessions.work import Edit, unpushed_edits
from okf.write.sync import sync_outcome

_SHOWN = 20
_INSIST = "undo the edit, or stand by it with `okf verify --force` or `okf rm --force`"


def check_edits(layout: Layout, record: Record, edits: Sequence[Edit]) -> list[Finding]:
    """Refuses on a broken rule or an error, and returns the warnings."""
    _check_names(edits)
    with open_view(layout) as view:
        findings = findings_in(view, [edit.inner for edit in edits if edit.inner])
        ownership = Ownership(view.ontology, record.actors, record.actor)
    if errors := [finding for finding in findings if finding.severity == "error"]:
        raise invalid(
            f"the session's changes are not valid. Mend them in {layout.root}, and close again:", errors
        )
    generated = {}
    for edit in edits:
        check_secrets(edit.path, _text(edit.new), _text(edit.old))
        old, new = concepts_of(layout, edit)
        if old and edit.inner not in record.forced and not is_generated(old.record.node):
            check_open(edit.inner, old, _INSIST)
        nodes = [each.record.node for each in (old, new) if each]
        if nodes and all(node.generated_by == CODE_PRODUCER for node in nodes) and _facts(old) != _facts(new):
            generated[edit.inner] = nodes[0]
        elif edit.inner:
            ownership.check(edit.inner, old, new)
        elif ownership.is_limited:
            raise ownership.refusal(f"{edit.path}, which is outside the bundle")
    if generated and layout.has_code:
        for path in generated.keys() & sync_outcome(layout, check=True).paths:
            raise generated_error(generated[path], "this session's change to it")
    return findings


def _check_names(edits: Sequence[Edit]) -> None:
    for edit in edits:
        if edit.old is None and (shown := edit.path.encode(errors="replace").decode()) != edit.path:
            raise RefusedError("invalid", f"the name of {shown} is not UTF-8. Rename it, and close again")


def check_history(record: Record, since: str) -> None:
    """A secret that was taken out of its file is still in the commit that added it."""
    for commit, edit in unpushed_edits(record, since):
        try:
            check_secrets(f"{edit.path} in commit {commit[:10]}", _text(edit.new), _text(edit.old))
        except RefusedError as error:
            way = f"`git reset --soft {commit[:10]}^` in {record.folder} drops the commit and keeps the work"
            raise RefusedError(error.code, f"{error.message}. {way}") from None


def findings_in(view: BundleView, paths: Collection[str]) -> list[Finding]:
    """What a strict validation holds against these files, and against those that name one that is gone."""
    gone = [path[:-3] for path in paths if not (view.layout.root / path).exists()]
    names = [name for concept in gone for name in (by_id(concept), by_title(concept.rpartition("/")[2]))]
    pointing = view.files.rung.records([side + name for side in (TO, FROM) for name in names])
    chosen = {*paths, *(record.node.id + ".md" for record in pointing)}
    return [
        each for each in validate(view, paths=chosen).findings if each.path in chosen and fails(each, True)
    ]


def invalid(message: str, findings: Iterable[Finding]) -> RefusedError:
    lines = [f"{finding.path}:{finding.line}: {finding.message}" for finding in findings]
    return RefusedError("invalid", message, lines[:_SHOWN])


def concepts_of(layout: Layout, edit: Edit) -> tuple[Concept | None, Concept | None]:
    """Before and after. None where there is no concept that can be read."""

    def parsed(data: bytes | None) -> Concept | None:
        try:
            return parse_concept(edit.inner[:-3], data, layout.site) if data and edit.is_concept else None
        except UnreadableError:
            return None

    return parsed(edit.old), parsed(edit.new)


def _facts(concept: Concept | None) -> object:
    """What its producer wrote of a generated concept."""
    if not concept:
        return None
    fields, parts = concept.document.frontmatter, split_block(concept.document.body)
    derived = [link for link in concept.record.links if link.basis != "asserted"]
    return (
        {key: fields.get(key) for key in generated_keys(concept) - {"links"}},
        derived,
        parts and parts.block,
    )


def _text(data: bytes | None) -> str:
    return "" if not data or b"\0" in data else data.decode(errors="replace").replace("\r\n", "\n")
