import json

import pytest

from okf.write.forges.forge import Api
from okf.write.forges.github import GitHub
from tests.folders import FINES, LATE_FEE

CAPPED = "    return min(max(days, 0) * DAILY_CENTS, 500)"


@pytest.fixture
def capped(library):
    library.replace(FINES, "    return max(days, 0) * DAILY_CENTS", CAPPED)
    return library


def capture(folder, **pull):
    return folder.json("capture", "pr", "-", stdin=json.dumps({"number": 7, "title": "Cap fees", **pull}))


def affected(folder):
    return {key[2]: edge["basis"] for key, edge in folder.edges().items() if key[1] == "affects"}


def test_a_merged_change_is_tied_to_its_symbols_though_they_have_moved_since(capped):
    merge = capped.commit().git("rev-parse", "HEAD")
    capped.replace(FINES, "DAILY_CENTS = 20", "\n" * 9 + "DAILY_CENTS = 25").commit()
    capped.okf("capture", "tickets", "-", stdin='[{"number": 3, "title": "Too high"}]')
    capture(capped, state="MERGED", mergeCommit={"oid": merge}, body="Fixes #3", files=[{"path": FINES}])
    assert affected(capped) == {LATE_FEE: "resolved"}
    story = capped.json("why", LATE_FEE)
    assert [story[kind][0]["title"] for kind in ("changes", "tickets")] == ["Cap fees", "Too high"]
    assert not capped.json("why", "receipt")["changes"]
    capped.okf("validate", "--strict")


def test_a_squashed_change_is_found_by_its_subject(capped):
    capture(capped.commit("Cap fees (#7)").commit("Later (#70)"))
    assert affected(capped) == {LATE_FEE: "resolved"}


def test_without_the_commits_a_patch_or_else_the_file_stands_in(capped):
    capture(capped, headRefOid="--all", files=[{"filename": FINES, "patch": f"@@ -1 +1 @@\n+{CAPPED}"}])
    assert affected(capped) == {LATE_FEE: "inferred"}
    report = capture(capped, files=[FINES])
    assert affected(capped) == {FINES: "inferred"}
    assert "whole files" in report["files"]["skipped"][0]["reason"]


def test_a_number_is_asked_of_the_forge(capped, monkeypatch):
    assert capped.json("capture", "pr", "7", status=2)["error"]["code"] == "no-forge"
    base = capped.git("rev-parse", "HEAD")
    ends = {"base": {"ref": "main", "sha": base}}
    ends["head"] = {"ref": "cap", "sha": capped.commit().git("rev-parse", "HEAD")}
    pull = {"number": 7, "title": "Cap fees", "state": "open", "html_url": "https://forge.example/7", **ends}

    def transport(_method, path, _body):
        files = [{"filename": FINES}] * path.endswith("&page=1")
        return 200, json.dumps(files if "/files" in path else pull).encode()

    monkeypatch.setattr("okf.write.pulls.forge_for", lambda *_: GitHub(Api("forge", transport, "")))
    capped.okf("capture", "pr", "7")
    assert affected(capped) == {LATE_FEE: "resolved"}
    assert capped.json("show", "changes/pr-7")["frontmatter"]["branch"] == "cap"
