import pytest

from tests.folders import note

FAMILY_CODES = {"unbounded-loop", "ungated-tool", "inline-secret", "unfilled-placeholder", "bad-schema-file"}


def codes(folder):
    return [f["code"] for f in folder.json("validate", status=None)["findings"] if f["code"] in FAMILY_CODES]


def policy(*controls):
    return note("Limits", type="LoopPolicy", controls=list(controls), on_exhaust="fail", on_goal="return")


def agent(*links):
    return note("Agent", type="AgentNode", links=links)


@pytest.mark.parametrize(
    ("control", "is_bounded"),
    [
        ({"type": "max_turns", "max": 3}, True),
        ({"type": "deadline", "deadline_at": "2030-01-31"}, True),
        ({"type": "price_budget", "max": 0.5}, True),
        ({"type": "max_turns"}, False),
        ({"type": "max_turns", "max": -1}, False),
        ({"type": "no_progress", "window": 3}, False),
    ],
)
def test_only_a_real_maximum_bounds_a_policy(notes, control, is_bounded):
    assert codes(notes.write({"limits.md": policy(control)})) == ["unbounded-loop"] * (not is_bounded)


def test_a_cycle_is_bounded_only_where_a_limit_lies_on_it(notes):
    files = {
        "limits.md": policy({"type": "max_turns", "max": 3}),
        "a.md": agent(("routes_to", "/b.md"), ("controlled_by", "/limits.md")),
        "b.md": agent(("handoffs_to", "/a.md"), ("routes_to", "/c.md")),
        "c.md": agent(),
    }
    assert codes(notes.write(files)) == []
    assert codes(notes.write({"c.md": agent(("routes_to", "/b.md"))})) == ["unbounded-loop"]
    links = [("nodes", "/c.md"), ("loop_policy", "/limits.md")]
    assert codes(notes.write({"graph.md": note("Graph", type="AgentGraph", links=links)})) == []


@pytest.mark.parametrize(
    "gate",
    [
        {"dual_control": True},
        {"rules": [{"action": "require_human"}]},
        {"links": [("controlled_by", "/ask.md")]},
    ],
)
def test_an_irreversible_tool_needs_a_gate(notes, gate):
    tool = {"type": "Tool", "side_effects": "irreversible"}
    notes.write({"pay.md": note("Pay", **tool), "ask.md": note("Ask", type="HumanGate")})
    assert codes(notes) == ["ungated-tool"]
    assert codes(notes.write({"pay.md": note("Pay", **tool, **gate)})) == []


def test_a_configuration_holds_no_secret_no_placeholder_and_no_broken_schema(notes):
    fields = {"type": "Tool", "ager_version": "0.3.0", "max_tokens": 9, "input_schema": "/in.json"}
    notes.write({"in.json": "{}", "t.md": note("T", auth={"token": "${TOKEN}"}, **fields)})
    assert codes(notes) == []
    notes.write({"in.json": "{", "t.md": note("T", "{{NAME}}", auth={"token": "open"}, **fields)})
    assert codes(notes) == ["bad-schema-file", "inline-secret", "unfilled-placeholder"]
