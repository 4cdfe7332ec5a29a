import shutil
import subprocess
from xml.etree import ElementTree

import pytest

from tests.folders import LATE_FEE, note

ODD = 'a "b" <c> &amp; \\N ü \\'
GRAPHML = "{http://graphml.graphdrawing.org/xmlns}"


@pytest.fixture
def odd(notes):
    return notes.write({"a & b.md": note(ODD, links=[(ODD, "/c.md")]), "c.md": note("C\uffff")})


def test_graphml_holds_the_same_neighbourhood_as_json(library):
    flags = "--root", LATE_FEE, "--hops", "1"
    graph = library.json("export", *flags)
    root = ElementTree.fromstring(library.okf("export", "--format", "graphml", *flags).out)
    assert [node.get("id") for node in root.iter(f"{GRAPHML}node")] == [card["id"] for card in graph["nodes"]]
    edges = [(e.get("source"), e.get("target"), e[0].text, e[1].text) for e in root.iter(f"{GRAPHML}edge")]
    assert edges == [(edge["from"], edge["to"], edge["rel"], edge["basis"]) for edge in graph["edges"]] != []


def test_text_stays_text_in_graphml(odd):
    root = ElementTree.fromstring(odd.okf("export", "--format", "graphml").out)
    assert [data.text for data in root.iter(f"{GRAPHML}data")].count(ODD) == 2
    assert {data.get("key") for data in root.iter(f"{GRAPHML}data")} <= {key.get("id") for key in root}


def test_dot_has_a_line_for_each_node_and_edge_around_a_root(library):
    flags = "--root", LATE_FEE, "--hops", "1"
    graph, dot = library.json("export", *flags), library.okf("export", "--format", "dot", *flags).out
    assert (dot.count("[label=") - dot.count(" -> "), dot.count(" -> ")) == tuple(
        len(graph[key]) for key in ("nodes", "edges")
    )


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not on PATH")
def test_graphviz_draws_text_as_text(odd):
    dot = odd.write({"c.md": note("C")}).okf("export", "--format", "dot").out
    drawn = subprocess.run(["dot", "-Tsvg"], input=dot.encode(), capture_output=True, check=True).stdout
    texts = [text.text for text in ElementTree.fromstring(drawn).iter("{http://www.w3.org/2000/svg}text")]
    assert texts.count(ODD) == 2
