"""The files that `okf playground` writes."""

import shutil

import pytest

from okf.bundle.layout import find_layout
from okf.playground.extract import extract
from okf.query.view import open_view
from tests.folders import FINES, Folder, note


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_two_steps_in_another_place_and_process_give_the_same_bytes(site, tmp_path):
    clone = Folder(shutil.copytree(site.folder.path, tmp_path / "clone"))
    extracting = clone.spawn("playground", "--extract", tmp_path / "facts.json", env={"PYTHONHASHSEED": "7"})
    assert extracting.communicate()[0].startswith("Wrote 1 file")
    Folder(tmp_path / "nowhere").json(
        "playground", "--facts", tmp_path / "facts.json", "-o", tmp_path / "out"
    )
    assert contents(tmp_path / "out") == contents(site.pages)


def test_the_graph_page_carries_its_librarys_licence(site):
    assert b"Permission is hereby granted" in (site.pages / "graph.html").read_bytes()


def test_facts_of_the_bundle_alone_outlast_an_edit_to_a_body(library):
    def facts():
        with open_view(find_layout(library.path)) as view:
            return extract(view, live=False)

    before = facts()
    library.replace(FINES, "    return max", "\n" * 12 + "    return 1 + max").commit()
    assert facts() == before


def test_a_page_of_someone_elses_is_never_replaced(notes, tmp_path):
    site = Folder(tmp_path / "site").write({"index.html": "Mine"})
    error = notes.json("playground", "-o", site.path, status=3)["error"]
    assert error["code"] == "not-a-playground" and contents(site.path) == {"index.html": b"Mine"}


def test_a_trace_page_goes_when_the_traces_do(site, notes, tmp_path):
    pages = shutil.copytree(site.pages, tmp_path / "pages")
    (pages / "mine.html").write_text("Mine")
    notes.okf("playground", "-o", pages)
    assert set(contents(site.pages)) ^ set(contents(pages)) == {"trace.html", "mine.html"}


def test_what_cannot_be_read_is_reported(notes, tmp_path):
    notes.write({"a.md": note("A"), "b.md": b"\xff\x00\xfe"})
    (notice,) = notes.json("playground", "-o", tmp_path / "pages")["notices"]
    assert "b.md" in notice


@pytest.mark.parametrize("text", [b"", b"{}", b'{"format": 2}', b"[" * 100_000], ids=len)
def test_a_bad_fact_file_is_named(notes, tmp_path, text):
    (tmp_path / "bad.json").write_bytes(text)
    error = notes.json("playground", "--facts", tmp_path / "bad.json", "-o", tmp_path, status=2)["error"]
    assert error["code"] == "bad-facts" and "bad.json" in error["message"]


def test_a_file_in_the_way_of_the_folder_is_an_error(notes):
    error = notes.write({"a.md": note("A")}).json("playground", "-o", "a.md", status=2)["error"]
    assert error["code"] == "write-failed"
