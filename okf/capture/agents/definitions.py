"""Agents and skills that are defined in Markdown, as Claude Code, Copilot, OpenCode and others load them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from posixpath import basename, commonpath, dirname
from typing import NamedTuple

from okf.capture.harvest import Fact, Harvest
from okf.capture.inputs import Inputs
from okf.capture.named import code_named
from okf.capture.pages import Page, page_at
from okf.capture.records import name_of, names_of, pick

_DEFINITION = re.compile(
    r"(^|/)(SKILL|[^/]+\.(agent|chatmode)|agents/[^/]+|\.\w+/agents?/.+)\.md$(?<!README\.md)", re.IGNORECASE
)
_TOOL = re.compile(r"[^\s,()]+(?:\([^()]*\))?")
_SPAWNS = re.compile(r"(?:Task|Agent)\((.*)\)")
_SERVER = re.compile(r"mcp__(.+?)(?:__.*)?|([^/(]+)/.*")
_SKILL, _AGENT = "agents:ToolCapability", "agents:AgentNode"


class _Defined(NamedTuple):
    type: str
    name: str
    path: str
    page: Page


def is_definition(path: str) -> bool:
    return bool(_DEFINITION.search(path)) and not path.startswith("docs/agents/")


def capture_definitions(
    inputs: Inputs, harvest: Harvest, paths: Iterable[str], servers: Mapping[str, Fact]
) -> None:
    defined = list(_read(inputs, harvest, paths))
    counts = Counter(each[:2] for each in defined)
    named: dict[tuple[str, str], list[Fact]] = {}
    facts = []
    for type, name, path, page in defined:
        key = name if counts[type, name] == 1 else f"{name} {path.removesuffix('.md')}"
        facts.append((fact := harvest.fact(type, name, path, key=key), page))
        for spelling in {name.lower(), _name_from(path).lower()}:
            named.setdefault((type, spelling), []).append(fact)
    for fact, page in facts:
        _describe(inputs, fact, page, servers)
        for rel, type, name in _wiring(fact, page):
            others = named.get((type, name.lower().rpartition(":")[2]), [])
            nearest = max(
                others, key=lambda other: len(commonpath([other.source, fact.source])), default=None
            )
            fact.tie(rel, nearest)


def _name_from(path: str) -> str:
    name = basename(path).partition(".")[0]
    return basename(dirname(path)) or name if name.upper() == "SKILL" else name


def _read(inputs: Inputs, harvest: Harvest, paths: Iterable[str]) -> Iterator[_Defined]:
    for path in paths:
        with harvest.reading(path):
            page = page_at(inputs, path)
            type = _SKILL if basename(path).upper() == "SKILL.MD" else _AGENT
            if pick(page.fields, "name", "description") and "title" not in page.fields:
                yield _Defined(type, name_of(page.fields.get("name")) or _name_from(path), path, page)
            else:
                harvest.skip(
                    path, "not a definition: its frontmatter has no name or description, or is a page's"
                )


def _describe(inputs: Inputs, fact: Fact, page: Page, servers: Mapping[str, Fact]) -> None:
    listed = pick(page.fields, "tools", "allowed-tools")
    if isinstance(listed, dict):
        listed = [name for name, allowed in listed.items() if allowed]
    tools = names_of(listed) if isinstance(listed, list) else _TOOL.findall(name_of(listed))
    turns = pick(page.fields, "maxturns", "max_turns", "maxsteps", "steps")
    fact.description = name_of(page.fields.get("description"))
    fact.fields |= {
        "kind": "skill" if fact.type == _SKILL else "agent",
        "model": name_of(page.fields.get("model")),
        "tools": tools,
        "max_turns": turns if isinstance(turns, int) else None,
    }
    own = pick(page.fields, "mcpservers", "mcp-servers")
    wanted = [found[1] or found[2] for tool in tools if (found := _SERVER.fullmatch(tool))]
    for name in (*wanted, *(own if isinstance(own, dict) else names_of(own))):
        fact.tie("uses", servers.get(name))
    for node, inferred in code_named(inputs, fact.source, page.blocks):
        if not inferred:  # instructions are full of example names
            fact.tie("depends_on", node)


def _wiring(fact: Fact, page: Page) -> Iterator[tuple[str, str, str]]:
    """The rel, type and name of each definition that this one points at."""
    yield from (("uses", _SKILL, name) for name in names_of(page.fields.get("skills")))
    spawned = [found[1] for tool in fact.fields["tools"] if (found := _SPAWNS.fullmatch(tool))]
    for listed in (*spawned, page.fields.get("agents"), page.fields.get("agent")):
        yield from (
            ("uses" if fact.type == _SKILL else "delegates_to", _AGENT, name) for name in names_of(listed)
        )
    handoffs = page.fields.get("handoffs")
    for each in handoffs if isinstance(handoffs, list) else ():
        if isinstance(each, dict):  # Copilot's is a button, unless it sends the prompt itself
            yield "handoffs_to" if each.get("send") else "uses", _AGENT, name_of(each.get("agent"))
        else:
            yield "handoffs_to", _AGENT, name_of(each)
