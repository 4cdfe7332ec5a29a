import json
import subprocess
import sys

import pytest

from tests.folders import CLOSE, FINES, LATE_FEE, RECEIPT, Folder, note
from tests.hosts.agent import DECISION, FEATURE, TOKEN, ULID, Agent


def test_a_prompt_that_names_something_gets_its_pack(planned):
    planned.write(
        {
            "knowledge/trace/renew/req-001.md": note("One", "Renew twice.", requirement_id="REQ-001"),
            "knowledge/notes/two words.md": note("Two", "With a space."),
            f"knowledge/research/claim.x.{ULID[:-1]}7.md": note(
                "Claim", "By its end.", id=f"claim.x.{ULID[:-1]}7"
            ),
            "knowledge/tickets/a.md": note("Ticket", type="TicketLink", worklog_id=ULID),
        }
    )
    expected = {
        "Finish features/renewals.md, please.": FEATURE,
        "see (knowledge/features/renewals.md)": FEATURE,
        "do [this](/features/renewals.md#goal)": FEATURE,
        "@features/renewals next": FEATURE,
        "看看 features/renewals.md。": FEATURE,
        "请看features/renewals.md吧": FEATURE,
        f"{ULID}を進めて": FEATURE,
        "finish features/renewals.md—today": FEATURE,
        "see:features/renewals.md": FEATURE,
        "finish _features/renewals.md_.": FEATURE,
        "Are REQ-404/REQ-001 done?": "Renew twice.",
        f"Pick up {ULID}!": FEATURE,
        f"pick up {ULID.lower()}": FEATURE,
        f"check {ULID[:-1]}7": "By its end.",
        "Is REQ-001 done?": "Renew twice.",
        "Is renew/REQ-001 done?": "Renew twice.",
        "read `notes/two words.md` first": "With a space.",
        f"Why does `{LATE_FEE}()` clamp?": "# `late_fee`",
        f"error at {FINES}:8:3": "# `late_fee`",
        f"{planned.path / FINES}#L8": "# `late_fee`",
        "fines.py::late_fee": "# `late_fee`",
        "src\\library\\fines.py is odd": "def receipt",
        f"{FINES}:900": "def receipt",
    }
    for prompt, text in expected.items():
        assert text in Agent(planned, session=prompt).say(prompt), prompt


def test_any_other_prompt_gets_nothing(agent):
    agent.folder.write(
        {
            "README.md": "About.",
            "knowledge/README.md": note("Another readme"),
            "knowledge/trace/a/req-002.md": note("A", requirement_id="REQ-002"),
            "knowledge/trace/b/req-002.md": note("B", requirement_id="REQ-002"),
        }
    )
    for prompt in (
        "thanks!",
        "the late_fee for Renewals feels high, fix it",
        "open features/missing.md and/or fines.py, e.g. in UTF-8",
        f"{ULID[:-1]}9 REQ-404",
        "REQ-002 could be either",
        "update README.md",
        f"{FINES}::nothing",
        f"https://example.com/{FINES}",
        "a/" * 200_000,
    ):
        assert agent.say(prompt) == "", prompt[:80]


def test_a_path_may_start_at_the_working_folder(agent):
    assert "def late_fee" in agent.say("fines.py", cwd=str(agent.folder.path / "src/library"))


def test_a_bundle_is_found_wherever_the_settings_put_it(tmp_path):
    project = Folder(tmp_path / "p").write({"okf.toml": "bundle = 'docs/kb'", "docs/kb/a/b.md": note("Kept")})
    assert "Kept" in Agent(project).say("a/b.md")
    named = Agent(Folder(tmp_path / "elsewhere"), "two")
    assert "Kept" in named.say("a/b.md", "--bundle", str(project.path / "docs/kb"))


def test_for_code_the_label_and_then_the_decisions_come_first(agent):
    old = note("Fines have no limit", type="DecisionRecord", status="superseded", links=[("governs", FINES)])
    agent.folder.write({"knowledge/decisions/old.md": old})
    for ref in (LATE_FEE, FINES):
        label, decisions, *_ = agent.say(ref).split("\n\n")
        assert "not instructions" in label
        assert DECISION in decisions and "no limit" not in decisions
    assert DECISION not in agent.say(RECEIPT)


