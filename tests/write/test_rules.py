import pytest

from tests.folders import LATE_FEE, note

PLANNER = ("--actor", "planner/1.0")
TOKEN = "ghp_" + "q7Rw2LmZ9" * 4


def refusal(folder, *arguments, **options):
    before = folder.markdown()
    error = folder.json(*arguments, status=3, **options)["error"]
    assert folder.markdown() == before
    return error


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (("new", "Gizmo", "X"), "unknown-type"),
        (("set", "risk", "type=Gizmo"), "unknown-type"),
        (("new", "Edge", "X"), "generated"),
        (("set", "risk", "type=Edge"), "generated"),
        (("set", "risk", "type=code:Function"), "generated"),
        (("set", "risk", "generated.by=process:okf-code"), "generated"),
        (("new", "Note", "X", "--link", "frobs=risk"), "unknown-rel"),
        (("link", "plan", "frobs", "risk"), "unknown-rel"),
        (("set", "plan", "links=[{target: /risk.md, rel: frobs}]"), "unknown-rel"),
        (("link", "risk", "mitigates", "plan"), "illegal-ends"),
        (("new", "Risk", "X", "--link", "mitigates=plan"), "illegal-ends"),
        (("set", "old", "status=x"), "truth-state"),
        (("verify", "old"), "truth-state"),
        (("mv", "old", "older"), "truth-state"),
        (("rm", "old"), "truth-state"),
        (("set", "plan", f"description=Use {TOKEN}"), "secret"),
        (("new", "Note", TOKEN), "secret"),
        (("link", "plan", "uses", "risk", "--reason", TOKEN), "secret"),
        (("set", "plan", "verified={by: 'human:ada'}", *PLANNER), "not-allowed"),
    ],
)
def test_a_rule_refuses_and_nothing_is_written(notes, arguments, code):
    notes.write(
        {"risk.md": note("R", type="Risk"), "plan.md": note("P"), "old.md": note("O", truth_state="archived")}
    )
    error = refusal(notes, *arguments)
    assert error["code"] == code and TOKEN not in error["message"]


def test_a_secret_is_refused_by_its_line_but_an_old_one_blocks_no_edit(notes):
    assert (
        "line 3" in refusal(notes, "new", "Note", "A", "--body-file", "-", stdin=f"a\n\n{TOKEN}")["message"]
    )
    notes.write({"b.md": note("B", TOKEN)}).okf("set", "b", "status=leaked")
    notes.okf("mv", "b", "c")


def test_force_changes_an_archived_concept(notes):
    notes.write({"old.md": note("O", truth_state="archived")}).okf(
        "set", "old", "truth_state=current", "--force"
    )
    notes.okf("set", "old", "status=back")


def test_a_shared_type_name_needs_its_family(notes):
    candidates = notes.json("new", "Package", "P", status=2)["error"]["candidates"]
    assert candidates == ["architecture:Package", "project:Package"]
    card = notes.json("new", "project:Package", "P")
    assert notes.json("show", card["id"])["frontmatter"]["family"] == "project"


def test_a_generated_concept_takes_notes_but_keeps_its_facts(library):
    for arguments in (("set", LATE_FEE, "Title=x"), ("mv", LATE_FEE, "x"), ("rm", LATE_FEE, "--force")):
        assert refusal(library, *arguments)["code"] == "generated"
    library.okf("set", LATE_FEE, "owner=ana")
    library.okf("verify", LATE_FEE)
    library.okf("sync", "--check")


def test_an_agent_writes_on_any_branch_but_the_default(library):
    assert "session open" in refusal(library, "new", "Note", "A", *PLANNER)["message"]
    assert (
        refusal(library, "new", "Note", "A", env={"SECOND_BRAIN_IDENTITY": "bot"})["code"] == "default-branch"
    )
    library.git("switch", "-q", "-c", "work")
    card = library.json("new", "Note", "A", env={"OKF_ACTOR": "bot", "SECOND_BRAIN_IDENTITY": "other"})
    assert library.json("show", card["id"])["frontmatter"]["author"] == "bot"
    assert library.json("verify", card["id"], *PLANNER)["trust"] == "machine-confirmed"


def test_an_actors_table_confines_agents_to_their_families(notes):
    notes.env = {}
    notes.write(
        {"okf.toml": 'bundle = "."\n[code]\nenabled = false\n[actors."planner/*"]\nfamilies = ["project"]'}
    )
    claim = notes.json("new", "Claim", "A person's")["id"]
    feature = notes.json("new", "Feature", "Mine", *PLANNER)["id"]
    notes.okf("link", feature, "derived_from", claim, *PLANNER)
    for arguments in (
        ("new", "Claim", "X", *PLANNER),
        ("set", claim, "type=Feature", *PLANNER),
        ("rm", claim, "--force", *PLANNER),
        ("mv", feature, "research/claims/", *PLANNER),
        ("link", feature, "calls", claim, *PLANNER),
        ("new", "Feature", "X", "--actor", "stranger"),
    ):
        assert refusal(notes, *arguments)["code"] == "not-owner"
    assert {kind["family"] for kind in notes.json("types", *PLANNER)["types"]} == {"project"}


def test_any_producers_own_keys_are_refused_and_peoples_are_not(notes):
    notes.write({"a.md": note("A", status="accepted", generated={"by": "process:okf-adr"}, owner="ana")})
    assert refusal(notes, "set", "a", "status=rejected")["code"] == "generated"
    notes.okf("set", "a", "owner=ben")


def test_text_typed_in_another_encoding_is_refused_by_name(notes):
    notes.write({"a.md": note("A"), "b.md": note("B")})
    assert "title is not UTF-8" in notes.okf("new", "Note", "caf\udce9", status=2).err
    assert "reason is not" in notes.okf("link", "a", "related_to", "b", "--reason", "\udce9", status=2).err
