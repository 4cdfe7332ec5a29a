"""The cache of every source file's facts and dependencies, kept in step with the tree."""

import json
import sqlite3
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import msgpack

from okf.bundle.cache import program_digest
from okf.bundle.database import open_database
from okf.bundle.layout import Layout
from okf.bundle.parallel import spread
from okf.code.facts import CallCounts, Dependency, Gap, Resolution, Span, Want
from okf.code.languages import language_of, reader_of
from okf.code.naming import Naming
from okf.code.parsing import Outline, Parsed, Unparsed, parse_file
from okf.code.project import NOTHING, Project, keys_of, surface_key
from okf.code.tree import SourceTree

ANALYSIS_NAME = "code.sqlite"

# `unrendered` holds the files whose concepts may differ from when the layer last looked.
_SCHEMA = """
CREATE TABLE files (path PRIMARY KEY, stamp, digest, has_concept, problem, outward, clashes) WITHOUT ROWID;
CREATE TABLE tree (digest);
CREATE TABLE facts (path TEXT PRIMARY KEY, provides, spans, surface, outline, uses);
CREATE TABLE resolutions (path TEXT PRIMARY KEY, consulted, dependencies, calls, wants);
CREATE TABLE gaps (path TEXT, kind TEXT, line INTEGER, name TEXT, within TEXT);
CREATE INDEX gaps_by_path ON gaps (path);
CREATE INDEX gaps_by_name ON gaps (kind, name);
CREATE TABLE unrendered (path TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE checked_folders (path TEXT PRIMARY KEY, signature, differences, concepts, blocked) WITHOUT ROWID;
CREATE TABLE checked_layer (digest);
CREATE TABLE checked_naming (digest)
"""
_AMONG = "IN (SELECT value FROM json_each(?))"
_decode_dependencies = msgpack.Decoder(tuple[Dependency, ...]).decode


class Material(NamedTuple):
    """What a file's concepts are made from, still encoded, which is how a worker is best given it."""

    outline: bytes
    dependencies: bytes

    def decoded(self) -> tuple[Outline, tuple[Dependency, ...]]:
        return msgpack.decode(self.outline, type=Outline), _decode_dependencies(self.dependencies)


class _Resolved(NamedTuple):
    consulted: bytes
    dependencies: bytes
    calls: bytes
    wants: bytes
    gaps: list[tuple[str, str, int, str, str]]


def cache_version(layout: Layout) -> str:
    """All that a fact about the source depends on, besides the source."""
    return f"{program_digest('code', 'format')} {layout.settings.code}"


