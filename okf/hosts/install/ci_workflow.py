"""`okf install ci`: a GitHub Actions workflow that checks pull requests and syncs the default branch."""

import os
import re
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path

import msgspec
from msgspec import Struct

from okf.bundle.git import default_branch
from okf.bundle.layout import checkout_around
from okf.errors import InputError, RefusedError
from okf.format.line_ends import plain_text
from okf.format.yaml_text import double_quoted
from okf.hosts.install.plan import FileChange, Installation, Plan
from okf.version import VERSION

WORKFLOW = ".github/workflows/okf.yml"
DISTRIBUTION = "okf-brain"

_MARK = "Written by `okf install ci`, which replaces this file. Delete this line to keep your own edits."
_FROM_VARIABLE = "${{ vars.OKF_SOURCE }}"
_SET_THE_VARIABLE = (
    f" Then set the repository variable OKF_SOURCE to where CI gets okf {VERSION}, such as "
    "git+https://HOST/OWNER/okf@COMMIT: this okf was not installed from an address."
)
_SOURCE = re.compile(r"(git\+)?https://[\w.:-]+/[\w.~%+=@#&/-]+", re.ASCII)
_INSTALL = f"""\
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install okf {VERSION}
        run: |
          : "${{OKF_SOURCE:?set this repository variable to the address that okf is installed from}}"
          pip install --quiet "{DISTRIBUTION} @ $OKF_SOURCE" "{DISTRIBUTION}=={VERSION}\""""


class _Commit(Struct):
    vcs: str
    commit_id: str


class _Archive(Struct):
    hashes: dict[str, str] = {}


class _Origin(Struct):
    """What an installer records of a package that came from an address (PEP 610)."""

    url: str
    vcs_info: _Commit | None = None
    archive_info: _Archive | None = None


def install_ci(
    project: Path, *, source: str | None = None, remove: bool = False, dry_run: bool = False
) -> Installation:
    """`project` is the folder of okf.toml. `source` is where CI gets okf: by default, where this one did."""
    checkout = checkout_around(project := project.resolve())
    if not checkout:
        raise InputError("no-repository", f"{project} is in no Git repository, so it has no CI")
    file = checkout / WORKFLOW
    if Path(os.path.realpath(file)) != file:
        raise RefusedError("outside-repository", f"{file} is behind a symbolic link, which is not followed")
    plan = Plan(checkout, _MARK)
    source = source or _installed_from() or _source_in(plan.read(WORKFLOW))
    plan.own(WORKFLOW, None if remove else _text(checkout, project, source))
    changes = list(plan.changes()) or [FileChange(WORKFLOW, "unchanged")]
    if not dry_run:
        plan.carry_out()
    step = "" if remove or changes[0].action == "kept" else "Commit it." + _SET_THE_VARIABLE * (not source)
    return Installation("ci", str(project), dry_run, changes, step)


def _text(checkout: Path, project: Path, source: str | None) -> str:
    if source is not None and not _SOURCE.fullmatch(source):
        raise InputError(
            "usage", "the source must be like git+https://HOST/OWNER/okf@COMMIT, without a login"
        )
    branch, folder = default_branch(checkout), project.relative_to(checkout).as_posix()
    if "${{" in branch + folder:
        raise InputError("bad-config", f"a workflow would run what follows ${{{{ in {branch} or {folder}")
    values = {
        "MARK": _MARK,
        "BRANCH": double_quoted(re.sub(r"[+!]", r"\\\g<0>", branch)),  # it is read as a pattern
        "FOLDER": double_quoted(folder),
        "SOURCE": double_quoted(source) if source else _FROM_VARIABLE,
        "INSTALL": _INSTALL,
    }
    template = Path(__file__).with_suffix(".yml").read_text(encoding="utf-8")
    return re.sub(r"@([A-Z]+)@", lambda found: values[found[1]], template)


def _installed_from() -> str | None:
    """The commit or the archive that this okf was installed from, if CI can reach it without a login."""
    try:
        recorded = distribution(DISTRIBUTION).read_text("direct_url.json")
        origin = msgspec.json.decode(recorded or "", type=_Origin)
    except (PackageNotFoundError, msgspec.DecodeError):
        return None
    source = ""
    if origin.vcs_info:
        source = f"{origin.vcs_info.vcs}+{origin.url}@{origin.vcs_info.commit_id}"
    elif origin.archive_info:
        digest = origin.archive_info.hashes.get("sha256")
        source = f"{origin.url}#sha256={digest}" if digest else origin.url
    return source if _SOURCE.fullmatch(source) else None


def _source_in(workflow: bytes | None) -> str | None:
    """The source that an earlier run was given, as long as it was for this version."""
    text = plain_text(workflow or b"").decode(errors="replace")
    found = re.search(rf'^  OKF_SOURCE: "({_SOURCE.pattern})"$', text, re.MULTILINE | re.ASCII)
    return found[1] if found and f'=={VERSION}"' in text else None
