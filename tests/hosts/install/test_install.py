import json
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from okf.hosts.install.agents import HOSTS
from okf.hosts.install.json_edit import drop, put, read_json
from tests.folders import Folder

SETTINGS = ".claude/settings.json"
THEIRS = {
    SETTINGS: b'\xef\xbb\xbf{\r\n\t"allow": ["a", "b"],\r\n\t"hooks": {\r\n\t\t"UserPromptSubmit": '
    b'[{"hooks": [{"type": "command", "command": "true"}]}]\r\n\t}\r\n}\r\n',
    ".mcp.json": b'{"mcpServers": {"db": {"command": "d\xc3\xa9"}}}',
    ".codex/config.toml": b'# Ours\nmodel = "x"  # why\n\n[mcp_servers.db]\ncommand = "db"\n',
    ".gemini/settings.json": b'{\n  // Ours\n  "theme": "dark" // why\n}\n',
    ".cursor/hooks.json": b'{\n  "version": 1,\n  "hooks": {\n    "stop": [{"command": "true"}]\n  }\n}\n',
    "opencode.jsonc": b'{\n    /* Ours */\n    "model": "x",\n}\n',
}


@pytest.fixture
def project(tmp_path):
    return Folder(tmp_path / "project")


def files(folder):
    found = (file for file in folder.path.rglob("*") if file.is_file())
    return {file.relative_to(folder.path).as_posix(): file.read_bytes() for file in found}


@pytest.mark.parametrize("before", [{}, THEIRS])
@pytest.mark.parametrize("host", HOSTS)
def test_install_is_idempotent_and_remove_restores_every_byte(project, host, before):
    planned = project.write(before).json("install", host, "--dry-run")
    assert files(project) == before
    assert project.json("install", host)["files"] == planned["files"]
    once = files(project)
    everything = b"".join(once.values())
    assert all(word in everything for word in (b"session-start", b"post-edit", b'"mcp"', b"name: okf"))
    assert "Nothing to change" in project.okf("install", host).out and files(project) == once
    project.okf("install", host, "--remove")
    assert files(project) == before
    assert before or not list(project.path.iterdir())


def test_each_agent_has_an_actor_name_of_its_own(project):
    for host in HOSTS:
        project.okf("install", host)
    assert json.loads(project.read(SETTINGS))["env"] == {"OKF_ACTOR": "claude-code"}
    assert tomllib.loads(project.read(".codex/config.toml"))["mcp_servers"]["okf"]["args"][-1] == "codex"
    assert "--actor gemini-cli" in project.read(".gemini/settings.json")


def test_other_flags_replace_the_entries_and_leave_the_users_own(project):
    mixed = {"hooks": [{"command": "true"}, {"command": "okf hook prompt"}]}
    theirs = {"env": {"OKF_ACTOR": "mine"}, "hooks": {"UserPromptSubmit": [mixed]}}
    project.write({SETTINGS: json.dumps(theirs)}).okf("install", "claude")
    project.okf("install", "claude", "--allow-write", "--only", "src/a b/**")
    settings = json.loads(project.read(SETTINGS))
    commands = [hook["command"] for group in settings["hooks"]["UserPromptSubmit"] for hook in group["hooks"]]
    assert commands == ["true", 'okf hook prompt --only "src/a b/**"'] and settings["env"] == theirs["env"]
    arguments = json.loads(project.read(".mcp.json"))["mcpServers"]["okf"]["args"]
    assert arguments == ["mcp", "--allow-write", "--only", "src/a b/**", "--actor", "claude-code"]
    project.okf("install", "pi", "--only", "src/**")
    assert project.read(".pi/extensions/okf.js").count('"--only", "src/**"') == 2
    project.okf("install", "claude", "--only", "$(id)", status=2)


@pytest.mark.parametrize(
    ("host", "path", "text"),
    [
        ("claude", ".mcp.json", b'{"a": '),
        ("claude", ".mcp.json", b'{"a": 1, "a": 2}'),
        ("claude", ".mcp.json", b"{} // no comments here"),
        ("claude", ".mcp.json", b"[]"),
        ("claude", ".mcp.json", "{}".encode("utf-16")),
        ("claude", SETTINGS, b'{"hooks": []}'),
        ("claude", SETTINGS, b'{"hooks": {"SessionStart": {}}}'),
        ("gemini", ".gemini/settings.json", b"{a: 1}"),
        ("codex", ".codex/config.toml", b"a = = 1"),
        ("codex", ".agents", b""),
        ("codex", ".codex/config.toml", b"mcp_servers = 1"),
    ],
)
def test_a_malformed_file_is_refused_and_nothing_is_written(project, host, path, text):
    assert path.rpartition("/")[2] in project.write({path: text}).okf("install", host, status=2).err
    assert files(project) == {path: text}


