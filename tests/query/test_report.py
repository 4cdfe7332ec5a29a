from hypothesis import given
from hypothesis import strategies as st

from okf.query.cycles import shortest_cycle, tangles
from tests.folders import repository

PROJECT = {
    "a.py": "import b\ndef hub(): ...\ndef loop():\n    loop()\n",
    "b.py": "import a\ndef one(thing):\n    a.hub()\n    thing.vague(len(thing))\n",
    "c.py": """
        import http.server
        from flask import route
        from a import hub
        from b import one
        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self): ...
        class Forgotten:
            def first(self):
                self.second()
            def second(self): ...
            def third(self): ...
        @route("/")
        def page():
            hub(), one(Handler)
    """,
    "tests/test_a.py": "import a\ndef helper():\n    a.hub()\n",
    "broken.py": "def (:\n",
    "vendor/lib.py": "",
    "run.sh": "true\n",
}


def test_the_report_has_figures_hubs_cycles_and_unused_symbols(tmp_path):
    repo = repository(tmp_path, PROJECT)
    reply = repo.json("report")
    assert reply["files"]["parsed"] == 4
    assert [file["path"] for file in reply["files"]["skipped"]] == ["broken.py", "vendor/lib.py"]
    python, shell = reply["languages"]
    assert (python["calls"]["resolved"], shell["resolved_share"]) == (6, None)
    assert reply["hubs"][0] == {"code": "a.py::hub", "users": 2, "files": 2}
    assert reply["cycles"] == [{"files": ["a.py", "b.py"], "example": ["a.py", "b.py"]}]
    assert reply["unused"] == [{"code": "a.py::loop", "line": 3}, {"code": "c.py::Forgotten", "line": 7}]
    assert "a.py -> b.py -> a.py" in repo.okf("report").out
    assert "b.py" not in str(repo.json("report", "--only", "a.py"))


def test_a_bundle_without_code_has_no_report(notes):
    assert notes.json("report", status=2)["error"]["code"] == "no-code-layer"


@given(st.dictionaries(st.sampled_from("abcdefg"), st.sets(st.sampled_from("abcdefg"), max_size=3)))
def test_a_tangle_is_exactly_the_nodes_that_reach_one_another(steps):
    steps = {node: steps.get(node, set()) - {node} for node in "abcdefg"}
    reach = {node: set(others) for node, others in steps.items()}
    for _ in steps:
        reach = {node: others.union(*(reach[other] for other in others)) for node, others in reach.items()}
    expected = {frozenset(other for other in reach[node] if node in reach[other]) for node in steps}
    assert set(map(frozenset, tangles(steps))) == expected - {frozenset()}
    for tangle in tangles(steps):
        way = shortest_cycle(tangle, steps)
        assert all(after in steps[before] for before, after in zip(way, [*way[1:], way[0]], strict=True))


def test_a_long_cycle_needs_no_recursion():
    assert len(next(tangles({str(n): [str((n + 1) % 5000)] for n in range(5000)}))) == 5000
