"""The first rung: a SQLite index that heals itself before it answers."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import closing, suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import msgspec

from okf.bundle.cache import program_digest
from okf.bundle.database import open_database, transaction
from okf.bundle.layout import Layout
from okf.bundle.parallel import do_aside, spread_batches
from okf.bundle.stamps import Stamp
from okf.bundle.walk import Listing
from okf.format.model import Record
from okf.format.names import ConceptId, fold, folder_of
from okf.read.graph import Text
from okf.read.rung import Key, keys_of, load_entry

INDEX_NAME = "index.sqlite"
INDEX_VERSION = 1

# A rung may pick too much, so keys are stored as checksums, and trigrams without their positions.
# `words` serves bm25 ranking only, and is filled when that is first asked for.
_SCHEMA = """
CREATE TABLE folders (path TEXT PRIMARY KEY, signature INTEGER) WITHOUT ROWID;
CREATE TABLE listing (digest);
CREATE TABLE files (id INTEGER PRIMARY KEY, folder TEXT, path TEXT, stamp INTEGER, record BLOB, error TEXT);
CREATE INDEX files_by_folder ON files (folder);
CREATE INDEX unreadable_files ON files (path, error) WHERE error IS NOT NULL;
CREATE TABLE keys (checksum INTEGER, file INTEGER, PRIMARY KEY (checksum, file)) WITHOUT ROWID;
CREATE TABLE texts (id INTEGER PRIMARY KEY, concept, type, title, description, tags, body);
CREATE VIRTUAL TABLE trigrams USING fts5(
    text, content='', detail=none, columnsize=0, tokenize='trigram case_sensitive 1');
INSERT INTO trigrams (trigrams, rank) VALUES ('hashsize', 16000000);
CREATE VIRTUAL TABLE words USING fts5(
    title, description, tags, body, content=texts, content_rowid=id, tokenize='porter unicode61');
CREATE TABLE words_are_current (yes)
"""
_TEXT_COLUMNS = "concept, type, title, description, tags, body"
_INSERT_KEYS = "INSERT INTO keys SELECT value >> 31, value & 0x7fffffff FROM json_each(?)"
_KEYS_AT_ONCE = 20_000
_MANY_FILES = 5000
_MAX_TRIGRAMS = 64
_SEPARATORS = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256))
_decode = msgspec.json.Decoder(Record).decode  # not MessagePack, which holds no integer past 64 bits


class _Rows(NamedTuple):
    """Some files as the tables hold them. A key is a checksum, and a file's id in the low 31 bits."""

    files: list[tuple[int, str, str, Stamp, bytes | None, str | None]]
    texts: list[tuple[int | str, ...]]
    searched: list[tuple[int, str]]
    keys: list[int]


