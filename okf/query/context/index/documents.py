"""What the chunk index holds: the source files of the code layer, and the hand-written concepts."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from okf.bundle.layout import Layout
from okf.bundle.parallel import spread
from okf.bundle.stamps import Stamp
from okf.code.analysis import Analysis
from okf.code.facts import Span
from okf.code.languages import language_of
from okf.code.source import Source
from okf.code.survey import Survey
from okf.code.tree import read_source
from okf.format.problems import MAX_SOURCE_BYTES
from okf.query.around import BYSTANDERS
from okf.query.context.index.chunks import Chunked, chunk_concept, chunk_source
from okf.read.rung import load_entry

CONCEPT = "/"  # starts the key of a concept, as it starts no source path
NOT_KNOWLEDGE = BYSTANDERS | {"Catalog", "Edge"}

_NOTHING = Chunked([], [])


class _Job(NamedTuple):
    key: str
    blob: str
    spans: Sequence[Span] | None  # None for a file that the code layer skips


def current_stamps(survey: Survey) -> dict[str, Stamp]:
    listing = survey.listing
    stamps = {path: stamp for path, stamp in survey.tree().stamps.items() if language_of(path)}
    generated = listing.layout.settings.code.dir + "/"
    for folder in listing.folders:
        if not (listing.layout.has_code and f"{folder}/".startswith(generated)):
            stamps |= {CONCEPT + path[:-3]: stamp for path, stamp in listing.stamps(folder).items()}
    return stamps


def read_documents(source: Source, keys: Sequence[str]) -> Iterator[tuple[str, Chunked]]:
    paths = {key for key in keys if not key.startswith(CONCEPT)}

    def spans_of(analysis: Analysis) -> dict[str, Sequence[Span]]:
        return {path: spans for path, _, _, spans in analysis.spans(paths.intersection(analysis.paths()))}

    spans, blobs = source.with_analysis(spans_of) if paths else {}, source.survey.tree().blobs
    jobs = [_Job(key, blobs.get(key, ""), spans.get(key)) for key in keys]
    return zip(keys, spread("Chunking", _read, source.survey.listing.layout, jobs, 25), strict=True)


def _read(layout: Layout, job: _Job) -> Chunked:
    if job.key.startswith(CONCEPT):
        entry = load_entry(layout, job.key.removeprefix(CONCEPT) + ".md")
        if isinstance(entry, str) or entry.record.node.code or entry.text.type in NOT_KNOWLEDGE:
            return _NOTHING
        return chunk_concept(entry.text)
    if job.spans is None:
        return _NOTHING
    try:
        source = read_source(layout, job.key, job.blob)
    except OSError:
        return _NOTHING
    is_text = len(source) <= MAX_SOURCE_BYTES and b"\0" not in source
    return chunk_source(job.key, source.decode() if is_text else "", job.spans)
