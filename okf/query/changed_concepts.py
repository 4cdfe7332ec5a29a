"""The concept files that differ from a commit, and their records as that commit had them."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

from okf.bundle.layout import Layout
from okf.code.revision import ChangedFile, read_blobs
from okf.format.model import Record
from okf.format.names import ConceptId
from okf.format.problems import UnreadableError
from okf.query.live import parse_record


def changed_concepts(layout: Layout, files: Iterable[ChangedFile]) -> dict[ConceptId, ChangedFile]:
    return {concept: file for file in files if (concept := concept_at(layout, file.path))}


def concept_at(layout: Layout, path: str) -> ConceptId:
    """The id that a path from the repository root has, or nothing if no concept can lie there."""
    bundle = layout.from_repository("")
    inner = path.removeprefix(bundle)
    is_concept = path.startswith(bundle) and path.endswith(".md") and "/." not in "/" + inner
    return inner.removesuffix(".md") if is_concept and inner.rpartition("/")[2] != "log.md" else ""


def records_before(layout: Layout, concepts: Mapping[ConceptId, ChangedFile]) -> dict[ConceptId, Record]:
    """Of those that were there, and could be read."""
    blobs = {concept: file.blob for concept, file in concepts.items() if file.blob}
    texts, records = read_blobs(layout, set(blobs.values())), {}
    for concept, blob in blobs.items():
        with suppress(UnreadableError):
            records[concept] = parse_record(layout, concept, texts[blob])
    return records
