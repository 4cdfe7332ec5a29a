"""No answer grows without end, and each says what it cut."""

import json
from unittest import mock

import pytest

import okf
from okf.bundle import catalogs
from okf.query import briefing, results
from okf.query.bounds import MOST
from tests.folders import FINES, Folder, note, repository

MANY = MOST + 5


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    """A thousand expired notes, each with a broken link, that point at one."""
    links = [("depends_on", "/hub.md"), ("depends_on", "/gone.md")]
    files = {f"n/{at}.md": note(f"N{at}", links=links, stale_after="2001-01-01") for at in range(MANY)}
    files["z.md"] = note("Rule", "[out](../../../x.md)", links=[("governs", "/hub.md")])
    files["hub.md"] = note("Hub", links=[("depends_on", "/z.md")])
    return Folder(tmp_path_factory.mktemp("hub"), is_bundle=True).write(files)


@pytest.fixture(scope="module")
def branch(tmp_path_factory):
    """A working tree that adds a thousand tests of one function, and as many other files."""
    files = {"core.py": "def core():\n    pass\n", ".github/CODEOWNERS": "* @team\n"}
    tests = "".join(f"def test_{at}():\n    core()\n" for at in range(MANY))
    repo = repository(tmp_path_factory.mktemp("branch"), files)
    repo.write({"test_core.py": f"from core import core\n{tests}"}).okf("sync")
    return repo.write({f"data/{at}.txt": "x" for at in range(MANY)})


def test_links_cuts_each_direction_and_keeps_the_rare_rel(hub):
    found = okf.open(hub.path).links("hub")
    assert (found.total, found.inbound_total, found.outbound_total) == (MANY + 2, MANY + 1, 1)
    assert len(found.edges) == MOST + 1 and len(found.nodes) == MOST
    assert ("z", "governs", "hub") in [edge.key for edge in found.edges]


def test_validate_cuts_each_code_and_counts_every_finding(hub):
    reply = hub.json("validate", status=1)
    codes = [finding["code"] for finding in reply["findings"]]
    assert (codes.count("broken-link"), reply["codes"]["broken-link"]) == (MOST, MANY)
    assert "path-escapes" in codes and reply["total"] == len(codes) + 5
    text = hub.okf("validate", "--limit", "0", status=1).out
    assert f"and {MANY:,} more of [broken-link]: --limit {MANY} shows all" in text
    assert f"1 error, {MANY:,} warnings" in text


def test_stale_cuts_its_list_and_gives_its_length(hub):
    reply = hub.json("stale", status=1)
    assert (len(reply["stale"]), reply["concepts"], reply["cut_from"]) == (MOST, MANY, {"stale": MANY})


def test_a_runner_gets_every_test_or_none(branch):
    reply = branch.json("tests", "core.py::core")
    assert (len(reply["tests"]), reply["total"], reply["pytest_ids"]) == (MOST, MANY, None)
    assert f"and {MANY - 2:,} more: --limit {MANY}" in branch.okf("tests", "core.py::core", "--limit", 2).out
    assert len(branch.json("tests", "core.py::core", "--limit", MANY)["pytest_ids"]) == MANY
    assert len(branch.okf("tests", "core.py::core", "--format", "pytest").out.split()) == MANY


def test_the_impact_of_a_large_diff_cuts_the_lists_beside_its_hits(branch):
    reply, changed = branch.json("impact", "--diff"), MANY + 1
    assert reply["cut_from"] == {
        **dict.fromkeys(("roots", "changed", "diff.changes"), changed),
        "diff.other_files": MANY,
        "owners.0.paths": MANY + 1,
    }
    assert len(reply["roots"]) == len(reply["diff"]["changes"]) == len(reply["owners"][0]["paths"]) == MOST
    text = branch.okf("impact", "--diff").out
    assert f"--limit {changed} shows all" in text and f"and {MANY - 3:,} more" in text
    assert branch.json("impact", "--diff", "--limit", changed)["cut_from"] == {}


def test_a_review_cuts_its_lists_but_not_its_counts(branch):
    reply = branch.json("review")
    assert reply["cut_from"]["tests"] == MANY and len(reply["tests"]) == len(reply["changed"]) == MOST
    assert f"{MANY:,} symbols changed, {MANY:,} tests to run" in reply["markdown"]


