import json
import subprocess
import sys

import pytest
from jsonschema import Draft202012Validator

from okf.ontology.ends import ends_match
from okf.ontology.ontology import load_ontology
from okf.ontology.validators import schema_fault
from okf.shipped import shipped

ONTOLOGY = load_ontology()
TYPES = [each for family in ONTOLOGY.families.values() for each in family.types.values()]


def edge(text):
    source, rel, target = text.split()
    assert all(name == "?" or ONTOLOGY.type_of(name) for name in (source, target))
    return rel, ONTOLOGY.type_of(source), ONTOLOGY.type_of(target)


def test_every_shipped_family_is_loaded_and_follows_the_published_schema():
    validator = Draft202012Validator(json.loads((shipped("schemas") / "family.schema.json").read_text()))
    files = sorted((shipped("schemas") / "families").glob("*.json"))
    assert [file.stem for file in files] == sorted(ONTOLOGY.families)
    for file in files:
        validator.validate(json.loads(file.read_text()))
    assert not any(schema_fault(schema) for each in TYPES for schema in each.schemas)


def test_every_name_in_a_pattern_of_ends_is_some_type():
    rels = [rel for family in ONTOLOGY.families.values() for rel in family.rels.values()]
    patterns = [ends for rel in rels for ends in (*rel.ends, *rel.flow_when, *rel.requires)]
    names = {name for ends in patterns for name in ends.replace(" -> ", "|").replace("!", "").split("|")}
    known = {
        name
        for name in names
        if any(ends_match(f"{name} -> *", each, None, if_unknown=False) for each in TYPES)
    }
    assert names == known


def test_a_shared_name_is_settled_by_family_or_by_being_code():
    assert {each.family for each in ONTOLOGY.types_named("Package")} == {"project", "architecture"}
    assert [each.qualified_name for each in ONTOLOGY.types_named("project:Package")] == ["project:Package"]
    assert ONTOLOGY.type_of("Package", "project").group == "knowledge"
    assert ONTOLOGY.type_of("Class").family == "architecture"
    assert ONTOLOGY.type_of("Class", is_code=True).family == "code"
    assert ONTOLOGY.type_of("Test", is_code=True).group == "test"
    assert ONTOLOGY.type_of("Feature", "no-such-family", is_code=True).catalog == "features"
    assert ONTOLOGY.type_of("Gizmo") is None and not ONTOLOGY.types_named("data:Feature")


@pytest.mark.parametrize(
    ("text", "flow"),
    [
        ("code:Function calls code:Function", "backward"),
        ("SourceFile contains code:Function", "none"),
        ("Service contains SourceFile", "backward"),
        ("Vpc contains Subnet", "forward"),
        ("Table contains Column", "forward"),
        ("DataMart contains Table", "backward"),
        ("DecisionRecord governs code:Function", "both"),
        ("DecisionRecord links_to Feature", "backward"),
        ("code:Function implements Requirement", "backward"),
        ("code:Function implements Service", "forward"),
        ("Catalog lists Feature", "none"),
        ("Feature related_to Feature", "none"),
        ("? frobs ?", "backward"),
        ("? feeds ?", "forward"),
        ("? contains ?", "backward"),
        ("Transformation writes_to Table", "forward"),
        ("Service writes_to Table", "forward"),
        ("Service writes_to Database", "backward"),
        ("Table ingested_by IngestionJob", "backward"),
        ("Stream ingested_by IngestionJob", "forward"),
        ("Service publishes_to Topic", "forward"),
        ("Service owned_by Ownership", "forward"),
        ("AgentGraph loop_policy LoopPolicy", "backward"),
    ],
)
def test_flow_follows_the_family_of_the_ends(text, flow):
    rel, source, target = edge(text)
    assert ONTOLOGY.flow(rel, source, target) == flow
    assert flow in ONTOLOGY.flows(rel)


@pytest.mark.parametrize(
    "text",
    [
        "DecisionRecord mitigates Risk",
        "DecisionRecord governs code:Function",
        "Requirement affects code:Function",
        "code:Function implements Requirement",
        "Requirement verified_by Test",
        "Finding answers ResearchQuestion",
        "Query reads_from Table",
        "Transformation writes_to Table",
        "BusinessObject derived_from Table",
    ],
)
def test_a_rel_is_legal_one_way_only(text):
    rel, source, target = edge(text)
    assert ONTOLOGY.check_ends(rel, source, target) is None
    assert ONTOLOGY.check_ends(rel, target, source)


def test_an_illegal_end_is_explained_with_the_legal_ones():
    message = ONTOLOGY.check_ends(*edge("Requirement verified_by code:Function"))
    assert "from Requirement to Function" in message and "from Requirement to code:Test" in message


@pytest.mark.parametrize("text", ["Risk frobs Feature", "? mitigates Risk", "Feature uses Table"])
def test_what_no_family_rules_on_is_legal(text):
    assert ONTOLOGY.check_ends(*edge(text)) is None


def test_only_a_trace_edge_needs_a_trace_status():
    assert ONTOLOGY.required_facts(*edge("code:Method implements Requirement")) == ("trace_status",)
    assert ONTOLOGY.required_facts(*edge("code:Class implements code:Interface")) == ()
    assert ONTOLOGY.required_facts(*edge("Bug affects code:Function")) == ()


def test_loading_imports_no_heavy_library(tmp_path):
    (tmp_path / "schemas").mkdir()
    (tmp_path / "schemas/ours.json").write_text('{"okf_family": "ours", "types": {"Deal": {}}}')
    script = (
        "import pathlib, sys; from okf.ontology.ontology import load_ontology\n"
        "assert load_ontology(pathlib.Path(sys.argv[1])).type_of('Deal')\n"
        "assert not {'yaml', 'jsonschema'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script, tmp_path]).returncode == 0
