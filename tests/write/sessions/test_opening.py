import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import okf
from okf.bundle.layout import find_layout
from okf.query.lookup import show
from okf.query.search import search
from okf.query.view import ReadOptions
from okf.read import index
from okf.write.sessions.opening import branch_safe
from okf.write.sessions.overlay import open_session_view
from tests.folders import LATE_FEE, LIBRARY, Folder, note
from tests.write.writers import clone_of, close, open_ids, writer


def test_a_session_starts_from_the_remote_and_leaves_the_checkout_alone(team, origin):
    clone_of(origin, "other").write({"knowledge/theirs.md": note("Theirs")}).commit().git("push", "-q")
    team.write({"knowledge/mine.md": note("Mine")})
    before = team.git("status", "--porcelain"), team.git("rev-parse", "HEAD")
    ana = writer(team, "Ana/Planner 1", "Idea")
    assert ana.branch == f"brain/ana-planner-1/{ana.id}"
    assert {"theirs.md", "features/idea.md"} <= ana.tree.markdown("knowledge").keys() - {"mine.md"}
    assert ana.tree.json("show", "Idea", env={"OKF_ACTOR": "x"})["frontmatter"]["author"] == "Ana/Planner 1"
    assert (team.git("status", "--porcelain"), team.git("rev-parse", "HEAD")) == before
    assert [each["changed"] for each in ana.tree.json("session", "list")["sessions"]] == [1]


@settings(max_examples=30)
@given(st.text("aZ./- @{~é") | st.sampled_from(["a.lock", "..", "human:Ada", "a" * 300]))
def test_any_actor_makes_a_legal_branch(tmp_path_factory, actor):
    Folder(tmp_path_factory.getbasetemp()).git("check-ref-format", f"refs/heads/brain/{branch_safe(actor)}/1")
    assert "/" not in branch_safe(actor)


def test_a_worktree_parses_nothing_that_the_checkout_has_parsed(library):
    assert writer(library, "ana").tree.json("sync")["files"]["parsed"] == 0


def test_a_worktree_indexes_again_only_what_differs_from_the_checkouts_index(team, monkeypatch):
    names = ("same", "indexed-edit", "unindexed-revert")
    team.write({f"knowledge/{name}.md": note("Committed") for name in names}).commit()
    team.write({f"knowledge/{name}.md": note("Local") for name in names[1:]})
    monkeypatch.setattr("okf.bundle.stamps._FINE_TICK", -(10**12))  # files that are new count as settled
    team.okf("search", "local")
    team.git("checkout", "knowledge/unindexed-revert.md")
    ana, read, load = writer(team, "ana"), [], index.load_entry
    monkeypatch.setattr(index, "load_entry", lambda layout, path: read.append(path) or load(layout, path))
    assert ana.tree.json("search", "committed")["total"] == 3
    assert sorted(read) == ["indexed-edit.md", "unindexed-revert.md"]


def test_a_code_layer_that_git_ignores_is_there_to_link_to(tmp_path):
    library = Folder(tmp_path / "library").write(LIBRARY).commit()
    library.okf("init", "--local-code")
    ana = writer(library.commit(), "ana")
    ana.tree.okf("new", "Note", "Fees", "--link", f"governs={LATE_FEE}")
    assert close(library, ana, "--merge")["merged"]


def test_base_names_the_branch_to_start_at_and_to_merge_into(team, origin):
    other = clone_of(origin, "other")
    other.git("switch", "-q", "-c", "release/2")
    other.write({"knowledge/two.md": note("Two")}).commit().git("push", "-q", "origin", "HEAD")
    ana = writer(team, "ana", "Idea", flags=("--base", "release/2"))
    assert "two.md" in ana.tree.markdown("knowledge")
    close(team, ana, "--merge")
    assert "Idea" in origin.git("show", "release/2:knowledge/features/idea.md")
    assert origin.git("rev-parse", "main") == team.git("rev-parse", "main")
    team.okf("session", "open", "--base", "nonsense", status=2)


def test_a_bundle_that_is_not_shared_yet_is_named_as_the_cause(tmp_path, notes):
    repository = Folder(tmp_path / "new").write({"a.py": ""}).commit()
    repository.okf("init")
    assert "main has no knowledge. Commit it" in repository.okf("session", "open", status=2).err
    assert repository.git("branch", "--list", "brain/*") == ""
    assert notes.json("session", "open", status=2)["error"]["code"] == "no-repository"


@pytest.mark.parametrize("is_committed", [False, True])
def test_abort_keeps_unpushed_work_unless_forced(team, origin, is_committed):
    ana = writer(team, "ana", "Precious")
    if is_committed:
        ana.tree.commit()
    team.okf("session", "abort", ana.id, status=3)
    assert open_ids(team) == [ana.id]
    team.okf("session", "abort", ana.id, "--force")
    team.okf("session", "abort", writer(team, "idle").id)
    assert open_ids(team) == [] and team.git("branch", "--list", "brain/*") == ""
    assert len(team.git("worktree", "list").splitlines()) == 1
    team.okf("session", "abort", "../../config", status=2)


@pytest.mark.parametrize("engine", ["index", "scan"])
def test_a_read_lays_the_session_over_what_has_landed_since(team, origin, engine):
    ana, ben = writer(team, "ana", "Idea of Ana"), writer(team, "ben", "Idea of Ben")
    ben.tree.okf("rm", "Shared")
    close(team, ben, "--merge")
    with open_session_view(find_layout(team.path), ana.id, ReadOptions(engine=engine)) as view:
        assert [hit.title for hit in search(view, "idea").results] == ["Idea of Ana", "Idea of Ben"]
        assert search(view, "shared").total == 0
        assert show(view, "Idea of Ben").frontmatter["author"] == "ben"
    assert okf.open(team.path).search("idea").total == 0
