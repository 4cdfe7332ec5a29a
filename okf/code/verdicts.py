"""Whether anchors hold, remembered so that a read need not open the source while it is unchanged."""

import sqlite3
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing
from typing import NamedTuple

from okf.bundle.cache import cache_file
from okf.bundle.database import discard_database, is_damaged, open_database, transaction
from okf.bundle.layout import CACHE_NAME
from okf.code.analysis import cache_version
from okf.code.source import Source
from okf.code.tree import SourceTree

_NAME = "anchors.sqlite"
_SCHEMA = (
    "CREATE TABLE verdicts (reference, anchor, stamp, holds, PRIMARY KEY (reference, anchor)) WITHOUT ROWID"
)
_WAIT = 0.2


class Claim(NamedTuple):
    """That some code is there and, unless `anchor` is empty, is as it was."""

    reference: str
    anchor: str


class _Verdict(NamedTuple):
    stamp: int | None  # of the file, where that alone decides, else of the whole tree; None: not to be kept
    holds: bool


def failing(source: Source, claims: Collection[Claim]) -> set[Claim]:
    """Raises GitError where Git cannot list the source."""
    layout, tree = source.survey.listing.layout, source.survey.tree()
    verdicts: dict[Claim, _Verdict] = {}
    try:
        with closing(open_database(cache_file(layout, _NAME), _SCHEMA, cache_version(layout), _WAIT)) as db:
            verdicts |= _remembered(db, claims, tree)
            if new := dict(_judged(source, set(claims) - verdicts.keys())):
                verdicts |= new
                _remember(db, new)
    except (sqlite3.Error, OSError) as fault:
        if is_damaged(fault):
            discard_database(layout.root / CACHE_NAME / _NAME)
        verdicts |= _judged(source, set(claims) - verdicts.keys())
    return {claim for claim, verdict in verdicts.items() if not verdict.holds}


def _remembered(
    db: sqlite3.Connection, claims: Collection[Claim], tree: SourceTree
) -> Iterator[tuple[Claim, _Verdict]]:
    for claim in claims:
        row = db.execute(
            "SELECT stamp, holds FROM verdicts WHERE reference = ? AND anchor = ?", claim
        ).fetchone()
        if row and row[0] in (tree.digest, tree.stamps.get(claim.reference.partition("::")[0])):
            yield claim, _Verdict(*row)


def _remember(db: sqlite3.Connection, verdicts: Mapping[Claim, _Verdict]) -> None:
    rows = [(*claim, *verdict) for claim, verdict in verdicts.items() if verdict.stamp is not None]
    with transaction(db):
        db.executemany("REPLACE INTO verdicts VALUES (?, ?, ?, ?)", rows)


def _judged(source: Source, claims: Collection[Claim]) -> Iterator[tuple[Claim, _Verdict]]:
    if not claims:
        return
    from okf.code.anchors import parse_anchor, working_code

    code, tree = working_code(source), source.survey.tree()
    for claim in claims:
        path, anchor = claim.reference.partition("::")[0], parse_anchor(claim.anchor)
        by_file = code.holds_by_file(claim.reference, anchor)
        stamp = tree.digest if by_file is None else tree.stamps.get(path, tree.digest)
        is_watched = path in tree.stamps or not code.file(path)
        yield claim, _Verdict(stamp if is_watched else None, by_file or code.holds(claim.reference, anchor))
