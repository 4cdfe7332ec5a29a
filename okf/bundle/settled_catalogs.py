"""Remembering that the catalogs were right, so that a sync need not draft them all again to find that out."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from zlib import crc32

from okf.bundle.cache import cache_file, program_digest
from okf.bundle.catalogs import Records, plan_catalogs
from okf.bundle.database import discard_database, is_damaged, open_database
from okf.bundle.ignored import ignored_paths
from okf.bundle.layout import CACHE_NAME, Layout
from okf.bundle.reconcile import Plan
from okf.bundle.walk import Listing

_NAME = "catalogs.sqlite"
_SCHEMA = "CREATE TABLE settled (digest, catalogs)"


def plan_all_catalogs(listing: Listing, records: Records) -> Plan:
    """As `plan_catalogs`, but at once if no concept has changed since that last found nothing to do."""
    layout = listing.layout
    digest = hash((listing.digest, crc32("\0".join(sorted(ignored_paths(listing))).encode())))
    if os.path.exists(layout.root / CACHE_NAME / _NAME):  # to make it would wait for the disk
        with _passing_over_faults(layout), closing(_open(layout)) as db:
            if row := db.execute("SELECT catalogs FROM settled WHERE digest = ?", (digest,)).fetchone():
                return Plan({}, row[0], [])
    plan = plan_catalogs(listing, records)
    if not plan.changes and not plan.blocked:
        with _passing_over_faults(layout), closing(_open(layout)) as db:
            values = (digest, plan.unchanged)
            db.execute("REPLACE INTO settled (rowid, digest, catalogs) VALUES (1, ?, ?)", values)
    return plan


def _open(layout: Layout) -> sqlite3.Connection:
    version = (
        f"{program_digest('bundle', 'format', 'read')} {layout.settings} {layout.site} {layout.has_code}"
    )
    return open_database(cache_file(layout, _NAME), _SCHEMA, version, 0)


@contextmanager
def _passing_over_faults(layout: Layout) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError) as fault:
        if is_damaged(fault):
            discard_database(layout.root / CACHE_NAME / _NAME)
