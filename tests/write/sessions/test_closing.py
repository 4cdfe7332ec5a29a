import os
import signal
import sys

import pytest

from tests.folders import FINES, LATE_FEE, Folder, note
from tests.write.writers import clone_of, close, open_ids, writer

SHARED = "knowledge/features/shared.md"


def changed(origin, branch):
    return origin.git("diff", "--name-only", f"main...{branch}").splitlines()


def hook(repository, name, script):
    file = repository.path / repository.git("rev-parse", "--git-path", f"hooks/{name}")
    file.parent.mkdir(exist_ok=True)
    file.write_text(f"#!/bin/sh\n{script}\n")
    file.chmod(0o755)
    return file


def test_close_pushes_without_catalogs_even_if_they_were_committed_by_hand(team, origin):
    ana = writer(team, "ana", "Idea")
    ana.tree.okf("new", "Risk", "Outage", "--link", "exposes=Idea")
    closed = ana.tree.commit().json("session", "close")
    assert (closed["merged"], closed["pull_request"]) == (False, None) and "No forge" in closed["note"]
    assert changed(origin, ana.branch) == ["knowledge/features/idea.md", "knowledge/risks/outage.md"]
    assert "`risks/outage` `exposes` `features/idea`" in origin.git("log", "-1", ana.branch)
    assert open_ids(team) == [] and not ana.tree.path.exists()


def test_prose_in_a_catalog_is_the_sessions_work_and_its_list_is_not(team, origin):
    ana = writer(team, "ana", "Idea")
    ana.tree.replace("knowledge/features/index.md", "# features\n", "# features\n\nWhat we sell.\n")
    close(team, ana)
    catalog = origin.git("show", f"{ana.branch}:knowledge/features/index.md")
    assert "What we sell." in catalog and "Shared" in catalog and "Idea" not in catalog


def test_a_closed_session_can_be_closed_again_to_merge_it(team, origin):
    ana = writer(team, "ana", "Idea")
    assert close(team, ana) == close(team, ana)
    assert close(team, ana, "--merge")["merged"] and close(team, ana, "--merge")["merged"]
    assert origin.git("branch", "--format=%(refname:short)") == "main"
    clone_of(origin, "check").okf("sync", "--check")


def test_a_session_without_changes_pushes_nothing(team, origin):
    assert not close(team, writer(team, "ana"), "--merge")["merged"]
    assert origin.git("branch", "--list", "brain/*") == "" and open_ids(team) == []


@pytest.mark.parametrize(
    ("files", "code"),
    [
        ({"knowledge/features/bad.md": "---\ntitle: No type\n---\n"}, "invalid"),
        ({"knowledge/features/key.md": note("Key", "ghp_" + "q7Rw2LmZ9" * 4, type="Feature")}, "secret"),
        ({"knowledge/features/claim.md": note("Claim", type="Claim")}, "not-owner"),
        ({"knowledge/research/claims/a.md": note("A", type="Feature")}, "not-owner"),
        ({"okf.toml": "[code]\nenabled = false\n"}, "not-owner"),
    ],
)
def test_hand_edits_are_held_to_the_rules_before_anything_is_pushed(team, origin, files, code):
    team.write({"okf.toml": team.read("okf.toml") + '[actors.planner]\nfamilies = ["project"]\n'})
    team.commit().git("push", "-q")
    planner = writer(team, "planner", "Idea")
    planner.tree.write(files).commit()
    assert close(team, planner, status=3)["error"]["code"] == code
    assert origin.git("branch", "--list", "brain/*") == "" and open_ids(team) == [planner.id]


def test_a_code_concept_may_change_only_as_sync_would_change_it(library):
    ana = writer(library, "ana")
    ana.tree.replace(ana.tree.file_of(LATE_FEE), "Cents owed", "Euros owed")
    assert close(library, ana, status=3)["error"]["code"] == "generated"
    ana.tree.replace(FINES, "Cents owed", "Euros owed")
    assert close(library, ana, "--merge", status=3)["error"]["candidates"] == [FINES]
    close(library, ana)
    assert "Euros" in library.git("show", f"{ana.branch}:{FINES}")


