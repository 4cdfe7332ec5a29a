"""MCP servers. Arguments, URL paths and the values of variables may hold secrets, so none is copied."""

import re
import tomllib
from collections.abc import Iterable
from pathlib import PureWindowsPath
from posixpath import dirname, join
from urllib.parse import urlsplit

import msgspec

from okf.capture.harvest import Fact, Harvest
from okf.capture.inputs import Inputs
from okf.capture.records import Row, name_of, pick

_FILES = re.compile(
    r"(^|/)(\.?mcp(_config)?\.json|claude_desktop_config\.json|\.gemini/settings\.json|\.codex/config\.toml"
    r"|opencode\.jsonc?|\.claude-plugin/plugin\.json)$"
)
_STRING = r'("(?:[^"\\\n]|\\.)*+"?)'
_NOT_JSON = (rf"{_STRING}|//.*|/\*(?s:.*?)(?:\*/|\Z)", rf"{_STRING}|,(?=\s*+[]}}])")
_SECRET_NAME = re.compile(r"(?i)secret|passw|token|key$|credential")
_ROOT_VARIABLE = re.compile(r"^\$\{?\w+\}?/")


def is_server_list(path: str) -> bool:
    return bool(_FILES.search(path))


def capture_servers(inputs: Inputs, harvest: Harvest, paths: Iterable[str]) -> dict[str, Fact]:
    """By name. A server that is set up for several hosts is one concept."""
    servers: dict[str, Fact] = {}
    for path in paths:
        with harvest.reading(path):
            for name, entry in _entries(path, inputs.text(path)).items():
                if isinstance(entry, dict) and name not in servers:
                    servers[name] = _server(inputs, harvest, path, name, entry)
    return servers


def _entries(path: str, text: str) -> Row:
    """Editors allow comments and a last comma in these files."""
    if path.endswith(".toml"):
        data = tomllib.loads(text)
    else:
        for pattern in _NOT_JSON:
            text = re.sub(pattern, lambda found: found[1] or "", text)
        data = msgspec.json.decode(text, type=dict)
    listed = pick(data, "mcpServers", "servers", "mcp_servers", "mcp")
    if isinstance(listed, dict):
        return listed
    is_bare = path.endswith(".mcp.json") and "mcpServers" not in data  # as a plugin may write it
    return data if is_bare else {}


def _server(inputs: Inputs, harvest: Harvest, path: str, name: str, entry: Row) -> Fact:
    command, arguments = entry.get("command"), entry.get("args")
    words = [*map(name_of, command)] if isinstance(command, list) else name_of(command).split()
    words += map(name_of, arguments) if isinstance(arguments, list) else ()
    host = urlsplit(name_of(pick(entry, "url", "httpUrl", "serverUrl"))).hostname
    variables = pick(entry, "env", "environment")
    names = sorted(variables) if isinstance(variables, dict) else []
    program = next((PureWindowsPath(word).name for word in words if "=" not in word), "")
    fact = harvest.fact("agents:Tool", name, path, key=f"mcp {name}")
    fact.fields |= {
        "kind": "mcp-server",
        "transport": name_of(entry.get("type")) or ("stdio" if words else "http"),
        "command": program,
        "host": host,
        "env": names,
    }
    fact.description = name_of(entry.get("description")) or (
        f"An MCP server at {host}." if host else f"An MCP server that `{program}` starts." * bool(program)
    )
    for word in (_ROOT_VARIABLE.sub("", word) for word in words if re.search(r"\w\.\w+$", word)):
        fact.tie("depends_on", inputs.code(word) or inputs.code(join(dirname(path), word)))
    for variable in filter(_SECRET_NAME.search, names):
        fact.tie("binds_secret", harvest.fact("agents:SecretRef", variable, path))
    return fact
