"""`install`."""

import shutil
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from okf.bundle.layout import find_layout
from okf.cli.command import Command, Reply
from okf.cli.terminal import warn
from okf.errors import InputError
from okf.hosts.install.agents import HOSTS, Grants, install
from okf.hosts.install.ci_workflow import install_ci
from okf.hosts.install.plan import Installation
from okf.write.init import project_around


def _flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "host",
        choices=[*HOSTS, "ci"],
        metavar="HOST",
        help=f"{', '.join(HOSTS)}, or ci for a GitHub workflow",
    )
    parser.add_argument("--dry-run", action="store_true", help="say what would change, and write nothing")
    parser.add_argument("--remove", action="store_true", help="take out what okf added")
    parser.add_argument("--allow-write", action="store_true", help="give the agent the MCP tools that write")
    parser.add_argument(
        "--only", action="append", default=[], metavar="GLOB", help="confine the hooks and the MCP server"
    )
    parser.add_argument(
        "--source", metavar="URL", help="for ci: where it gets okf, as git+https://HOST/OWNER/okf@COMMIT"
    )


def _install(args: Namespace) -> Reply:
    project, grants = _project(args.bundle), Grants(args.allow_write, tuple(args.only))
    if (grants != Grants()) if args.host == "ci" else args.source:
        raise InputError("usage", "--source is for ci, and --allow-write and --only are for agents")
    if args.host == "ci":
        result = install_ci(project, source=args.source, remove=args.remove, dry_run=args.dry_run)
    else:
        result = install(project, args.host, grants, remove=args.remove, dry_run=args.dry_run)
        if not (args.remove or shutil.which("okf")):
            warn("there is no `okf` on PATH, so the agent cannot run it yet. Run `okf doctor`")
    return Reply(result, _text(result, removing=args.remove))


def _project(bundle: str | None) -> Path:
    if not bundle:
        return project_around(Path.cwd())
    layout = find_layout(bundle)
    if not layout.config_file:
        raise InputError(
            "no-bundle", f"an agent could not find this bundle. Run `okf init --bundle {bundle}`"
        )
    return layout.repository


def _text(result: Installation, *, removing: bool) -> Iterator[str]:
    for file in result.files:
        own = "  (your own file, so okf leaves it)" * (file.action == "kept")
        yield f"{file.action:<10} {file.path}{own}"
    if result.dry_run:
        yield "This was a dry run: nothing was written."
    elif all(file.action in ("unchanged", "kept") for file in result.files):
        yield "Nothing to remove." if removing else "Nothing to change."
    elif not removing:
        if not Path(result.project, "okf.toml").exists():
            yield "There is no okf.toml here yet: run `okf init`."
        yield result.next_step


COMMANDS = {
    "install": Command(
        _install, _flags, Installation, "okf install claude\nokf install codex --remove\nokf install ci"
    )
}
