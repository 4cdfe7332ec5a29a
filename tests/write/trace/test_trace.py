import pytest

from tests.folders import FINES, LATE_FEE, RECEIPT, Folder

PLAN = "# Grace\n\n- [ ] REQ-001: Two days | of grace\n- [ ] REQ-002: Say so on the receipt\n"
TEST = "tests/test_fines.py::test_early_is_free"
REPORT = (
    '<testsuite><testcase classname="tests.test_fines" name="test_early_is_free">{}</testcase></testsuite>'
)


@pytest.fixture
def planned(library):
    library.git("switch", "-qc", "grace")
    library.write({"plan.md": PLAN}).okf("trace", "init", "grace", "--from", "plan.md")
    library.okf(
        "trace", "propose", "grace", "REQ-001", "late_fee", "--confidence", "0.8", "--method", "impact"
    )
    return library


@pytest.fixture
def built(planned):
    planned.replace(FINES, "max(days, 0)", "max(days - 2, 0)").commit()
    planned.okf("trace", "implements", "grace", "REQ-001", LATE_FEE)
    planned.okf("trace", "verified-by", "grace", "req-001", TEST)
    return planned.commit()


def links(folder):
    return folder.json("trace", "summary", "grace")["requirements"][0]["links"]


def settle(folder, result=""):
    reply = folder.json("trace", "settle", "grace", "--junit", "-", stdin=REPORT.format(result))
    return [link["trace_status"] for link in links(folder)], reply["waiting"][0]["reasons"]


def outside(folder):
    return folder.json("trace", "gate", "grace", status=None)["outside"]


def test_a_link_records_its_facts_and_the_bundle_stays_valid(built):
    affects, implements, verified = links(built)
    assert (affects["rel"], affects["confidence"], affects["method"]) == ("affects", 0.8, "impact")
    assert (implements["to"], implements["code"]) == (affects["from"], LATE_FEE)
    assert verified["commit"] == built.git("rev-parse", "HEAD^") and verified["timestamp"]
    assert built.json("show", "grace/REQ-001")["id"] == affects["from"]
    built.okf("validate", "--strict")


def test_the_planned_work_makes_nothing_stale_and_a_later_change_does(built):
    assert built.json("stale")["unanchored"] == 0
    (entry,) = built.replace(FINES, "- 2", "- 3").json("stale", status=1)["stale"]
    assert entry["id"] == "trace/grace/req-001"
    assert "(changed since)" in built.okf("trace", "summary", "grace").out
    built.okf("trace", "implements", "grace", "REQ-001", LATE_FEE)
    built.okf("stale")
    assert len(links(built)) == 3


def test_a_plan_read_again_keeps_ids_and_links(planned):
    before = planned.markdown()
    assert planned.json("trace", "init", "grace", "--from", "plan.md")["unchanged"] == ["REQ-001", "REQ-002"]
    assert planned.markdown() == before
    plan = "\ufeff* [x] REQ-010: New\r\n* [x] **REQ-001**: Three days\r\n"
    reply = planned.json("trace", "init", "grace", "--from", "-", stdin=plan)
    assert (reply["added"], reply["updated"], reply["unlisted"]) == (["REQ-010"], ["REQ-001"], ["REQ-002"])
    assert "# Three days\n" in planned.read("knowledge/trace/grace/req-001.md") and len(links(planned)) == 1
    planned.okf("set", "grace/REQ-002", "status=deprecated")
    assert planned.json("trace", "summary", "grace")["untested"] == ["REQ-001", "REQ-010"]


def test_ids_are_local_to_a_feature(planned):
    planned.okf("trace", "init", "other", "--from", "plan.md")
    planned.okf("trace", "propose", "other", "REQ-001", RECEIPT)
    assert [link["code"] for link in links(planned)] == [LATE_FEE]


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (("init", "../up", "--from", "plan.md"), "bad-feature"),
        (("init", "GRACE", "--from", "plan.md"), "bad-feature"),
        (("summary", "unknown"), "unknown-feature"),
        (("propose", "grace", "REQ-009", LATE_FEE), "unknown-reference"),
        (("propose", "grace", "REQ-001", "grace/REQ-002"), "illegal-ends"),
        (("propose", "grace", "REQ-001", RECEIPT, "--confidence", "8"), "bad-field"),
        (("implements", "grace", "REQ-001", RECEIPT, "--commit", "0" * 40), "unknown-revision"),
        (("verified-by", "grace", "REQ-001", RECEIPT), "illegal-ends"),
        (("scope", "grace", "--add", "a.py", "--reason", " "), "usage"),
        (("scope", "grace", "--add", "../a.py", "--reason", "why"), "bad-path"),
        (("settle", "grace", "--junit", "plan.md"), "bad-report"),
    ],
)
def test_a_refusal_writes_nothing(planned, arguments, code):
    before = planned.markdown()
    assert planned.json("trace", *arguments, status=None)["error"]["code"] == code
    assert planned.markdown() == before


