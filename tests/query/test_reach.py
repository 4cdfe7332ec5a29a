import pytest

from tests.folders import CLOSE, FINES, LATE_FEE, RECEIPT, note, refs, repository

TAKE_BACK = "src/library/desk.py::take_back"
EARLY = "tests/test_fines.py::test_early_is_free"


def affected(folder, *arguments):
    hits = folder.json("impact", *arguments)["affected"]
    return dict(zip(refs(hits), hits, strict=True))


def decision(title, *links):
    return note(title, type="DecisionRecord", links=links)


def test_a_function_affects_its_callers_and_nothing_else_of_its_file(library):
    hits = affected(library, LATE_FEE)
    assert {ref: (hit["depth"], hit["group"]) for ref, hit in hits.items()} == {
        CLOSE: (1, "code"),
        EARLY: (1, "test"),
        TAKE_BACK: (2, "code"),
    }


def test_top_level_code_in_the_same_file_does_not_bring_in_its_importers(library):
    library.write({FINES: library.read(FINES) + "\nprint(late_fee(1))\n"}).okf("sync")
    assert set(affected(library, LATE_FEE)) == {FINES, CLOSE, EARLY, TAKE_BACK}


def test_a_file_stands_for_its_symbols_and_affects_its_importers(library):
    hits = affected(library, FINES)
    assert {"src/library/desk.py", "src/library/desk.py::print_receipt", CLOSE} <= set(hits)
    assert FINES not in affected(library, "src/library/loans.py")
    assert EARLY in affected(library, "src/library")


def test_knowledge_around_affected_code_is_reached_but_leads_to_no_other_code(library):
    library.write(
        {
            "knowledge/both.md": decision("Both", ("governs", LATE_FEE), ("governs", RECEIPT)),
            "knowledge/class.md": decision("Class", ("governs", "src/library/loans.py::Loan")),
            "knowledge/folder.md": decision("Folder", ("governs", "src/library")),
            "knowledge/later.md": decision("Later", ("depends_on", "/both.md")),
            "knowledge/aside.md": decision("Aside", ("related_to", LATE_FEE)),
        }
    )
    hits = affected(library, LATE_FEE, "--depth", "9")
    assert set(hits) == {CLOSE, EARLY, TAKE_BACK, "both", "class", "folder", "later"}


def test_a_decision_affects_what_it_governs_and_its_callers_but_not_what_it_cites(library):
    library.write(
        {
            "knowledge/rule.md": decision("Rule", ("governs", "src/library/loans.py"), ("uses", "/cited.md")),
            "knowledge/wide.md": decision("Wide", ("governs", "src")),
            "knowledge/cited.md": note("Cited"),
        }
    )
    hits = affected(library, "rule")
    assert {"src/library/loans.py", TAKE_BACK} <= set(hits)
    assert not {"cited", LATE_FEE} & set(hits)
    hits = affected(library, "wide")
    assert hits["code/src/index"]["group"] == "code"
    assert EARLY in hits


def test_data_flows_forward_and_unverified_concepts_are_more_critical(notes):
    notes.write(
        {
            "raw.md": note("Raw", type="Table", links=[("feeds", "/clean.md")]),
            "clean.md": note("Clean", type="Table", links=[("feeds", "/gold.md")]),
            "gold.md": note("Gold", type="Table", verified=True),
            "report.md": note("Report", type="Metric", links=[("reads_from", "/clean.md")]),
        }
    )
    assert [(ref, hit["criticality"], hit["group"]) for ref, hit in affected(notes, "clean").items()] == [
        ("report", "high", "system"),
        ("gold", "medium", "system"),
    ]


@pytest.mark.parametrize("name", ["find", "initialize"])  # a constructor in Ruby only
def test_an_override_affects_calls_through_its_base_but_not_its_siblings(tmp_path, name):
    source = """
        class Shelf:
            def find(self): ...
        class Stack(Shelf):
            def find(self): ...
        class Vault(Shelf):
            def find(self):
                super().find()
        def fetch(shelf: Shelf):
            shelf.find()
    """
    made = repository(tmp_path, {"m.py": source.replace("find", name)})
    assert set(affected(made, f"Stack.{name}")) == {"m.py::fetch"}


def test_what_is_cut_is_counted(library):
    reply = library.json("impact", FINES, "--depth", "1", "--limit", "1")
    assert reply["beyond_depth"]
    assert len(reply["affected"]) == 2 < reply["total"]
    assert not library.json("impact", LATE_FEE, "--depth", "2")["beyond_depth"]


def test_an_edge_concept_points_the_reader_to_its_ends(notes):
    edge = note("E", type="Edge", rel="uses", **{"from": "/a.md", "to": "/b.md"})
    notes.write({"a.md": note("A"), "b.md": note("B"), "e.md": edge})
    assert "one of its ends" in notes.okf("impact", "e").out
    assert "`/a.md` `uses` `/b.md`" in notes.okf("pack", "e").out