def test_a_hand_edit_to_a_code_concept_is_found_among_more_changes_than_a_report_lists(library, monkeypatch):
    monkeypatch.setattr("okf.write.sync.MAX_PATHS", 1)
    ana = writer(library, "ana")
    ana.tree.replace(ana.tree.file_of(LATE_FEE), "Cents owed", "Euros owed").write({"a.py": ""})
    assert close(library, ana, status=3)["error"]["code"] == "generated"


def test_a_title_neither_skips_the_checks_nor_closes_an_issue(team, origin):
    close(team, writer(team, "ana", "[Skip CI] fixes #12"), "--merge")
    log = origin.git("log", "main")
    assert log.count("(Skip CI) fixes # 12") == 3 and "[Skip CI]" not in log


def test_an_overlap_waits_on_its_branch_until_a_person_has_resolved_it(team, origin):
    ana, ben = writer(team, "ana"), writer(team, "ben")
    ana.tree.okf("set", "Shared", "description=From Ana")
    ben.tree.write({SHARED: ben.tree.read(SHARED) + "\n\nFrom Ben\n"})
    close(team, ana, "--merge")
    assert SHARED in close(team, ben, "--merge", status=3)["error"]["message"]
    person = clone_of(origin, "person")
    person.git("switch", "-q", ben.branch)
    person.git("merge", "-q", "--no-edit", "origin/main")
    person.git("push", "-q")
    assert close(team, ben, "--merge")["merged"]
    assert all(words in origin.git("show", f"main:{SHARED}") for words in ("From Ana", "From Ben"))


@pytest.mark.parametrize("order", [1, -1])
def test_a_merge_that_would_break_a_link_is_refused(team, origin, order):
    ana, ben = writer(team, "ana"), writer(team, "ben")
    ana.tree.okf("rm", "Shared")
    ben.tree.okf("new", "Note", "About it", "--link", "documents=Shared")
    first, second = (ana, ben)[::order]
    close(team, first, "--merge")
    assert close(team, second, "--merge", status=3)["error"]["code"] == "invalid"


def test_a_warning_that_was_there_before_blocks_no_merge(team, origin):
    team.write({SHARED: note("Shared", "[gone](gone.md)", type="Feature")}).commit().git("push", "-q")
    ana = writer(team, "ana")
    ana.tree.okf("set", "Shared", "status=done")
    assert close(team, ana, "--merge")["merged"]
    assert "status: done" in origin.git("show", f"main:{SHARED}")


def test_a_merge_brings_no_commit_from_before_the_session(team, origin):
    team.write({"knowledge/private.md": note("Private")}).commit()
    ana = writer(team, "ana", "Idea", flags=("--base", "HEAD"))
    assert close(team, ana, "--merge", status=3)["error"]["code"] == "not-merged"


def test_without_a_remote_the_local_branch_moves_and_local_edits_stay(team):
    ana = writer(team, "ana", "Idea")
    team.write({"draft.txt": "mine"})
    assert close(team, ana, "--merge")["merged"]
    assert team.git("status", "--porcelain") == "?? draft.txt" and team.json("search", "idea")["total"] == 1
    team.git("switch", "-q", "-c", "elsewhere")
    close(team, writer(team, "ben", "Other"), "--merge")
    assert "Other" in team.git("show", "main:knowledge/features/index.md")


def test_without_a_remote_close_says_how_to_land_the_session(team):
    way = close(team, writer(team, "ana", "Idea"))["note"].partition("To land it: okf ")[2]
    assert team.json(*way.split())["merged"] and team.json("search", "idea")["total"] == 1


