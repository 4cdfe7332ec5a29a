"""One contract for every Graph. The expected graph is the one that reading each file gives."""

from contextlib import contextmanager

import pytest

from okf.bundle.layout import layout_at
from okf.format import names
from okf.query.view import ReadOptions, open_view
from okf.stores.view import open_store_view
from tests.folders import CLOSE, FINES, LATE_FEE, LIBRARY, RECEIPT, note, repository

AWKWARD = "It's \"x\" \\ \\n `y` $rows {a: 1} '}) DETACH DELETE n // 缓存 😀"
FAMILY = '{"okf_family": "ours", "description": "", "types": {}, "rels": {"warms": {"flow": "forward"}}}'
KNOWLEDGE = {
    "decisions/cap.md": note("Cap fines", "See [[Straße]].", links=[("governs", LATE_FEE)], id="K1"),
    "decisions/src.md": note("Layout", links=[("governs", "/code/src/index.md")], tags=["one", "two"]),
    "notes/Straße.md": note("Straße", "A tea\u0301 and a\ttab \\\n", links=[("warms", "/notes/twin-a.md")]),
    "notes/cafe\u0301.md": note(AWKWARD, AWKWARD, links=[("depends_on", "/decisions/cap.md")]),
    "notes/it's {a}, $b.md": b"\xef\xbb\xbf"
    + note("Saved", "[c](/decisions/cap.md)").replace(b"\n", b"\r\n"),
    "notes/twin-a.md": note("Twin", stale_after="2001-01-01"),
    "notes/twin-b.md": b'---\ntype: Note\ntitle: "Tw\\x69n"\n---\n',
    "notes/bare.md": b"",
    "edges/why.md": note(
        "Why", type="Edge", rel="governs", to=RECEIPT, confidence=0.5, **{"from": "/decisions/cap.md"}
    ),
    "schemas/ours.json": FAMILY,
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = repository(tmp_path_factory.mktemp("contract") / "library", LIBRARY)
    made.write({f"knowledge/{path}": text for path, text in KNOWLEDGE.items()}).okf("sync")
    return made.commit()


@pytest.fixture(scope="module", params=["scan", "index", "ladybug", "falkor"])
def flags(request, folder, new_store):
    if request.param in ("scan", "index"):
        return "--engine", request.param
    url = new_store(request.param)
    folder.okf("store", "push", "--store", url)
    return "--store", url


@contextmanager
def graph_of(folder, flag, value):
    layout = layout_at(folder.path)
    opened = (
        open_store_view(value, layout) if flag == "--store" else open_view(layout, ReadOptions(engine=value))
    )
    with opened as view:
        yield view.graph


@pytest.fixture
def graph(folder, flags):
    with graph_of(folder, *flags) as opened:
        yield opened


@pytest.fixture(scope="module")
def files(folder):
    with graph_of(folder, "--engine", "scan") as opened:
        yield opened


def test_the_whole_graph_is_that_of_the_files(graph, files):
    assert graph.all_nodes() == files.all_nodes()
    assert graph.all_edges() == files.all_edges()
    assert {"governs", "calls", "lists", "links_to", "warms"} <= {edge.rel for edge in graph.all_edges()}


def test_nodes_gives_those_that_exist(graph, files):
    known = {node.id: node for node in files.all_nodes()}
    assert graph.nodes([*known, "nothing", "decisions/CAP", AWKWARD]) == known
    assert graph.nodes([]) == {}


def test_every_name_is_a_key_and_its_concepts_come_by_id(graph, files):
    unknown = [names.by_title("nothing"), names.by_id(AWKWARD)]
    asked = [name for record in files.all_records() for name in record.names] + unknown
    found = graph.named(asked)
    assert found == files.named(asked)
    assert [node.id for node in found[names.by_title("twin")]] == ["notes/twin-a", "notes/twin-b"]


def test_edges_are_found_from_either_end(graph, files):
    ids, edges = [node.id for node in files.all_nodes()], files.all_edges()
    for some in ([], ["nothing"], ids[:1] * 2, ids[::2], ids[1::3], ids):
        assert graph.edges_from(some) == [edge for edge in edges if edge.source in some]
        assert graph.edges_to(some) == [edge for edge in edges if edge.target in some]


def test_without_derived_edges_all_that_people_wrote_remain(graph, files):
    found = graph.edges_to([node.id for node in files.all_nodes()], derived=False)
    assert [e for e in found if e.basis == "asserted"] == [
        e for e in files.all_edges() if e.basis == "asserted"
    ]


def test_an_edge_concept_is_a_node_and_gives_its_facts_to_the_edge(graph):
    assert graph.nodes(["edges/why"])["edges/why"].type == "Edge"
    assert graph.edges_from(["edges/why"]) == graph.edges_to(["edges/why"]) == []
    facts = [edge.facts for edge in graph.edges_from(["decisions/cap"]) if edge.facts]
    assert [(one["concept"], one["confidence"]) for one in facts] == [("edges/why", 0.5)]


def test_documents_come_back_as_written(graph, files):
    for node in files.all_nodes():
        assert graph.document(node.id) == files.document(node.id)
        assert graph.body(node.id) == files.body(node.id)


@pytest.mark.parametrize("terms", [["strasse"], ["twin"], ["缓存", "detach"], ["cents", "owed"], ["teá"], []])
def test_texts_holds_every_concept_with_the_terms(graph, files, terms):
    holding = {t for t in files.texts([]) if all(term in names.fold("\n".join(t[2:])) for term in terms)}
    assert holding and holding <= set(graph.texts(terms))


@pytest.mark.parametrize(
    "question",
    [
        ("impact", LATE_FEE),
        ("impact", FINES),
        ("impact", "Straße"),
        ("impact", "K1", "--only", "decisions/**", "--only", "src/**"),
        ("impact", f"{FINES}:7"),
        ("pack", CLOSE),
        ("pack", "decisions/cap"),
        ("links", "receipt"),
        ("links", "src/library"),
        ("show", AWKWARD),
        ("search", "fines"),
    ],
    ids=lambda question: " ".join(question)[:30],
)
def test_commands_answer_as_the_files_do(folder, flags, question):
    answer, expected = folder.json(*question, *flags), folder.json(*question, "--engine", "scan")
    assert answer.pop("provenance")["commit"] == expected.pop("provenance")["commit"]
    assert answer == expected
