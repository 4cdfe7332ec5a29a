"""`okf install HOST`: register the hooks, the MCP server and the skills in a project."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from okf.bundle.globs import matcher
from okf.errors import InputError
from okf.format.line_ends import plain_text
from okf.hosts.install.plan import WITH_COMMENTS, Installation, Plan
from okf.shipped import shipped

_MARK = "Written by `okf install`, which replaces this file. Delete this line to keep your own edits."


class Host(NamedTuple):
    """`files` pairs a path in the project with a file in the host's folder under `hooks/`."""

    title: str
    files: tuple[tuple[str, str], ...]
    next_step: str
    skills: str = ".agents/skills"


HOSTS = {
    "claude": Host(
        "Claude Code",
        (
            (".claude/settings.json", "hooks.json"),
            (".claude/settings.json", "actor.json"),
            (".mcp.json", "mcp.json"),
        ),
        "Start Claude Code here, trust the folder and approve the okf server.",
        ".claude/skills",
    ),
    "codex": Host(
        "Codex",
        ((".codex/hooks.json", "hooks.json"), (".codex/config.toml", "config.toml")),
        "Start Codex here, trust the project and approve the three hooks in /hooks.",
    ),
    "gemini": Host(
        "Gemini CLI",
        ((".gemini/settings.json", "settings.json"),),
        "Start Gemini CLI here and trust the folder.",
    ),
    "cursor": Host(
        "Cursor",
        ((".cursor/hooks.json", "hooks.json"), (".cursor/mcp.json", "mcp.json")),
        "Open the folder in Cursor, trust it and enable the okf server in its settings.",
    ),
    "opencode": Host(
        "OpenCode",
        ((".opencode/plugins/okf.js", "okf.js"), ("opencode.json", "opencode.json")),
        "Start OpenCode here.",
    ),
    "pi": Host("pi", ((".pi/extensions/okf.js", "okf.js"),), "Start pi here and trust the project."),
}


class Grants(Struct, frozen=True):
    """What the agent may do through okf."""

    allow_write: bool = False
    only: tuple[str, ...] = ()


def install(
    project: Path, host: str, grants: Grants, *, remove: bool = False, dry_run: bool = False
) -> Installation:
    matcher(grants.only)  # refuses a malformed glob
    plan = Plan(project, _MARK)
    for path, fragment in _files(project, host, every_name=remove):
        text = _granted(plain_text((shipped("hooks") / host / fragment).read_bytes()).decode(), grants)
        if path.endswith(".js"):
            plan.own(path, None if remove else f"// {_MARK}\n{text}")
        else:
            plan.merge(path, text, remove=remove)
    others = [HOSTS[other].skills for other in installed(project) if other != host]
    for skill in sorted(shipped("hooks").glob("skills/*/SKILL.md")):
        inner = f"{skill.parent.name}/SKILL.md"
        path = f"{HOSTS[host].skills}/{inner}"
        if not remove:
            plan.own(path, f"{plain_text(skill.read_bytes()).decode()}\n<!-- {_MARK} -->\n")
        elif all(os.path.realpath(project / path) != os.path.realpath(project / at / inner) for at in others):
            plan.own(path, None)
    changes = list(plan.changes())
    if not dry_run:
        plan.carry_out()
    return Installation(host, str(project), dry_run, changes, "" if remove else HOSTS[host].next_step)


def installed(project: Path) -> Iterator[str]:
    """The hosts whose hooks in this project call okf."""
    for name, host in HOSTS.items():
        file = project / host.files[0][0]
        if file.is_file() and (file.suffix == ".js" or b"okf hook " in file.read_bytes()):
            yield name


def _files(project: Path, host: str, *, every_name: bool) -> Iterator[tuple[str, str]]:
    for path, fragment in HOSTS[host].files:
        is_jsonc = f"{path}c" in WITH_COMMENTS and (project / f"{path}c").exists()
        if is_jsonc and every_name:
            yield path, fragment
        yield path + "c" * is_jsonc, fragment


def _granted(text: str, grants: Grants) -> str:
    """A shipped file with the flags added to each command in it."""
    if unsafe := [glob for glob in grants.only if re.search(r'["$`%\\\x00-\x1f]', glob)]:
        raise InputError("bad-glob", f"--only {unsafe[0]}: a shell would not pass this on as it is")
    only = [word for glob in grants.only for word in ("--only", glob)]
    listed = json.dumps(["mcp", *["--allow-write"] * grants.allow_write, *only])[1:-1]
    typed = "".join(f' --only \\"{glob}\\"' for glob in grants.only)  # every system's shell takes these
    text = re.sub(r'"mcp"(?=,\s+"--actor")', lambda _: listed, text)
    text = re.sub(r'"okf hook [\w-]+', lambda found: found[0] + typed, text)
    return text.replace("HOOK_FLAGS = []", f"HOOK_FLAGS = {json.dumps(only)}")
