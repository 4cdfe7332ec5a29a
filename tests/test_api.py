import pytest

import okf
from tests.folders import CLOSE, FINES, LATE_FEE, LIBRARY, Folder


def test_the_api_gives_what_the_command_line_gives(library):
    bundle = okf.open(library.path)
    results = {
        ("search", "fee"): bundle.search("fee"),
        ("show", CLOSE): bundle.show(CLOSE),
        ("links", CLOSE, "--out"): bundle.links(CLOSE, inbound=False),
        ("pack", CLOSE, "--tiny"): bundle.pack(CLOSE, tiny=True),
        ("impact", LATE_FEE): bundle.impact(LATE_FEE),
        ("impact", "--diff"): bundle.impact_of_diff(),
        ("tests", LATE_FEE): bundle.tests(LATE_FEE),
        ("history", FINES): bundle.history(FINES),
        ("context", "late fee"): bundle.context("late fee"),
        ("report",): bundle.report(),
        ("lineage", CLOSE): bundle.lineage(CLOSE),
        ("why", CLOSE): bundle.why(CLOSE),
        ("stale",): bundle.stale(),
        ("review",): bundle.review(),
        ("validate",): bundle.validate(),
        ("export",): bundle.export(),
        ("status",): bundle.status(),
        ("sync",): bundle.sync(),
    }
    for arguments, result in results.items():
        assert okf.to_json(result) == library.json(*arguments)


def test_an_open_bundle_sees_later_edits_and_raises_okfs_errors(tmp_path):
    folder = Folder(tmp_path).write(LIBRARY)
    bundle = okf.init(tmp_path)
    folder.replace(FINES, "def receipt", "def slip")
    with pytest.raises(okf.RefusedError):
        okf.open(bundle.root, require_fresh=True).search("slip")
    with pytest.raises(okf.InputError, match="okf sync"):
        bundle.show("slip")
    assert bundle.sync().removed == 1
    assert bundle.show("slip").line == 11


def test_the_api_writes_as_its_actor(library):
    with pytest.raises(okf.RefusedError):
        okf.open(library.path, actor="bot").new("Risk", "Lost books")
    bundle = okf.open(library.path, actor="human:dev")
    rule = bundle.new(
        "DecisionRecord", "Daily fines", links=[("governs", LATE_FEE)], fields={"status": "draft"}
    )
    risk = bundle.mv(bundle.new("Risk", "Lost books").id, "risks/lost.md")
    assert bundle.link(rule.id, "mitigates", risk.id, confidence=0.5).facts["confidence"] == 0.5
    assert bundle.set(rule.id, {"status": "accepted"}).status == "accepted"
    assert bundle.verify(rule.id).trust == "human-reviewed"
    assert bundle.rm(risk.id, force=True).id == "risks/lost"


def test_an_unknown_engine_is_refused(library):
    with pytest.raises(okf.InputError, match="scan"):
        okf.open(library.path, engine="grep")


def test_a_bad_argument_is_an_input_error(library):
    bundle = okf.open(library.path)
    for call in (lambda: bundle.pack(CLOSE, max_nodes=0), lambda: bundle.show([CLOSE]), bundle.impact):
        with pytest.raises(okf.InputError):
            call()
