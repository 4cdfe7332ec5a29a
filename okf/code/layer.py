"""Comparing the code layer with the source tree, a folder at a time.

The cache remembers each folder's signature from when it was last compared, so that only folders in
which a concept or its source has changed are compared again. `sync` and freshness share this.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from msgspec import msgpack

from okf.bundle.files import apply_changes, prune_folders
from okf.bundle.parallel import spread_batches
from okf.bundle.reconcile import Outcome, Skipped, reconcile
from okf.bundle.walk import Listing
from okf.code.analysis import Analysis, Material
from okf.code.drafts import CLAIM, Shape, drafts_of
from okf.code.naming import Naming
from okf.format.draft import Draft
from okf.format.names import folder_of


class _Job(NamedTuple):
    """A folder of source files' concepts, with those of its symbol folders that need comparing."""

    folders: list[str]
    paths: list[str]


class _Shared(NamedTuple):
    listing: Listing
    naming: Naming
    materials: dict[str, Material]
    write: bool


class Layer:
    def __init__(self, analysis: Analysis, listing: Listing) -> None:
        self._analysis = analysis
        self._db = analysis.db
        self._listing = listing

    @property
    def was_checked(self) -> bool:
        return self._db.execute("SELECT 1 FROM checked_naming").fetchone() is not None

    @property
    def differs(self) -> bool:
        """Whether the last comparison found anything that `sync` would change."""
        return self._db.execute("SELECT 1 FROM checked_folders WHERE differences").fetchone() is not None

    def touched_folders(self) -> set[str]:
        """Folders of the layer in which a file has changed since they were compared."""
        if self._column("SELECT digest FROM checked_layer") == [self._listing.layer_digest]:
            return set()
        checked = dict(self._db.execute("SELECT path, signature FROM checked_folders"))
        touched = {path for path, now in self._listing.layer().items() if checked.pop(path, 0) != now}
        return touched | {path for path, signature in checked.items() if signature}

    def has_unrendered_files(self) -> bool:
        return self._db.execute("SELECT 1 FROM unrendered").fetchone() is not None

    def compare(self, *, write: bool = False, known_differences: bool = True) -> Outcome:
        """Compare what may have changed, and with `write` put it right. The analysis must be up to date."""
        folders = self.touched_folders()
        if known_differences:
            folders.update(self._column("SELECT path FROM checked_folders WHERE differences"))
        outcome = Outcome()
        if folders or self.has_unrendered_files() or not self.was_checked:
            outcome = self._compare(folders, write)
        concepts = self._column("SELECT coalesce(sum(concepts), 0) FROM checked_folders")[0]
        blocked = self._column("SELECT blocked FROM checked_folders WHERE blocked IS NOT NULL")
        outcome.unchanged = concepts - len(outcome.written)
        outcome.skipped = [file for held in blocked for file in msgpack.decode(held, type=list[Skipped])]
        return outcome

    def _column(self, query: str) -> list[Any]:
        return [value for (value,) in self._db.execute(query)]

    def _compare(self, folders: set[str], write: bool) -> Outcome:
        naming, paths = self._analysis.naming(), self._analysis.paths()
        unrendered = self._analysis.unrendered()
        self._db.execute("DELETE FROM checked_layer")
        if self._column("SELECT digest FROM checked_naming") != [naming.digest]:
            self._db.execute("DELETE FROM checked_folders")
            unrendered, folders = paths, self.touched_folders()
        folders.update(folder for path in unrendered for folder in naming.folders(path))
        for folder in folders:  # listed here, so that what is remembered is what the workers compare
            self._listing.stamps(folder)
        jobs = _jobs(folders, paths, naming)
        materials = self._analysis.materials([path for job in jobs for path in job.paths])
        shared = _Shared(self._listing, naming, materials, write)
        label = "Writing concepts" if write else "Comparing concepts"
        found = dict(_run(shared, jobs[:1]))
        for done in spread_batches(label, _run, shared, jobs[1:], 8):
            found.update(done)
        total = Outcome()
        for outcome in found.values():
            total.add(outcome)
        if write:
            prune_folders(self._listing.layout, total.removed)
            self._listing.refresh(total.paths)
        self._remember(found, naming, write)
        return total

    def _remember(self, found: dict[str, Outcome], naming: Naming, written: bool) -> None:
        rows = [
            (
                folder,
                self._listing.folders.get(folder, (0, 0))[1],
                0 if written else len(outcome.paths),
                outcome.unchanged + len(outcome.written),
                msgpack.encode(outcome.skipped) if outcome.skipped else None,
            )
            for folder, outcome in found.items()
        ]
        self._db.executemany("REPLACE INTO checked_folders VALUES (?, ?, ?, ?, ?)", rows)
        self._db.execute("DELETE FROM checked_folders WHERE NOT signature AND NOT differences")
        self._db.execute("DELETE FROM unrendered")
        self._db.execute("DELETE FROM checked_naming")
        self._db.execute("INSERT INTO checked_naming VALUES (?)", (naming.digest,))
        if not self.touched_folders():
            self._db.execute("INSERT INTO checked_layer VALUES (?)", (self._listing.layer_digest,))


def _jobs(folders: set[str], paths: Iterable[str], naming: Naming) -> list[_Job]:
    jobs: dict[str, _Job] = {}
    placed = set()
    for path in paths:
        own, symbols = naming.folders(path)
        if own in folders or symbols in folders:
            job = jobs.setdefault(own, _Job([], []))
            job.paths.append(path)
            for folder in (own, symbols):
                if folder in folders and folder not in placed:
                    placed.add(folder)
                    job.folders.append(folder)
    # Folders that no source file fills any more go first: on some disks a new one may differ only in case.
    return [_Job(sorted(folders - placed), []), *jobs.values()]


def _run(shared: _Shared, jobs: Sequence[_Job]) -> list[tuple[str, Outcome]]:
    shape = Shape.of(shared.listing.layout, shared.naming)
    return [outcome for job in jobs for outcome in _outcomes(shared, shape, job)]


def _outcomes(shared: _Shared, shape: Shape, job: _Job) -> Iterator[tuple[str, Outcome]]:
    layout = shared.listing.layout
    drafts: dict[str, list[Draft]] = {folder: [] for folder in job.folders}
    for path in job.paths:
        all_of = drafts_of(path, *shared.materials[path].decoded(), shape)
        for draft in all_of if shared.naming.folders(path)[1] in drafts else islice(all_of, 1):
            drafts.get(folder_of(draft.id), []).append(draft)
    for folder, wanted in drafts.items():
        existing = shared.listing.stamps(folder).keys() - {f"{folder}/index.md"}
        plan = reconcile(layout, CLAIM, wanted, existing)
        if shared.write and plan.changes:
            apply_changes(layout, plan.changes, prune=not job.paths)
        yield folder, Outcome.of(plan, layout)
