"""The ways of an index that reads very many files at once, tried on a few."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from okf.bundle import parallel
from okf.read import index
from tests.folders import LATE_FEE


@pytest.fixture
def rebuilt(library, monkeypatch):
    monkeypatch.setattr(index, "_MANY_FILES", 0)
    monkeypatch.setattr(index, "_KEYS_AT_ONCE", 7)
    shutil.rmtree(library.path / "knowledge/.okf-cache")
    return library


@pytest.mark.parametrize("question", [("search", "fee"), ("links", LATE_FEE)])
def test_it_answers_as_a_scan_does(rebuilt, question):
    indexed, scanned = (rebuilt.json(*question, "--engine", engine) for engine in ("index", "scan"))
    assert indexed | {"provenance": None} == scanned | {"provenance": None}


def test_its_log_ends_up_in_the_database(rebuilt):
    rebuilt.okf("search", "fee")
    assert parallel._aside
    for thread in parallel._aside:
        thread.join()
    cache = rebuilt.path / "knowledge/.okf-cache"
    assert [file.name for file in cache.glob("index.*")] == ["index.sqlite"]
    with closing(sqlite3.connect(cache / "index.sqlite")) as db:
        assert db.execute("SELECT count(*) FROM files").fetchone() == (len(rebuilt.markdown()),)
