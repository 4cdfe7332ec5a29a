"""`okf install HOST`: register the hooks, the MCP server and the skills in a project."""

import json
import os
import re
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec import Struct

from okf.bundle.files import write_atomically
from okf.bundle.globs import matcher
from okf.bundle.layout import checkout_around, nearest_config
from okf.errors import InputError, RefusedError
from okf.format.draft import dressed_like, plain_text
from okf.hosts import merging
from okf.shipped import shipped

_MARK = "Written by `okf install`, which replaces this file. Delete this line to keep your own edits."
_WITH_COMMENTS = (".gemini/settings.json", "opencode.json", "opencode.jsonc")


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


class FileChange(Struct, frozen=True):
    """A file is `kept` if it has the name of one of okf's, and is the user's own."""

    path: str
    action: Literal["created", "updated", "removed", "unchanged", "kept"]


class Installation(Struct, frozen=True):
    host: str
    project: str
    dry_run: bool
    files: list[FileChange]
    next_step: str


def project_around(start: Path) -> Path:
    config = nearest_config(start.resolve())
    return config.parent if config else checkout_around(start.resolve()) or start.resolve()


def install(
    project: Path, host: str, grants: Grants, *, remove: bool = False, dry_run: bool = False
) -> Installation:
    """Every file is checked before any is written, so a refusal leaves the project as it was."""
    matcher(grants.only)
    plan = _Plan(project)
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
        is_jsonc = f"{path}c" in _WITH_COMMENTS and (project / f"{path}c").exists()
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


class _Plan:
    """The contents of files before and after, by their paths in the project. None is no file."""

    def __init__(self, project: Path) -> None:
        self._project = project
        self._old: dict[str, bytes | None] = {}
        self._new: dict[str, bytes | None] = {}
        self._kept: set[str] = set()

    def own(self, path: str, text: str | None) -> None:
        old = self._read(path)
        if old is not None and _MARK.encode() not in old:
            self._kept.add(path)
        else:
            self._new[path] = None if text is None else dressed_like(old or b"", text.encode())

    def merge(self, path: str, fragment: str, *, remove: bool) -> None:
        old = self._read(path)
        text, is_toml = plain_text(old or b""), path.endswith(".toml")
        if remove and b"okf" not in text.lower():
            return
        file = merging.TomlFile(text) if is_toml else merging.JsonFile(text, comments=path in _WITH_COMMENTS)
        before = file.text
        try:
            (merging.remove if remove else merging.add)(file, (tomllib if is_toml else json).loads(fragment))
            file.read()
        except (ValueError, RecursionError) as error:
            message = f"{self._project / path}: {error}. Nothing was changed: fix the file and try again"
            raise InputError("malformed-file", message) from None
        if file.text != before:
            is_empty = file.text.strip() in (b"", b"{}") and not (self._project / path).is_symlink()
            self._new[path] = None if is_empty else dressed_like(old or b"", file.text)

    def changes(self) -> Iterator[FileChange]:
        for path, old in self._old.items():
            new = self._new[path]
            if new != old:
                yield FileChange(path, "created" if old is None else "removed" if new is None else "updated")
            elif old is not None:
                yield FileChange(path, "kept" if path in self._kept else "unchanged")

    def carry_out(self) -> None:
        for path, new in self._new.items():
            file = self._project / path
            if new == self._old[path]:
                continue
            if new is not None:
                file.resolve().parent.mkdir(parents=True, exist_ok=True)
                write_atomically(file.resolve(), new)
                continue
            file.resolve().unlink()
            file.unlink(missing_ok=True)  # a link to it
            with suppress(OSError):
                for folder in file.parents[: path.count("/")]:
                    folder.rmdir()

    def _read(self, path: str) -> bytes | None:
        if path not in self._old:
            file = Path(os.path.realpath(self._project / path))
            if not file.is_relative_to(self._project) or _in_git(file.relative_to(self._project).parts):
                raise RefusedError("outside-repository", f"{path} is a link that leaves the project")
            if blocker := next((folder for folder in file.parents if folder.is_file()), None):
                raise InputError("malformed-file", f"{blocker} is a file, where {path} needs a folder")
            self._old[path] = self._new[path] = file.read_bytes() if file.exists() else None
        return self._new[path]


def _in_git(parts: Sequence[str]) -> bool:
    return ".git" in map(str.lower, parts)
