import os
import shutil

import pytest

from okf.read.ripgrep import find_ripgrep
from tests.folders import note, refs

pytestmark = pytest.mark.skipif(not shutil.which("rg"), reason="ripgrep is not on PATH")


def test_no_setting_ignore_file_or_odd_byte_hides_a_concept_from_ripgrep(notes):
    notes.write(dict.fromkeys((".ignore", ".rgignore", ".gitignore"), "*.md\n"))
    notes.write({"rc": "--max-filesize=1\n--smart-case\n", "a.md": note("Wren"), "-b.md": note("Wren")})
    notes.write({"bom.md": b"\xef\xbb\xbf" + note("Wren"), "nul.md": note("Other", "\0 wren")})
    reply = notes.json(
        "search", "wren", "--engine", "rg", env={"RIPGREP_CONFIG_PATH": str(notes.path / "rc")}
    )
    assert sorted(refs(reply["results"])) == ["-b", "a", "bom", "nul"]


def test_ripgrep_may_be_named_by_a_relative_path(monkeypatch):

    monkeypatch.chdir(os.path.dirname(shutil.which("rg")))
    monkeypatch.setenv("OKF_RG_PATH", os.path.join(".", "rg"))
    assert os.path.isabs(find_ripgrep())
