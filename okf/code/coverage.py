"""Which tests coverage.py saw on which lines, from its data file or its JSON report."""

import sqlite3
from collections.abc import Callable, Iterator, Mapping, Set
from contextlib import closing
from pathlib import Path

import msgspec

from okf.bundle.database import sqlite_uri
from okf.errors import InputError

_ADVICE = "Record them with `pytest --cov --cov-context=test`, or with `dynamic_context = test_function`"

Wanted = Callable[[str], Set[int]]  # the lines of interest in a file, by the path that coverage.py recorded


class _File(msgspec.Struct):
    contexts: dict[int, list[str]] = {}


class _Report(msgspec.Struct):
    files: dict[str, _File]


def contexts_running(file: Path, repository: Path, lines: Mapping[str, Set[int]]) -> set[str]:
    """The contexts under which any of these lines ran. `lines` is keyed by paths in the repository."""

    def wanted(recorded: str) -> Set[int]:
        return lines.get(_in_repository(recorded, repository, lines), frozenset())

    with open(file, "rb") as opened:
        is_database = opened.read(16) == b"SQLite format 3\0"
    try:
        contexts = dict((_from_database if is_database else _from_report)(file, wanted))
    except (sqlite3.Error, msgspec.DecodeError) as error:
        raise InputError(
            "bad-coverage", f"{file}: not a data file or JSON report of coverage.py: {error}"
        ) from None
    if not any(contexts):
        more = "" if is_database else ", and write the report with `coverage json --show-contexts`"
        raise InputError("no-contexts", f"{file} has no per-test contexts. {_ADVICE}{more}")
    return {context for context, ran in contexts.items() if context and ran}


def _in_repository(recorded: str, repository: Path, paths: Mapping[str, object]) -> str:
    """The data may come from another checkout, another system, or an installed copy of the package."""
    recorded = recorded.replace("\\", "/")
    if installed := recorded.partition("/site-packages/")[2]:
        return next((path for path in paths if f"/{path}".endswith(f"/{installed}")), "")
    parts = [part for part in recorded.split("/") if part not in ("", "..")]
    endings = ["/".join(parts[start:]) for start in range(len(parts))]
    if paths.keys().isdisjoint(endings):
        return ""
    return next((ending for ending in endings if (repository / ending).is_file()), "")


def _from_database(file: Path, wanted: Wanted) -> Iterator[tuple[str, bool]]:
    with closing(sqlite3.connect(sqlite_uri(file, "ro"), uri=True)) as db:
        ran: set[int] = set()
        for file_id, recorded in db.execute("SELECT id, path FROM file").fetchall():
            if not (lines := wanted(recorded)):
                continue
            mask = sum(1 << line for line in lines)
            rows = db.execute("SELECT context_id, numbits FROM line_bits WHERE file_id = ?", (file_id,))
            ran.update(context for context, bits in rows if int.from_bytes(bits, "little") & mask)
            rows = db.execute("SELECT context_id, tono FROM arc WHERE file_id = ?", (file_id,))
            ran.update(context for context, line in rows if line in lines)
        yield from ((name, context in ran) for context, name in db.execute("SELECT id, context FROM context"))


def _from_report(file: Path, wanted: Wanted) -> Iterator[tuple[str, bool]]:
    report = msgspec.json.decode(file.read_bytes().removeprefix(b"\xef\xbb\xbf"), type=_Report)
    seen: set[str] = set()
    ran: set[str] = set()
    for recorded, measured in report.files.items():
        lines = wanted(recorded)
        for line, contexts in measured.contexts.items():
            seen.update(contexts)
            ran.update(contexts if line in lines else ())
    yield from ((name, name in ran) for name in seen)
