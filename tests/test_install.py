"""okf installed outside the checkout. Its dependencies are borrowed from this environment."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.folders import LIBRARY, Folder

ROOT = Path(__file__).parents[1]


def pip(*arguments):
    command = [
        sys.executable,
        "-m",
        "pip",
        *map(str, arguments),
        "--quiet",
        "--no-deps",
        "--no-build-isolation",
    ]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.fixture
def project(tmp_path):
    for name in ("okf", "schemas", "hooks"):
        shutil.copytree(
            ROOT / name, tmp_path / "project" / name, ignore=shutil.ignore_patterns("__pycache__")
        )
    files = {name: (ROOT / name).read_bytes() for name in ("pyproject.toml", "README.md", "LICENSE")}
    return Folder(tmp_path / "project").write(files).commit()


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_okf_runs_the_main_job(project, tmp_path, source):
    requirement = f"git+{project.path.as_uri()}"
    if source == "wheel":
        pip("wheel", project.path, "--wheel-dir", tmp_path / "dist")
        (requirement,) = (tmp_path / "dist").glob("okf_brain-*.whl")
    pip("install", requirement, "--target", tmp_path / "site", "--no-compile")
    repo = Folder(tmp_path / "repo").write(LIBRARY).commit()

    def run(*command):
        environment = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
        return subprocess.check_output(command, cwd=repo.path, env=environment, text=True)

    program = shutil.which("okf", path=tmp_path / "site/bin")
    where = run(sys.executable, "-c", "from okf.shipped import shipped; print(shipped('schemas'))")
    assert where.startswith(str(tmp_path / "site"))
    run(program, "init")
    run(program, "validate", "--strict")
    assert "Loan.close" in run(program, "impact", "late_fee")
