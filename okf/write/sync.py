"""`okf sync`: bring generated concepts and catalogs in line with what they are made from."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing, nullcontext

from msgspec import Struct

from okf.bundle.activity import syncing
from okf.bundle.cache import resuming
from okf.bundle.catalogs import plan_catalogs
from okf.bundle.database import transaction
from okf.bundle.files import apply_changes
from okf.bundle.git import GitError, git_bytes
from okf.bundle.layout import Layout
from okf.bundle.reconcile import Outcome, Plan, Skipped
from okf.bundle.settings import STANDING_CAPTURES
from okf.bundle.settled_catalogs import plan_all_catalogs
from okf.bundle.walk import Listing
from okf.code.analysis import Analysis
from okf.code.drafts import GENERATOR
from okf.code.former_layers import plan_former_layers
from okf.code.generator import generator_file, recorded_generator, refuse_newer_layer
from okf.code.layer import Layer
from okf.code.source import Source
from okf.code.survey import Survey, survey
from okf.errors import RefusedError
from okf.format.names import folder_of
from okf.query.bounds import MOST, in_turns
from okf.read.files import FileGraph
from okf.read.ladder import Ladder

MAX_PATHS = 200
_KEEP_CONCEPTS = b"# Patterns meant for other files match some of these concepts.\n!*/\n!*.md\n"

# Any other producer: it runs after the code layer, and plans its changes from the bundle as it then is.
Producer = Callable[[Survey], Plan]


class Files(Struct, frozen=True):
    """`parsed` counts the files that this run had to parse. `skipped` holds some of `skipped_total`."""

    parsed: int
    skipped: list[Skipped]
    skipped_total: int


class SyncReport(Struct, frozen=True):
    """With `check`, what would be written and removed. `paths` are relative to the bundle."""

    written: int
    removed: int
    unchanged: int
    paths: list[str]
    files: Files

    @classmethod
    def of(cls, outcome: Outcome) -> "SyncReport":
        skipped = in_turns(sorted(outcome.skipped), lambda file: file.reason, MOST)
        files = Files(outcome.parsed, skipped, len(outcome.skipped))
        paths = sorted(set(outcome.paths))[:MAX_PATHS]
        return cls(len(set(outcome.written)), len(outcome.removed), outcome.unchanged, paths, files)


def sync(layout: Layout, *, check: bool = False, rebuild: bool = False, history: bool = False) -> SyncReport:
    return SyncReport.of(sync_outcome(layout, check=check, rebuild=rebuild, history=history))


def sync_outcome(layout: Layout, *, check: bool, rebuild: bool = False, history: bool = False) -> Outcome:
    """As `sync`, with every path where a report has only the first."""
    with (
        nullcontext() if check else syncing(layout, rebuild=rebuild),
        nullcontext(False) if check else resuming(layout, "sync") as is_resumed,
    ):
        seen = survey(layout)
        outcome = _sync_code(seen, write=not check) if layout.has_code else Outcome()
        unfinished = list(seen.listing.paths()) if is_resumed else []  # what the last run may have written
        if layout.has_code and not (check or layout.settings.code.local):
            _keep_in_git(layout, unfinished or outcome.written)
        for produce in _producers(history):
            outcome.add(carry_out(seen.listing, produce(seen), write=not check))
        captures = [name for name in STANDING_CAPTURES if name in layout.settings.capture.run]
        early = Outcome()
        if captures and not check and (touched := {*map(folder_of, (*unfinished, *outcome.paths))}):
            early = sync_catalogs(seen.listing, touched)  # a capture ties facts to a source folder's catalog
        for name in captures:
            outcome.add(_sync_capture(seen.listing, name, write=not check))
        outcome.add(_as_one(early, sync_catalogs(seen.listing, write=not check)))
    return outcome


def _as_one(some: Outcome, every: Outcome) -> Outcome:
    """A pass over some catalogs and then one over all. What only the first wrote is not unchanged."""
    written = sorted({*some.written} - {*every.paths})
    return Outcome(
        written + every.written, some.removed + every.removed, every.unchanged - len(written), every.skipped
    )


def _sync_capture(listing: Listing, name: str, *, write: bool) -> Outcome:
    from okf.capture.inputs import Inputs
    from okf.capture.producer import plan_capture
    from okf.capture.standing import standing
    from okf.ontology.ontology import load_ontology

    with closing(Ladder(listing)) as ladder:
        inputs = Inputs(listing, FileGraph(listing.layout, ladder), load_ontology(listing.layout.root))
        gathered = standing(name).gather(inputs)
        plan = plan_capture(inputs, gathered)
    outcome = carry_out(listing, plan, write=write)
    outcome.add(Outcome(parsed=gathered.harvest.parsed, skipped=gathered.harvest.skipped))
    return outcome


def _producers(history: bool) -> Iterator[Producer]:
    yield plan_former_layers
    if history:
        from okf.code.co_changes import plan_co_changes

        yield plan_co_changes


def sync_catalogs(listing: Listing, folders: Collection[str] | None = None, *, write: bool = True) -> Outcome:
    """Regenerate all catalogs, or those of `folders` and above. A writer holds the write lock."""
    with closing(Ladder(listing)) as ladder:
        records = FileGraph(listing.layout, ladder).records
        plan = (
            plan_all_catalogs(listing, records)
            if folders is None
            else plan_catalogs(listing, records, folders)
        )
    return carry_out(listing, plan, write=write)


def carry_out(listing: Listing, plan: Plan, *, write: bool) -> Outcome:
    if write:
        apply_changes(listing.layout, plan.changes)
        listing.refresh(plan.changes)
    return Outcome.of(plan, listing.layout)


def _sync_code(seen: Survey, *, write: bool) -> Outcome:
    layout, tree = seen.listing.layout, seen.tree()
    refuse_newer_layer(layout)
    if tree.unmerged:
        message = "source files are unmerged. Resolve them and `git add` them, then sync:"
        raise RefusedError("unmerged", message, tree.unmerged[:20])

    def compare(analysis: Analysis) -> Outcome:
        with transaction(analysis.db):
            outcome = Layer(analysis, seen.listing).compare(write=write)
        outcome.parsed = analysis.parsed
        outcome.skipped += [Skipped(*file) for file in (tree.skipped | analysis.problems()).items()]
        return outcome

    if write and recorded_generator(layout) != GENERATOR:
        apply_changes(layout, {generator_file(layout): b"%d\n" % GENERATOR})
    with closing(Source(seen)) as source:
        return source.with_analysis(compare)


def _keep_in_git(layout: Layout, written: Sequence[str]) -> None:
    """A pattern such as `coverage*` also matches the concept of a function, which clones would then lack."""
    folder = layout.settings.code.dir
    written = [path for path in written if path.startswith(folder + "/")]
    if not written or (layout.root / folder / ".gitignore").exists():
        return
    any_concept = f"{folder}/index.md"
    paths = "\0".join([any_concept, *written]).encode()
    try:
        ignored = git_bytes(layout.root, "check-ignore", "--no-index", "-z", "--stdin", stdin=paths)
    except GitError:  # none is ignored, or there is no checkout
        return
    if not ignored.startswith(f"{any_concept}\0".encode()):  # else the layer as a whole is meant
        apply_changes(layout, {f"{folder}/.gitignore": _KEEP_CONCEPTS})
