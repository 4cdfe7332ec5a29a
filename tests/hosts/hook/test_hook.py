"""What holds for every hook, and the two that are not about a prompt."""

import json

import pytest

from okf.bundle.layout import layout_around
from okf.bundle.lock import write_lock
from okf.hosts.failures import failures_in
from okf.hosts.hook.call import read_call
from tests.folders import FINES, Folder, note
from tests.hosts.agent import DECISION, ULID, Agent, eventually


def test_bad_input_is_answered_with_silence_and_recorded(agent):
    assert agent.raw("prompt", stdin=b"") + agent.raw("prompt", stdin=b'{"prompt": 7}') == b""
    assert not failures_in(agent.folder.path, 0)
    for arguments, stdin in [
        (["prompt"], b"not json"),
        (["prompt"], b"[]"),
        (["prompt"], b"[" * 100_000),
        (["prompt", "--no-such"], b"{}"),
        (["prompt", "--only"], b"{}"),
        (["no-such"], b"{}"),
        ([], b"{}"),
    ]:
        assert agent.raw(*arguments, stdin=stdin) == b""
    assert len(failures_in(agent.folder.path, 0)) == 7


def test_a_payload_may_have_a_byte_order_mark(agent):
    assert agent.raw("prompt", stdin=json.dumps({"prompt": ULID}).encode("utf-8-sig"))


def test_doctor_tells_of_a_failure(agent):
    config = agent.folder.read("okf.toml")
    agent.folder.write({"okf.toml": "not = toml = at all"})
    assert agent.say(ULID) == ""
    report = agent.folder.write({"okf.toml": config}).okf("doctor", status=None).out
    assert "hook prompt" in report and "not valid TOML" in report


def test_a_slow_hook_gives_up_at_its_deadline_and_leaves_the_work_to_a_job(planned):
    planned.write({f"knowledge/notes/{number}.md": note("Many") for number in range(1000)})
    with planned.spawn("hook", "prompt", env={"OKF_HOOK_DEADLINE_MS": "1"}) as process:
        assert process.communicate(json.dumps({"prompt": ULID}), timeout=60) == ("", "")
    assert process.returncode == 0
    assert "no answer within" in failures_in(planned.path, 0)[0].cause
    eventually((planned.path / "knowledge/.okf-cache/job.lock").exists)


def test_without_a_bundle_a_hook_says_and_writes_nothing(tmp_path):
    agent = Agent(Folder(tmp_path / "plain").write({"a.py": "x = 1"}).commit())
    assert agent.start() + agent.say("a.py") + agent.edit("a.py") == ""
    assert agent.folder.git("status", "--porcelain", "--ignored") == ""
    assert not failures_in(tmp_path, 0)


def test_the_note_at_the_start_is_short_and_given_once(agent):
    text = agent.start("--actor", "codex")
    assert "okf pack" in text and "text search is better" in text and "--actor codex" in text
    assert len(text) < 800
    assert agent.start(source="resume") == ""
    assert agent.start(source="clear")


def test_an_edited_concept_gets_its_catalog_and_its_findings(agent):
    path = "knowledge/features/holds.md"
    agent.folder.write({path: note("Holds", "See [this](gone.md).", type="Feature")})
    assert f"`{path}:5` warning broken-link" in agent.edit(path)
    assert "holds.md" in agent.folder.read("knowledge/features/index.md")
    agent.folder.replace(path, "gone.md", "renewals.md")
    assert agent.edit(path) == ""


def test_a_patch_may_add_and_delete_several_concepts(agent):
    agent.folder.write({"knowledge/risks/fire.md": note("Fire"), "knowledge/features/renewals.md": None})
    patch = "*** Add File: knowledge/risks/fire.md\r\n+x\n*** Delete File: knowledge/features/renewals.md\n"
    agent.hear("post-edit", tool_input={"command": patch})
    agent.folder.okf("sync", "--check")


def test_the_catalog_waits_while_another_writes(agent):
    agent.folder.write({"knowledge/features/holds.md": note("Holds", "[a](gone.md)")})
    with write_lock(layout_around(agent.folder.path)):
        assert "broken-link" in agent.edit("knowledge/features/holds.md")
    assert "holds.md" not in agent.folder.read("knowledge/features/index.md")


def test_a_folder_that_only_has_a_bundles_name_gets_no_catalog(tmp_path):
    project = Folder(tmp_path / "p").write({"knowledge/a.md": note("A")}).commit()
    Agent(project).edit("knowledge/a.md")
    assert project.git("status", "--porcelain") == ""


def test_a_source_edit_is_told_its_decisions_once(agent):
    assert agent.edit(FINES, tool_response={"error": "not found"}) == ""
    assert agent.reply("post-edit", hook_event_name="afterFileEdit", file_path=FINES) == {}
    assert DECISION in agent.edit(FINES)
    assert agent.edit(FINES) + agent.edit("src/library/desk.py") + agent.edit("/elsewhere/a.py") == ""


def test_a_decision_on_a_folder_governs_the_files_in_it(agent):
    rule = note("No floats for money", type="DecisionRecord", links=[("governs", "src/library/")])
    agent.folder.write({"knowledge/decisions/money.md": rule})
    assert "No floats" in agent.edit("src/library/desk.py")


def test_an_edit_in_a_session_worktree_is_answered_from_that_worktree(agent):
    tree = Folder(agent.folder.commit().json("session", "open", "--actor", "bot")["worktree"])
    tree.write({"knowledge/features/holds.md": note("Holds", "[gone](gone.md)", type="Feature")})
    assert "broken-link" in agent.edit(str(tree.path / "knowledge/features/holds.md"))
    assert "holds.md" in tree.read("knowledge/features/index.md")
    assert agent.folder.git("status", "--porcelain") == ""


def test_cursor_is_told_its_own_name_when_it_runs_the_hooks_of_claude_code(agent):
    assert "--actor cursor" in agent.start("--actor", "claude-code", cursor_version="3")


def test_of_cursors_folders_the_one_that_the_hook_runs_in_counts(agent, tmp_path):
    assert agent.say(ULID, cwd=None, workspace_roots=[str(tmp_path), str(agent.folder.path)])
    assert read_call(["prompt"], b'{"workspace_roots": ["/c:/work"]}').folder == "c:/work"


@pytest.mark.parametrize(
    ("named", "line"),
    [("", "export OKF_ACTOR='a b'\n"), ("human:ada", "export OKF_ACTOR='a b'\n"), ("planner", "")],
)
def test_the_shell_of_claude_code_gets_the_actor_unless_an_agent_is_named(agent, named, line):
    agent.folder.write({"env.sh": "true\n"})
    agent.folder.env = {"CLAUDE_ENV_FILE": str(agent.folder.path / "env.sh"), "OKF_ACTOR": named}
    agent.start("--actor", "a b")
    assert agent.folder.read("env.sh") == "true\n" + line


@pytest.mark.parametrize(
    ("env", "actor"),
    [
        ({"GEMINI_CLI": "1"}, "gemini-cli"),
        ({"CURSOR_AGENT": "1", "OKF_ACTOR": "human:ada"}, "cursor"),
        ({"CURSOR_AGENT": "1", "OKF_ACTOR": "planner"}, "planner"),
        ({}, "human:dev"),
    ],
)
def test_a_command_in_an_agents_shell_is_not_taken_for_a_persons(library, env, actor):
    assert library.json("types", env=env)["actor"] == actor
