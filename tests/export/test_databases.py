"""Neither server runs here, so these read the exports back as text."""

import csv
import io
import re

import pytest
from msgspec.structs import replace

import okf
from okf.export.neo4j import to_neo4j
from okf.export.oracle import to_oracle
from tests.folders import note

TITLE = 'It\'s "R&D", \\ ; DROP TABLE x; -- 缓存 😀'


@pytest.fixture
def graph(notes):
    first = note(TITLE, type="A;B", description="é" * 3000, links=[("depends_on", "/b.md")])
    return okf.open(notes.write({"a.md": first, "b.md": note("B")}).path).export()


def test_neo4j_files_hold_both_ends_of_each_edge_and_keep_text(graph):
    nodes, edges = (list(csv.DictReader(io.StringIO(text))) for text in to_neo4j(graph, "shop").values())
    assert [(row["id:ID"], row["title"], row[":LABEL"]) for row in nodes] == [
        ("shop:a", TITLE, "Concept;A_B"),
        ("shop:b", "B", "Concept;Note"),
    ]
    assert [tuple(row.values()) for row in edges] == [("shop:a", "shop:b", "depends_on", "asserted", "")]


def test_oracle_text_stays_inside_its_literals(graph):
    script = to_oracle(graph, "shop")
    assert script.isascii() and "&" not in script and max(map(len, script.splitlines())) < 2499
    assert "DROP" not in re.sub(r"'(?:[^']|'')*'", "", script)
    title, *description = (
        re.sub(r"\\(\w{4})", lambda unit: chr(int(unit[1], 16)), text.replace("''", "'"))
        .encode("utf-16", "surrogatepass")
        .decode("utf-16")
        for text in re.findall(r"UNISTR\('((?:[^']|'')*)'\)", script)
    )
    assert (title, "".join(description)) == (TITLE, "é" * 2000)


def test_an_oracle_script_removes_only_its_own_domains_other_editions(graph):
    script, smaller = to_oracle(graph, "shop"), to_oracle(replace(graph, edges=[]), "shop")
    removal = r"DELETE FROM okf_\w+ WHERE domain_name = 'shop' AND edition <> ('\w+');"
    (edition,) = set(re.findall(removal, script))
    assert script.count("DELETE") == script.count(f"t.edition = {edition}") == 2
    assert edition not in smaller and script == to_oracle(graph, "shop")


def test_an_oracle_script_of_a_part_removes_nothing(graph):
    assert "DELETE" not in to_oracle(graph, "shop", whole=False)


def test_the_command_names_the_domain_and_writes_a_folder(notes, graph, tmp_path):
    notes.okf("export", "--format", "neo4j", "--domain", "shop", "-o", tmp_path / "out")
    written = {file.name: file.read_text(encoding="utf-8") for file in (tmp_path / "out").iterdir()}
    assert written == to_neo4j(graph, "shop")
    assert notes.okf("export", "--format", "oracle").out == to_oracle(graph, "notes")


@pytest.mark.parametrize("part", [("--root", "b"), ("--only", "b.md")])
def test_the_command_deletes_no_rows_when_it_exports_a_part(notes, graph, part):
    assert "DELETE" not in notes.okf("export", "--format", "oracle", *part).out


@pytest.mark.parametrize(("kind", "name"), [("json", "graph.json"), ("oracle", "shop.sql")])
def test_a_file_name_is_not_taken_for_the_folder(notes, kind, name):
    assert "takes a folder" in notes.okf("export", "--format", kind, "-o", name, status=2).err


def test_the_two_files_for_neo4j_are_not_run_together(notes):
    assert "-o" in notes.okf("export", "--format", "neo4j", status=2).err
