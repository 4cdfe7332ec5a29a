import pytest

from tests.folders import CLOSE, FINES, LATE_FEE, note, refs


@pytest.mark.parametrize(
    ("ref", "meant"),
    [
        ("code/src/library/fines-py/late_fee", LATE_FEE),
        ("knowledge/code/src/library/fines-py/late_fee.md", LATE_FEE),
        (f"./{LATE_FEE}", LATE_FEE),
        ("fines.py::late_fee", LATE_FEE),
        (f"{FINES}:7", LATE_FEE),
        (f"{FINES}:2", FINES),
        ("src\\library\\fines.py", FINES),
        ("library.fines", FINES),
        ("src/library/loans.py::Loan::close", CLOSE),
        ("library.loans.Loan.close", CLOSE),
        ("close", CLOSE),
        ("src/library", "code/src/library/index"),
        ("Fines stay small", "trace/fines/small"),
        ("REQ-7", "trace/fines/small"),
        ("fines/REQ-7", "trace/fines/small"),
    ],
)
def test_each_kind_of_reference_names_its_concept(library, ref, meant):
    library.write({"knowledge/trace/fines/small.md": note("Fines stay small", requirement_id="REQ-7")})
    assert refs([library.json("show", ref)]) == [meant]


def test_an_absolute_path_is_a_reference(library):
    assert library.json("show", library.path / FINES)["code"] == FINES


def test_an_ambiguous_reference_lists_what_to_type(library):
    library.write({"other.py": "def late_fee(): pass\n"}).okf("sync")
    assert library.json("show", "late_fee", status=2)["error"]["candidates"] == [
        "other.py::late_fee",
        LATE_FEE,
    ]


@pytest.mark.parametrize("ref", ["late_fees", "Late_Fee", "wrong.late_fee", "src/gone.py::late_fee"])
def test_a_near_miss_is_suggested_but_never_answered(library, ref):
    assert library.json("pack", ref, status=2)["error"]["candidates"][0] == LATE_FEE


def test_a_reference_to_an_unreadable_file_gives_the_cause(notes):
    assert (
        "a.md cannot be read: line"
        in notes.write({"a.md": b"---\ntype: Note\n"}).okf("show", "a", status=2).err
    )


def test_a_line_past_the_end_is_refused(library):
    assert "has 13 lines" in library.okf("show", f"{FINES}:99", status=2).err


def test_a_captured_tool_yields_its_name_to_the_function_that_it_was_captured_from(library):
    source = "from langchain_core.tools import tool\n@tool\ndef refund(order):\n    'Pay it back.'\n"
    library.write({"desk.py": source}).okf("sync")
    library.okf("capture", "agents")
    assert library.json("search", "refund", "--type", "Tool")["total"] == 1
    assert library.json("show", "refund")["code"] == "desk.py::refund"
    library.okf("new", "Note", "refund", "--link", "depends_on=refund")
    assert library.json("show", "refund", status=2)["error"]["code"] == "ambiguous-reference"
