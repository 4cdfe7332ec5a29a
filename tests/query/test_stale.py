import subprocess
import sys

import pytest

from tests.folders import CLOSE, FINES, LATE_FEE, RECEIPT, Folder, note

RULE = "decisions/fines"
BODY = "return max(days, 0) * DAILY_CENTS"


@pytest.fixture
def decided(library):
    library.okf("new", "DecisionRecord", "Fines", "--link", f"governs={LATE_FEE}")
    return library.commit()


def stale(folder, *flags):
    reply = folder.json("stale", *flags, status=None)
    return [(entry["id"], entry["reason"]) for entry in reply["stale"]]


def is_marked(folder, concept=RULE, *flags):
    return folder.json("show", concept, *flags).get("stale", False)


def test_a_change_marks_the_decision_everywhere_until_it_is_verified(decided):
    decided.okf("verify", RULE)
    assert not is_marked(decided)
    decided.replace(FINES, "max(days, 0)", "max(days, 1)")
    assert stale(decided) == [(RULE, "changed")]
    assert all(is_marked(decided, RULE, "--engine", engine) for engine in ("index", "scan"))
    assert decided.json("search", "Fines", "--type", "DecisionRecord")["results"][0]["stale"]
    hit = next(hit for hit in decided.json("impact", LATE_FEE)["affected"] if hit["id"] == RULE)
    assert (hit["stale"], hit["criticality"]) == (True, "critical")
    assert f"okf verify {RULE}" in decided.okf("stale", status=1).out
    decided.okf("verify", RULE)
    assert stale(decided) == [] and not is_marked(decided)


def test_a_remembered_verdict_follows_a_constant_in_another_file(library):
    library.write({"src/library/rates.py": "DAILY_CENTS = 20\n"})
    library.replace(FINES, "DAILY_CENTS = 20", "from .rates import DAILY_CENTS").okf("sync")
    library.okf("new", "DecisionRecord", "Fines", "--link", f"governs={LATE_FEE}")
    assert not is_marked(library.commit())
    assert is_marked(library.replace("src/library/rates.py", "20", "25"))
    assert not is_marked(library.replace("src/library/rates.py", "25", "20"))


def test_a_warm_read_parses_nothing(decided):
    assert not is_marked(decided)
    probe = "from okf.cli.dispatch import run; import sys; run(['show', sys.argv[1]]); print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", probe, RULE], cwd=decided.path, capture_output=True, text=True
    )
    loaded = done.stdout.splitlines()[-1].split()
    assert "okf.code.verdicts" in loaded
    assert not [name for name in loaded if name.startswith(("tree_sitter", "okf.code.wording"))]


def test_a_damaged_cache_of_verdicts_fails_no_read(decided):
    decided.replace(FINES, BODY, "return 0").write({"knowledge/.okf-cache/anchors.sqlite": b"junk" * 999})
    assert is_marked(decided) and is_marked(decided)


@pytest.mark.parametrize("synced", [False, True])
def test_every_form_of_link_notices_that_its_code_is_gone(library, synced):
    concept = "/" + library.file_of(RECEIPT).removeprefix("knowledge/")
    library.write(
        {
            "knowledge/by-path.md": note("A", links=[("documents", concept)]),
            "knowledge/by-code.md": note("B", links=[("documents", RECEIPT)]),
            "knowledge/by-body.md": note("C", f"See [it]({concept[1:]})."),
            "knowledge/by-edge.md": note("D"),
            "knowledge/withdrawn.md": note("E", links=[("documents", concept)], status="superseded"),
        }
    )
    edge = library.json("link", "by-edge", "documents", RECEIPT)["concept"]
    library.replace(FINES, "def receipt(cents)", "def slip(cents, till)")
    if synced:
        library.okf("sync")
    gone = ["by-body", "by-code", "by-edge", "by-path"]
    assert stale(library) == [(concept, "gone") for concept in gone]
    assert all(is_marked(library, concept) for concept in (*gone, edge))
    assert not is_marked(library, "withdrawn")


def test_a_link_typed_by_hand_is_counted_until_it_is_verified(library):
    library.write({"knowledge/typed.md": note("Typed", links=[("documents", LATE_FEE)])})
    library.replace(FINES, BODY, "return 0")
    reply = library.json("stale")
    assert (reply["anchored"], reply["unanchored"], reply["unanchored_in"]) == (0, 1, ["typed"])
    library.okf("verify", "typed")
    assert library.json("stale")["unanchored"] == 0
    assert stale(library.replace(FINES, "return 0", "return 1")) == [("typed", "changed")]


def test_the_anchor_of_a_later_version_is_not_taken_for_a_change(decided):
    decided.replace(f"knowledge/{RULE}.md", "v1:", "v2:")
    assert decided.json("stale")["unanchored"] == 1


