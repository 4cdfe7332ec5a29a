import pytest

from okf.hosts.mcp.server import make_server
from okf.query.view import ReadOptions
from tests.folders import FINES, LATE_FEE, RECEIPT, note
from tests.hosts.agent import TOKEN
from tests.hosts.mcp_client import connected


def writer(folder, actor="bot", only=()):
    return connected(make_server(str(folder.path), ReadOptions(only=only), actor=actor, allow_write=True))


@pytest.fixture
def branch(planned):
    planned.commit().git("switch", "-qc", "work")
    return planned


def test_an_agent_writes_on_a_branch_under_its_own_name(branch):
    with writer(branch) as tools:
        assert not tools.listed()["new"].annotations.read_only_hint
        assert "DecisionRecord" in tools.text("types") and tools.json("types", family="project")["types"]
        made = tools.json("new", type="DecisionRecord", title="Round down", links={"governs": [RECEIPT]})[
            "id"
        ]
        assert "bot" in branch.read(f"knowledge/{made}.md")
        edge = tools.json("link", source=made, rel="related_to", target="decisions/cap", reason="Money.")
        assert tools.json("set", ref=made, fields={"description": "Cents."})["description"] == "Cents."
        assert tools.json("verify", ref=made)["trust"] == "machine-confirmed"
        assert tools.json("mv", ref=made, path="decisions/round")["id"] == "decisions/round"
        tools.json("rm", ref=edge["concept"])
    branch.okf("validate")
    assert b"human:" not in b"".join(branch.markdown().values())


def test_on_the_default_branch_it_writes_in_a_session(planned):
    with writer(planned.commit()) as tools:
        assert "session" in tools.text("new", type="Feature", title="Holds", fails=True)
        opened = tools.json("session_open")
        made = tools.json("new", type="Feature", title="Holds", session=opened["id"])["id"]
        assert tools.json("show", ref=made, session=opened["id"])["title"] == "Holds"
        assert tools.json("session_list")["sessions"][0]["changed"] == 1
        tools.json("session_close", session=opened["id"])
        tools.json("session_abort", session=tools.json("session_open")["id"])
        assert tools.json("session_list")["sessions"] == []
    assert "Holds" in planned.git("show", f"{opened['branch']}:knowledge/{made}.md")
    assert planned.git("status", "--porcelain") == ""


def test_no_tool_writes_as_a_person(branch, monkeypatch):
    branch.okf("mcp", "--allow-write", "--actor", " Human:ada", status=3)
    theirs = branch.json("session", "open", "--actor", "human:ada")["id"]
    monkeypatch.setenv("OKF_ACTOR", "human:ada")
    with writer(branch, actor=None) as tools:
        for fields in ({"verified": [{"by": "human:ada"}]}, {"generated.by": "human:ada"}):
            assert "person" in tools.text("set", ref="decisions/cap", fields=fields, fails=True)
        assert "human:ada's" in tools.text("session_close", session=theirs, fails=True)
        assert "human:ada's" in tools.text("session_abort", session=theirs, fails=True)
        assert tools.json("verify", ref="decisions/cap", actor="human:ada")["trust"] == "machine-confirmed"
        assert tools.json("verify", ref="decisions/cap", session=theirs)["trust"] == "machine-confirmed"
    assert "mcp-agent" in branch.read("knowledge/decisions/cap.md")


def test_only_confines_what_a_write_may_name(branch):
    with writer(branch, only=(FINES, "decisions/**")) as tools:
        tools.text("rm", ref="features/renewals", fails=True)
        tools.text("link", source="decisions/cap", rel="governs", target="take_back", fails=True)
        tools.text("mv", ref="decisions/cap", path="features/", fails=True)
        assert branch.git("status", "--porcelain") == ""
        tools.json("new", type="DecisionRecord", title="Whole cents", links={"governs": [LATE_FEE]})
        tools.json("mv", ref="decisions/cap", path="decisions/money/")
        assert "trace_init" not in tools.listed()


def test_a_feature_is_traced_from_its_plan_to_its_matrix(branch):
    feature, test = {"feature": "free"}, "tests/test_fines.py::test_early_is_free"
    with writer(branch) as tools:
        assert tools.json("trace_init", **feature, plan="- [ ] REQ-001: Early is free")["added"] == [
            "REQ-001"
        ]
        for rel, code in (("affects", LATE_FEE), ("implements", LATE_FEE), ("verified_by", test)):
            assert (
                tools.json("trace_link", **feature, requirement="REQ-001", rel=rel, code=code)["rel"] == rel
            )
        branch.write({"flags.py": "ON = True"})
        assert tools.json("trace_gate", **feature)["outside"] == ["flags.py"]
        tools.json("trace_widen", **feature, paths=["flags.py"], reason="The switch")
        assert tools.json("trace_report", **feature, report="scope")["files"] == ["flags.py", FINES]
        assert tools.json("trace_settle", **feature)["waiting"]
        assert "outside" in tools.text("trace_settle", **feature, junit="../junit.xml", fails=True)
        assert "The switch" in tools.text("trace_report", **feature)


def test_a_read_in_a_session_lays_its_changes_over_what_has_landed_since(planned):
    with writer(planned.commit()) as tools:
        session = tools.json("session_open")["id"]
        tools.json("new", type="Feature", title="Holds", links={"related_to": ["Renewals"]}, session=session)
        planned.okf("new", "Feature", "Landed")
        planned.commit()
        assert tools.json("show", ref="Landed", session=session)["id"] == "features/landed"
        for tool in ("pack", "links", "impact"):
            assert "features/holds" in tools.text(tool, ref="Holds", session=session)


def test_a_snippet_that_is_cut_inside_a_secret_shows_none_of_it(planned):
    pads = range(0, 200, 16)
    bodies = [
        f"{'a ' * 200}{TOKEN}{' b' * (pad // 2)} okapi {'c ' * (pad // 2)}{TOKEN}{' d' * 200}" for pad in pads
    ]
    planned.write({f"knowledge/n{at}.md": note("Cut", body) for at, body in enumerate(bodies)})
    with writer(planned) as tools:
        found = tools.text("search", text="okapi", limit=20)
    assert found.count("okapi") == len(bodies) and TOKEN[4:10] not in found and TOKEN[-6:] not in found


@pytest.mark.parametrize("path", ["decisions/..\\features/cap", "decisions/private"])
def test_only_confines_a_move_by_where_it_would_end(branch, path):
    branch.write({"knowledge/decisions/private/pay.md": note("Pay")}).commit()
    with writer(branch, only=("decisions/**", "!decisions/private/*.md")) as tools:
        assert "outside" in tools.text("mv", ref="decisions/cap", path=path, fails=True)
    assert branch.git("status", "--porcelain") == ""
