"""One source file to the facts that the cache holds of it."""

from typing import NamedTuple

from msgspec import Struct, msgpack

from okf.bundle.layout import Layout
from okf.code.facts import Facts, Symbol
from okf.code.languages import language_of, reader_of
from okf.code.naming import clashing
from okf.code.skipping import skipped_by_content
from okf.code.tree import read_source
from okf.format.problems import MAX_FRONTMATTER_BYTES, MAX_SOURCE_BYTES

_LINK_BYTES = 80  # beside the path and the name, with room for the file's other links


class Outline(Struct, frozen=True, array_like=True):
    """What a file's concepts show."""

    doc: str = ""
    symbols: tuple[Symbol, ...] = ()


class Parsed(NamedTuple):
    """A row of the cache. `digest` is of the source; `outward` is of all that other files can see."""

    digest: bytes
    has_concept: bool
    problem: str
    outward: bytes
    clashes: str
    provides: bytes
    spans: bytes
    surface: bytes
    outline: bytes
    uses: bytes


class Unparsed(NamedTuple):
    path: str
    blob: str
    known_digest: bytes | None


def digest_of(data: bytes) -> bytes:
    from hashlib import blake2b

    return blake2b(data, digest_size=16).digest()


def facts_of(path: str, source: bytes) -> Facts:
    """Facts of a normalised source. They are empty for a language without symbols, or past the limit."""
    reader = reader_of(path)
    return reader.extract(path, source) if reader and len(source) <= MAX_SOURCE_BYTES else Facts()


def parse_file(layout: Layout, file: Unparsed) -> Parsed | None:
    """None if the content is the one already known."""
    is_source = language_of(file.path) is not None
    try:
        source = read_source(layout, file.path, file.blob)
    except OSError as error:
        return _row(b"", is_source, f"cannot be read: {error.strerror}", Facts())
    digest = digest_of(source)
    if digest == file.known_digest:
        return None
    if kind := is_source and skipped_by_content(file.path, source, layout.settings.code.skip):
        return _row(digest, False, kind, Facts())
    if len(source) > MAX_SOURCE_BYTES:
        return _row(digest, is_source, f"larger than {MAX_SOURCE_BYTES >> 20} MiB, so not parsed", Facts())
    if b"\0" in source:
        return _row(digest, is_source, "not UTF-8 text, so not parsed", Facts())
    try:
        facts = facts_of(file.path, source)
    except RecursionError:
        return _row(digest, is_source, "nested too deeply to be parsed", Facts())
    listed = sum(len(f"{file.path}{symbol.name}".encode()) + _LINK_BYTES for symbol in facts.symbols)
    if listed > MAX_FRONTMATTER_BYTES:
        return _row(digest, is_source, "more symbols than one concept can list, so not parsed", Facts())
    problem = f"syntax error at line {facts.error_line}, or syntax that okf lacks; parsed only in part"
    return _row(digest, is_source, problem if facts.error_line else "", facts)


def _row(digest: bytes, has_concept: bool, problem: str, facts: Facts) -> Parsed:
    names = [symbol.name for symbol in facts.symbols]
    surface = msgpack.encode(facts.surface)
    return Parsed(
        digest,
        has_concept,
        problem,
        outward=digest_of(surface + msgpack.encode((has_concept, names))),
        clashes="\n".join(clashing(names)),
        provides=msgpack.encode(facts.provides),
        spans=msgpack.encode(facts.spans),
        surface=surface,
        outline=msgpack.encode(Outline(facts.doc, facts.symbols)),
        uses=msgpack.encode(facts.uses),
    )