def test_an_edge_is_cleared_by_verifying_either_it_or_its_knowledge(library):
    library.write({"knowledge/a.md": note("A")})
    edge = library.json("link", "a", "documents", LATE_FEE)["concept"]
    for ref, old, new in ((edge, BODY, "return 0"), ("a", "return 0", "return 1")):
        assert stale(library.replace(FINES, old, new)) == [("a", "changed")]
        library.okf("verify", ref)
        assert stale(library) == []


def test_a_twin_that_was_there_before_is_no_move(library):
    library.write({"src/library/twins.py": "def one():\n    return 1\n\ndef other():\n    return 1\n"}).okf(
        "sync"
    )
    library.okf("new", "DecisionRecord", "One", "--link", "governs=src/library/twins.py::one")
    library.commit().replace("src/library/twins.py", "def one():\n    return 1\n", "")
    assert stale(library) == [("decisions/one", "gone")]
    assert stale(library.commit().commit()) == [("decisions/one", "gone")]


def test_two_new_copies_are_named_and_neither_is_followed(decided):
    copies = {f"src/library/{name}.py": decided.read(FINES) for name in "ab"}
    (entry,) = decided.write({**copies, FINES: None}).json("stale", "--fix", status=1)["stale"]
    assert (entry["reason"], entry["candidates"]) == ("gone", [f"{path}::late_fee" for path in copies])


def test_a_shallow_clone_without_a_code_layer_sees_changes_and_moves(decided, tmp_path):
    decided.okf("new", "DecisionRecord", "Closing", "--link", f"governs={CLOSE}")
    decided.commit().git("mv", FINES, "src/library/fees.py")
    decided.replace("src/library/fees.py", "late_fee", "overdue").replace(
        "src/library/loans.py", "return late", "return -late"
    )
    decided.git("rm", "-rq", "knowledge/code")
    decided.commit().git("clone", "-q", "--depth", "1", decided.path.as_uri(), str(tmp_path / "clone"))
    found = Folder(tmp_path / "clone").json("stale", status=1)["stale"]
    assert [(entry["reason"], entry.get("moved_to")) for entry in found] == [
        ("changed", None),
        ("moved", "src/library/fees.py::overdue"),
    ]


def test_a_file_that_a_sparse_checkout_leaves_out_is_not_gone(decided):
    decided.git("sparse-checkout", "set", "knowledge")
    assert not (decided.path / FINES).exists() and stale(decided) == []


def test_old_debt_fails_no_branch(decided):
    decided.okf("new", "DecisionRecord", "Receipts", "--link", f"governs={RECEIPT}")
    decided.write({"knowledge/old.md": note("Old", stale_after="2020-01-01")})
    decided.replace(FINES, "DAILY_CENTS = 20", "DAILY_CENTS = 30").commit().git("switch", "-qc", "work")
    decided.replace(FINES, BODY, "return DAILY_CENTS").okf("mv", RULE, "rules/")
    assert stale(decided, "--base", "main") == []
    decided.replace(FINES, "/ 100", "/ 10").write({"knowledge/new.md": note("New", stale_after="2020-01-01")})
    assert stale(decided.commit(), "--base", "main") == [
        ("decisions/receipts", "changed"),
        ("new", "expired"),
    ]
    assert len(stale(decided)) == 4


def test_a_branch_answers_for_an_import_that_it_turns_and_for_its_own_anchors(library):
    library.write({"src/library/low.py": "DAILY_CENTS = 20\n", "src/library/high.py": "DAILY_CENTS = 99\n"})
    library.replace(FINES, "DAILY_CENTS = 20", "from .low import DAILY_CENTS").okf("sync")
    library.okf("new", "DecisionRecord", "Fines", "--link", f"governs={LATE_FEE}")
    library.commit().git("switch", "-qc", "work")
    assert stale(library.replace(FINES, ".low", ".high"), "--base", "main") == [(RULE, "changed")]
    library.okf("verify", RULE)
    assert stale(library.replace(FINES, BODY, "return 0"), "--base", "main") == [(RULE, "changed")]


def test_an_unknown_base_is_bad_usage(decided):
    assert decided.json("stale", "--base", "nowhere", status=2)["error"]["code"] == "unknown-revision"


def test_a_symbol_that_a_syntax_error_hides_is_not_said_to_be_removed(library):
    library.okf("new", "DecisionRecord", "Fines", "--link", f"governs={LATE_FEE}")
    library.commit().replace(FINES, "def late_fee(days):", "def late_fee(days:")
    assert library.json("stale", status=1)["stale"][0]["problem"].startswith("syntax error")
    for said in (library.okf("stale", status=1).out, library.okf("review").out):
        assert "not read whole: syntax error" in said and "remove the link" not in said