def test_a_report_cuts_a_long_cycle(library):
    library.write({f"ring/m{at}.py": f"import m{(at + 1) % 9}\n" for at in range(9)})
    with mock.patch("okf.query.report.MOST", 4):
        reply, text = library.json("report", "--limit", "1"), library.okf("report", "--limit", "1").out
    assert reply["cut_from"] == {"cycles.0.files": 9, "cycles.0.example": 9}
    assert "ring/m3.py -> …  (among 9 files)" in text


def test_an_ordinary_answer_is_not_cut(library):
    for command in (("impact", FINES), ("tests", FINES), ("report",), ("review",), ("stale",), ("validate",)):
        assert library.json(*command)["cut_from"] == {}


@pytest.mark.parametrize(
    "command",
    [
        ("pack", "0", "--hops", "2000", "--max-nodes", "2000", "--max-tokens", "99999"),
        ("impact", "0", "--depth", "2000", "--limit", "2000"),
        ("lineage", "0", "--depth", "2000", "--limit", "2000"),
    ],
)
def test_a_chain_deeper_than_the_stack_is_printed_in_lines_of_bounded_length(chain, command):
    lines = chain.okf(*command).out.splitlines()
    assert len(lines) > 1100 and max(map(len, lines)) < 120


@pytest.fixture(scope="module")
def chain(tmp_path_factory):
    files = {f"{at}.md": note(f"N{at}", links=[("feeds", f"/{at + 1}.md")]) for at in range(1101)}
    return Folder(tmp_path_factory.mktemp("chain"), is_bundle=True).write(files)


def test_lineage_counts_what_its_limit_cut(chain):
    reply = chain.json("lineage", "5", "--limit", "2")
    assert (len(reply["downstream"]), reply["downstream_total"], reply["upstream_total"]) == (2, 10, 5)
    assert "and 8 more: --limit 10 shows all" in chain.okf("lineage", "5", "--limit", "2").out


def test_a_root_that_alone_is_over_budget_is_refused_without_trying_each_size(tmp_path):
    body = "".join(f"[a note]({at}.md)\n" for at in range(30))
    files = {"hub.md": note("Hub", body), **{f"{at}.md": note(f"N{at}") for at in range(30)}}
    with mock.patch("okf.query.pack.write_briefing", wraps=briefing.write_briefing) as writing:
        ran = Folder(tmp_path, is_bundle=True).write(files).okf("pack", "hub", "--max-tokens", "50", status=3)
    assert "fewer nodes would not be enough" in ran.err and writing.call_count == 2


def test_the_catalog_of_a_huge_folder_lists_its_start_and_names_the_command_for_all(tmp_path):
    bundle = Folder(tmp_path, is_bundle=True).write({f"big/{at:02}.md": note(f"N{at}") for at in range(10)})
    with mock.patch.object(catalogs, "MAX_ENTRIES", 4):
        bundle.okf("sync")
        text = bundle.read("big/index.md")
        assert text.count("\n- [N") == 4
        assert "the first 4 of over 8. `okf links big/index --out --limit 12` lists all." in text
        bundle.write({"big/10.md": note("One more")}).okf("sync", "--check")
    assert bundle.json("links", "big/index", "--out")["total"] == 11


def test_json_comes_in_pieces_that_add_up_to_the_whole(hub):
    graph = okf.open(hub.path).export()
    with mock.patch.object(results, "_BATCH", 100):
        pieces = list(results.json_pieces(graph))
    whole = json.dumps(results.to_json(graph), ensure_ascii=False)
    assert "".join(pieces) == whole and max(map(len, pieces)) < len(whole) / 10


def test_the_text_of_a_cut_answer_gives_the_total_and_the_flag(hub, branch):
    text = hub.okf("links", "hub", "--limit", "2").out
    assert f"In: {MANY + 1:,} edges" in text and f"and {MANY - 1:,} more: --limit {MANY + 1} shows" in text
    text = hub.okf("stale", "--limit", "0", status=1).out
    assert f"and {MANY:,} more stale: --limit {MANY} shows all\n{MANY:,} concepts stale" in text
    assert branch.json("review", "--limit", MANY + 1)["cut_from"] == {}
