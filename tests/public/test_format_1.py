"""`format-1/` is a repository as the first release wrote it, and `format-1.json` its graph.

Neither is ever regenerated: a later format gets a folder of its own beside them.
"""

import json
import shutil
from pathlib import Path

import pytest

from tests.folders import Folder

STORED = Path(__file__).with_name("format-1")
GRAPH = json.loads(STORED.with_suffix(".json").read_bytes())


@pytest.fixture
def stored(tmp_path):
    return Folder(shutil.copytree(STORED, tmp_path / "shop")).commit()


def missing_from(graph):
    """A later okf may know more, but never less."""
    return [
        known
        for kind in ("nodes", "edges")
        for known in GRAPH[kind]
        if not any(known.items() <= found.items() for found in graph[kind])
    ]


@pytest.mark.parametrize("engine", ["index", "rg", "scan"])
def test_it_opens_whole_and_unchanged(stored, engine):
    if engine == "rg" and not shutil.which("rg"):
        pytest.skip("ripgrep is not installed")
    assert missing_from(stored.json("export", "--engine", engine)) == []
    assert stored.git("status", "--porcelain") == ""


def test_it_is_valid_and_its_trace_holds(stored):
    stored.okf("validate", "--strict")
    stored.okf("trace", "validate", "heavy")
    assert "web/price.ts  (added: Shows the limit)" in stored.okf("trace", "scope", "heavy").out
    assert stored.json("links", "Parcel.send", "--out", "--rel", "calls")["edges"] == []


def test_its_anchors_hold_until_the_code_changes(stored):
    assert stored.json("stale")["anchored"] == 5
    stored.replace("web/price.ts", "= 40", "= 45")
    assert [each["id"] for each in stored.json("stale", status=1)["stale"]] == ["accounts/wholesale"]


def test_a_sync_keeps_all_that_people_wrote(stored):
    written = {name: text for name, text in stored.markdown("knowledge").items() if b"okf:begin" not in text}
    stored.okf("sync", "--rebuild")
    after = stored.markdown("knowledge")
    assert {name: after[name] for name in written} == written
    assert b"The scales round up." in after["code/src/ship-py/validate_weight.md"]
    assert b"Printed labels still use this wording." in after["code/src/ship-py/old_label.md"]
    assert b"Start with the weight limit." in after["decisions/index.md"]
    assert missing_from(stored.json("export")) == []


def test_a_session_that_the_first_release_opened_can_be_closed(stored):
    session, branch = "1a2ae42d014df17534f", "brain/planner/1a2ae42d014df17534f"
    worktree = Folder(stored.path / ".okf-sessions" / session)
    stored.write({".okf-sessions/.gitignore": "*\n"}).git("worktree", "add", "-b", branch, worktree.path)
    record = {
        "id": session,
        "actor": "planner",
        "branch": branch,
        "worktree": str(worktree.path),
        "bundle": "knowledge",
        "remote": "",
        "target": "main",
        "start": stored.git("rev-parse", "HEAD"),
        "actors": {},
        "forced": [],
        "state": "open",
        "pull_request": None,
        "pull_number": None,
    }
    stored.write({f".git/okf-sessions/{session}.json": json.dumps(record)})
    worktree.okf("new", "Risk", "Lost parcels")
    assert stored.json("session", "close", session, "--merge")["merged"]
    assert stored.json("show", "Lost parcels")["frontmatter"]["author"] == "planner"


def test_the_generators_number_rises_when_its_bytes_change(stored):
    stored.okf("sync", "--rebuild")
    changed = stored.git("diff", "--name-only", "--", "knowledge/code").splitlines()
    assert not changed or "knowledge/code/.generator" in changed
