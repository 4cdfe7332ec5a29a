import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from okf.errors import InputError
from okf.hosts.install.ci_workflow import WORKFLOW, install_ci
from okf.version import VERSION
from tests.folders import FINES, LATE_FEE
from tests.write.writers import clone_of, remote_of

SOURCE = "git+https://git.example.com/tools/okf@" + "1" * 40
needs_bash = pytest.mark.skipif(sys.platform == "win32", reason="runs the workflow's Bash")


def run_step(checkout, job, name, **variables):
    """One step's script, as the runner would run it, with a `gh` that only records its arguments."""
    steps = yaml.safe_load(checkout.read(WORKFLOW))["jobs"][job]["steps"]
    (script,) = [step["run"] for step in steps if step.get("name", "").startswith(name)]
    log = checkout.path.parent / "gh.log"
    gh = (
        f'gh() {{ if [ "$2" = list ]; then cat "{log}" 2>/dev/null || true; else echo "$*" >> "{log}"; fi; }}'
    )
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "GITHUB_REF_NAME": "main", **variables}
    command = ["bash", "-eo", "pipefail", "-c", f"{gh}\n{script}"]
    return subprocess.run(command, cwd=checkout.path, env=environment, capture_output=True, text=True)


def test_installing_is_repeatable_and_can_be_tried_and_undone(library):
    assert install_ci(library.path, dry_run=True).files[0].action == "created"
    assert not (library.path / ".github").exists()
    assert install_ci(library.path, source=SOURCE).files[0].action == "created"
    assert install_ci(library.path).files[0].action == "unchanged"
    assert SOURCE in library.read(WORKFLOW) and f"okf-brain=={VERSION}" in library.read(WORKFLOW)
    assert install_ci(library.path, remove=True).files[0].action == "removed"
    assert library.git("status", "--porcelain", "--ignored", ".github") == ""


def test_a_workflow_of_the_users_own_is_kept(library):
    library.write({WORKFLOW: "name: mine\n"})
    assert [install_ci(library.path, remove=remove).files[0].action for remove in (False, True)] == [
        "kept"
    ] * 2
    assert library.read(WORKFLOW) == "name: mine\n"


@pytest.mark.parametrize(
    "source", ["okf-brain", "git+https://ana:pw@example.com/okf", "https://a.example/${{ x }}"]
)
def test_a_source_is_an_address_without_a_login(library, source):
    with pytest.raises(InputError):
        install_ci(library.path, source=source)


def test_the_commit_that_okf_was_installed_from_is_pinned(library, tmp_path, monkeypatch):
    origin = {"url": "https://git.example.com/tools/okf", "vcs_info": {"vcs": "git", "commit_id": "1" * 40}}
    (tmp_path / "okf_brain-0.dist-info").mkdir()
    (tmp_path / "okf_brain-0.dist-info/METADATA").write_text("Name: okf-brain\n")
    (tmp_path / "okf_brain-0.dist-info/direct_url.json").write_text(json.dumps(origin))
    monkeypatch.syspath_prepend(tmp_path)
    assert "OKF_SOURCE" not in install_ci(library.path).next_step
    assert yaml.safe_load(library.read(WORKFLOW))["env"]["OKF_SOURCE"] == SOURCE


@needs_bash
def test_without_a_source_the_install_step_stops_before_it_asks_an_index(library):
    install_ci(library.path)
    done = run_step(library, "check", "Install", OKF_SOURCE="", PIP_NO_INDEX="1")
    assert done.returncode and "repository variable" in done.stderr


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
def test_actionlint_accepts_the_workflow(library):
    install_ci(library.path)
    done = subprocess.run(["actionlint", WORKFLOW], cwd=library.path, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


@needs_bash
def test_a_pull_request_whose_generated_files_lag_passes_and_is_reviewed(library, tmp_path):
    install_ci(library.path)
    library.okf("new", "DecisionRecord", "Cap fees", "--link", f"governs={LATE_FEE}")
    remote_of(library.commit())
    library.replace(FINES, "max(days, 0)", "days").replace(FINES, "def receipt", "def slip").commit()
    assert run_step(library, "check", "Validate").returncode == 0
    summary = tmp_path / "summary.md"
    run_step(
        library, "check", "Review", BASE="main", RUNNER_TEMP=str(tmp_path), GITHUB_STEP_SUMMARY=str(summary)
    )
    assert "Cap fees" in summary.read_text(encoding="utf-8")
    library.write({"knowledge/bad.md": "---\ntitle: No type\n---\n"})
    assert run_step(library, "check", "Validate").returncode == 1


@needs_bash
@pytest.mark.parametrize("is_protected", [False, True])
def test_the_default_branch_is_synced_directly_or_by_one_rolling_pull_request(
    library, tmp_path, is_protected
):
    install_ci(library.path)
    origin = remote_of(library.commit())
    origin.write({"hooks/update": '#!/bin/sh\ntest "$1$PROTECTED" != refs/heads/mainTrue\n'})
    (origin.path / "hooks/update").chmod(0o755)
    for name in ("first", "second"):
        library.git("pull", "-q")
        library.write({f"src/{name}.py": "def run(): ...\n"}).commit().git("push", "-q")
        done = run_step(clone_of(origin, name), "sync", "Sync", PROTECTED=str(is_protected))
        assert done.returncode == 0, done.stderr
    check = clone_of(origin, "check")
    if is_protected:
        check.git("merge", "-q", "origin/okf-sync")
        assert (tmp_path / "gh.log").read_text().count("pr create") == 1
    check.okf("sync", "--check")
