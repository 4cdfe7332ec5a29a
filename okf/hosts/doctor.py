"""`okf doctor`: check what okf depends on, and give the fix for each fault."""

import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from importlib import import_module, metadata
from pathlib import Path
from typing import Literal

from msgspec import Struct

from okf.bundle.cache import cache_file
from okf.bundle.database import damaged_caches
from okf.bundle.git import OLDEST_GIT, GitError, git, known_commit
from okf.bundle.layout import CACHE_NAME, Layout, checkout_around, find_layout
from okf.errors import OkfError
from okf.hosts.failures import failures_file, failures_in
from okf.hosts.install.agents import HOSTS, Grants, install, installed
from okf.hosts.install.ci_workflow import DISTRIBUTION
from okf.read.index import has_fts5
from okf.read.ripgrep import find_ripgrep
from okf.version import VERSION
from okf.write.init import project_around

_REINSTALL = f"reinstall {DISTRIBUTION}"
_RECENT_SECONDS = 7 * 86_400
_GRAMMARS = ("c", "c_sharp", "cpp", "go", "java", "javascript", "python", "ruby", "rust", "typescript")


class Check(Struct, frozen=True):
    """With a `warning` okf works, but less well than it could."""

    name: str
    status: Literal["ok", "warning", "error"]
    detail: str
    fix: str = ""


class Diagnosis(Struct, frozen=True):
    ok: bool
    checks: list[Check]


def doctor(bundle: str | None = None) -> Diagnosis:
    checks = [_git(), _ripgrep(), _fts5(), _grammars(), _command()]
    try:
        layout = find_layout(bundle)
    except OkfError as error:
        project = project_around(Path.cwd())
        checks.append(_unopened(error))
    else:
        project = layout.repository
        checks += [*_config(layout), _cache(layout)]
    checks += [*_hosts(project), _hooks(project)]
    return Diagnosis(all(check.status != "error" for check in checks), checks)


def _git() -> Check:
    fix = "install Git {}.{} or later from https://git-scm.com, and put it on PATH".format(*OLDEST_GIT)
    checkout = checkout_around(Path.cwd())
    try:
        version = git(checkout or Path.cwd(), "--version")
        if tuple(map(int, re.findall(r"\d+", version)[:2])) < OLDEST_GIT:
            return Check("git", "error", f"{version} is too old", fix)
        if checkout:
            known_commit(checkout)
    except GitError as error:
        return Check("git", "error", error.message, fix if error.code == "no-git" else "do as Git says")
    return Check("git", "ok", version)


def _ripgrep() -> Check:
    if program := find_ripgrep():
        return Check("ripgrep", "ok", program)
    detail = "not found, so a read that cannot use the index falls back to a slower scan"
    return Check("ripgrep", "warning", detail, "install ripgrep, or set OKF_RG_PATH to it")


def _fts5() -> Check:
    from sqlite3 import sqlite_version

    if has_fts5():
        return Check("fts5", "ok", f"SQLite {sqlite_version}")
    detail = f"SQLite {sqlite_version} lacks FTS5 with trigrams, so there is no index"
    return Check("fts5", "warning", detail, "install okf with a Python that has SQLite 3.34 or later")


def _grammars() -> Check:
    faults = [fault for name in _GRAMMARS if (fault := _grammar_fault(name))]
    if faults:
        return Check("grammars", "error", "; ".join(faults), _REINSTALL)
    return Check("grammars", "ok", f"all {len(_GRAMMARS)} load")


def _grammar_fault(name: str) -> str:
    package = f"tree-sitter-{name.replace('_', '-')}"
    try:
        from tree_sitter import Language, Parser

        module = import_module(f"tree_sitter_{name}")
        Parser(Language(module.language_tsx() if name == "typescript" else module.language()))
    except (ImportError, ValueError) as error:
        return f"{package} does not load: {error}"
    try:
        pins, found = metadata.requires(DISTRIBUTION) or [], f"{package}=={metadata.version(package)}"
    except metadata.PackageNotFoundError:  # run from a checkout
        return ""
    others = [pin for pin in pins if pin.startswith(f"{package}==") and pin != found]
    return f"{found} may write other bytes than {others[0]}" if others else ""


