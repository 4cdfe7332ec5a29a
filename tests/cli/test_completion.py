"""Tab, pressed in real shells."""

import os
import select
import shlex
import shutil
import subprocess
import sys

import pytest

from tests.folders import LIBRARY, Folder, note, repository
from tests.programs import path_with_okf

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="these shells need a POSIX terminal")

# What is typed, and the last word once Tab has completed it.
LINES = {
    "okf playg": "playground",
    "okf session cl": "close",
    "okf session close --m": "--merge",
    "okf search --engine sc": "scan",
    "okf new DecisionR": "DecisionRecord",
    "okf link a mitig": "mitigates",
    "okf verify notes/da": "notes/daily-fines",
    "okf impact src/library/loans.py::Loan.cl": "src/library/loans.py::Loan.close",
    "okf new Note x --link governs=src/library/fi": "governs=src/library/fines.py",
    "okf review --base mai": "main",
    "okf trace init x --from okf.t": "okf.toml",
}


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    folder = repository(tmp_path_factory.mktemp("library"), LIBRARY)
    return folder.write({"knowledge/notes/daily-fines.md": note("Daily fines")})


@pytest.fixture
def env(tmp_path):
    return {**os.environ, "PATH": path_with_okf(tmp_path), "HOME": str(tmp_path), "TERM": "dumb"}


def installed(shell):
    return shutil.which(shell) or pytest.skip(f"{shell} is not installed")


def type_into(command, lines, folder, env):
    """Type each line at a terminal, once the shell has shown that it is done with the last."""
    ours, theirs = os.openpty()
    env = {**env, "PS1": "ready$((count += 1))> "}
    with subprocess.Popen(command, cwd=folder, env=env, preexec_fn=lambda: os.login_tty(theirs)) as shell:
        try:
            for count, line in enumerate([*lines, ""], 1):
                seen = b""
                while f"ready{count}> ".encode() not in seen:
                    assert select.select([ours], [], [], 120)[0], seen
                    seen += os.read(ours, 4096)
                os.write(ours, f"{line}\n".encode())
        finally:
            shell.kill()
            os.close(ours)
            os.close(theirs)


@pytest.mark.parametrize(
    ("shell", "flags", "start"),
    [
        ("bash", ["--norc", "-i"], "set -o emacs"),
        ("zsh", ["-f", "-i", "--promptsubst"], "bindkey -e; autoload compinit; compinit -uD"),
    ],
)
def test_tab_completes_at_a_terminal(repo, env, tmp_path, shell, flags, start):
    typed = tmp_path / "typed"
    setup = f'{start}; eval "$(okf completion {shell})"; keep() {{ echo "$*" >> {shlex.quote(str(typed))}; }}'
    keys = [f"{line}\t\x01keep " for line in LINES]  # Ctrl-A goes to the start of the line
    type_into([installed(shell), *flags], [setup, *keys], repo.path, env)
    assert [line.split()[-1] for line in typed.read_text().splitlines()] == list(LINES.values())


def test_fish_offers_each_word(repo, env):
    script = "; ".join(["okf completion fish | source", *(f"complete -C '{line}'" for line in LINES)])
    said = subprocess.check_output([installed("fish"), "-N", "-c", script], cwd=repo.path, env=env, text=True)
    assert [line.partition("\t")[0] for line in said.splitlines()] == list(LINES.values())


@pytest.mark.parametrize(
    ("line", "offered"), [("okf new DecisionR", "DecisionRecord "), ("okf pack a::", "")]
)
def test_tab_outside_a_bundle_is_quiet(tmp_path, line, offered):
    answer = tmp_path / "answer"
    asked = {"COMP_LINE": line, "COMP_POINT": str(len(line)), "_ARGCOMPLETE_STDOUT_FILENAME": str(answer)}
    assert Folder(tmp_path).spawn(env={"_ARGCOMPLETE": "1", **asked}).communicate() == ("", "")
    assert answer.read_text() == offered
