"""The code concepts that `sync` would write or remove, worked out without writing them."""

from collections.abc import Collection, Iterator
from contextlib import suppress

from okf.bundle.database import transaction
from okf.bundle.files import read_bytes
from okf.bundle.walk import Listing
from okf.code.analysis import Analysis
from okf.code.drafts import CLAIM, Shape, drafts_of
from okf.code.layer import Layer
from okf.format.draft import Draft, NotOursError, overlay, render
from okf.format.names import ConceptId, folder_of


def pending_concepts(analysis: Analysis, listing: Listing) -> dict[ConceptId, bytes | None]:
    """The new text of each concept that lags behind the source, or None where its symbol is gone."""
    with transaction(analysis.db):
        lagging = Layer(analysis, listing).compare().paths
    pending: dict[ConceptId, bytes | None] = {path.removesuffix(".md"): None for path in lagging}
    if not pending:
        return {}
    naming, folders = analysis.naming(), set(map(folder_of, pending))
    paths = [path for path in analysis.paths() if not folders.isdisjoint(naming.folders(path))]
    for draft in drafts_in(analysis, paths):
        if draft.id in pending:
            pending[draft.id] = _text(listing, draft)
    return pending


def drafts_in(analysis: Analysis, paths: Collection[str]) -> Iterator[Draft]:
    shape = Shape.of(analysis.layout, analysis.naming())
    for path, material in analysis.materials(paths).items():
        yield from drafts_of(path, *material.decoded(), shape)


def _text(listing: Listing, draft: Draft) -> bytes:
    with suppress(OSError, NotOursError):
        return overlay(draft, CLAIM, read_bytes(listing.layout, draft.id + ".md"))
    return render(draft, CLAIM)
