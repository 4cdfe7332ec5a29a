"""The real agents against a mock model. OKF_TEST_AGENTS names a folder in which npm installed them."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from okf.shipped import shipped
from tests.folders import LATE_FEE, Folder
from tests.hosts.agent import DECISION, FEATURE
from tests.hosts.real.model import mock_model

pytestmark = pytest.mark.skipif(not os.environ.get("OKF_TEST_AGENTS"), reason="OKF_TEST_AGENTS is not set")

PROMPT = f"Why does {LATE_FEE} not go below zero?"
WRITTEN = "knowledge/features/holds.md"
CONCEPT = "---\ntype: Feature\ntitle: Holds\n---\nSee [the queue](no-such-queue.md).\n"
QUESTION = {"text": "renew", "limit": 3}
COMMAND = "okf types research --json"
# Each host's tools: to write a file, with its word for the path; okf's `search`; and the shell.
TOOLS = {
    "claude": ("Write", "file_path", "mcp__okf__search", "Bash"),
    "plugin": ("Write", "file_path", "mcp__plugin_okf_okf__search", "Bash"),
    "codex": ("apply_patch", "", "mcp__okf.search", "exec_command"),
    "gemini": ("write_file", "file_path", "mcp_okf_search", "run_shell_command"),
    "opencode": ("write", "filePath", "okf_search", "bash"),
    "pi": ("write", "path", "mcp__okf__search", "bash"),
}
ACTORS = {"claude": "claude-code", "plugin": "claude-code", "gemini": "gemini-cli"}


def calls(name, project):
    """The agent writes a concept, asks okf by MCP, and runs okf in its shell."""
    write, key, search, shell = TOOLS[name]
    file = str(project.path / WRITTEN)
    written, command = {key: file, "content": CONCEPT}, {"command": COMMAND, "description": "Ask okf"}
    if name == "codex":
        lines = "".join(f"+{line}\n" for line in CONCEPT.splitlines())
        written = f"*** Begin Patch\n*** Add File: {file}\n{lines}*** End Patch\n"
        command = {"cmd": COMMAND, "login": False}
    return [(write, written), (search, QUESTION), (shell, command)]


def claude(home, url, project):
    env = {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "dummy", "CLAUDE_CONFIG_DIR": str(home.path)}
    env |= {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "DISABLE_AUTOUPDATER": "1"}
    allowed = "--allowedTools=mcp__okf,mcp__plugin_okf_okf,Bash(okf types:*)"
    return ["claude", allowed, "--permission-mode", "acceptEdits", "-p"], env


def codex(home, url, project):
    config = f"""
        model = "gpt-5.5"
        model_provider = "mock"
        check_for_update_on_startup = false
        analytics.enabled = false
        feedback.enabled = false
        features.plugins = false
        model_providers.mock = {{name = "mock", base_url = "{url}/v1", wire_api = "responses"}}
        projects.{json.dumps(str(project))}.trust_level = "trusted"
    """
    home.write({"config.toml": config})
    flags = ["--dangerously-bypass-hook-trust", "-s", "workspace-write"]
    waits_for_server = ["-c", "mcp_servers.okf.required=true"]
    return ["codex", "exec", *flags, *waits_for_server], {"CODEX_HOME": str(home.path)}


def gemini(home, url, project):
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    }
    home.write({".gemini/settings.json": json.dumps(settings)})
    env = {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "dummy", "GEMINI_CLI_HOME": str(home.path)}
    env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
    return ["gemini", "-m", "gemini-2.5-flash", "--approval-mode", "yolo", "-p"], env


def opencode(home, url, project):
    options = {"baseURL": f"{url}/v1", "apiKey": "dummy"}
    provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"m": {}}}
    config = {"model": "mock/m", "autoupdate": False, "share": "disabled", "provider": {"mock": provider}}
    home.write({".config/opencode/opencode.json": json.dumps(config)})
    off = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
    return ["opencode", "run"], {f"OPENCODE_DISABLE_{name}": "1" for name in off}


def pi(home, url, project):
    provider = {
        "baseUrl": f"{url}/v1",
        "api": "openai-completions",
        "apiKey": "dummy",
        "models": [{"id": "m"}],
    }
    home.write({"models.json": json.dumps({"providers": {"mock": provider}})})
    env = {"PI_CODING_AGENT_DIR": str(home.path), "PI_OFFLINE": "1"}
    return ["pi", "--approve", "--provider", "mock", "--model", "m", "-p"], env


class Session:
    """A host with a scratch home. The mock is its proxy too, so it can reach nothing else."""

    def __init__(self, host, project, home, url):
        self.project = project.path
        self.command, own = host(Folder(home), url, project.path)
        programs = [Path(os.environ["OKF_TEST_AGENTS"], "node_modules/.bin"), Path(sys.executable).parent]
        self.env = own | {
            "PATH": os.pathsep.join([*map(str, programs), os.environ["PATH"]]),
            "HOME": str(home),
            "PWD": str(project.path),
            "HTTP_PROXY": url,
            "HTTPS_PROXY": url,
            "NO_PROXY": "127.0.0.1,localhost",
            "npm_config_offline": "true",
            "SECOND_BRAIN_IDENTITY": "human:ada",
            "OKF_HOOK_DEADLINE_MS": "9000",
        }

    def run(self, *command):
        done = subprocess.run(
            command, cwd=self.project, env=self.env, input="", capture_output=True, text=True, timeout=240
        )
        assert done.returncode == 0, done.stdout + done.stderr


def assert_okf_took_part(name, project, requests):
    first, last = requests[0], requests[-1]
    assert "This repository has okf" in first, "the session-start note"
    assert DECISION in first and "max(days, 0)" in first, "the pack"
    assert "graph to find the files" in first or "okf/SKILL.md" in first, "the skill"
    assert "no-such-queue.md names no concept" in last, "the finding after the edit"
    assert "holds.md" in project.read("knowledge/features/index.md")
    # Codex lists a server, and loads its tools when the model searches for them.
    assert "A briefing on one symbol" in last or "mcp__okf: okf is" in last, "the MCP tools"
    assert FEATURE not in requests[1] and FEATURE in requests[2], "the answer of an MCP tool"
    assert f'"actor": "{ACTORS.get(name, name)}"' in last.replace("\\", ""), "the actor in the shell"


@pytest.mark.parametrize("host", [claude, codex, gemini, opencode, pi])
def test_the_pack_reaches_the_model(host, planned, tmp_path):
    planned.okf("install", host.__name__)
    with mock_model(calls(host.__name__, planned)) as (url, requests):
        session = Session(host, planned, tmp_path / "home", url)
        session.run(*session.command, PROMPT)
    assert_okf_took_part(host.__name__, planned, requests)


def test_the_plugin_installs_from_the_marketplace_with_its_commands(planned, tmp_path):
    marketplace = str(shipped("hooks").parent)
    with mock_model(calls("plugin", planned)) as (url, requests):
        session = Session(claude, planned, tmp_path / "home", url)
        session.run("claude", "plugin", "validate", marketplace)
        session.run("claude", "plugin", "marketplace", "add", marketplace)
        session.run("claude", "plugin", "install", "okf@okf")
        session.run(*session.command, f"/okf:pack {LATE_FEE}")
    assert_okf_took_part("plugin", planned, requests)
    assert "Call okf's `pack` tool" in requests[0]


def test_pi_shows_the_state_and_has_a_command(planned, tmp_path):
    planned.okf("install", "pi")
    planned.okf("config", "set", "hook.max_syncs", "0")
    planned.write({"src/library/holds.py": "def place():\n    pass\n"})
    with mock_model([]) as (url, _):
        session = Session(pi, planned, tmp_path / "home", url)
        command = ["timeout", "120", *session.command[:-1], "--mode", "rpc"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, cwd=planned.path, env=session.env, **pipes) as host:
            assert any('"okf: drift"' in line for line in host.stdout)
            print(json.dumps({"type": "prompt", "message": "/okf sync"}), file=host.stdin, flush=True)
            assert any("Wrote" in line for line in host.stdout)
            assert any('"okf: clean"' in line for line in host.stdout)
            host.terminate()
