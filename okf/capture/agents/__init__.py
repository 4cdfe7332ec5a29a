"""Agents, skills, MCP servers and LangGraph graphs, from their definitions."""

from contextlib import suppress

from okf.capture.agents.definitions import capture_definitions, is_definition
from okf.capture.agents.graphs import capture_graphs, may_define
from okf.capture.agents.servers import capture_servers, is_server_list
from okf.capture.harvest import Harvest
from okf.capture.inputs import Inputs
from okf.capture.producer import Capture, Gathered

_KEYS = (
    *("kind", "model", "tools", "max_turns", "transport", "command", "host", "env", "framework"),
    *("controls", "on_exhaust", "on_goal", "open_routes", "repeats"),
)
_RELS = (
    *("uses", "delegates_to", "handoffs_to", "binds_secret", "depends_on", "entry", "nodes", "routes_to"),
    "controlled_by",
)
CAPTURE = Capture("agents", _KEYS, _RELS)


def would_find(inputs: Inputs) -> bool:
    if any(path.endswith(("SKILL.md", ".agent.md", "mcp.json", "langgraph.json")) for path in inputs.paths):
        return True
    for path in inputs.matching("**/pyproject.toml", "**/requirements*.txt"):
        with suppress(OSError, ValueError):
            if "langgraph" in inputs.text(path):
                return True
    return any(is_definition(path) and path.startswith(".") for path in inputs.paths)


def gather(inputs: Inputs) -> Gathered:
    harvest = Harvest()
    servers = capture_servers(inputs, harvest, filter(is_server_list, inputs.paths))
    capture_definitions(inputs, harvest, filter(is_definition, inputs.paths), servers)
    capture_graphs(inputs, harvest, filter(may_define, inputs.paths))
    return Gathered(CAPTURE, harvest)
