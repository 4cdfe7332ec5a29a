from tests.folders import CLOSE


def test_only_keeps_other_names_out_of_the_lists_that_okf_generates(library):
    only = ("--json", "--only", "src/library/loans.py")
    shown = library.okf("show", CLOSE, *only).out
    assert "days_late" in shown and "fines" not in shown and "late_fee" not in shown
    found = library.okf("search", "late", *only).out
    assert "days_late" in found and "fines.py" not in found
