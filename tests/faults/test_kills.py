"""After a kill no hand-written byte is lost, reads are right, and the same command finishes the job."""

import os
import re
import sys

import pytest

from tests.folders import FINES, LATE_FEE, LIBRARY, RECEIPT, Folder, note
from tests.kills import kills, snapshot
from tests.write.writers import close, open_ids, remote_of, team_at, writer

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="kills a process group")

MANY = {f"p{n}/m.py": "def f(): pass\n" for n in range(26)}  # enough for worker processes


def files(folder):
    """Every file but Git's own and the caches."""
    return {
        path.relative_to(folder.path).as_posix(): path.read_bytes()
        for path in folder.path.rglob("*")
        if path.is_file() and not {".git", ".okf-cache"} & set(path.parts)
    }


def scraps(folder):
    return [
        path.name
        for path in folder.path.rglob("*")
        if path.name.endswith((".tmp", ".lock")) and path.name != "write.lock"
    ]


def graph(folder, *flags):
    reply = folder.json("export", *flags)
    return reply["nodes"], reply["edges"]


def code_concepts(held):
    return {
        name: data for name, data in held.items() if re.fullmatch(r"knowledge/code/.*(?<!index)\.md", name)
    }


def check_killed_syncs(repo, prepare, count, by="SIGKILL"):
    prepare()
    before = files(repo)
    repo.okf("sync")
    after = files(repo)
    for point in kills(repo, "sync", prepare=prepare, count=count, by=by):
        left = files(repo)
        assert all(left.get(name) in (before.get(name), after.get(name)) for name in {*left, *before}), point
        assert graph(repo) == graph(repo, "--engine", "scan"), point
        if code_concepts(left) not in (code_concepts(before), code_concepts(after)):
            assert "stale" in repo.okf("search", "fee").err, point
        repo.okf("sync")
        assert (files(repo), scraps(repo)) == (after, []), point
        repo.okf("sync", "--check")


@pytest.mark.parametrize("by", ["SIGKILL", "SIGINT"])
def test_a_first_sync(tmp_path, by):
    own = {
        "okf.toml": "",
        "knowledge/index.md": note("Ours", "Read this first.", type="Catalog"),
        "knowledge/why.md": note("Why", "See [fines](../src/library/fines.py)."),
    }
    repo = Folder(tmp_path / "scene/repo").write(LIBRARY | MANY | own).commit()
    check_killed_syncs(repo, snapshot(repo.path.parent), 2, by)


def test_reads_say_that_half_a_first_sync_is_stale(tmp_path, monkeypatch):
    repo, replace = Folder(tmp_path).write(LIBRARY).commit(), os.replace

    def interrupted(old, new):
        if str(new).endswith("late_fee.md"):
            raise KeyboardInterrupt
        replace(old, new)

    monkeypatch.setattr(os, "replace", interrupted)
    repo.okf("init", status=130)
    assert "stale" in repo.okf("search", "fee").err and scraps(repo) == []


def test_a_sync_after_edits_under_hand_written_notes(tmp_path):
    repo = Folder(tmp_path / "scene/repo").write(LIBRARY).commit()
    repo.okf("init")
    for name in (repo.file_of(LATE_FEE), repo.file_of(RECEIPT), "knowledge/code/src/index.md"):
        repo.replace(name, "<!-- okf:begin -->", "Mine, above.\n\n<!-- okf:begin -->")
        repo.replace(name, "<!-- okf:end -->\n", "<!-- okf:end -->\n\nMine, below.\n")
    restore = snapshot(repo.path.parent)

    def prepare():
        restore()
        repo.okf("sync")
        repo.replace(FINES, "Cents owed", "Euros owed").replace(FINES, "def receipt", "def slip")
        repo.write({"src/library/desk.py": None, "src/shelves/rows.py": "def count(): pass\n"})

    check_killed_syncs(repo, prepare, 3)
    assert b"".join(repo.markdown().values()).count(b"Mine, ") == 6


@pytest.mark.parametrize("by", ["SIGKILL", "SIGINT"])
def test_a_move_with_many_inbound_links(tmp_path, by):
    fans = {f"f{n % 3}/fan{n}.md": note(f"Fan {n}", "Mine: [hub](../old/hub.md)") for n in range(30)}
    notes = Folder(tmp_path / "scene/notes", is_bundle=True).write(fans | {"old/hub.md": note("Hub", "Dear")})
    notes.okf("sync")
    prepare, move = snapshot(notes.path.parent), ("mv", "old/hub", "new/hub")
    notes.okf(*move)
    after = files(notes)
    for point in kills(notes, *move, prepare=prepare, count=2, by=by):
        left = notes.markdown()
        assert note("Hub", "Dear") in (left.get("old/hub.md"), left.get("new/hub.md")), point
        assert all((b"/old/" in left[fan] and "old/hub.md" in left) or "new/hub.md" in left for fan in fans)
        read = notes.okf("links", "old/hub" if "old/hub.md" in left else "new/hub", "--in")
        assert read.out.count("/fan") == len(fans) or "okf sync" in read.err, point
        notes.okf(*move, status=0 if "old/hub.md" in left else None)
        assert (files(notes), scraps(notes)) == (after, []), point


@pytest.mark.parametrize(
    ("flags", "by"), [((), "SIGKILL"), (("--merge",), "SIGKILL"), (("--merge",), "SIGINT")]
)
def test_closing_a_session(tmp_path, flags, by):
    team = team_at(tmp_path / "scene/team")
    origin = remote_of(team)
    ana = writer(team, "ana", "Idea")
    ana.tree.write({"knowledge/features/mine.md": note("Mine", "By hand.", type="Feature")})
    landed = "main" if flags else ana.branch
    prepare = snapshot(team.path.parent)
    for point in kills(team, "session", "close", ana.id, *flags, prepare=prepare, count=1, by=by):
        assert close(team, ana, *flags)["merged"] == bool(flags), point
        assert origin.git("show", f"{landed}:knowledge/features/mine.md").endswith("By hand."), point
        assert origin.git("rev-list", "--count", landed) == ("3" if flags else "2"), point
        assert origin.git("branch", "--format=%(refname:short)").split() == sorted({landed, "main"}), point
        assert (open_ids(team), scraps(team), scraps(origin)) == ([], [], []), point
        assert not (team.path / ".okf-sessions").exists() and not team.git("status", "--porcelain"), point
        assert len(team.git("worktree", "list").splitlines()) == 1, point