def test_a_machine_without_a_git_user_commits_as_the_actor(team, origin, tmp_path):
    (tmp_path / "gitconfig").write_text("[user]\nuseConfigOnly = true\n")
    close(
        team, writer(team, "ana", "Idea"), "--merge", env={"GIT_CONFIG_GLOBAL": str(tmp_path / "gitconfig")}
    )
    assert origin.git("log", "-1", "--format=%an", "main") == "ana"


def test_a_lost_race_is_run_again(team, origin):
    rival = clone_of(origin, "rival").write({"knowledge/rival.md": note("Rival")}).commit()
    push = f"env -u GIT_DIR git -C '{rival.path.as_posix()}' push -q"
    hook(team, "pre-push", f"if grep -q refs/heads/main; then {push}; fi")
    assert close(team, writer(team, "ana", "Idea"), "--merge")["merged"]
    assert "Rival" in origin.git("show", "main:knowledge/index.md")


def test_a_protected_branch_is_reported_and_the_work_stays_pushed(team, origin):
    hook(origin, "update", 'test "$1" != refs/heads/main || { echo main is protected; exit 1; }')
    ana = writer(team, "ana", "Idea")
    assert "main is protected" in close(team, ana, "--merge", status=3)["error"]["message"]
    assert changed(origin, ana.branch) == ["knowledge/features/idea.md"] and open_ids(team) == [ana.id]


@pytest.mark.skipif(sys.platform == "win32", reason="kills a process group")
@pytest.mark.parametrize("nth", [1, 3, 5, 8])
def test_close_runs_again_after_a_kill_inside_git(team, origin, nth):
    ana = writer(team, "ana", "Precious")
    count = f"echo >> '{team.path.parent}/count'; test $(wc -l < '{team.path.parent}/count') -lt {nth}"
    killer = hook(team, "reference-transaction", f'test "$1" != prepared || {{ {count}; }} || kill -9 0')
    with team.spawn("session", "close", ana.id, "--merge", preexec_fn=os.setsid) as process:
        assert process.wait() == -signal.SIGKILL
    killer.unlink()
    assert close(team, ana, "--merge")["merged"]
    assert "Precious" in origin.git("show", "main:knowledge/features/index.md")
    assert open_ids(team) == [] and len(team.git("worktree", "list").splitlines()) == 1


@pytest.mark.skipif(sys.platform == "win32", reason="kills a process group")
def test_close_runs_again_after_a_kill_that_left_locks_in_a_remote_on_this_disk(team, origin):
    ana = writer(team, "ana", "Precious")
    killer = hook(origin, "reference-transaction", "! grep -q refs/heads/main || kill -9 0")
    with team.spawn("session", "close", ana.id, "--merge", start_new_session=True) as process:
        assert process.wait() == -signal.SIGKILL
    killer.unlink()
    assert list(origin.path.rglob("main.lock"))
    assert close(team, ana, "--merge")["merged"] and not list(origin.path.rglob("*.lock"))


@pytest.mark.skipif(sys.platform == "win32", reason="kills a process group")
def test_a_kill_leaves_no_half_of_a_merge_in_the_users_checkout(team):
    ana, group = writer(team, "ana", "Precious"), team.path.parent / "group"
    killer = hook(team, "reference-transaction", f"! grep -q refs/heads/main || kill -9 -$(cat '{group}')")
    with team.spawn("session", "close", ana.id, "--merge", start_new_session=True) as process:
        group.write_text(str(process.pid))
        assert process.wait() == -signal.SIGKILL
    killer.unlink()
    assert close(team, ana, "--merge")["merged"]
    assert "Precious" in team.read("knowledge/features/index.md") and not team.git("status", "--porcelain")


def test_writers_in_one_clone_and_in_several_close_at_once(team, origin):
    homes = [team, team, clone_of(origin, "two"), clone_of(origin, "three")]
    sessions = [(home, writer(home, f"bot{n}", f"Idea {n}")) for n, home in enumerate(homes)]
    running = [home.spawn("session", "close", session.id, "--merge") for home, session in sessions]
    assert [(process.communicate()[1], process.returncode) for process in running] == [("", 0)] * 4
    check = clone_of(origin, "check")
    assert check.json("search", "idea")["total"] == 4
    check.okf("sync", "--check")


