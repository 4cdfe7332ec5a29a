"""An inverted index of chunks in SQLite, which catches up with the tree before it answers."""

import json
import sqlite3
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import ExitStack, closing
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec
from msgspec import msgpack

from okf.bundle.cache import cache_file, program_digest
from okf.bundle.database import discard_database, is_damaged, open_database, transaction
from okf.bundle.layout import CACHE_NAME
from okf.bundle.stamps import Stamp
from okf.code.source import Source
from okf.query.context.index.chunks import Chunk, Chunked
from okf.query.context.index.documents import current_stamps, read_documents

T = TypeVar("T")

CHUNKS_NAME = "chunks.sqlite"

_SCHEMA = """
CREATE TABLE documents (id INTEGER PRIMARY KEY, key TEXT UNIQUE, stamp INTEGER, length INTEGER, size INTEGER);
CREATE TABLE contents (id INTEGER PRIMARY KEY, chunks BLOB, terms BLOB);
CREATE TABLE postings (
    term TEXT, document INTEGER, count INTEGER, spread INTEGER, by_chunk BLOB, PRIMARY KEY (term, document)
) WITHOUT ROWID
"""
_WAIT_SECONDS = 30.0
_BATCH = 400
_CACHE_KIB = 64_000
_FAULTS = (sqlite3.Error, OSError, msgspec.DecodeError)
_decode_chunks = msgpack.Decoder(list[Chunk]).decode
counts_by_chunk = msgpack.Decoder(dict[int, int]).decode


class Document(NamedTuple):
    key: str  # a source path, or a concept's id behind `documents.CONCEPT`
    length: int  # in terms
    size: int  # in chunks
    member: str


Posting = tuple[int, int, int, bytes]  # document, count, chunks that hold the term, `counts_by_chunk`


class ChunkIndex:
    """The members' indexes, read as one so that scores compare. They take turns to number documents."""

    def __init__(self, members: Mapping[str, sqlite3.Connection]) -> None:
        self._dbs = list(members.values())
        rest = "key, length, size FROM documents WHERE size"
        self.documents = {
            number: Document(key, length, size, member)
            for turn, member in enumerate(members)
            for number, key, length, size in self._select(turn, "id", rest)
        }

    def postings(self, term: str) -> list[Posting]:
        rest, found = "count, spread, by_chunk FROM postings WHERE term = ?", list[Posting]()
        for turn in range(len(self._dbs)):
            found += self._select(turn, "document", rest, term)
        return found

    def chunks(self, documents: Collection[int]) -> dict[int, list[Chunk]]:
        own: dict[int, list[int]] = {}
        for document in documents:
            number, turn = divmod(document, len(self._dbs))
            own.setdefault(turn, []).append(number)
        rest = "chunks FROM contents WHERE id IN (SELECT value FROM json_each(?))"
        return {
            document: _decode_chunks(chunks)
            for turn, numbers in sorted(own.items())
            for document, chunks in self._select(turn, "id", rest, json.dumps(numbers))
        }

    def _select(self, turn: int, number: str, rest: str, *values: str) -> sqlite3.Cursor:
        return self._dbs[turn].execute(f"SELECT {number} * {len(self._dbs)} + {turn}, {rest}", values)


def with_index(sources: Mapping[str, Source], work: Callable[[ChunkIndex], T]) -> T:
    """Run `work` on an index of each member's tree as it is now. Where a cache cannot serve, in memory."""

    def run(opened: Callable[[Source], sqlite3.Connection]) -> T:
        with ExitStack() as stack:
            dbs = {member: stack.enter_context(closing(opened(one))) for member, one in sources.items()}
            return work(ChunkIndex(dbs))

    for _ in range(2):
        try:
            return run(_cached)
        except _FAULTS as fault:
            if not is_damaged(fault):
                break
            for source in sources.values():  # a row that cannot be read does not say whose it is
                _discard(source)
    return run(_current)


def _cached(source: Source) -> sqlite3.Connection:
    for _ in range(2):
        try:
            return _current(source, cache_file(source.survey.listing.layout, CHUNKS_NAME))
        except _FAULTS as fault:
            if not is_damaged(fault):
                break
            _discard(source)
    return _current(source)


def _discard(source: Source) -> None:
    discard_database(source.survey.listing.layout.root / CACHE_NAME / CHUNKS_NAME)


def _current(source: Source, file: Path | None = None) -> sqlite3.Connection:
    settings = source.survey.listing.layout.settings.code
    version = f"{program_digest('code', 'format')} {program_digest('query/context/index')} {settings}"
    stamps = current_stamps(source.survey)
    with ExitStack() as unless_done:
        db = unless_done.enter_context(closing(open_database(file, _SCHEMA, version, _WAIT_SECONDS)))
        if changed := _changed(db, stamps):
            _catch_up(db, source, changed, stamps)
        db.execute("BEGIN")
        unless_done.pop_all()
    return db


def _changed(db: sqlite3.Connection, stamps: Mapping[str, Stamp]) -> list[str]:
    known = dict(db.execute("SELECT key, stamp FROM documents"))
    return sorted([key for key, stamp in stamps.items() if known.pop(key, None) != stamp] + list(known))


def _catch_up(
    db: sqlite3.Connection, source: Source, changed: list[str], stamps: Mapping[str, Stamp]
) -> None:
    """Each batch is committed, so a first build that is cut short resumes where it stopped."""
    db.execute(f"PRAGMA cache_size = -{_CACHE_KIB}")
    with transaction(db):
        _forget(db, [key for key in changed if key not in stamps])
    documents = read_documents(source, [key for key in changed if key in stamps])
    while batch := dict(islice(documents, _BATCH)):
        with transaction(db):
            _forget(db, batch)
            _insert(db, batch, stamps)
    db.execute("PRAGMA shrink_memory")  # it stays open while the other members catch up


def _forget(db: sqlite3.Connection, keys: Iterable[str]) -> None:
    for key in keys:
        query = "SELECT id, terms FROM documents JOIN contents USING (id) WHERE key = ?"
        for document, terms in db.execute(query, (key,)).fetchall():
            held = [(term, document) for term in msgpack.decode(terms, type=list[str])]
            db.executemany("DELETE FROM postings WHERE term = ? AND document = ?", held)
            db.execute("DELETE FROM contents WHERE id = ?", (document,))
            db.execute("DELETE FROM documents WHERE id = ?", (document,))


def _insert(db: sqlite3.Connection, batch: Mapping[str, Chunked], stamps: Mapping[str, Stamp]) -> None:
    for key, (chunks, postings) in batch.items():
        row = (key, stamps[key], sum(chunk.length for chunk in chunks), len(chunks))
        document = db.execute("INSERT INTO documents VALUES (NULL, ?, ?, ?, ?)", row).lastrowid
        contents = (document, msgpack.encode(chunks), msgpack.encode([posting[0] for posting in postings]))
        db.execute("INSERT INTO contents VALUES (?, ?, ?)", contents)
        db.executemany(f"INSERT INTO postings VALUES (?, {document}, ?, ?, ?)", postings)