class Index:
    """Raises `sqlite3.Error` where the cache cannot serve; the ladder then rebuilds it or drops a rung."""

    def __init__(self, listing: Listing, file: Path, wait: float) -> None:
        version = f"{INDEX_VERSION} {program_digest('format', 'read')} {listing.layout.site}"
        self._listing = listing
        self._decoded: dict[int, Record] = {}
        self._file = file
        self._db = open_database(file, _SCHEMA, version, wait)
        try:
            self._heal()
        except BaseException:
            self._db.close()
            raise

    def close(self) -> None:
        self._db.close()

    def records(self, keys: Collection[Key]) -> Iterable[Record]:
        """Each is decoded once: a walk may meet a hub at every level."""
        picked = "SELECT DISTINCT file FROM keys WHERE checksum IN (SELECT value FROM json_each(?))"
        files = [file for (file,) in self._db.execute(picked, (json.dumps(list(_checksums(keys))),))]
        if new := [file for file in files if file not in self._decoded]:
            query = "SELECT id, record FROM files WHERE id IN (SELECT value FROM json_each(?))"
            self._decoded |= {
                file: _decode(record) for file, record in self._db.execute(query, (json.dumps(new),))
            }
        return [self._decoded[file] for file in files if file in self._decoded]

    def all_records(self) -> Iterable[Record]:
        return [_decode(record) for (record,) in self._db.execute("SELECT record FROM files") if record]

    def texts(self, terms: Sequence[str]) -> Iterable[Text]:
        words = [word.decode() for term in terms for word in _words(term)]
        grams = {word[at : at + 3] for word in words for at in range(len(word) - 2)}
        if not grams:
            return map(Text._make, self._db.execute(f"SELECT {_TEXT_COLUMNS} FROM texts"))
        rows = self._db.execute(
            f"SELECT {_TEXT_COLUMNS} FROM texts WHERE id IN (SELECT rowid FROM trigrams(?))",
            (" AND ".join(map(_quoted, sorted(grams)[:_MAX_TRIGRAMS])),),
        )
        return map(Text._make, rows)

    def unreadable(self) -> Mapping[str, str]:
        return dict(self._db.execute("SELECT path, error FROM files WHERE error IS NOT NULL"))

    def bm25(self, terms: Sequence[str]) -> dict[ConceptId, float]:
        """Scores of the concepts in which a word starts with one of the terms. Higher is better."""
        if not self._db.execute("SELECT 1 FROM words_are_current").fetchone():
            self._decoded.clear()  # another reader may give their ids to other files meanwhile
            self._db.execute("COMMIT")
            with transaction(self._db):
                self._db.execute("INSERT INTO words (words) VALUES ('rebuild')")
                self._db.execute("INSERT INTO words_are_current VALUES (1)")
            self._db.execute("BEGIN")
        query = " OR ".join(_quoted(term) + "*" for term in terms if term.isprintable()) or '""'
        ranked = (
            "SELECT concept, -bm25(words, 10, 5, 4, 1) FROM words(?) JOIN texts ON texts.id = words.rowid"
        )
        return dict(self._db.execute(ranked, (query,)))

    def _heal(self) -> None:
        """Bring the index in line with the listing, and leave a read open so that it stays as it is."""
        self._db.execute("BEGIN")
        if self._changed_folders():
            self._db.execute("COMMIT")
            with transaction(self._db):
                added = self._update(self._changed_folders())  # another reader may have done it meanwhile
                if added > _MANY_FILES:
                    self._db.execute("PRAGMA wal_autocheckpoint = 0")
            if added > _MANY_FILES:
                _checkpoint_aside(self._file)
            self._db.execute("BEGIN")

    def _changed_folders(self) -> list[str]:
        if self._db.execute("SELECT 1 FROM listing WHERE digest = ?", (self._listing.digest,)).fetchone():
            return []
        stored = dict(self._db.execute("SELECT path, signature FROM folders"))
        folders = self._listing.folders
        changed = [path for path, (signature, _) in folders.items() if stored.pop(path, None) != signature]
        return changed + list(stored)

    def _update(self, folders: list[str]) -> int:
        """Returns how many files it read."""
        unread: dict[str, Stamp] = {}
        for folder in folders:
            stamps = self._listing.stamps(folder)
            held = self._db.execute("SELECT id, path, stamp FROM files WHERE folder = ?", (folder,))
            for file, path, stamp in held.fetchall():
                if stamps.get(path) == stamp:
                    del stamps[path]
                else:
                    self._forget(file)
            unread |= stamps
            self._db.execute("DELETE FROM folders WHERE path = ?", (folder,))
            if folder in self._listing.folders:
                self._db.execute(
                    "INSERT INTO folders VALUES (?, ?)", (folder, self._listing.folders[folder][0])
                )
        self._add(unread)
        self._db.execute("DELETE FROM words_are_current")
        self._db.execute("REPLACE INTO listing (rowid, digest) VALUES (1, ?)", (self._listing.digest,))
        return len(unread)

    def _add(self, stamps: dict[str, Stamp]) -> None:
        (last,) = self._db.execute("SELECT coalesce(max(id), 0) FROM files").fetchone()
        files = list(zip(count(last + 1), stamps, stamps.values()))
        keys: list[int] = []
        for rows in spread_batches("Indexing", _rows, self._listing.layout, files, 500):
            self._db.executemany("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?)", rows.files)
            self._db.executemany("INSERT INTO texts VALUES (?, ?, ?, ?, ?, ?, ?)", rows.texts)
            self._db.executemany("INSERT INTO trigrams (rowid, text) VALUES (?, ?)", rows.searched)
            keys += rows.keys
        keys.sort()  # so that the table grows at its end
        for start in range(0, len(keys), _KEYS_AT_ONCE):
            listed = msgspec.json.encode(keys[start : start + _KEYS_AT_ONCE]).decode()
            self._db.execute(_INSERT_KEYS, (listed,))

    def _forget(self, file: int) -> None:
        query = f"SELECT record, {_TEXT_COLUMNS} FROM files JOIN texts USING (id) WHERE id = ?"
        if held := self._db.execute(query, (file,)).fetchone():
            keys = [(checksum, file) for checksum in _checksums(keys_of(_decode(held[0])))]
            self._db.executemany("DELETE FROM keys WHERE checksum = ? AND file = ?", keys)
            self._db.execute(
                "INSERT INTO trigrams (trigrams, rowid, text) VALUES ('delete', ?, ?)",
                (file, _searched(Text._make(held[1:]))),
            )
            self._db.execute("DELETE FROM texts WHERE id = ?", (file,))
        self._db.execute("DELETE FROM files WHERE id = ?", (file,))


def has_fts5() -> bool:
    try:
        open_database(None, _SCHEMA, "", 0).close()
    except sqlite3.OperationalError:
        return False
    return True


def _checkpoint_aside(file: Path) -> None:
    """Copying a long log into the database takes a while, and no answer needs to wait for it."""
    db = sqlite3.connect(file, check_same_thread=False)
    db.execute("PRAGMA user_version")  # the last connection to close would do the copying, so this one joins

    def checkpoint() -> None:
        with closing(db), suppress(sqlite3.Error):  # the log is as good as the database, and is copied later
            db.execute("PRAGMA wal_checkpoint")

    do_aside(checkpoint)


def _rows(layout: Layout, files: Sequence[tuple[int, str, Stamp]]) -> _Rows:
    rows = _Rows([], [], [], [])
    for file, path, stamp in files:
        entry = load_entry(layout, path)
        if isinstance(entry, str):
            rows.files.append((file, folder_of(path), path, stamp, None, entry))
            continue
        rows.files.append((file, folder_of(path), path, stamp, msgspec.json.encode(entry.record), None))
        rows.texts.append((file, *entry.text))
        rows.searched.append((file, _searched(entry.text)))
        rows.keys.extend([checksum << 31 | file for checksum in _checksums(keys_of(entry.record))])
    rows.keys.sort()
    return rows


def _checksums(keys: Iterable[Key]) -> set[int]:
    return {crc32(key.encode("utf-8", "replace")) for key in keys}


def _searched(text: Text) -> str:
    """Each word once, since the index keeps no positions. Generated text repeats its words a great deal."""
    return b" ".join(dict.fromkeys(_words(fold("\n".join(text[2:]))))).decode()


def _words(text: str) -> list[bytes]:
    """A term and a text are cut at the same characters, so a term's pieces lie within words."""
    return text.encode().translate(_SEPARATORS).split()


def _quoted(term: str) -> str:
    return '"' + term.replace('"', '""') + '"'
