import json
import os
import re
import shutil
from pathlib import Path

import pytest
from mcp import StdioServerParameters

from okf.bundle.activity import syncing
from okf.bundle.layout import layout_around
from okf.bundle.watcher_client import HAS_SOCKETS, socket_path
from okf.hosts.mcp.server import make_server
from okf.query.view import ReadOptions
from tests.folders import CLOSE, FINES, LATE_FEE, LIBRARY, OKF, Folder, note, refs
from tests.hosts.agent import DECISION, TOKEN, eventually
from tests.hosts.mcp_client import connected

READS = {
    "search": ({"text": "fines stop"}, DECISION),
    "show": ({"ref": "decisions/cap"}, "Nobody owes"),
    "links": ({"ref": "late_fee", "direction": "in", "rel": "calls"}, CLOSE),
    "pack": ({"ref": LATE_FEE}, "max(days, 0)"),
    "impact": ({"ref": [LATE_FEE]}, "take_back"),
    "context": ({"task": "Change the late fee that readers owe"}, FINES),
    "tests": ({"ref": LATE_FEE}, "test_early_is_free"),
    "history": ({"ref": LATE_FEE}, "Work"),
    "stale": ({}, "decisions/cap"),
    "status": ({}, "clean"),
}


@pytest.fixture
def tools(planned):
    with connected(make_server(str(planned.path), ReadOptions())) as client:
        yield client


def test_every_tool_only_reads_and_answers_with_provenance(tools, planned):
    before = planned.markdown()
    assert tools.listed().keys() == READS.keys()
    assert all(tool.annotations.read_only_hint and tool.description for tool in tools.listed().values())
    for name, (arguments, expected) in READS.items():
        text = tools.text(name, **arguments)
        assert expected in text and "provenance" in text and '"freshness":"fresh"' in text, name
    assert planned.markdown() == before


def test_a_reply_is_the_json_of_the_command(tools, planned):
    assert tools.json("links", ref=LATE_FEE) == planned.json("links", LATE_FEE)


def test_over_stdio_the_server_may_start_before_the_bundle_and_sees_each_edit(tmp_path):
    folder = Folder(tmp_path / "p").write(LIBRARY).commit()
    program = StdioServerParameters(
        command=OKF[0], args=[*OKF[1:], "mcp"], cwd=folder.path, env=os.environ.copy()
    )
    with connected(program) as tools:
        assert tools.json("status")["state"] == "unindexed"
        assert "okf init" in tools.text("search", text="fee", fails=True)
        folder.okf("init")
        if HAS_SOCKETS:
            eventually(Path(socket_path(str(layout_around(folder.path).root))).exists)
        for number in range(3):
            folder.write({f"knowledge/n{number}.md": note("Heron")})
            assert tools.json("search", text="heron")["total"] == number + 1


def test_impact_and_tests_may_start_from_a_diff(tools, planned):
    planned.commit().replace(FINES, "max(days, 0)", "days")
    assert CLOSE in refs(tools.json("impact", diff="HEAD")["affected"])
    assert "test_early_is_free" in tools.text("tests", diff="HEAD")


def test_an_error_says_what_to_do(tools):
    assert LATE_FEE in tools.text("pack", ref="late_fees", fails=True)
    assert "either" in tools.text("impact", fails=True)
    assert "limit" in tools.text("search", text="fee", limit=0, fails=True)


def test_half_a_code_layer_is_not_answered_from(tools, planned):
    shutil.rmtree(planned.path / "knowledge/code")
    with syncing(layout_around(planned.path)):
        assert "being built" in tools.text("search", text="fee", fails=True)
        assert tools.json("status")["state"] == "indexing"


def test_secrets_are_redacted_and_the_json_stays_whole(tools, planned):
    planned.write({"knowledge/keys.md": note("Keys", f'Use "{TOKEN}".', password="q8Zr!vT2mLx9")})
    for text in (json.dumps(tools.json("show", ref="keys")), tools.text("pack", ref="keys")):
        assert "REDACTED" in text and TOKEN not in text and "q8Zr" not in text


def test_a_reply_over_the_cap_gives_cards_a_command_and_a_spill_file(tools, planned):
    planned.write({"knowledge/long.md": note("Long", "words " * 9000 + f"{TOKEN} the end")})
    text = tools.text("pack", ref="long")
    assert "`okf pack long --hops=0`" in tools.text("pack", ref="long", hops=0)
    assert "`okf pack long`" in text and "**Long**" in text and "provenance" in text
    spilled = Path(re.search(r"is in `(.+?)`", text)[1]).read_text(encoding="utf-8")
    assert "the end" in spilled and TOKEN not in spilled
    planned.write({f"knowledge/many/{n}.md": note("Many", description="so " * 70) for n in range(100)})
    assert re.search(r"and \d+ more$", tools.text("search", text="many", limit=100))


def test_only_confines_every_tool(planned):
    with connected(make_server(str(planned.path), ReadOptions(only=(FINES,)))) as tools:
        for name, (arguments, _) in READS.items():
            text = tools.text(name, **arguments, fails=name == "show")
            assert not re.search(f"loans|desk|test_fines|{DECISION}", text), name
