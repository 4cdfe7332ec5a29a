"""`okf stale`: the knowledge that may no longer hold, and why."""

from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct, structs

from okf.code.anchors import parse_anchor, working_code
from okf.code.earlier import Whereabouts, code_before, whereabouts
from okf.code.revision import changed_files, starting_point
from okf.format.model import Node
from okf.format.names import ConceptId
from okf.query.bounds import MOST, CutFrom, shortened
from okf.query.changed_concepts import changed_concepts, records_before
from okf.query.results import Provenance
from okf.query.stale_checks import broken_ties, has_expired
from okf.query.ties import Tie, Ties, is_in_force
from okf.query.view import BundleView

Reason = Literal["changed", "moved", "gone", "expired"]


class Stale(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """`target` is a code reference, or null for what expired. `candidates` may be what became of it.

    `problem` says why the file of a symbol that is gone was not read whole: it may still be there.
    """

    id: ConceptId
    title: str
    target: str | None
    reason: Reason
    moved_to: str | None = None
    candidates: tuple[str, ...] = ()
    stated_in: tuple[ConceptId, ...] = ()
    problem: str | None = None


class NotesLeft(Struct, frozen=True):
    """The concept of a symbol that has moved, whose notes could not be carried `to` its new one."""

    id: ConceptId
    to: ConceptId
    reason: str


class Staleness(Struct, frozen=True):
    """`anchored` and `unanchored` count links to code. Edits behind the second kind go unseen.

    `concepts` counts those that are stale, also where a limit cut `stale`.
    """

    stale: list[Stale]
    concepts: int
    fixed: list[Stale]
    notes_left: list[NotesLeft]
    anchored: int
    unanchored: int
    unanchored_in: list[ConceptId]
    base: str | None
    provenance: Provenance
    cut_from: CutFrom = {}


def stale(view: BundleView, *, base: str | None = None, limit: int | None = MOST) -> Staleness:
    """With `base`, only what was not stale yet where HEAD left it."""
    commit = starting_point(view.layout, base) if base is not None else None
    records = view.files.all_records()
    everywhere = Ties(view.files, view.source).stated_by(records) if view.layout.has_code else []
    dated = [record.node.id for record in records if record.node.stale_after]
    shown = view.graph.nodes({*dated, *(tie.knowledge.id for tie in everywhere)})
    ties = [tie for tie in everywhere if tie.knowledge.id in shown and view.shows(tie.path)]
    ties = [tie for tie in ties if is_in_force(tie.knowledge)]
    broken = broken_ties(view.source, ties)
    expired = [node for node in shown.values() if has_expired(node)]
    if commit and (broken or expired):
        broken, expired = _new_since(view, commit, broken, expired)
    entries = [*_entries(view, broken)]
    entries += [Stale(id=node.id, title=node.title, target=None, reason="expired") for node in expired]
    # What a requirement `affects` is about to change, so an anchor would only flag the planned work.
    watched = [tie for tie in ties if tie.edge.rel != "affects" or "trace_status" not in tie.edge.facts]
    bare = [tie.knowledge.id for tie in watched if not parse_anchor(tie.anchor)]
    found = Staleness(
        stale=sorted(entries, key=_order),
        concepts=len({entry.id for entry in entries}),
        fixed=[],
        notes_left=[],
        anchored=len(watched) - len(bare),
        unanchored=len(bare),
        unanchored_in=list(dict.fromkeys(bare)),
        base=commit,
        provenance=view.provenance,
    )
    return shortened(found, limit)


def _order(entry: Stale) -> tuple[str, str]:
    return entry.id, entry.target or ""


def _entries(view: BundleView, broken: Sequence[Tie]) -> Iterator[Stale]:
    code = working_code(view.source)
    gone: dict[str, list[str]] = {tie.reference: [] for tie in broken if not code.holder(tie.reference)}
    stating: dict[tuple[Node, str], list[ConceptId]] = {}
    for tie in broken:
        stating.setdefault((tie.knowledge, tie.reference), []).extend(tie.stated_in)
        if tie.reference in gone and (anchor := parse_anchor(tie.anchor)):
            gone[tie.reference].append(anchor.body)
    found = whereabouts(view.source, gone)
    problems = view.source.gaps(())[1] if gone else {}
    for (node, reference), concepts in stating.items():
        entry = _entry(node, reference, tuple(dict.fromkeys(concepts)), found.get(reference))
        problem = problems.get(reference.partition("::")[0]) if entry.reason == "gone" else None
        yield structs.replace(entry, problem=problem)


def _entry(node: Node, reference: str, stated_in: tuple[ConceptId, ...], now: Whereabouts | None) -> Stale:
    moved_to = now.same_body[0] if now and len(now.same_body) == 1 else None
    return Stale(
        id=node.id,
        title=node.title,
        target=reference,
        reason="moved" if moved_to else "gone" if now else "changed",
        moved_to=moved_to,
        candidates=tuple(now.same_body or now.same_name) if now and not moved_to else (),
        stated_in=stated_in,
    )


def _new_since(
    view: BundleView, commit: str, broken: Sequence[Tie], expired: Sequence[Node]
) -> tuple[list[Tie], list[Node]]:
    files = changed_files(view.layout, commit)
    changed = changed_concepts(view.layout, files)
    before = records_before(view.layout, changed)
    kept = view.files.records({concept for tie in broken for concept in tie.stated_in} - changed.keys())
    then = Ties(view.files, view.source).stated_by([*kept.values(), *before.values()])
    suspects = {_identity(tie) for tie in broken}
    with code_before(view.source, files) as code:
        debt = {
            _identity(tie)
            for tie in then
            if _identity(tie) in suspects and not code.holds(tie.reference, parse_anchor(tie.anchor))
        }
    dated = {(old.node.title, old.node.stale_after) for old in before.values()}
    dated |= {(old.node.id, old.node.stale_after) for old in before.values()}
    return (
        [tie for tie in broken if _identity(tie) not in debt],
        [
            node
            for node in expired
            if node.id in changed
            and dated.isdisjoint((name, node.stale_after) for name in (node.id, node.title))
        ],
    )


def _identity(tie: Tie) -> str:
    """The same after the knowledge has moved, and after `--fix` has followed the code."""
    return tie.anchor or tie.reference
