"""okf under people's own Git settings, inside Git's hooks, and in each kind of repository."""

import os
import shlex
import shutil
import subprocess

import pytest

from okf.bundle.git import commit_of, default_branch, git, start_git
from okf.hosts.jobs import run_job
from tests.folders import FINES, LATE_FEE, LIBRARY, OKF, Folder, note, repository
from tests.write.writers import close, remote_of, team_at, writer

ODD_SETTINGS = {
    "color.ui": "always",
    "column.ui": "always",
    "commit.cleanup": "strip",
    "core.abbrev": "5",
    "core.quotePath": "true",
    "diff.autoRefreshIndex": "false",
    "diff.external": "false",
    "diff.noprefix": "true",
    "diff.relative": "true",
    "diff.renames": "copies",
    "fetch.prune": "true",
    "format.pretty": "oneline",
    "grep.patternType": "fixed",
    "i18n.commitEncoding": "ISO-8859-1",
    "i18n.logOutputEncoding": "UTF-16",
    "log.decorate": "full",
    "log.follow": "true",
    "log.showRoot": "false",
    "log.showSignature": "true",
    "merge.ff": "only",
    "push.default": "nothing",
    "status.showUntrackedFiles": "no",
    "submodule.recurse": "true",
}
QUESTIONS = (["impact", "--diff"], ["history", LATE_FEE], ["history", FINES], ["review"], ["stale"])


def configure(repo, settings):
    for name, value in settings.items():
        repo.git("config", name, value)


def hook(repo, name, script):
    repo.write({f".git/hooks/{name}": f"#!/bin/sh\n{script}\n"})
    (repo.path / ".git/hooks" / name).chmod(0o755)


def of_kind(path, flag):
    folder = Folder(path)
    if subprocess.run(["git", "init", "-qb", "main", flag], cwd=path, capture_output=True).returncode:
        pytest.skip(f"this Git has no {flag}")
    return repository(folder.path, LIBRARY)


def test_answers_are_the_same_under_odd_settings(library):
    library.replace(FINES, "0) *", "1) *").commit("Gebühr")
    library.replace(FINES, "def receipt", "def slip").write({"src/library/größe.py": "def big(): pass"})
    plain = [library.json(*words) for words in QUESTIONS]
    configure(library, ODD_SETTINGS)
    assert [library.json(*words) for words in QUESTIONS] == plain


def test_a_session_merges_under_odd_settings_beside_a_submodule(tmp_path):
    team, part = team_at(tmp_path / "team"), Folder(tmp_path / "part").write({"a": "a"}).commit()
    team.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(part.path), "part")
    origin = remote_of(team.commit())
    configure(team, ODD_SETTINGS)
    ana = writer(team, "ana", "Gebühr")
    os.utime(ana.tree.path / "okf.toml", (1, 1))
    assert close(team, ana, "--merge")["merged"]
    assert "Add Gebühr" in origin.git("log", "-1", "--format=%b", "main")


@pytest.mark.parametrize("flag", ["--object-format=sha256", "--ref-format=reftable"])
def test_each_kind_of_repository_has_diffs_history_and_sessions(tmp_path, flag):
    repo = of_kind(tmp_path / "repo", flag)
    assert close(repo, writer(repo, "ana", "Idea"), "--merge")["merged"]
    repo.replace(FINES, "0) *", "1) *")
    assert repo.json("impact", "--diff")["roots"] == [repo.json("show", LATE_FEE)["id"]]
    assert len(repo.json("history", LATE_FEE)["commits"]) == 1


@pytest.mark.parametrize("flag", ["--quiet", "--ref-format=reftable"])
def test_no_background_sync_runs_in_the_middle_of_a_revert(tmp_path, flag, monkeypatch):
    repo = of_kind(tmp_path / "repo", flag).write({"a.py": "def f(): pass"}).commit()
    repo.okf("sync")
    repo.commit().git("revert", "--no-commit", "HEAD~")
    monkeypatch.chdir(repo.path)
    run_job("sync")
    assert (repo.path / "knowledge/code/a.py.md").exists()


def test_a_sync_in_a_hook_is_not_misled_by_the_callers_way_with_paths(library):
    before = library.markdown()
    hook(library, "pre-commit", shlex.join([*OKF, "sync"]))
    library.git("--literal-pathspecs", "commit", "--allow-empty", "-m", "Nothing")
    assert library.markdown() == before


