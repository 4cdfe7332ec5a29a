import os
import subprocess
import sys

import pytest

from okf.write import moving
from tests.folders import note

FILES = {"a.md": note("A", "[b](b.md)"), "b.md": note("B"), "c.md": note("C", "[b](b.md)")}
JOURNAL = ".okf-cache/change.journal"
DIE_AT_A_FILE = """
import os, sys
from okf.cli.dispatch import run
replace = os.replace
os.replace = lambda old, new: os._exit(9) if str(new).endswith(sys.argv[1]) else replace(old, new)
run(["mv", "b", "moved"])
"""


@pytest.fixture
def before(notes):
    notes.write(FILES).okf("sync")
    return notes.markdown()


def kill_mv(notes, at):
    done = subprocess.run([sys.executable, "-c", DIE_AT_A_FILE, at], env=os.environ | notes.env)
    assert done.returncode == 9


def fill_disk_at(monkeypatch, name):
    replace = os.replace

    def full_disk(old, new):
        if str(new).endswith(name):
            raise OSError(28, "No space left on device")
        replace(old, new)

    monkeypatch.setattr(os, "replace", full_disk)


def test_reads_own_up_to_half_a_move_and_the_next_writer_takes_it_back(notes, before):
    kill_mv(notes, "c.md")
    assert notes.markdown() != before
    assert notes.json("links", "b", "--in")["provenance"]["freshness"] == "stale"
    notes.okf("new", "Gizmo", "Refused", status=3)
    assert notes.markdown() == before
    notes.okf("links", "b", "--require-fresh")


def test_a_file_that_was_edited_after_the_kill_stays(notes, before):
    kill_mv(notes, "c.md")
    notes.write({"a.md": note("A", "Edited")}).okf("sync")
    assert notes.markdown() == before | {"a.md": note("A", "Edited")}


def test_the_next_writer_finishes_the_catalogs_of_a_whole_move(notes, before):
    kill_mv(notes, "index.md")
    notes.okf("mv", "b", "moved", status=2)
    assert "b.md" not in notes.markdown()
    notes.okf("sync", "--check")


def test_a_garbled_journal_is_not_played_back_and_no_link_dangles(notes, before):
    kill_mv(notes, "c.md")
    journal = (notes.path / JOURNAL).read_bytes()
    notes.write({JOURNAL: journal.replace(b"[b](b.md)", b"?????????")}).okf("sync")
    assert notes.markdown()["a.md"] == note("A", "[b](moved.md)")
    assert [each for each in notes.json("validate")["findings"] if "link" in each["code"]] == []


def test_a_write_that_fails_undoes_the_others(notes, before, monkeypatch):
    fill_disk_at(monkeypatch, "c.md")
    assert "No space" in notes.okf("mv", "b", "moved", status=2).err
    assert notes.markdown() == before


def test_a_failure_in_the_catalogs_says_that_the_change_is_made(notes, before, monkeypatch):
    fill_disk_at(monkeypatch, "index.md")
    assert "The change itself is made" in notes.okf("mv", "b", "moved", status=2).err


def test_a_file_that_is_saved_during_a_move_is_not_overwritten(notes, before, monkeypatch):
    saved = {"a.md": note("A", "[b](b.md), and more")}
    monkeypatch.setattr(moving, "_relink_logs", lambda *_: notes.write(saved))
    assert "a.md was changed meanwhile" in notes.okf("mv", "b", "moved", status=3).err
    assert notes.markdown() == before | saved