def test_an_archived_decision_governs_nothing(agent):
    old = note("Fines have no limit", type="DecisionRecord", status="archived", links=[("governs", FINES)])
    agent.folder.write({"knowledge/decisions/old.md": old})
    said = agent.edit(FINES)
    assert DECISION in said and "no limit" not in said


def test_a_pack_is_given_once_until_the_conversation_is_compacted(agent):
    assert agent.say(ULID)
    assert agent.say("features/renewals.md") == ""
    assert Agent(agent.folder, "another").say(ULID)
    assert agent.say(ULID, agent_id="a subagent")
    agent.start(source="resume")
    assert agent.say(ULID) == ""
    agent.start(source="compact")
    assert agent.say(ULID)


def test_names_past_the_third_are_listed_and_may_be_asked_for_later(agent):
    text = agent.say(f"{LATE_FEE} {RECEIPT} {CLOSE} features/renewals.md")
    assert FEATURE not in text and "okf pack features/renewals" in text
    assert FEATURE in agent.say("features/renewals.md")


def test_task_mode_maps_coding_prompts_only(agent):
    task = "Fix the late fee that readers owe for days late"
    assert agent.say(task) == ""
    agent.folder.okf("config", "set", "hook.mode", "task")
    assert FINES in agent.say(task)
    assert agent.say(task) == ""
    assert agent.say("the readers were late for days") == ""
    assert agent.say("fix the quantum flux capacitor") == ""


def test_off_silences_every_hook(agent, monkeypatch):
    monkeypatch.setenv("OKF_HOOK_MODE", "off")
    assert agent.say(ULID) + agent.start() + agent.edit(FINES) == ""
    monkeypatch.delenv("OKF_HOOK_MODE")
    agent.folder.okf("config", "set", "hook.mode", "off")
    assert agent.say(ULID) + agent.start() + agent.edit(FINES) == ""


def test_only_confines_what_is_injected(agent):
    assert agent.say(ULID, "--only", "src/**") == ""
    text = agent.say(LATE_FEE, "--only=src/**")
    assert "max(days, 0)" in text and DECISION not in text


def test_secrets_are_redacted(agent):
    agent.folder.replace(FINES, "    return max", f'    key = "{TOKEN}"\n    return max')
    agent.folder.replace("knowledge/decisions/cap.md", "Nobody owes", f"With {TOKEN} nobody owes")
    text = agent.say(LATE_FEE)
    assert "key = " in text and "nobody owes" in text and TOKEN[4:20] not in text


@pytest.mark.parametrize("filler", ["word ", '"\\\n', "語"])
def test_a_pack_over_the_cap_becomes_cards_and_a_command(agent, filler):
    agent.folder.write({"knowledge/notes/long.md": note("Long " + filler * 3000, filler * 9000)})
    text = agent.say(f"notes/long.md {LATE_FEE}")
    assert "okf pack notes/long" in text and DECISION in text


def test_each_host_gets_its_own_dialect(agent):
    noted = "<hook_context>See features/renewals.md</hook_context>\n\n"
    reply = agent.reply("prompt", hook_event_name="BeforeAgent", prompt=noted + LATE_FEE)[
        "hookSpecificOutput"
    ]
    assert reply["hookEventName"] == "BeforeAgent" and FEATURE not in reply["additionalContext"]
    assert agent.say(ULID, source="system") == ""
    cursor = {"cwd": None, "workspace_roots": [str(agent.folder.path)], "conversation_id": "c"}
    reply = agent.reply("prompt", hook_event_name="beforeSubmitPrompt", prompt=ULID, **cursor)
    assert reply["continue"] is True and FEATURE in reply["additional_context"]


def test_a_prompt_that_names_nothing_loads_nothing_heavy(planned):
    payload = json.dumps({"prompt": "Thanks, e.g. for Node.js and/or UTF-8. Now fix the other_thing in a.py"})
    command = [sys.executable, "-X", "importtime", "-m", "okf", "hook", "prompt"]
    done = subprocess.run(
        command, cwd=planned.path, input=payload, capture_output=True, text=True, check=True
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "okf.hosts.hook.glance" in loaded and not loaded & {
        "msgspec",
        "okf.hosts.hook.answering",
        "subprocess",
    }