def _command() -> Check:
    """Hosts run whatever `okf` PATH gives them, and another project has a command of that name."""
    program = shutil.which("okf")
    fix = f"put {Path(sys.executable).parent} first on PATH, or run `pipx install .` in your clone of okf"
    if not program:
        return Check("path", "warning", "there is no `okf` on PATH, so no agent can run it", fix)
    if not os.path.isabs(program):  # Windows looks in the working folder first, which may be a stranger's
        return Check("path", "error", f"`okf` here means {program}, which was not run", "remove or rename it")
    if program.lower().endswith((".cmd", ".bat")):
        return Check("path", "warning", f"{program} is a batch file, which only a shell can start", fix)
    try:
        said = subprocess.run(
            [program, "--help"], stdin=subprocess.DEVNULL, capture_output=True, timeout=10, check=False
        ).stdout
        is_ours = b"one graph of Markdown files" in said
        version = (
            subprocess.check_output([program, "--version"], timeout=10).decode().strip() if is_ours else ""
        )
    except (OSError, subprocess.SubprocessError) as error:
        return Check("path", "error", f"{program} does not run: {error}", fix)
    if not is_ours:
        return Check("path", "error", f"{program} is another program named okf", f"uninstall it, or {fix}")
    if version != f"okf {VERSION}":
        return Check("path", "warning", f"{program} is {version}, and this is okf {VERSION}", fix)
    return Check("path", "ok", program)


def _unopened(error: OkfError) -> Check:
    if error.code == "no-bundle":
        return Check("config", "warning", error.message, "run `okf init` in the repository")
    fix = f"upgrade {DISTRIBUTION}" if error.code == "newer-format" else "correct that file or variable"
    return Check("config", "error", error.message, fix)


def _config(layout: Layout) -> Iterator[Check]:
    for warning in layout.config.warnings:
        yield Check("config", "warning", warning, "remove the line; `okf config` lists the settings")
    if not layout.config.warnings:
        yield Check("config", "ok", str(layout.config_file or f"no okf.toml; the bundle is {layout.root}"))


def _cache(layout: Layout) -> Check:
    folder = layout.root / CACHE_NAME
    try:
        cache_file(layout, "")
        if not os.access(folder, os.W_OK):
            raise PermissionError(0, "it cannot be written")
    except OSError as error:
        detail = f"{folder}: {error.strerror}, so reads are slower and nothing can be written"
        return Check("cache", "warning", detail, "delete it, and make the bundle's folder writable")
    if damaged := damaged_caches(layout, thorough=True):
        return Check("cache", "error", f"damaged: {', '.join(damaged)}", "run `okf sync --rebuild`")
    return Check("cache", "ok", str(folder))


def _hosts(project: Path) -> list[Check]:
    none = Check("hosts", "ok", f"none in this project; `okf install` takes {', '.join(HOSTS)}")
    return [_host(project, name) for name in installed(project)] or [none]


def _host(project: Path, name: str) -> Check:
    again = f"run `okf install {name}`, with the flags that you gave it before"
    try:
        adding, removing = (
            install(project, name, Grants(), remove=way, dry_run=True) for way in (False, True)
        )
    except OkfError as error:
        return Check("hosts", "error", error.message, f"correct the file, then {again}")
    without = {file.path for file in removing.files if file.action == "unchanged"}
    if missing := [file.path for file in adding.files if file.action == "created" or file.path in without]:
        return Check(
            "hosts", "warning", f"{HOSTS[name].title}: okf is missing from {', '.join(missing)}", again
        )
    return Check("hosts", "ok", HOSTS[name].title)


def _hooks(project: Path) -> Check:
    failures = failures_in(project, time.time() - _RECENT_SECONDS)
    if not failures:
        return Check("hooks", "ok", "no failure in the last week")
    last = failures[-1]
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(last.time))
    detail = f"{len(failures)} failed in the last week, the last at {when}. {last.job}: {last.cause}"
    is_late = last.cause.startswith("no answer within")
    fix = "run `okf sync`, or raise hook.deadline_ms" if is_late else "remove that cause"
    return Check("hooks", "warning", detail, f"{fix}; then delete {failures_file()}")
