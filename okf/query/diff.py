"""What a change touches: the symbols and concepts that differ between a commit and the working tree."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from msgspec import Struct, structs

from okf.code.drafts import CLAIM
from okf.code.revision import ChangedFile, changed_files, starting_point
from okf.format.draft import render
from okf.format.model import Link, Node, Record
from okf.format.names import ConceptId, by_code
from okf.query.around import BYSTANDERS
from okf.query.changed_concepts import changed_concepts, concept_at, records_before
from okf.query.live import live_view, overlaid, parse_record
from okf.query.reach import Reach
from okf.query.results import Card
from okf.query.view import BundleView

if TYPE_CHECKING:
    from okf.code.difference import Difference

Kind = Literal["added", "changed", "deleted", "renamed"]


class Change(Card, frozen=True, kw_only=True):
    """`was` is the old name of what was renamed or moved. `left_behind` still uses the name that is gone."""

    change: Kind
    was: str | None = None
    left_behind: tuple[str, ...] = ()


class Diff(Struct, frozen=True):
    """`base` is the commit that was compared. `other_files` have changed too, but have no concept.

    The changes that leave users behind come first, so that no limit hides them.
    """

    base: str
    changes: list[Change]
    other_files: list[str]


class Touched(NamedTuple):
    """Walk `view`, not the bundle's: it has the code as it is now, and what is gone with its old edges."""

    diff: Diff
    view: BundleView
    roots: list[Node]  # what was renamed is here under both of its names
    imported: set[ConceptId]

    def reach(self, *, guesses: bool = True) -> Reach:
        return Reach(self.view, self.roots, guesses=guesses, expand=False, imported=self.imported)


class _Entry(NamedTuple):
    kind: Kind
    node: Node
    old: Node | None = None


def touched_since(view: BundleView, base: str | None = None) -> Touched:
    """The working tree against HEAD, or against the commit at which HEAD left `base`."""
    commit = starting_point(view.layout, base)
    files = changed_files(view.layout, commit)
    code = _code_difference(view, files)
    view = live_view(view) if files else view
    concepts = changed_concepts(view.layout, files)
    view = overlaid(view, {**_gone_concepts(view, concepts), **_gone_code(view, code)})
    view = overlaid(view, _with_lost_uses(view, code))
    entries = [*_code_entries(view, code), *_concept_entries(view, concepts)]
    roots = list({node.id: node for entry in entries for node in (entry.node, entry.old) if node}.values())
    own = view.layout.prefix + "/"
    others = {file.path for file in files if not file.path.startswith(own)} - code.read
    others -= {file.path for file in concepts.values()}
    changes = sorted(_changes(view, entries, code), key=lambda change: not change.left_behind)
    diff = Diff(commit, changes, sorted(filter(view.shows, others)))
    return Touched(diff, view, roots, {root.id for root in roots if root.code in code.imported})


def _code_difference(view: BundleView, files: Sequence[ChangedFile]) -> "Difference":
    from okf.code.difference import Difference, difference

    if not (files and view.layout.has_code):
        return Difference([], set(), set(), [], [])
    return view.source.with_analysis(lambda analysis: difference(analysis, view.source.survey.tree(), files))


def _gone_concepts(view: BundleView, concepts: Mapping[ConceptId, ChangedFile]) -> dict[ConceptId, Record]:
    present = view.files.records(concepts)
    return records_before(view.layout, {id: file for id, file in concepts.items() if id not in present})


def _gone_code(view: BundleView, code: "Difference") -> dict[ConceptId, Record]:
    """A concept that stays for its notes keeps their links."""
    kept, records = view.files.records([draft.id for draft in code.gone]), {}
    for draft in code.gone:
        record = parse_record(view.layout, draft.id, render(draft, CLAIM))
        notes = kept[draft.id].links if draft.id in kept else ()
        records[draft.id] = structs.replace(record, links=record.links + notes)
    return records


def _with_lost_uses(view: BundleView, code: "Difference") -> dict[ConceptId, Record]:
    links: dict[str, list[Link]] = {}
    for use in code.lost:
        link = Link((by_code(use.used.code),), use.rel, use.basis, None, (by_code(use.user.code),))
        links.setdefault(by_code(use.used.code), []).append(link)
    holders = {node.id: name for name, nodes in view.files.named(links).items() for node in nodes}
    return {
        concept: structs.replace(record, links=(*record.links, *links[holders[concept]]))
        for concept, record in view.files.records(holders).items()
    }


def _code_entries(view: BundleView, code: "Difference") -> Iterator[_Entry]:
    places = {place: by_code(place.code) for edit in code.edits for place in (edit.place, edit.was) if place}
    named = view.graph.named(places.values())
    nodes = {place: named[name][0] for place, name in places.items() if named[name]}
    for edit in code.edits:
        if edit.place in nodes:
            yield _Entry(edit.kind, nodes[edit.place], nodes.get(edit.was) if edit.was else None)


def _concept_entries(view: BundleView, concepts: Mapping[ConceptId, ChangedFile]) -> Iterator[_Entry]:
    from okf.code.co_changes import FOLDER as CO_CHANGES  # an impact without a diff need not load it

    nodes = view.graph.nodes(concepts)
    moved = {concept: concept_at(view.layout, file.was) for concept, file in concepts.items() if file.was}
    left = set(moved.values())
    for concept, file in concepts.items():
        node = nodes.get(concept)
        if (
            not node
            or concept in left
            or node.type in (*BYSTANDERS, "Catalog")
            or concept.startswith(f"{CO_CHANGES}/")
        ):
            continue
        if old := nodes.get(moved.get(concept, "")):
            yield _Entry("renamed", node, old)
        elif not (view.layout.root / f"{concept}.md").exists():
            yield _Entry("deleted", node)
        else:
            yield _Entry("changed" if file.blob else "added", node)


def _changes(view: BundleView, entries: Sequence[_Entry], code: "Difference") -> list[Change]:
    behind: dict[str, dict[str, None]] = {}
    for use in code.lost:
        if use.dangles and view.shows(use.user.path):
            behind.setdefault(use.used.code, {})[use.user.code] = None
    return [
        Change.of(
            card,
            change=kind,
            was=old and (old.code or old.id),
            left_behind=tuple(behind.get((old or node).code, ())),
        )
        for card, (kind, node, old) in zip(view.cards(entry.node for entry in entries), entries, strict=True)
    ]