def test_a_note_on_a_code_concept_passes_though_the_layer_lags(library):
    ana = writer(library.replace(FINES, "Cents owed", "Euros owed").commit(), "ana")
    ana.tree.okf("set", LATE_FEE, "owner=ana")
    assert close(library, ana, "--merge")["merged"]


def test_a_concept_that_git_ignores_is_not_dropped_with_the_worktree(team):
    ana = writer(team.write({".gitignore": "drafts/\n"}).commit(), "ana", "Idea")
    ana.tree.write({"knowledge/drafts/a.md": note("A")})
    assert close(team, ana, status=3)["error"]["candidates"] == ["drafts/a.md"]


def test_a_remote_that_is_away_loses_nothing(team, origin):
    ana = writer(team, "ana", "Idea")
    away = origin.path.rename(origin.path.with_name("away"))
    assert f"close {ana.id}` again" in close(team, ana, status=2)["error"]["message"]
    away.rename(origin.path)
    close(team, ana)
    assert changed(origin, ana.branch) == ["knowledge/features/idea.md"]


def test_a_moved_repository_is_named_as_the_cause(team):
    ana = writer(team, "ana", "Idea")
    moved = Folder(team.path.rename(team.path.with_name("moved")))
    assert "has moved" in close(moved, ana, status=2)["error"]["message"]
    moved.path.rename(team.path)
    assert close(team, ana, "--merge")["merged"]


def test_a_bundle_that_is_the_whole_repository_merges_only_markdown(tmp_path):
    wiki = Folder(tmp_path / "wiki").write({"okf.toml": 'bundle = "."\n[code]\nenabled = false\n'}).commit()
    ana = writer(wiki, "ana", "Idea")
    ana.tree.write({"build.sh": "true\n"})
    assert close(wiki, ana, "--merge", status=3)["error"]["candidates"] == ["build.sh"]
    ana.tree.write({"build.sh": None})
    assert close(wiki, ana, "--merge")["merged"] and "Idea" in wiki.read("features/index.md")


def test_a_secret_that_is_only_in_an_earlier_commit_is_not_pushed(team, origin):
    ana, token = writer(team, "ana", "Idea"), "ghp_" + "q7Rw2LmZ9" * 4
    ana.tree.commit().write({SHARED: note("Shared", token, type="Feature")}).commit()
    ana.tree.write({SHARED: note("Shared", "Clean.", type="Feature")}).commit()
    error = close(team, ana, status=3)["error"]
    assert error["code"] == "secret" and token not in error["message"]
    ana.tree.git(*error["message"].split("`")[1].split()[1:])
    close(team, ana)
    history = origin.git("log", "-p", "--all")
    assert token not in history and "Clean." in history and "Idea" in history


def test_a_hand_edit_to_an_archived_concept_needs_force_like_any_other(team):
    team.write({SHARED: note("Shared", "Old.", type="Feature", truth_state="archived")}).commit()
    ana = writer(team, "ana")
    ana.tree.replace(SHARED, "Old.", "New.")
    assert close(team, ana, "--merge", status=3)["error"]["code"] == "truth-state"
    ana.tree.okf("verify", "Shared", "--force")
    assert close(team, ana, "--merge")["merged"] and "New." in team.read(SHARED)


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")
def test_a_bundle_that_became_a_link_on_the_shared_branch_is_not_followed(team, origin, tmp_path):
    ana, outside = writer(team, "ana", "Idea"), Folder(tmp_path / "outside")
    other = clone_of(origin, "other")
    other.git("rm", "-rq", "knowledge")
    (other.path / "knowledge").symlink_to(outside.path)
    other.commit().git("push", "-q")
    assert team.json("session", "open", status=3)["error"]["code"] == "outside-repository"
    close(team, ana, "--merge", status=3)
    assert not list(outside.path.iterdir()) and open_ids(team) == [ana.id]
