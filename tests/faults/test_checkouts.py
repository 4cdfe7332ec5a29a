"""Every command group answers in an odd checkout as it does in an ordinary one."""

import os
import sys

import pytest

from tests.faults import tour
from tests.folders import LATE_FEE, Folder, note
from tests.write.writers import close, remote_of, writer

posix = pytest.mark.skipif(sys.platform != "linux", reason="needs a disk that takes any name")
SUBMODULE = "-c", "protocol.file.allow=always", "submodule", "add", "-q"
NAMES = ["a b", "\u00e9", "e\u0301x", "q'\"", "new\nline", "-dash", ":colon", "st*r[x]", "%41#?"]
LATIN_1 = "caf\udce9"


def test_the_tour_itself_meets_no_error(usual):
    assert [name for name, (status, _) in usual.items() if status] == []


def test_a_shallow_detached_checkout_with_crlf(tmp_path, usual):
    repo = tour.published(
        tmp_path / "repo", "--depth=1", "-c", "core.autocrlf=true", "-c", "core.safecrlf=true"
    )
    repo.git("checkout", "-q", "--detach")
    tracked = repo.git("ls-files", "-z", "knowledge", "okf.toml").split("\0")[:-1]
    assert tour.differing(tour.whole_day(repo), usual) == {f"history {LATE_FEE}": ""}  # it says `shallow`
    kept = [(repo.path / name).read_bytes() for name in tracked if (repo.path / name).exists()]
    assert all(data.count(b"\n") == data.count(b"\r\n") > 0 for data in kept)


@posix
def test_a_submodule_under_a_path_that_is_hard_to_quote_and_to_decode(tmp_path, usual):
    remote = remote_of(tour.settled(tmp_path / "first").commit())
    outer = Folder(tmp_path / " ".join(["-", *NAMES, LATIN_1])).commit()
    outer.git(*SUBMODULE, str(remote.path), "repo")
    assert tour.differing(tour.whole_day(Folder(outer.path / "repo")), usual) == {}


@posix
def test_a_checkout_that_holds_a_submodule_and_links_that_lead_nowhere(clone, tmp_path, usual):
    other = Folder(tmp_path / "other").write({"x.py": "def x(): pass\n"}).commit()
    clone.git(*SUBMODULE, str(other.path), "vendor.py")
    for name, target in {"src/up": "..", "knowledge/up": "..", "knowledge/a.md": "a.md", "b.py": "c"}.items():
        os.symlink(target, clone.path / name)
    clone.commit().git("push", "-q")
    differing = tour.differing(tour.whole_day(clone), usual)
    assert not any(differing.values())
    assert {name.split()[0] for name in differing} <= {"init", "sync", "report"}  # they name b.py as skipped


def test_a_repository_with_no_commit(tmp_path, usual):
    repo = tour.settled(tmp_path / "repo")
    repo.git("init", "-q", "-b", "main")
    day = tour.whole_day(repo)
    assert set(tour.differing(day, usual).values()) <= {"", "unknown-revision"}
    assert day["export"] == usual["export"] and day["sync --check, at the end"][0] == 0


@posix
def test_files_with_odd_names(clone):
    for name in [*NAMES, LATIN_1]:
        source = "from library.fines import late_fee\ndef odd(): late_fee(1)\n"
        clone.write(
            {f"{name}/{name}.py": source, f"knowledge/{name}/{name}.md": note("Odd", "[[fines-stop]]")}
        )
    assert [file["reason"] for file in clone.json("sync")["files"]["skipped"]] == ["its name is not UTF-8"]
    failed = [name for name, (status, _) in tour.reads(clone.commit()).items() if status]
    assert failed == ["validate --strict"]
    assert clone.okf("links", LATE_FEE, "--in").out.count("odd  ") == len(NAMES)
    clone.okf("mv", tour.RULE, "decisions/renamed")
    assert sum(b"[[decisions/renamed]]" in data for data in clone.markdown().values()) == len(NAMES)
    clone.okf("sync", "--check")


@posix
def test_a_session_refuses_a_new_name_that_is_not_utf8(clone):
    ana = writer(clone, "ana")
    ana.tree.write({f"knowledge/{LATIN_1}.md": note("Odd")})
    assert "caf?.md is not UTF-8" in close(clone, ana, status=3)["error"]["message"]


def test_a_part_of_a_bundle_is_not_written_to_but_a_session_has_all_of_it(clone):
    clone.git("sparse-checkout", "set", "knowledge/decisions")
    for command in (("sync",), ("new", "Feature", "Idea")):
        assert "git sparse-checkout add knowledge" in clone.okf(*command, status=3).err
    assert close(clone, writer(clone, "ana", "Idea"), "--merge")["merged"]
    clone.git("pull", "-q")
    assert not (clone.path / "knowledge/notes").exists()
    clone.git("sparse-checkout", "add", "knowledge")
    clone.okf("sync", "--check")