def test_a_session_run_from_a_hook_leaves_the_hooks_checkout_alone(tmp_path):
    team = team_at(tmp_path / "team")
    origin, ana = remote_of(team), writer(team, "ana", "Idea")
    team.git("worktree", "add", "-q", "-b", "mine", str(tmp_path / "mine"))
    hook(team, "pre-commit", f'[ -n "$IN" ] || IN=1 {shlex.join([*OKF, "session", "close", ana.id])}')
    mine = Folder(tmp_path / "mine").write({"mine.txt": "Mine"}).commit()
    assert mine.git("show", "--name-only", "--format=") == "mine.txt"
    assert "idea.md" in origin.git("ls-tree", "-r", "--name-only", ana.branch)


def test_the_users_hooks_run_in_the_users_locale_and_may_refuse(tmp_path):
    team = team_at(tmp_path / "team")
    hook(team, "pre-commit", 'echo "no, in $LC_ALL" >&2; exit 1')
    refusal = close(team, writer(team, "ana", "Idea"), status=2, env={"LC_ALL": "C.UTF-8"})["error"]
    assert "no, in C.UTF-8" in refusal["message"]


def test_git_asks_for_no_password_where_nobody_is_listening(library, monkeypatch):
    library.git("config", "alias.asks", "!echo $GIT_TERMINAL_PROMPT")
    for on_terminal, expected in ((True, ""), (False, "0")):
        monkeypatch.setattr(os, "isatty", lambda _, answer=on_terminal: answer)
        assert git(library.path, "asks") == expected


def test_a_checkout_that_git_distrusts_is_not_taken_for_an_empty_one(library):
    library.env = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}
    if subprocess.run(["git", "status"], cwd=library.path, env=os.environ | library.env).returncode == 0:
        pytest.skip("this Git cannot be made to distrust a checkout")
    for words in (["history", FINES], ["impact", "--diff"], ["impact", "--diff", "main"], ["sync"]):
        assert "safe.directory" in library.okf(*words, status=2).err
    assert "safe.directory" in library.okf("doctor", status=1).out


def test_the_remote_may_have_any_name(tmp_path):
    team = team_at(tmp_path / "team")
    remote_of(team)
    team.git("remote", "rename", "origin", "work/shared")
    team.git("branch", "line\u2028break")
    team.git("branch", "-m", "main", "mine")
    team.git("push", "-q", "work/shared", "mine:master", "mine:release/1")
    team.git("update-ref", "-d", "refs/remotes/work/shared/main")
    assert default_branch(team.path) == "master"
    team.git("remote", "set-head", "work/shared", "release/1")
    assert default_branch(team.path) == "release/1"


def test_a_revision_is_never_taken_for_a_flag(library):
    assert commit_of(library.path, "--default=HEAD") is None
    assert "no commit" in library.okf("impact", "--diff=--output=written", status=2).err
    assert not list(library.path.glob("written*"))


def test_a_committed_folder_that_passes_for_a_git_folder_runs_no_program(tmp_path):
    files = {"okf.toml": "", "a.py": "x = 1", "knowledge/x.md": note("X"), ".gitattributes": "* filter=x"}
    inner = Folder(tmp_path / "outer" / "inner").write(files).commit()
    for name in ("HEAD", "index", "objects", "refs"):
        (inner.path / ".git" / name).rename(inner.path / name)
    shutil.rmtree(inner.path / ".git")
    config = '[core]\nrepositoryformatversion = 0\nworktree = .\n[filter "x"]\nclean = "touch ran; cat"\n'
    Folder(tmp_path / "outer").write({"inner/config": config}).commit()
    assert "Git is not run" in inner.write({"a.py": "x = 2"}).okf("impact", "--diff", status=2).err
    assert not (inner.path / "ran").exists()


@pytest.mark.parametrize("name", ["git", "rg"])
def test_a_program_in_the_repository_is_not_run(library, name):
    for folder in (library.path, library.path / "knowledge"):
        (folder / name).write_text(f"#!/bin/sh\ntouch {shlex.quote(str(library.path))}/ran\n", "utf-8")
        (folder / name).chmod(0o755)
    path = os.pathsep.join([".", os.environ["PATH"]])
    library.okf("search", "late_fee", "--engine", "rg", env={"PATH": path}, status=None)
    assert not (library.path / "ran").exists()


def test_a_git_whose_answer_is_not_needed_leaves_no_process_or_pipe(library):
    process = start_git(library.path, "cat-file", "--batch")
    number, pipe = process.pid, process.stdout
    del process
    assert pipe.closed
    with pytest.raises(ProcessLookupError):
        os.kill(number, 0)


def test_a_session_makes_no_unsigned_commit_for_a_user_who_signs(tmp_path):
    team = team_at(tmp_path / "team")
    configure(team, {"commit.gpgsign": "true", "gpg.program": "false"})
    ana = writer(team, "ana", "Idea")
    assert "sign" in close(team, ana, status=2)["error"]["message"]
    assert team.git("rev-parse", ana.branch) == team.git("rev-parse", "main")
