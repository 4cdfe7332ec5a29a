import sqlite3
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from okf.code.facts import Span
from okf.query.context.index import store
from okf.query.context.index.chunks import MAX_CHUNK_LINES, chunk_source
from okf.query.context.index.terms import count_terms, terms_of
from tests.folders import FINES, LIBRARY, note, repository

CACHE = "knowledge/.okf-cache/chunks.sqlite"
TASK = "late fee receipt"


def test_init_and_other_reads_do_not_build_it(library):
    library.okf("search", "fee")
    assert not (library.path / CACHE).exists()
    library.okf("context", TASK)
    assert (library.path / CACHE).exists()
    assert library.git("status", "--porcelain") == ""


def test_only_what_changed_is_read_again(library, monkeypatch):
    library.okf("context", TASK)
    read, real = [], store.read_documents
    monkeypatch.setattr(store, "read_documents", lambda source, keys: read.extend(keys) or real(source, keys))
    library.replace(FINES, "def receipt", "def voucher")
    assert library.json("context", "voucher")["files"][0]["symbols"][0]["name"] == "voucher"
    assert read == [FINES]


def test_lines_follow_the_working_tree_without_a_sync(library):
    library.okf("context", TASK)
    library.replace(FINES, "DAILY_CENTS = 20", "\n\n\nDAILY_CENTS = 20")
    assert library.json("context", "late_fee")["files"][0]["symbols"][0]["line"] == 9


@pytest.mark.parametrize("content", [None, b"", b"not a database" * 100])
def test_a_deleted_or_damaged_cache_is_rebuilt(library, content):
    before = library.json("context", TASK)
    library.write({CACHE: content})
    assert library.json("context", TASK) == before


def test_damaged_rows_are_rebuilt(library):
    before = library.json("context", TASK)
    with closing(sqlite3.connect(library.path / CACHE)) as db, db:
        db.execute("UPDATE postings SET by_chunk = x'c1'")
    assert library.json("context", TASK) == before


def test_a_locked_cache_does_not_fail_the_read(library, monkeypatch):
    library.okf("context", TASK)
    library.write({"src/library/stamps.py": "def rubber_stamp(): ...\n"})
    monkeypatch.setattr(store, "_WAIT_SECONDS", 0.01)
    with closing(sqlite3.connect(library.path / CACHE, isolation_level=None)) as db:
        db.execute("BEGIN IMMEDIATE")
        assert library.json("context", "rubber stamp")["files"][0]["path"] == "src/library/stamps.py"


def test_a_cache_that_cannot_be_opened_does_not_fail_the_read(library):
    (library.path / CACHE).mkdir()
    assert library.json("context", TASK)["files"][0]["path"] == FINES


WORDS = st.sampled_from(["late", "fee", "receipt", "shelf"])
EDITS = st.lists(
    st.tuples(st.sampled_from(["a.py", "b.go", "knowledge/c.md"]), st.none() | WORDS), max_size=4
)


def test_after_any_edits_it_answers_as_a_new_one_does(tmp_path):
    folder = repository(tmp_path, LIBRARY)

    @settings(max_examples=8)
    @given(EDITS)
    def check(edits):
        for name, word in edits:
            text = {
                "py": f"def {word}(): ...\n",
                "go": f"package b\nfunc {word}() {{}}\n",
                "md": note(str(word)),
            }
            if word or (folder.path / name).exists():
                folder.write({name: word and text[name[-2:]]})
            folder.okf("context", TASK)
        kept = folder.json("context", TASK)
        assert folder.write({CACHE: None}).json("context", TASK) == kept

    check()


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("bulk_create", "BulkCreate"),
        ("HTTPServer", "http_server"),
        ("queries", "query"),
        ("mapped", "maps"),
        ("validation", "validate"),
        ("classes", "class"),
        ("Größe", "grösse"),
    ],
)
def test_spellings_of_a_word_give_the_same_terms(one, other):
    assert terms_of(one) == terms_of(other) != ()


def test_text_without_spaces_is_matched_by_pairs_of_characters():
    assert count_terms("延滞料金").keys() <= count_terms("# 本の延滞料金を計算する").keys()


def test_a_long_function_is_cut_and_a_comment_goes_with_what_follows_it():
    lines = ["package p", "// Weighs a parcel.", "func F() {", *["x()"] * 2 * MAX_CHUNK_LINES, "}"]
    chunks, postings = chunk_source("p.go", "\n".join(lines), [Span("F", 3, 3, len(lines))])
    assert [chunk.name for chunk in chunks] == ["", "F", "F", "F"]
    assert [store.counts_by_chunk(by) for term, _, _, by in postings if term == "parcel"] == [{1: 1}]
