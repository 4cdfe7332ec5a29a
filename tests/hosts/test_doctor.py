import os
import sys
from unittest import mock

import pytest


def faults(folder, status=0, **env):
    checks = folder.json("doctor", status=status, env=env)["checks"]
    assert all(bool(check["fix"]) == (check["status"] != "ok") for check in checks)
    return {check["name"]: check["detail"] for check in checks if check["status"] != "ok"}


@pytest.fixture(autouse=True)
def _okf_on_path(monkeypatch):
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)


def test_a_sound_installation_has_no_fault(library):
    library.okf("install", "claude")
    assert faults(library).keys() <= {"ripgrep"}


def test_missing_tools_are_named(library):
    with (
        mock.patch.dict(sys.modules, {"tree_sitter_ruby": None}),
        mock.patch("okf.hosts.doctor.has_fts5", lambda: False),
    ):
        found = faults(library, 1, PATH="")
    assert found.keys() == {"git", "ripgrep", "fts5", "grammars", "path"}
    assert "tree-sitter-ruby" in found["grammars"]


@pytest.mark.skipif(os.name == "nt", reason="the rival is a shell script")
def test_another_program_named_okf_is_found(library):
    library.write({"bin/okf": "#!/bin/sh\necho okf 9.9\n"})
    (library.path / "bin/okf").chmod(0o755)
    path = f"{library.path / 'bin'}:{os.environ['PATH']}"
    assert "another program" in faults(library, 1, PATH=path)["path"]
    assert "was not run" in faults(library, 1, PATH=f"bin:{os.environ['PATH']}")["path"]


@pytest.mark.skipif(os.name == "nt", reason="the old Git is a shell script")
def test_a_git_that_is_too_old_is_named(library):
    library.write({"bin/git": "#!/bin/sh\necho git version 2.9.5\n"})
    (library.path / "bin/git").chmod(0o755)
    assert "too old" in faults(library, 1, PATH=f"{library.path / 'bin'}:{os.environ['PATH']}")["git"]


def test_faults_in_settings_are_named(library):
    library.okf("install", "claude")
    library.write({".mcp.json": "{}", "okf.toml": "colour = 1"})
    found = faults(library)
    assert ".mcp.json" in found["hosts"] and "colour" in found["config"]
    library.write({".mcp.json": "{", "okf.toml": "engine = 1"})
    assert faults(library, 1).keys() >= {"hosts", "config"}