def test_the_gate_sees_every_kind_of_change(built):
    assert outside(built.replace("tests/test_fines.py", "-1", "2")) == []
    built.git("mv", "src/library/desk.py", "src/library/counter.py")
    built.commit().write({"src/library/loans.py": None, "docs/né w.txt": "x", "src/[id].ts": ""})
    built.okf("trace", "implements", "grace", "REQ-002", "tests/test_fines.py::test_receipt")
    library = [f"src/library/{name}.py" for name in ("counter", "desk", "loans")]
    assert outside(built) == ["docs/né w.txt", "src/[id].ts", *library]
    Folder(built.path / "src").okf("trace", "scope", "grace", "--add", "[id].ts", "--reason", "A *page*")
    built.okf("trace", "scope", "grace", "--add", "docs/", "--add", "src/library/*.py", "--reason", "Tidy")
    assert outside(built) == []
    text = built.okf("trace", "summary", "grace").out
    assert "- `src/[id].ts`: A \\*page\\* (human:dev)" in text and "**Untested:** REQ-002" in text
    assert "Two days \\| of grace" in text


def test_links_are_validated_by_a_merge_and_a_passing_test_and_follow_their_code(built):
    assert settle(built) == (["PROPOSED"] * 3, ["its `implements` link is not on the default branch yet"])
    built.git("switch", "-q", "main")
    built.git("merge", "-q", "--squash", "grace")
    built.commit().git("branch", "-qD", "grace")
    assert settle(built, "<skipped/>") == (["PROPOSED"] * 3, [f"{TEST} was skipped"])
    assert built.json("trace", "settle", "--all")["changed"] == []
    assert settle(built)[0] == ["VALIDATED"] * 3
    built.commit().replace(FINES, "def late_fee", "def overdue")
    assert settle(built)[0] == ["STALE", "STALE", "VALIDATED"]
    assert "code-gone" in built.okf("trace", "validate", "grace", status=1).out
    built.okf("stale", "--fix")
    assert settle(built)[0] == ["VALIDATED"] * 3
    built.okf("trace", "validate", "grace")


def test_validate_finds_what_a_hand_edit_broke(built):
    built.replace(f"knowledge/{links(built)[2]['concept']}.md", "trace_status: PROPOSED\n", "")
    built.replace("knowledge/trace/grace/req-002.md", "REQ-002", "REQ-001")
    built.replace("knowledge/trace/grace/scope.md", "plan:", "widened: [src]\nplan:")
    findings = built.json("trace", "validate", "grace", status=1)["findings"]
    errors = {each["code"] for each in findings if each["severity"] == "error"}
    assert errors == {"missing-fact", "duplicate-requirement", "unexplained-scope"}
    assert built.json("trace", "scope", "grace")["files"] == [FINES]


def test_a_syntax_error_makes_no_link_stale(built):
    built.replace(FINES, "def late_fee(days", "late_fee(((days")
    statuses, (reason,) = settle(built)
    assert statuses == ["PROPOSED"] * 3
    assert reason.startswith(f"{LATE_FEE} cannot be looked for: syntax error at line")


def test_a_heading_follows_the_plan_though_an_editor_took_its_line_end(library):
    library.okf("trace", "init", "a", "--from", "-", stdin="- REQ-1: Old")
    path = library.file_of("a/REQ-1")
    library.write({path: (library.read(path).rstrip() + " ").encode()})
    library.okf("trace", "init", "a", "--from", "-", stdin="- REQ-1: New")
    assert library.read(path).endswith("\n# New ")
