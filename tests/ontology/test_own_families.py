import json
import re
from pathlib import Path

import pytest

from okf.errors import InputError
from okf.ontology.check import check_fields
from okf.ontology.ontology import load_ontology
from okf.shipped import shipped

MANUAL = Path(__file__).parents[2] / "docs/ontology.md"


def bundle(root, **files):
    (root / "schemas").mkdir(parents=True)
    for name, content in files.items():
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        (root / "schemas" / f"{name}.json").write_bytes(data)
    return root


def with_type(**entry):
    return {"okf_family": "sales", "types": {"Deal": entry}}


def test_the_manuals_family_works_as_saved_on_windows(tmp_path):
    example = re.search(r"```json\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)[1]
    ontology = load_ontology(bundle(tmp_path, sales=example.replace("\n", "\r\n").encode("utf-8-sig")))
    deal, account = ontology.type_of("Deal"), ontology.type_of("Account")
    assert (deal.catalog, deal.impact, deal.group) == ("deals", "high", "knowledge")
    assert ontology.flow("sold_to", deal, account) == "both"
    assert ontology.check_ends("sold_to", account, deal)
    assert [problem.code for problem in check_fields(ontology, {"type": "Deal"})] == [
        "schema",
        "missing-recommended",
    ]
    assert load_ontology().type_of("Deal") is None


def test_a_bundles_own_type_wins_a_shared_name(tmp_path):
    ontology = load_ontology(bundle(tmp_path, sales={"okf_family": "sales", "types": {"Product": {}}}))
    assert [each.family for each in ontology.types_named("Product")] == ["sales", "architecture"]


def test_other_json_is_left_alone(tmp_path):
    ours = (shipped("schemas") / "family.schema.json").read_bytes()
    root = bundle(tmp_path, task={"type": "object"}, broken=b"{,\xff", listed=["okf_family"], ours=ours)
    (root / "schemas/folder.json").mkdir()
    assert list(load_ontology(root).families) == list(load_ontology().families)


def test_a_link_out_of_the_bundle_is_not_followed(tmp_path):
    outside, root = bundle(tmp_path / "outside", sales=with_type()), bundle(tmp_path / "bundle")
    (root / "schemas/sales.json").symlink_to(outside / "schemas/sales.json")
    assert "sales" not in load_ontology(root).families


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"okf_family": "sales",}', "malformed"),
        (b'{"okf_family": "sales", "description": "caf\xe9"}', "(?i:utf-8)"),
        (b'{"okf_family": "sales", "schema": {"a": ' + b"[" * 100_000, "nested"),
        (b'{"okf_family": "sales"' + b" " * 3_000_000 + b"}", "limit"),
        ({"okf_family": "project"}, "already has"),
        (with_type(catalog="../out"), "catalog"),
        (with_type(impact="high"), "unknown field `impact`"),
        (with_type(schema={"required": "stage"}), "not a JSON Schema"),
        (with_type(schema={"allOf": [{"$ref": "other.json"}]}), "other.json"),
        ({"okf_family": "sales", "rels": {"sold_to": {"ends": ["Deal to Account"]}}}, "ends"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_family_is_named_with_its_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=rf"ours\.json: .*{cause}"):
        load_ontology(bundle(tmp_path, ours=content))


@pytest.mark.parametrize("reference", ["#", "#/$defs/absent"])
def test_a_reference_that_cannot_be_followed_names_its_file(tmp_path, reference):
    ontology = load_ontology(bundle(tmp_path, ours=with_type(schema={"$ref": reference})))
    with pytest.raises(InputError, match=r"ours\.json"):
        list(check_fields(ontology, {"type": "Deal"}))
