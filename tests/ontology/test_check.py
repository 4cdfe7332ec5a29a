import pytest

from okf.ontology.check import check_fields
from okf.ontology.ontology import load_ontology


def problems(**fields):
    return list(check_fields(load_ontology(), {"title": "A", **fields}))


@pytest.mark.parametrize(
    "fields",
    [
        {"type": "Note", "description": None, "anything": [1]},
        {"type": "Function", "code": "a.py::f", "generated": {"by": "process:okf-code"}, "links": []},
        {"type": "Metric", "status": "stable", "verified": [{"by": "human:a"}]},
        {"type": "AgentNode", "verified": True},
        {"type": "Bug", "status": "open", "external_id": "7"},
        {"type": "Dashboard", "status": "retired"},
        {},
    ],
)
def test_sound_fields_raise_nothing(fields):
    assert problems(**fields) == []


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"type": "Feature", "status": "draft", "level": "huge"}, "`level`"),
        ({"type": "Attested Computation", "runtime": None}, "'runtime'"),
        ({"type": "Edge", "confidence": 90}, "`confidence`"),
        ({"type": "Note", "verified": [{"at": "2026-01-01"}]}, "`verified.0`"),
        ({"type": "Note", "stale_after": "next May"}, "a date such as"),
        ({"type": "Note", "links": "x" * 9999}, "is not of type 'array'"),
        ({"type": "Dashboard", "family": "data", "status": "retired"}, "`status`"),
        ({"type": ["Note"]}, "`type`"),
    ],
)
def test_a_schema_failure_is_one_short_warning_that_names_the_field(fields, named):
    (problem,) = problems(**fields)
    assert (problem.severity, problem.code) == ("warning", "schema")
    assert named in problem.message and len(problem.message) < 400


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("Gizmo", "unknown-type"),
        ("Feature", "missing-recommended"),
        ("DecisionRecord", "missing-recommended"),
    ],
)
def test_an_unknown_type_or_a_bare_concept_is_only_information(name, code):
    assert [(problem.severity, problem.code) for problem in problems(type=name)] == [("info", code)]
