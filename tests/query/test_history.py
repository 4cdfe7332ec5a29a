import pytest

from okf.code.co_changes import PER_FILE
from okf.code.history import BULK
from tests.folders import FINES, LATE_FEE, RECEIPT, Folder, note, refs, repository


@pytest.fixture
def repo(tmp_path):
    return repository(tmp_path / "repo", {f"{name}.py": f"def {name}(): ...\n" * 9 for name in "abc"})


def edit(repo, *paths, times=1):
    for _ in range(times):
        for path in paths:
            with open(repo.path / path, "a") as file:
                file.write("# more\n")
        repo.commit()
    return repo


def sync_history(repo):
    return repo.json("sync", "--history")


def pairs(repo):
    sync_history(repo)
    return {(a, b): edge["commits"] for (a, rel, b), edge in repo.edges().items() if rel == "co_changes"}


def subjects(repo, ref, *flags):
    return [commit["subject"] for commit in repo.json("history", ref, *flags)["commits"]]


def test_a_symbol_has_only_the_commits_to_its_lines_even_under_uncommitted_edits(library):
    library.replace(FINES, "max(days, 0)", "max(0, days)").commit("Reorder")
    library.replace(FINES, ".2f", ".3f").commit("Show a tenth\n\nof a cent")
    library.replace(FINES, "DAILY_CENTS = 20", "\n" * 7 + "DAILY_CENTS = 20\ndef new(): ...").okf("sync")
    assert subjects(library, LATE_FEE) == ["Reorder", "Work"]
    assert subjects(library, RECEIPT) == ["Show a tenth", "Work"]
    assert subjects(library, "new") == []
    assert subjects(library, "src/library") == subjects(library, FINES) == ["Show a tenth", "Reorder", "Work"]
    assert library.json("history", FINES, "--limit", "2")["more"]


def test_a_concept_has_the_commits_to_its_file(library):
    assert subjects(library.write({"knowledge/cap.md": note("Cap")}).commit("Decide"), "cap") == ["Decide"]


def test_a_pair_needs_three_commits_that_are_not_sweeps(repo):
    edit(repo, "a.py", "b.py")
    edit(repo, "a.py", "c.py", *(f"{n}.txt" for n in range(BULK)), times=3)
    assert pairs(repo) == {}
    assert pairs(edit(repo, "a.py", "b.py")) == {("a.py", "b.py"): 3}
    repo.okf("validate", "--strict")
    assert repo.json("impact", "--diff")["roots"] == []
    assert not sync_history(repo.commit())["paths"]


def test_history_follows_a_rename_and_does_not_credit_the_file_that_took_the_name(repo):
    edit(repo, "a.py", "b.py", times=3).git("mv", "b.py", "moved.py")
    repo.commit("Move").write({"b.py": "x = 1\n"}).commit()
    assert pairs(repo) == {("a.py", "moved.py"): 4}
    reply = repo.json("history", "moved.py")
    assert len(reply["commits"]) == 5
    assert reply["co_changes"] == [{"path": "a.py", "with": "moved.py", "commits": 4}]


def test_a_file_keeps_only_a_few_pairs(repo):
    found = pairs(edit(repo, *(f"m{n}.py" for n in range(PER_FILE + 3)), times=3))
    assert sum("m0.py" in pair for pair in found) == PER_FILE


def test_impact_lists_pairs_apart_from_either_end(repo):
    pairs(edit(repo, "a.py", "b.py", times=2))
    for here, there in (("a.py", "b.py"), ("b.py", "a.py")):
        reply = repo.json("impact", f"{here}::{here[0]}")
        assert refs(reply["affected"]) == []
        assert reply["co_changes"] == [{"path": there, "with": here, "commits": 3}]
    assert "b.py  3 commits with a.py" in repo.okf("impact", "a.py").out


def test_plain_sync_leaves_pairs_alone_and_history_drops_those_of_a_deleted_file(repo):
    pairs(edit(repo, "a.py", "b.py", times=2))
    before = repo.markdown("knowledge/co-changes")
    repo.write({"b.py": None}).okf("sync")
    assert repo.markdown("knowledge/co-changes") == before != {}
    repo.okf("validate", "--strict")
    assert pairs(repo) == {} == repo.markdown("knowledge/co-changes")


def test_a_shallow_clone_keeps_its_pairs_and_says_why(repo, tmp_path):
    pairs(edit(repo, "a.py", "b.py", times=2))
    repo.commit().git("clone", "-q", "--depth=1", repo.path.as_uri(), tmp_path / "shallow")
    clone = Folder(tmp_path / "shallow")
    report = sync_history(clone)
    assert not report["paths"] and "shallow" in report["files"]["skipped"][0]["reason"]
    assert clone.json("history", "a.py")["shallow"]
