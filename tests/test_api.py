import inspect
from typing import get_type_hints

import msgspec.inspect
import pytest

import okf
from okf.cli.dispatch import parser_for
from okf.format.model import Edge
from tests.folders import CLOSE, FINES, LATE_FEE, LIBRARY, Folder, note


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
        ("tests", "--diff"): bundle.tests_of_diff(),
        ("session", "list"): bundle.session_list(),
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


METHODS = {name: each for name, each in vars(okf.Bundle).items() if callable(each) and name[0] != "_"}
# Flags that have another name as arguments, and those about text, which have none.
SPELLED = {"link": "links", "body_file": "body", "refs": "base", "members": "workspace"}
NOT_ARGUMENTS = {"help", "json", "bundle", "diff", "format", "output", "domain", "set"}


@pytest.mark.parametrize("name", METHODS)
def test_a_method_takes_each_flag_of_its_command(name):
    command, _, word = name.removesuffix("_of_diff").partition("_")
    parser = parser_for(command)
    parser = parser._subparsers._group_actions[0].choices[word] if word else parser
    known = {*inspect.signature(METHODS[name]).parameters, *inspect.signature(okf.open).parameters}
    flags = {action.dest for action in parser._actions} - NOT_ARGUMENTS - known
    assert {SPELLED.get(flag, flag) for flag in flags} <= known


def test_the_attributes_of_a_result_are_its_json_keys():
    todo = [msgspec.inspect.type_info(get_type_hints(method)["return"]) for method in METHODS.values()]
    seen, renamed = {Edge}, set()
    while todo:
        shape = todo.pop()
        if isinstance(shape, msgspec.inspect.StructType) and shape.cls not in seen:
            seen.add(shape.cls)
            renamed |= {
                (each.name, each.encode_name) for each in shape.fields if each.name != each.encode_name
            }
            todo += [field.type for field in shape.fields]
        todo += getattr(shape, "types", ())
        todo += [getattr(shape, part) for part in ("item_type", "value_type") if hasattr(shape, part)]
    assert renamed == {("partner", "with")}


def test_an_agent_writes_in_a_session_and_merges_it(library):
    shared = okf.open(library.path, actor="planner")
    own = okf.open(library.path, session=shared.session_open().id)
    risk = own.new("Risk", "Lost books")
    assert own.show(risk.id).frontmatter["author"] == "planner"
    assert shared.search("Lost books").total == 0
    assert own.session_close(merge=True).merged
    assert shared.show(risk.id).title == "Lost books"
    assert shared.session_abort(shared.session_open().id).actor == "planner"
    assert shared.session_list().sessions == []


def test_stale_with_fix_follows_a_move(library):
    bundle = okf.open(library.path)
    bundle.new("DecisionRecord", "Till slips", links=[("governs", "receipt")])
    library.commit().replace(FINES, "def receipt", "def slip")
    assert [each.reason for each in bundle.stale().stale] == ["moved"]
    assert bundle.stale(fix=True).stale == []


def test_a_workspace_is_read_without_a_checkout(library, tmp_path, monkeypatch):
    monkeypatch.chdir(Folder(tmp_path).write({"all.toml": '[members]\nbooks = "library"\n'}).path)
    everything = okf.open(workspace="all.toml")
    asked = Folder(tmp_path).json("impact", f"books:{LATE_FEE}", "--workspace", "all.toml")
    monkeypatch.chdir(library.path)
    assert okf.to_json(everything.impact(f"books:{LATE_FEE}")) == asked
    assert everything.context("late fee").files[0].path == f"books:{FINES}"
    with pytest.raises(okf.InputError, match="needs a checkout"):
        everything.sync()


def test_validate_checks_links_into_the_workspace(library, tmp_path):
    Folder(tmp_path).write({"all.toml": '[members]\nbooks = "library"\n'})
    library.write({"knowledge/far.md": note("Far", links=[("governs", "federation:books:/nowhere.md")])})

    def broken(**options):
        findings = okf.open(library.path, **options).validate().findings
        return [one.path for one in findings if one.code == "broken-link"]

    assert (broken(), broken(workspace=tmp_path / "all.toml")) == ([], ["far.md"])


def test_a_store_is_read_beside_a_checkout(library, tmp_path):
    pytest.importorskip("ladybug")
    store = f"ladybug:{tmp_path / 'graph'}"
    library.okf("store", "push", "--store", store)
    found = okf.open(library.path, store=store).impact(LATE_FEE)
    assert okf.to_json(found) == library.json("impact", LATE_FEE, "--store", store)
    assert found.provenance.engine != "index"


def test_an_unknown_setting_is_a_python_warning(library):
    library.write({"okf.toml": "colour = true\n" + library.read("okf.toml")})
    with pytest.warns(UserWarning, match="unknown setting colour"):
        okf.open(library.path)


@pytest.mark.parametrize("method", ["impact", "impact_of_diff", "tests", "tests_of_diff"])
def test_an_unknown_basis_is_refused_rather_than_leaving_guesses_out(library, method):
    refs = () if method.endswith("diff") else (LATE_FEE,)
    with pytest.raises(okf.InputError, match="all, resolved"):
        getattr(okf.open(library.path), method)(*refs, basis="inferred")
