import shutil

import pytest

from tests.folders import CLOSE, FINES, LATE_FEE, LIBRARY, RECEIPT, Folder, note, refs, repository

DESK = "src/library/desk.py"
LOANS = "src/library/loans.py"
EARLY = "tests/test_fines.py::test_early_is_free"


@pytest.fixture(params=["unsynced", "synced", "no layer"])
def diff(request, library):
    """The impact of the library's diff, with its code layer in each state."""

    def run(*arguments):
        if request.param == "synced":
            library.okf("sync")
        elif request.param == "no layer":
            shutil.rmtree(library.path / "knowledge/code")
        return library.json("impact", "--diff", *arguments)

    return run


def changes(reply):
    return {change.get("code") or change["id"]: change["change"] for change in reply["diff"]["changes"]}


def change(reply, ref):
    return next(one for one in reply["diff"]["changes"] if ref in (one.get("code"), one["id"]))


def without_late_fee(library):
    text = library.read(FINES)
    return library.write({FINES: text[: text.index("def late_fee")] + text[text.index("def receipt") :]})


def test_an_empty_diff_is_an_empty_answer(library):
    reply = library.json("impact", "--diff")
    assert (reply["roots"], reply["affected"], reply["diff"]["changes"]) == ([], [], [])
    assert library.okf("impact", "--diff").out.startswith("No symbol or concept has changed")


def test_an_edited_body_is_the_only_root(library, diff):
    library.replace(FINES, "cents / 100", "cents / 100.0")
    reply = diff()
    assert changes(reply) == {RECEIPT: "changed"}
    assert set(refs(reply["affected"])) == {f"{DESK}::print_receipt", "tests/test_fines.py::test_receipt"}


def test_new_code_is_a_root_and_new_callers_are_affected(library, diff):
    library.write({"extra.py": "from library.fines import receipt\n\ndef show():\n    receipt(1)\n"}).commit()
    library.replace(FINES, "cents / 100", "cents / 100.0").git("add", FINES)
    library.write({"untracked.py": "def fresh():\n    pass\n", "README.md": "Hello\n"})
    reply = diff()
    assert changes(reply) == {RECEIPT: "changed", "untracked.py": "added", "untracked.py::fresh": "added"}
    assert "extra.py::show" in refs(reply["affected"])
    assert reply["diff"]["other_files"] == ["README.md"]


def test_a_deletion_names_its_callers_and_the_knowledge_about_it(library, diff):
    target = library.file_of(LATE_FEE).removeprefix("knowledge")
    library.write({"knowledge/cap.md": note("Cap", links=[("governs", target)])}).commit()
    without_late_fee(library)
    reply = diff()
    assert changes(reply) == {LATE_FEE: "deleted"}
    assert change(reply, LATE_FEE)["left_behind"] == [CLOSE, EARLY]
    assert set(refs(reply["affected"])) == {"cap", CLOSE, EARLY, f"{DESK}::take_back"}


def test_a_rename_leaves_behind_only_the_callers_that_were_not_updated(library, diff):
    library.replace(FINES, "late_fee", "overdue_fee").replace(LOANS, "late_fee", "overdue_fee")
    reply = diff()
    renamed = change(reply, f"{FINES}::overdue_fee")
    assert (renamed["change"], renamed["was"], renamed["left_behind"]) == ("renamed", LATE_FEE, [EARLY])
    assert {EARLY, f"{DESK}::take_back"} <= set(refs(reply["affected"]))


@pytest.mark.parametrize("staged", [False, True])
def test_a_moved_file_takes_its_symbols_along(library, staged):
    library.write({"src/library/fees.py": library.read(FINES), FINES: None}).replace(LOANS, ".fines", ".fees")
    if staged:
        library.git("add", "-A")
    reply = library.json("impact", "--diff")
    assert change(reply, "src/library/fees.py")["was"] == FINES
    assert change(reply, "src/library/fees.py")["left_behind"] == [DESK, "tests/test_fines.py"]
    assert change(reply, "src/library/fees.py::late_fee")["left_behind"] == [EARLY]
    assert "deleted" not in changes(reply).values()


def test_a_renamed_class_takes_its_methods_along(library):
    reply = library.replace(LOANS, "class Loan", "class Lending").json("impact", "--diff")
    assert change(reply, f"{LOANS}::Lending.close")["was"] == CLOSE
    assert set(changes(reply).values()) == {"renamed"}


