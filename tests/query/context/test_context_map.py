import re

import pytest

from okf.query.context.task import MAX_TASK_CHARACTERS
from tests.folders import FINES, LATE_FEE, Folder, note, refs, repository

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


def test_a_decision_on_the_file_or_its_folder_governs_the_symbol_too(library):
    library.write(
        {
            "knowledge/file.md": note("Whole cents only", links=[("governs", FINES)]),
            "knowledge/folder.md": note("No network", links=[("governs", "/code/src/library/index.md")]),
            "knowledge/old.md": note("Shillings", links=[("governs", LATE_FEE)], status="superseded"),
            "knowledge/other.md": note("Opening hours"),
        }
    )
    assert refs(library.json("context", TASK)["knowledge"]) == ["file", "folder", "old"]


def test_a_concept_that_matches_leads_to_code_that_shares_no_word_with_the_task(library):
    amnesty = note("Holiday amnesty", "Nothing accrues over the holidays.", links=[("governs", LATE_FEE)])
    reply = library.write({"knowledge/amnesty.md": amnesty}).json("context", "extend the holiday amnesty")
    assert (reply["match"], refs(reply["knowledge"]), paths(reply)) == ("good", ["amnesty"], [FINES])
    assert reply["files"][0]["via"]["rel"] == "governs"


def test_a_bundle_without_code_answers_with_its_concepts(notes):
    notes.write({"jwt.md": note("Use JWT", "Tokens expire after an hour."), "db.md": note("Use Postgres")})
    reply = notes.json("context", "when do tokens expire?")
    assert (refs(reply["knowledge"]), reply["files"]) == (["jwt"], [])


def test_an_empty_bundle_matches_nothing(notes):
    assert notes.json("context", TASK)["match"] == "none"


def test_when_nothing_matches_it_says_so(library):
    reply = library.json("context", "Kubernetes ingress certificate rotation")
    assert (reply["match"], reply["files"], reply["tests"]) == ("none", [], [])
    assert reply["markdown"].startswith("Nothing matches the task.")


def test_a_chance_word_gives_few_files_that_are_called_guesses(library):
    reply = library.json("context", "Kubernetes ingress certificate rotation takes days")
    assert reply["match"] == "weak"
    assert 0 < len(reply["files"]) <= 3
    assert "only guesses" in reply["markdown"]


def test_one_word_in_a_comment_is_only_a_guess_but_in_a_name_it_is_a_match(library):
    assert library.json("context", "thanks for the hands")["match"] == "weak"
    assert library.json("context", "the desk")["match"] == "good"


@pytest.mark.parametrize("talk", ["ok, continue", "that looks great", "wait, stop", "give me a second"])
def test_small_talk_is_no_match_even_where_the_code_has_its_words(tmp_path, talk):
    names = ("ok_continue", "looks_great", "wait_and_stop", "second")
    folder = repository(tmp_path, {f"{name}.py": f"def {name}(): ...\n" for name in names})
    assert folder.json("context", talk)["match"] == "weak"


def test_two_words_of_the_code_are_enough_in_a_task_in_another_language(library):
    reply = library.json("context", "Die Berechnung liefert bei late fee seit gestern völlig falsche Beträge")
    assert (reply["match"], paths(reply)[0]) == ("good", FINES)


def test_the_tests_that_match_the_task_are_named_first(tmp_path):
    def tests(*names):
        return "from pay import refund\n" + "".join(f"def test_{name}(): refund()\n" for name in names)

    files = {"tests/test_a.py": tests(*"abcdef"), "tests/test_b.py": tests(*"abcd", "voucher")}
    folder = repository(tmp_path, {"pay.py": "def refund(): ...\n", **files})
    first = folder.json("context", "refund() loses a voucher")["tests"][0]
    assert (first["path"], first["names"][0]) == ("tests/test_b.py", "test_voucher")


def test_the_limit_keeps_the_first_files(library):
    assert paths(library.json("context", TASK, "--limit", 2)) == paths(library.json("context", TASK))[:2]


def test_a_map_is_cut_to_its_budget_and_says_so(library):
    whole = library.json("context", TASK)
    cut = library.json("context", TASK, "--max-tokens", whole["tokens"] - 30)
    assert cut["tokens"] == -(-len(cut["markdown"]) // 4) <= cut["budget"]
    assert paths(cut)[0] == FINES
    assert f"{cut['left_out']} more did not fit" in cut["markdown"]
    assert library.json("context", TASK, "--max-tokens", whole["tokens"])["left_out"] == 0


def test_a_budget_that_holds_nothing_is_refused_with_one_that_does(library):
    error = library.json("context", TASK, "--max-tokens", 5, status=3)["error"]
    least = re.search(r"takes (\d+) tokens", error["message"])[1]
    assert paths(library.json("context", TASK, "--max-tokens", least)) == [FINES]


@pytest.mark.parametrize(
    ("task", "code"), [(" \n", "usage"), ("x " * MAX_TASK_CHARACTERS, "too-large")], ids=["empty", "huge"]
)
def test_an_empty_or_huge_task_is_refused(library, task, code):
    assert library.json("context", "-", stdin=task, status=2)["error"]["code"] == code


@pytest.mark.parametrize(
    "noise", ["a." * 50_000, "a/" * 50_000 + "b.py", "A" * 100_000, "'\"`(*\0 OR --"], ids=len
)
def test_noise_after_the_task_does_no_harm(library, noise):
    assert paths(library.json("context", "-", stdin=f"{TASK}\n{noise}"))[0] == FINES


def test_only_confines_files_reasons_and_tests(library):
    library.write({"knowledge/fee.md": note("The fee for a late book")})
    reply = library.json("context", TASK, "--only", "src/library/loans.py")
    assert paths(reply) == ["src/library/loans.py"]
    assert (reply["knowledge"], reply["tests"]) == ([], [])
    assert "fines" not in reply["markdown"]


def test_every_engine_gives_the_same_map(library):
    maps = {library.json("context", TASK, "--engine", name)["markdown"] for name in ("index", "rg", "scan")}
    assert len(maps) == 1


def test_a_stale_layer_is_named_and_a_deleted_file_is_not_offered(library):
    reply = library.write({"src/library/loans.py": None}).json("context", "late_fee")
    assert reply["provenance"]["freshness"] == "stale"
    assert "okf sync" in reply["markdown"]
    assert "src/library/loans.py" not in paths(reply)


def test_a_new_clone_needs_no_sync(library, tmp_path):
    library.git("clone", "-q", ".", tmp_path / "clone")
    assert Folder(tmp_path / "clone").json("context", TASK)["files"] == library.json("context", TASK)["files"]


def test_a_title_stays_text_in_the_map(tmp_path):
    folder = repository(tmp_path, {"a.py": "def refund(): ...\n"})
    folder.write({"knowledge/n.md": note("<b>refund</b> [x](y)")})
    assert r"\<b\>refund\</b\> \[x\](y)" in folder.json("context", "refund")["markdown"]