@pytest.mark.parametrize(
    "text",
    [
        'mcp_servers = {db = {command = "db"}}\n',
        'mcp_servers.db.command = "db"\nmodel = "x"\n',
        '[shell_environment_policy]\nset = {A = "1"}\n',
        "[mcp_servers.a]\nx = 1\n[other]\ny = 1\n[mcp_servers.b]\nx = 2\n",
    ],
)
def test_any_spelling_of_a_toml_table_is_merged_into(project, text):
    project.write({".codex/config.toml": text}).okf("install", "codex")
    assert tomllib.loads(project.read(".codex/config.toml"))["mcp_servers"]["okf"]["command"] == "okf"
    project.okf("install", "codex", "--remove")
    assert tomllib.loads(project.read(".codex/config.toml")) == tomllib.loads(text)


def test_a_link_out_of_the_project_is_not_written_through(project, tmp_path):
    (tmp_path / "home").mkdir()
    (project.path / ".claude").symlink_to(tmp_path / "home")
    project.okf("install", "claude", status=3)
    assert not list((tmp_path / "home").iterdir())


def test_a_skill_stays_while_another_host_uses_it_or_if_it_is_the_users(project):
    skill = ".agents/skills/okf/SKILL.md"
    project.okf("install", "codex")
    project.okf("install", "pi")
    project.okf("install", "pi", "--remove")
    assert skill in files(project)
    assert "kept" in project.write({skill: "Mine."}).okf("install", "codex").out
    project.okf("install", "codex", "--remove")
    assert files(project) == {skill: b"Mine."}


def test_skills_that_two_hosts_share_through_a_link_stay_for_the_other(project):
    project.okf("install", "codex")
    (project.path / ".claude").mkdir()
    (project.path / ".claude/skills").symlink_to("../.agents/skills")
    before = files(project)
    project.okf("install", "claude")
    project.okf("install", "claude", "--remove")
    assert files(project) == before


def test_remove_leaves_no_link_without_its_file(project):
    project.write({"servers.json": "{}\n"})
    (project.path / ".mcp.json").symlink_to("servers.json")
    project.okf("install", "claude")
    project.okf("install", "claude", "--remove")
    assert files(project) == {".mcp.json": b"{}\n", "servers.json": b"{}\n"}


@pytest.mark.parametrize("text", [b'{"version": 1}', b'{"version": 1, "hooks": []}', b"{"])
def test_remove_leaves_a_file_alone_that_okf_is_not_in(project, text):
    said = project.write({".cursor/hooks.json": text}).okf("install", "cursor", "--remove").out
    assert "Nothing to remove" in said and files(project) == {".cursor/hooks.json": text}


def test_remove_finds_the_server_after_a_second_settings_file_has_come(project):
    project.okf("install", "opencode")
    project.write({"opencode.jsonc": "{} // Ours"}).okf("install", "opencode", "--remove")
    assert list(files(project)) == ["opencode.jsonc"]


def test_a_hook_that_was_joined_to_another_command_is_the_users(project):
    theirs = {"hooks": {"PostToolUse": [{"hooks": [{"command": "make format && okf hook post-edit"}]}]}}
    project.write({SETTINGS: json.dumps(theirs)}).okf("install", "claude", "--only", "r&d/**")
    project.okf("install", "claude", "--remove")
    assert json.loads(project.read(SETTINGS)) == theirs


def test_ci_is_installed_like_a_host(project):
    workflow, source = ".github/workflows/okf.yml", "git+https://example.com/team/okf@abc"
    project.commit().okf("install", "ci", "--allow-write", status=2)
    assert project.json("install", "ci", "--source", source)["files"] == [
        {"path": workflow, "action": "created"}
    ]
    assert source in project.read(workflow)
    project.okf("install", "ci", "--remove")
    assert not (project.path / workflow).exists()


_values = st.recursive(
    st.none() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=6,
)


@given(
    st.dictionaries(st.text(max_size=2), _values), st.text(max_size=2), _values, st.sampled_from([None, 0, 4])
)
def test_an_edit_to_json_changes_that_member_alone(document, key, value, indent):
    text = put(json.dumps(document, indent=indent, ensure_ascii=False).encode(), [key], value)
    assert read_json(text, comments=False) == document | {key: value}
    for name in {key, *document}:
        assert json.loads(drop(text, [name])) == {
            k: v for k, v in (document | {key: value}).items() if k != name
        }
