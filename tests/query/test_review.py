import pytest

from tests.folders import CLOSE, FINES, LATE_FEE, RECEIPT, refs


@pytest.fixture
def branch(library):
    library.okf("new", "DecisionRecord", "Fines <b>|</b>", "--link", f"governs={LATE_FEE}")
    library.okf("new", "DecisionRecord", "Closing", "--link", f"governs={CLOSE}")
    library.okf("new", "DecisionRecord", "Receipts", "--link", f"governs={RECEIPT}")
    library.write({"CODEOWNERS": "src/ @desk\n"}).commit().git("switch", "-qc", "work")
    return library


def test_a_review_says_what_is_stale_first_and_how_to_reproduce_it(branch):
    reply = branch.replace(FINES, "max(days, 0)", "days").commit().json("review")
    assert refs(reply["changed"]) == [LATE_FEE]
    assert [(card["title"], card["over"]) for card in reply["governing"]] == [("Fines <b>|</b>", [LATE_FEE])]
    assert {CLOSE, "decisions/closing"} <= set(refs(reply["affected"]))
    assert refs(reply["tests"]) == ["tests/test_fines.py::test_early_is_free"]
    text = reply["markdown"]
    order = [
        "1 stale",
        "Stale knowledge",
        "Governed by",
        "Changed",
        "Also affected",
        "Tests to run",
        "`@desk`",
    ]
    assert sorted(order, key=text.index) == order
    assert "okf review --base main" in text and "<b>" not in text and "Receipts" not in text


def test_a_decision_that_the_branch_verified_still_governs(branch):
    branch.replace(FINES, "/ 100", "/ 10").okf("verify", "Receipts")
    reply = branch.json("review", "--base", "main")
    assert reply["stale"] == [] and refs(reply["governing"]) == ["decisions/receipts"]
    assert "nothing stale" in reply["markdown"]


def test_a_deleted_symbol_names_its_decision_and_the_callers_left_behind(branch):
    branch.replace(FINES, "def receipt(cents)", "def slip(cents, till)").okf("sync")
    reply = branch.commit().json("review")
    assert [entry["reason"] for entry in reply["stale"]] == ["gone"]
    assert refs(reply["governing"]) == ["decisions/receipts"]
    assert "is still used by `src/library/desk.py::print_receipt`" in reply["markdown"]


def test_a_large_change_still_fits_one_screen(branch):
    source = "".join(f"def f{n}():\n    return {n}\n" for n in range(9))
    reply = branch.write({f"src/m{n}.py": source for n in range(40)}).json("review")
    assert len(reply["changed"]) == 400 and len(reply["markdown"].splitlines()) < 25
    assert "and 35 more" in reply["markdown"]


def test_a_branch_without_changes_says_so(branch):
    assert "nothing has changed since `main`" in branch.okf("review").out
