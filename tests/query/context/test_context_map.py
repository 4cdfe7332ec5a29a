from tests.folders import FINES, LATE_FEE, note, refs

TASK = "The fee for a late book is one day too high"


def paths(reply):
    return [file["path"] for file in reply["files"]]


def test_plain_words_lead_to_the_file_and_its_symbol(library):
    first = library.json("context", TASK)["files"][0]
    assert (first["path"], first["role"]) == (FINES, "anchor")
    assert first["symbols"][0] == {"name": "late_fee", "line": 6, "last": 8}
    assert "late" in first["why"]


def test_the_task_may_come_from_stdin_or_unquoted(library):
    plain = library.json("context", TASK)
    assert library.json("context", "-", stdin=f"\ufeff{TASK}\r\n") == plain
    assert library.json("context", *TASK.split()) == plain


def test_the_map_names_the_tests_and_the_decisions_that_govern_the_code(library):
    library.write({"knowledge/cap.md": note("Never charge children", links=[("governs", LATE_FEE)])})
    reply = library.json("context", TASK)
    assert refs(reply["knowledge"]) == ["cap"]
    assert reply["knowledge"][0]["why"] == f"governs {LATE_FEE}"
    assert reply["tests"] == [{"path": "tests/test_fines.py", "names": ["test_early_is_free"], "total": 1}]
    assert "Never charge children" in reply["markdown"]
