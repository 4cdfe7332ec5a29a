"""A day's use of every command group, to be compared between an ordinary repository and an odd one."""

import json
import re
import time
from unittest import mock

from okf.bundle.layout import checkout_around
from okf.hosts.mcp.server import make_server
from okf.query.view import ReadOptions
from tests.folders import FINES, LATE_FEE, LIBRARY, Folder, note
from tests.hosts.agent import Agent
from tests.hosts.mcp_client import connected
from tests.write.writers import remote_of

FILES = LIBRARY | {
    "knowledge/notes/cafe.md": note("Café rules", "Zoë waives [fines](../../src/library/fines.py) ☕."),
    "src/library/tea.py": 'def thé():\n    """Naïve ☕."""\n'.encode(),
    "docs/adr/0001-cap.md": "# 1. Cap fines\n\n## Status\n\nAccepted\n\n## Decision\n\nUp to 5 €.\n",
    "schema.sql": "CREATE TABLE loans (id int);\nCREATE VIEW late AS SELECT id FROM loans;\n",
    "pyproject.toml": '[project]\nname = "library"\n',
    "plan.md": "- [ ] REQ-001: Charge in €\n",
}
RULE = "decisions/fines-stop"
READS = (
    ("status",),
    ("search", "fee"),
    ("search", "☕"),
    ("show", LATE_FEE),
    ("show", "notes/cafe"),
    ("links", FINES),
    ("pack", RULE),
    ("impact", LATE_FEE),
    ("impact", "--diff", "main"),
    ("context", "late fee is too high"),
    ("tests", LATE_FEE),
    ("history", LATE_FEE),
    ("why", LATE_FEE),
    ("lineage", RULE),
    ("report",),
    ("stale",),
    ("stale", "--base", "main"),
    ("review",),
    ("export",),
    ("validate", "--strict"),
    ("sync", "--check"),
    ("types",),
    ("config",),
    ("doctor",),
    ("session", "list"),
)
WRITES = (
    ("init",),
    ("sync",),
    ("new", "Feature", "Thé at the desk", "--link", f"related_to={RULE}"),
    ("link", "notes/cafe", "related_to", RULE, "--reason", "Déjà vu."),
    ("set", "notes/cafe", "tags=thé"),
    ("verify", RULE),
    ("mv", RULE, "decisions/old/"),
    ("rm", "Thé at the desk"),
    ("validate", "--fix"),
    ("stale", "--fix"),
    ("capture", "adr"),
    ("capture", "architecture"),
    ("capture", "data"),
    ("trace", "init", "euro", "--from", "plan.md"),
    ("trace", "propose", "euro", "REQ-001", LATE_FEE, "--confidence", "0.8"),
    ("trace", "gate", "euro"),
    ("pack", "notes/cafe", "-o", "saved.md"),
    ("playground", "-o", "site"),
    ("config", "set", "hook.mode", "task"),
    ("install", "claude"),
    ("sync", "--rebuild"),
)
_CHECKS = (("export",), ("stale",), ("validate",), ("sync", "--check"))
# These differ from one repository or run to the next.
_INCIDENTAL = {"commit", "engine", "parsed", "timestamp", "date", "size", "tokens"}


def settled(path):
    """The repository that the tour starts in, not yet committed."""
    repo = Folder(path).write(FILES)
    repo.okf("init", ".")
    repo.okf("new", "DecisionRecord", "Fines stop", "--link", f"governs={LATE_FEE}", "--actor", "human:dev")
    return repo


def published(path, *flags):
    """A clone of that repository, made with these flags of `git clone`. Its remote lies beside it."""
    remote = remote_of(settled(path.with_name("first")).commit())
    Folder(path.parent).git("clone", "-q", *flags, "--", remote.path.as_uri(), path.name)
    return Folder(path)


def reads(repo):
    return answers(repo, READS) | _by_hook(repo) | _by_mcp(repo)


def whole_day(repo):
    found = reads(repo) | _in_a_session(repo) | answers(repo, WRITES)
    return found | {f"{name}, at the end": each for name, each in answers(repo, _CHECKS).items()}


def answers(repo, commands):
    """Each command's exit status and its JSON. A crash is raised."""
    ran = {" ".join(command): repo.okf(*command, "--json", status=None) for command in commands}
    return {name: (each.status, _essential(repo, each.out)) for name, each in ran.items()}


def differing(actual, expected):
    """The commands that answer otherwise, each with its error's code if it has one.

    An answer may say that its freshness is unknown.
    """
    return {
        name: reply.get("error", {}).get("code", "")
        for name, (status, reply) in actual.items()
        if (status, _as_if_fresh(reply)) != (expected[name][0], _as_if_fresh(expected[name][1]))
    }


def _as_if_fresh(reply):
    text = json.dumps(reply, sort_keys=True).replace('"freshness": "unknown"', '"freshness": "fresh"')
    return re.sub(r" ?(Whether the code layer is current [^.]*|The code layer is fresh)\.", "", text)


def _essential(repo, text):
    text = text.replace(json.dumps(str(repo.path), ensure_ascii=False)[1:-1], "")
    return json.loads(
        re.sub(r"\b([0-9a-f]{7,40}|[0-9A-Z]{26}|engine \w+)\b", "", text),
        object_hook=lambda fields: {key: fields[key] for key in fields.keys() - _INCIDENTAL},
    )


def _in_a_session(repo):
    opened = repo.okf("session", "open", "--actor", "ana", "--json", status=None)
    if opened.status:
        return {"session open": (opened.status, json.loads(opened.out))}
    session = json.loads(opened.out)
    inside = session["worktree"] / repo.path.relative_to(checkout_around(repo.path))
    steps = [("set", "notes/cafe", "owner=zoë"), ("new", "Feature", "Idée"), ("session", "close", "--merge")]
    found = answers(Folder(inside), steps[:2]) | answers(repo, steps[2:])
    if repo.git("remote") and not found["session close --merge"][0]:
        repo.git("pull", "-q", "--ff-only", "origin", "main")
    return {"session open": (0, {})} | found


def _by_hook(repo):
    agent = Agent(repo, session=str(time.time()))
    with mock.patch("okf.hosts.background.subprocess"):  # a job would outlive the test
        said = {"start": agent.start(), "prompt": agent.say(f"Change {RULE}"), "edit": agent.edit(FINES)}
    return {f"hook {name}": (0, _essential(repo, json.dumps({"said": text}))) for name, text in said.items()}


def _by_mcp(repo):
    calls = {"search": {"text": "☕"}, "show": {"ref": RULE}, "impact": {"ref": LATE_FEE}}
    with connected(make_server(str(repo.path / "knowledge"), ReadOptions())) as tools:
        said = {name: tools.text(name, **arguments) for name, arguments in calls.items()}
    return {f"mcp {name}": (0, _essential(repo, text)) for name, text in said.items()}