def test_a_branch_is_compared_with_where_it_left_its_base(library, diff):
    library.git("switch", "-qc", "other")
    library.replace(FINES, "cents / 100", "cents / 100.0").commit()
    library.git("switch", "-qc", "drop", "main")
    without_late_fee(library).commit()
    reply = diff("other")
    assert changes(reply) == {LATE_FEE: "deleted"}
    assert CLOSE in refs(reply["affected"])


def test_blank_lines_comments_and_line_ends_change_nothing(library):
    library.replace(FINES, "def receipt", "\n# The till.\ndef receipt").replace(LOANS, "\n", "\r\n")
    assert changes(library.json("impact", "--diff")) == {}


def test_an_import_affects_only_the_symbols_that_it_rebinds(library, diff):
    library.replace(FINES, "DAILY_CENTS = 20", "import os\nDAILY_CENTS = 20")
    library.replace(DESK, "from library.loans import Loan", "from elsewhere import Loan")
    reply = diff()
    assert changes(reply) == {FINES: "changed", DESK: "changed"}
    assert refs(reply["affected"]) == [f"{DESK}::take_back"]


def test_a_top_level_statement_affects_importers_but_not_the_symbols_of_its_file(library):
    library.replace(LOANS, "class Loan", "print(1)\nclass Loan")
    assert refs(library.json("impact", "--diff")["affected"]) == [DESK]


def test_a_changed_variable_affects_the_symbols_of_its_file_that_spell_it(tmp_path):
    source = "rate = 5\ntable = {\n    'a': 1,\n}\ndef f(): return rate\ndef g(): return table\n"
    repo = repository(tmp_path, {"a.py": source}).replace("a.py", "'a': 1", "'a': 2")
    [hit] = repo.json("impact", "--diff")["affected"]
    assert (hit["code"], hit["basis"]) == ("a.py::g", "inferred")


def test_a_deleted_file_affects_its_importers(library, diff):
    library.write({"plain.py": "import library.desk\n"}).commit().write({DESK: None})
    reply = diff()
    assert refs(reply["affected"]) == change(reply, DESK)["left_behind"] == ["plain.py"]


def test_dropping_a_re_export_affects_those_who_came_by_it(tmp_path):
    files = {"p/__init__.py": "from .a import f\n", "p/a.py": "def f(): ...\n"}
    repo = repository(tmp_path, {**files, "use.py": "import p\ndef g(): p.f()\ndef h(): ...\n"})
    assert refs(repo.write({"p/__init__.py": ""}).json("impact", "--diff")["affected"]) == ["use.py::g"]


def test_an_edited_method_leaves_its_class_and_siblings_alone(library):
    library.replace(LOANS, "self.days_late())", "self.days_late() + 1)")
    assert changes(library.json("impact", "--diff")) == {CLOSE: "changed"}


def test_a_doc_comment_above_a_function_belongs_to_it(tmp_path):
    source = "package a\n\n// F is one.\nfunc F() int { return 1 }\n\nfunc G() int { return 2 }\n"
    repo = repository(tmp_path, {"go.mod": "module m\n", "a.go": source}).replace("a.go", "one", "small")
    assert changes(repo.json("impact", "--diff")) == {"a.go::F": "changed"}


def test_changed_and_deleted_concepts_are_roots(library):
    rule = note("Rule", links=[("governs", RECEIPT)])
    guide = note("Guide", links=[("depends_on", "/old.md")])
    library.write({"knowledge/rule.md": rule, "knowledge/old.md": note("Old"), "knowledge/guide.md": guide})
    library.commit().write({"knowledge/rule.md": rule + b"More.\n", "knowledge/old.md": None})
    reply = library.json("impact", "--diff")
    assert changes(reply) == {"rule": "changed", "old": "deleted"}
    assert {RECEIPT, "guide"} <= set(refs(reply["affected"]))


def test_only_confines_the_changes(library):
    reply = without_late_fee(library).json("impact", "--diff", "--only", "src/**")
    assert change(reply, LATE_FEE)["left_behind"] == [CLOSE]
    assert "tests/" not in str(reply)


def test_before_the_first_commit_everything_is_added(tmp_path):
    repo = Folder(tmp_path).write(LIBRARY)
    repo.git("init", "-q")
    repo.okf("init")
    assert set(changes(repo.json("impact", "--diff")).values()) == {"added"}


def test_bad_requests_are_explained(library, notes):
    assert library.json("impact", "--diff", "nowhere", status=2)["error"]["code"] == "unknown-revision"
    assert library.json("impact", status=2)["error"]["code"] == "usage"
    assert library.json("impact", LATE_FEE, "--diff", status=2)["error"]["code"] == "usage"
    assert notes.json("impact", "--diff", status=2)["error"]["code"] == "no-repository"
