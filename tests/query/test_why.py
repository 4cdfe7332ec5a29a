import pytest

from tests.folders import FINES, LATE_FEE, RECEIPT, note, refs


def decision(title, *links, status="accepted", **fields):
    return note(title, type="DecisionRecord", status=status, links=links, **fields)


@pytest.fixture
def story(library):
    files = {
        "fees": note("Fees", type="Feature", links=[("related_to", LATE_FEE)]),
        "flat": decision("Flat", ("decides", "/fees.md"), date="2020-01-01"),
        "daily": decision(
            "Daily", ("governs", LATE_FEE), ("supersedes", "/flat.md"), ("decides", "/fees.md")
        ),
        "cents": decision("Cents", ("governs", FINES), date="2019-01-01"),
        "till": decision("Till", ("governs", RECEIPT)),
        "review": note("Review", type="Meeting", links=[("decides", "/daily.md")]),
        "cap": note("Cap", type="CodeChange", links=[("affects", LATE_FEE)]),
    }
    return library.write({f"knowledge/{name}.md": text for name, text in files.items()})


def test_the_story_of_a_symbol_has_what_is_in_force_first_and_nothing_of_its_neighbours(story):
    told = story.json("why", "late_fee")
    assert refs(told["decisions"]) == ["cents", "daily", "flat"]
    assert [refs(told[kind]) for kind in ("meetings", "changes", "related")] == [
        ["review"],
        ["cap"],
        ["fees"],
    ]
    assert "superseded by Daily" in story.okf("why", "late_fee").out
    assert story.json("why", "late_fee", "--limit", "1")["left_out"] == 2


def test_a_feature_has_the_changes_to_its_code_and_a_file_has_its_symbols_decisions(story):
    assert refs(story.json("why", "Fees")["changes"]) == ["cap"]
    assert "till" in refs(story.json("why", FINES)["decisions"])
    assert "records no reason" in story.okf("why", "take_back").out


def test_two_accepted_decisions_on_one_feature_conflict_unless_one_is_superseded(story):
    def conflicts():
        return [f["path"] for f in story.json("validate")["findings"] if f["code"] == "conflicting-decisions"]

    story.write({"knowledge/free.md": decision("Free", ("decides", "/fees.md"), status="proposed")})
    assert conflicts() == []
    story.replace("knowledge/free.md", "proposed", "Accepted")
    assert conflicts() == ["fees.md"]


def test_a_proposal_supersedes_nothing_however_its_status_is_capitalised(story):
    story.write({"knowledge/free.md": decision("Free", ("supersedes", "/daily.md"), status="Proposed")})
    told = {each["id"]: each for each in story.json("why", "late_fee")["decisions"]}
    assert "free" in told and not told["daily"].get("superseded_by")
