import os
import subprocess
import sys

import pytest

from tests.folders import note

FILES = {"a.md": note("A", "[b](b.md)"), "b.md": note("B"), "c.md": note("C", "[b](b.md)")}
DIE_AT_A_FILE = """
import os, sys
from okf.cli.dispatch import run
replace = os.replace
os.replace = lambda old, new: os._exit(9) if str(new).endswith(sys.argv[1]) else replace(old, new)
run(["mv", "b", "moved"])
"""


def kill_mv(notes, at):
    done = subprocess.run([sys.executable, "-c", DIE_AT_A_FILE, at], env=os.environ | notes.env)
    assert done.returncode == 9


@pytest.mark.parametrize("at", ["c.md", "moved.md"])
def test_the_next_writer_takes_back_what_a_killed_one_left(notes, at):
    kill_mv(notes.write(FILES), at)
    assert notes.markdown() != FILES
    notes.okf("new", "Gizmo", "Refused", status=3)
    assert notes.markdown() == FILES


def test_a_file_that_was_edited_after_the_kill_stays(notes):
    kill_mv(notes.write(FILES), "moved.md")
    notes.write({"a.md": note("Edited")}).okf("new", "Gizmo", "Refused", status=3)
    assert notes.markdown() == FILES | {"a.md": note("Edited")}


def test_a_write_that_fails_undoes_the_others(notes, monkeypatch):
    replace = os.replace

    def full_disk(old, new):
        if str(new).endswith("moved.md"):
            raise OSError(28, "No space left on device")
        replace(old, new)

    monkeypatch.setattr(os, "replace", full_disk)
    assert "No space" in notes.write(FILES).okf("mv", "b", "moved", status=2).err
    assert notes.markdown() == FILES