class Analysis:
    """Callers hold a transaction on `db` around `update`."""

    def __init__(self, layout: Layout, file: Path | None, wait: float) -> None:
        self.layout = layout
        self.parsed = 0  # source files that this object has parsed whole
        self.db: sqlite3.Connection = open_database(file, _SCHEMA, cache_version(layout), wait)

    def changed_files(self, tree: SourceTree) -> list[str]:
        """Files that were added, removed or touched since the last update."""
        if self.db.execute("SELECT 1 FROM tree WHERE digest = ?", (tree.digest,)).fetchone():
            return []
        known = dict(self.db.execute("SELECT path, stamp FROM files"))
        return [path for path, stamp in tree.stamps.items() if known.pop(path, None) != stamp] + list(known)

    def update(self, tree: SourceTree) -> None:
        """Parse what changed, and resolve what it can affect."""
        changed = self.changed_files(tree)
        digests = dict(self._among("SELECT path, digest FROM files WHERE path", changed))
        present = [
            Unparsed(p, tree.blobs.get(p, ""), digests.get(p)) for p in sorted(changed) if p in tree.stamps
        ]
        moved: set[str] = set()  # the looks whose answers are no longer the same
        for path in changed:
            if path not in tree.stamps:
                moved.update(keys_of(path, self._provides(path)))
                self._forget(path)
        edited = set()
        for file, row in zip(present, spread("Parsing", parse_file, self.layout, present, 12), strict=True):
            if row:
                moved.update(self._store(file.path, row))
                edited.add(file.path)
                self.parsed += row.has_concept and not row.problem
            self.db.execute("UPDATE files SET stamp = ? WHERE path = ?", (tree.stamps[file.path], file.path))
        self._resolve(edited | self._consulting(moved))
        self.db.execute("REPLACE INTO tree (rowid, digest) VALUES (1, ?)", (tree.digest,))

    def naming(self) -> Naming:
        rows = self.db.execute("SELECT path, clashes FROM files WHERE has_concept").fetchall()
        clashes = {path: frozenset(names.split("\n")) for path, names in rows if names}
        return Naming(self.layout.settings.code.dir, [path for path, _ in rows], clashes)

    def paths(self) -> list[str]:
        """The source files that have a concept."""
        return [path for (path,) in self.db.execute("SELECT path FROM files WHERE has_concept")]

    def unrendered(self) -> list[str]:
        return [path for (path,) in self.db.execute("SELECT path FROM unrendered")]

    def problems(self) -> dict[str, str]:
        """Why each file that was not read whole was not."""
        return dict(self.db.execute("SELECT path, problem FROM files WHERE problem != ''"))

    def outlines(self, paths: Collection[str]) -> dict[str, Outline]:
        rows = self._among("SELECT path, outline FROM facts WHERE path", paths)
        return {path: msgpack.decode(outline, type=Outline) for path, outline in rows}

    def resolutions(self, paths: Collection[str]) -> dict[str, Resolution]:
        """Dependencies and call counts. Gaps are asked for apart."""
        rows = self._among("SELECT path, dependencies, calls FROM resolutions WHERE path", paths)
        counts = msgpack.Decoder(CallCounts)
        return {
            path: Resolution(_decode_dependencies(found), (), counts.decode(calls))
            for path, found, calls in rows
        }

    def materials(self, paths: Collection[str]) -> dict[str, Material]:
        query = "SELECT path, outline, dependencies FROM facts JOIN resolutions USING (path) WHERE path"
        return {path: Material(*held) for path, *held in self._among(query, paths)}

    def spans(self, paths: Collection[str]) -> Iterator[tuple[str, int, bytes, tuple[Span, ...]]]:
        """Each known file's spans, with the stamp and the digest that they hold for."""
        query = "SELECT path, stamp, digest, spans FROM files JOIN facts USING (path) WHERE path"
        for path, stamp, digest, spans in self._among(query, paths):
            yield path, stamp, digest, msgpack.decode(spans, type=tuple[Span, ...])

    def gaps(self, called: Collection[str]) -> list[tuple[str, Gap]]:
        """Each dynamic lookup and import, and each unresolved call of one of these names."""
        select = "SELECT path, kind, line, name, within FROM gaps WHERE kind"
        rows = self.db.execute(f"{select} IN ('dynamic-lookup', 'dynamic-import')").fetchall()
        rows += self._among(f"{select} = 'unresolved-call' AND name", called)
        return [(path, Gap(*gap)) for path, *gap in sorted(rows)]

    def wants(self) -> list[tuple[str, tuple[Want, ...]]]:
        """What each file takes from other packages."""
        decoder = msgpack.Decoder(tuple[Want, ...])
        rows = self.db.execute("SELECT path, wants FROM resolutions ORDER BY path")
        return [(path, decoder.decode(wants)) for path, wants in rows]

    def project(self, uses: Mapping[str, bytes]) -> Project:
        """Every file's surface, and the `uses` of those that are to be resolved."""
        rows = self.db.execute("SELECT path, surface, provides FROM facts").fetchall()
        return Project(
            {row[0]: row[1] for row in rows}, uses, {row[0]: msgpack.decode(row[2]) for row in rows}
        )

    def _among(self, query: str, values: Collection[str]) -> list[Any]:
        return self.db.execute(f"{query} {_AMONG}", (json.dumps(list(values)),)).fetchall()

    def _provides(self, path: str) -> list[str]:
        row = self.db.execute("SELECT provides FROM facts WHERE path = ?", (path,)).fetchone()
        return msgpack.decode(row[0], type=list[str])

    def _forget(self, path: str) -> None:
        for table in ("files", "facts", "resolutions", "gaps"):
            self.db.execute(f"DELETE FROM {table} WHERE path = ?", (path,))
        self._mark_unrendered(path)

    def _mark_unrendered(self, path: str) -> None:
        self.db.execute("INSERT OR IGNORE INTO unrendered VALUES (?)", (path,))

    def _store(self, path: str, row: Parsed) -> set[str]:
        """Keep a file's new facts, and return the looks whose answers they change."""
        query = "SELECT outward, outline, has_concept FROM files JOIN facts USING (path) WHERE path = ?"
        old = self.db.execute(query, (path,)).fetchone()
        provides = msgpack.decode(row.provides, type=list[str])
        if old:
            moved = set(provides).symmetric_difference(self._provides(path))
            moved.update([surface_key(path)] if old[0] != row.outward else [])
        else:
            moved = set(keys_of(path, provides))
        if not old or old[1:] != (row.outline, row.has_concept):
            self._mark_unrendered(path)
        self.db.execute("REPLACE INTO files VALUES (?, NULL, ?, ?, ?, ?, ?)", (path, *row[:5]))
        self.db.execute("REPLACE INTO facts VALUES (?, ?, ?, ?, ?, ?)", (path, *row[5:]))
        return moved

    def _consulting(self, moved: set[str]) -> set[str]:
        if not moved:
            return set()
        rows = self.db.execute("SELECT path, consulted FROM resolutions")
        return {path for path, consulted in rows if not moved.isdisjoint(msgpack.decode(consulted))}

    def _resolve(self, changed: set[str]) -> None:
        paths = sorted(path for path in changed if language_of(path))
        if not paths:
            return
        uses = dict(self._among("SELECT path, uses FROM facts WHERE path", paths))
        project = self.project(uses)
        before = dict(self._among("SELECT path, dependencies FROM resolutions WHERE path", paths))
        jobs = [(path, uses[path] != NOTHING) for path in paths]
        for path, found in zip(paths, spread("Resolving", _resolve_file, project, jobs, 20), strict=True):
            self.db.execute("REPLACE INTO resolutions VALUES (?, ?, ?, ?, ?)", (path, *found[:4]))
            self.db.execute("DELETE FROM gaps WHERE path = ?", (path,))
            self.db.executemany("INSERT INTO gaps VALUES (?, ?, ?, ?, ?)", found.gaps)
            if before.get(path) != found.dependencies:
                self._mark_unrendered(path)


def _resolve_file(project: Project, job: tuple[str, bool]) -> _Resolved:
    path, was_parsed = job
    project.consulted = set()
    reader = reader_of(path) if was_parsed else None
    found = reader.resolve(path, project) if reader else Resolution()
    # A target that loses its symbol must re-resolve this file, however it was found.
    project.consulted.update(surface_key(dependency.path) for dependency in found.dependencies)
    encode = msgpack.encode
    return _Resolved(
        encode(project.consulted),
        encode(found.dependencies),
        encode(found.calls),
        encode(found.wants),
        [(path, gap.kind, gap.line, gap.name, gap.within) for gap in found.gaps],
    )
