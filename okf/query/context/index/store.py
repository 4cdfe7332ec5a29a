"""An inverted index of chunks in SQLite, which catches up with the tree before it answers."""

import json
import sqlite3
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import closing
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
_decode_chunks = msgpack.Decoder(list[Chunk]).decode
counts_by_chunk = msgpack.Decoder(dict[int, int]).decode


class Document(NamedTuple):
    key: str  # a source path, or a concept's id behind `documents.CONCEPT`
    length: int  # in terms
    size: int  # in chunks


Posting = tuple[int, int, int, bytes]  # document, count, chunks that hold the term, `counts_by_chunk`


class ChunkIndex:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        rows = db.execute("SELECT id, key, length, size FROM documents WHERE size")
        self.documents = {row[0]: Document(*row[1:]) for row in rows}

    def postings(self, term: str) -> list[Posting]:
        query = "SELECT document, count, spread, by_chunk FROM postings WHERE term = ?"
        return self._db.execute(query, (term,)).fetchall()

    def chunks(self, documents: Collection[int]) -> dict[int, list[Chunk]]:
        query = "SELECT id, chunks FROM contents WHERE id IN (SELECT value FROM json_each(?))"
        rows = self._db.execute(query, (json.dumps(list(documents)),))
        return {document: _decode_chunks(chunks) for document, chunks in rows}


def with_index(source: Source, work: Callable[[ChunkIndex], T]) -> T:
    """Run `work` on an index of the tree as it is now. Where the cache cannot serve, on one in memory."""
    layout = source.survey.listing.layout
    for _ in range(2):
        try:
            return _run(source, cache_file(layout, CHUNKS_NAME), work)
        except (sqlite3.Error, OSError, msgspec.DecodeError) as fault:
            if not is_damaged(fault):
                break
            discard_database(layout.root / CACHE_NAME / CHUNKS_NAME)
    return _run(source, None, work)


def _run(source: Source, file: Path | None, work: Callable[[ChunkIndex], T]) -> T:
    settings = source.survey.listing.layout.settings.code
    version = f"{program_digest('code', 'format')} {program_digest('query/context/index')} {settings}"
    stamps = current_stamps(source.survey)
    with closing(open_database(file, _SCHEMA, version, _WAIT_SECONDS)) as db:
        if changed := _changed(db, stamps):
            _catch_up(db, source, changed, stamps)
        db.execute("BEGIN")
        return work(ChunkIndex(db))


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
