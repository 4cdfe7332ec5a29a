"""Several repositories in one store."""

import re
from pathlib import Path

import pytest

from tests.folders import FINES, LATE_FEE, LIBRARY, Folder, note, repository

BILL = "from library.fines import late_fee\n\n\ndef invoice():\n    return late_fee(1)\n"
SPEC = note("Invoices", links=[("depends_on", "federation:library:/notes/cap.md")])


@pytest.fixture
def top(tmp_path):
    manifest = '[project]\nname = "library"\nversion = "1"\n'
    library = repository(tmp_path / "library", {**LIBRARY, "pyproject.toml": manifest})
    library.write({"knowledge/notes/cap.md": note("Cap", links=[("governs", LATE_FEE)])}).commit()
    billing = repository(tmp_path / "billing", {"bill.py": BILL})
    billing.write({"knowledge/spec.md": SPEC}).okf("sync")
    billing.commit()
    return Folder(tmp_path).write({"all.toml": '[members]\nlibrary = "library"\nbilling = "billing"\n'})


def push(top, store, *names):
    for name in names:
        Folder(top.path / name).okf("store", "push", "--store", store)


def foreign(folder, store, ref):
    affected = folder.json("impact", ref, "--store", store)["affected"]
    return sorted(card.get("code") or card["id"] for card in affected if card.get("member") == "billing")


@pytest.mark.parametrize("order", [("billing", "library"), ("library", "billing")])
def test_a_store_answers_as_a_workspace_does_whatever_the_order_of_pushes(top, store, order):
    push(top, store, *order)
    assert foreign(top, store, f"library:{LATE_FEE}") == ["bill.py::invoice", "billing:spec"]
    for question in (("links", "library:late_fee"), ("pack", "invoice"), ("pack", "billing:spec")):
        answer, expected = (
            top.json(*question, "--store", store),
            top.json(*question, "--workspace", "all.toml"),
        )
        assert answer["edges"] == expected["edges"]
        assert [card["id"] for card in answer["nodes"]] == [card["id"] for card in expected["nodes"]]


def test_a_checkout_keeps_its_own_ids_and_sees_the_others(top, store):
    push(top, store, "library", "billing")
    library, billing = Folder(top.path / "library"), Folder(top.path / "billing")
    found = library.json("impact", LATE_FEE, "--store", store)["affected"]
    assert [card for card in found if "member" not in card] == library.json("impact", LATE_FEE)["affected"]
    assert foreign(library, store, LATE_FEE) == ["bill.py::invoice", "billing:spec"]
    assert billing.json("links", "late_fee", "--store", store)["root"]["member"] == "library"


def test_suggestions_and_owners_keep_to_one_domain(top, store):
    library = Folder(top.path / "library").write({"CODEOWNERS": "* @desk\n"})
    push(top, store, "library", "billing")
    for typed, meant in (("late_fe", LATE_FEE), ("billing:invoce", "billing:bill.py::invoice")):
        assert library.json("links", typed, "--store", store, status=2)["error"]["candidates"][0] == meant
    owners = library.json("impact", LATE_FEE, "--store", store)["owners"]
    assert owners and owners == library.json("impact", LATE_FEE)["owners"]


def test_a_source_folder_or_a_slip_is_understood_with_no_checkout(top, store):
    Folder(top.path / "library").write({"more.py": "def more(): ...\n"})
    push(top, store, "library", "billing")
    assert top.json("show", "library:src/library", "--store", store)["id"] == "library:code/src/library/index"
    error = top.json("show", "library:late_fe", "--store", store, status=2)["error"]
    assert error["candidates"][0] == f"library:{LATE_FEE}" and "not current" in error["message"]


def test_an_edge_between_domains_follows_a_push_of_either_end(top, store):
    library = Folder(top.path / "library")
    push(top, store, "library", "billing")
    for old, new, callers in (("late_fee", "fee", []), ("fee", "late_fee", ["bill.py::invoice"])):
        library.replace(FINES, f"def {old}", f"def {new}").okf("sync")
        push(top, store, "library")
        assert [ref for ref in foreign(top, store, f"library:{FINES}::{new}") if "::" in ref] == callers
    Folder(top.path / "billing").write({"bill.py": "", "knowledge/spec.md": None}).okf("sync")
    push(top, store, "billing")
    assert foreign(top, store, f"library:{LATE_FEE}") == []


def test_dropping_a_domain_leaves_the_others_and_dropping_all_leaves_nothing(top, store):
    push(top, store, "library", "billing")
    assert top.json("store", "drop", "nothing", "--store", store, status=2)["error"]["candidates"]
    top.okf("store", "drop", "billing", "--store", store)
    library = Folder(top.path / "library")
    found = library.json("impact", LATE_FEE, "--store", store, "--require-fresh")["affected"]
    assert found == library.json("impact", LATE_FEE)["affected"]
    library.okf("store", "drop", "--store", store)
    assert top.json("store", "query", "MATCH (n) RETURN count(n)", "--store", store)["rows"] == [[0]]


def test_the_queries_of_the_manual_find_what_they_say(top, store):
    manual = (Path(__file__).parents[2] / "docs/stores.md").read_text(encoding="utf-8")
    library, billing = Folder(top.path / "library"), Folder(top.path / "billing")
    billing.write({"pyproject.toml": '[project]\nname = "bill"\nversion = "1"\n'}).okf("sync")
    decisions = {
        "knowledge/idle.md": note("Idle", type="DecisionRecord"),
        "knowledge/busy.md": note("Busy", type="DecisionRecord", links=[("governs", LATE_FEE)]),
    }
    library.write({"src/library/pay.py": "from bill import invoice\n\ninvoice()\n", **decisions}).okf("sync")
    push(top, store, "library", "billing")
    unused, cycles, idle = (
        sorted(row[-1] for row in top.json("store", "query", cypher, "--store", store)["rows"])
        for cypher in re.findall(r"```cypher\n(.*?)```", manual, re.DOTALL)
    )
    assert unused == ["src/library/desk.py::print_receipt", "src/library/desk.py::take_back"]
    assert (cycles, idle) == (["billing library", "library billing"], ["library:idle"])
