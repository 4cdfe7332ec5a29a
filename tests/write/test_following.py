import pytest

from tests.folders import CLOSE, FINES, LATE_FEE, RECEIPT, note

FEES = "src/library/money/fees.py"


def move_fines(library):
    library.write({FEES: library.read(FINES), FINES: None})


@pytest.mark.parametrize("synced", [False, True])
def test_links_of_every_form_and_notes_follow_a_moved_file(library, synced):
    old = library.file_of(LATE_FEE)
    library.write(
        {
            "knowledge/a.md": note("A"),
            "knowledge/typed.md": note("T", f"[source](../{FINES}#L3)", links=[("documents", RECEIPT)]),
        }
    )
    library.replace(old, "language: python\n", "language: python\nowner: desk # ask first\n")
    library.write({old: library.read(old) + "\nSee [A](../../../../a.md).\n"})
    library.okf("new", "DecisionRecord", "Fines", "--link", f"governs={LATE_FEE}")
    library.okf("link", "a", "documents", LATE_FEE)
    move_fines(library.commit())
    if synced:
        library.okf("sync")
        library.commit()
    reply = library.json("stale", "--fix")
    assert len(reply["fixed"]) == 4 and reply["stale"] == []
    edges = library.edges()
    assert ("decisions/fines", "governs", f"{FEES}::late_fee") in edges
    assert ("a", "documents", f"{FEES}::late_fee") in edges and (
        f"{FEES}::late_fee",
        "links_to",
        "a",
    ) in edges
    assert f"target: {FEES}::receipt" in library.read("knowledge/typed.md").replace('"', "")
    assert f"[source](../{FEES}#L3)" in library.read("knowledge/typed.md")
    assert "owner: desk # ask first" in library.read(library.file_of(f"{FEES}::late_fee"))
    assert not (library.path / old).exists()
    library.okf("validate", "--strict")
    library.okf("sync", "--check")


def test_a_renamed_class_takes_its_methods_links_along(library):
    library.okf("new", "DecisionRecord", "Closing", "--link", f"governs={CLOSE}")
    library.commit().replace("src/library/loans.py", "class Loan", "class Lending").okf("stale", "--fix")
    text = library.read("knowledge/decisions/closing.md")
    assert "[`Lending.close`](../code/src/library/loans-py/Lending.close.md)" in text and "Loan." not in text


def test_twins_that_move_together_keep_their_own_links(library):
    twins = "def one(): return 1\ndef other(): return 1\nclass A:\n    def other(): return 1\n"
    library.write({"src/a.py": twins}).okf("sync")
    library.okf("new", "DecisionRecord", "Other", "--link", "governs=src/a.py::other")
    library.commit().write({"src/a.py": None, "src/b.py": twins})
    assert library.json("stale", "--fix")["fixed"][0]["moved_to"] == "src/b.py::other"


def test_following_a_move_does_not_vouch_for_a_changed_constant(library):
    library.okf("new", "DecisionRecord", "Fines", "--link", f"governs={LATE_FEE}")
    library.commit().git("switch", "-qc", "work")
    move_fines(library.replace(FINES, "= 20", "= 30"))
    reply = library.json("stale", "--fix", "--base", "main", status=1)
    assert [(entry["reason"], entry["target"]) for entry in reply["stale"]] == [
        ("changed", f"{FEES}::late_fee")
    ]


def test_notes_follow_without_a_link_and_join_those_already_there(library):
    old = library.file_of(RECEIPT)
    library.write({old: library.read(old) + "\nThe old note.\n"}).commit()
    library.replace(FINES, "def receipt", "def slip").okf("sync")
    new = library.file_of(f"{FINES}::slip")
    library.write({new: library.read(new) + "\nThe new note.\n"}).okf("stale", "--fix")
    assert "The old note." in library.read(new) and "The new note." in library.read(new)
    assert not (library.path / old).exists()


def test_an_agent_changes_nothing_on_the_default_branch(library):
    library.okf("new", "DecisionRecord", "Fines", "--link", f"governs={LATE_FEE}")
    move_fines(library.commit())
    before = library.markdown()
    library.okf("stale", "--fix", "--actor", "robot", status=3)
    assert library.markdown() == before


def rename_with_fields(library, before, after):
    old = library.file_of(RECEIPT)
    library.replace(old, "language: python\n", "language: python\n" + before).commit()
    library.replace(FINES, "def receipt", "def slip").okf("sync")
    new = library.file_of(f"{FINES}::slip")
    library.replace(new, "language: python\n", "language: python\n" + after)
    return old, new


def test_fields_added_to_both_concepts_are_joined(library):
    old, new = rename_with_fields(
        library, "owner: desk # ask\nteams: [a, b]\n", "teams: [b, c]\nsla: 2 # days\n"
    )
    assert library.json("stale", "--fix")["notes_left"] == []
    assert "owner: desk # ask\nteams: [a, b, c]\nsla: 2 # days\n" in library.read(new)
    assert not (library.path / old).exists()
    library.okf("sync", "--check")


def test_notes_that_disagree_stay_and_are_reported(library):
    old, new = rename_with_fields(library, "owner: desk\n", "owner: till\n")
    assert "the two give `owner` different values" in library.okf("stale", "--fix").out
    assert "owner: desk" in library.read(old) and "owner: till" in library.read(new)
