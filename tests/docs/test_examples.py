"""Runs what the README, the manual and each command's help show. `steps.py` says how a page is read.

Each page, and each command's help, starts in its own copy of the repository of `shop.py`.
"""

import doctest
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from okf.cli.command import Command
from okf.cli.dispatch import entry_for, parser_for
from okf.cli.table import COMMANDS
from tests.docs.shop import make_home
from tests.docs.steps import PAGES, Step, steps_in, steps_of
from tests.folders import Folder
from tests.programs import path_with_okf

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the examples are for a POSIX shell")

NOT_RUN = {
    r"^[^#]*\b(pipx?|npm) (install|init)": "installs from a registry",
    r"\bgh (pr|issue) ": "asks GitHub",
    r"^neo4j-admin ": "needs Neo4j",
    r"tests[./]benchmarks|^(go run|java|rust-analyzer|scip-\w+) |^cd (TREE|OKF)$": "measures another project",
    r"pytest .*tests/|^python gen/": "works on okf's own checkout, where .ci/run runs it",
}
# What runs in place of a server, a forge, or a name that differs each time.
STAND_INS = {
    r"falkors?://\S+": "ladybug:~/graph",
    r"capture pr 128": "capture pr pr.json",
    r"(?<=[ /])(ID|19b5a2c41f0d3e8a7b1)\b": "$(ls ~/shop/.okf-sessions)",
}
# What a page or a help text takes as done already.
_ON_A_BRANCH = "git switch -qc work && echo 'MIN_KG = 0' >> src/shop/ship.py"
GIVEN = {
    "docs/federation.md": [_ON_A_BRANCH],
    "docs/impact.md": [_ON_A_BRANCH],
    "docs/merging.md": [
        "echo 'def wrap(): ...' >> src/shop/ship.py && git config core.editor 'echo Merge >'"
    ],
    "okf lineage": ["okf capture data"],
    "okf trace": ["git switch -qc work && pytest -q --junitxml=junit.xml"],
}


def help_steps(name):
    entry = entry_for(name)
    for word, command in ({"": entry} if isinstance(entry, Command) else entry).items():
        if (name, word) == ("session", "abort"):
            yield Step("okf session open")
        yield from steps_in(command.example)


EXAMPLES = {
    **{page: list(steps_of(text)) for page, text in PAGES.items() if page != "docs/commands.md"},
    **{f"okf {name}": list(help_steps(name)) for name in COMMANDS},  # docs/commands.md is made of these
}


class Terminal:
    """Keeps its working folder from one command to the next."""

    def __init__(self, folder, scratch):
        self.folder = self._previous = folder
        self._scratch = scratch

    def run(self, command):
        """The exit status and all that was printed. A plain okf command runs in this process, for speed."""
        bare = re.sub(r"""'[^']*'|"[^"$]*"| # .*""", "", command)
        if bare.startswith("okf watch"):
            return self._watch(command)
        if re.match(r"okf (?!mcp|hook|store)", bare) and not re.search(r"[|&;<>$*~\\]", bare):
            ran = Folder(self.folder).okf(*shlex.split(command, comments=True)[1:], status=None)
            return ran.status, ran.err + ran.out
        note = self._scratch / "folders"
        script = f"""set -o pipefail; OLDPWD={shlex.quote(str(self._previous))}\n{command}
            status=$?; printf '%s\\n' "$PWD" "$OLDPWD" > {shlex.quote(str(note))}; exit $status"""
        with self._start(["bash", "-c", script]) as shell:
            said = shell.communicate(timeout=300)[0]
        self.folder, self._previous = map(Path, note.read_text().splitlines())
        assert self.folder.is_relative_to(self._scratch), f"`{command}` leaves the test's folder"
        return shell.returncode, said

    def _watch(self, command):
        with self._start(shlex.split(command, comments=True)) as watcher:
            first = watcher.stdout.readline()
            watcher.terminate()
            return watcher.wait(60), first

    def _start(self, command):
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        folder = next(each for each in (self.folder, *self.folder.parents) if each.is_dir())
        return subprocess.Popen(command, cwd=folder, encoding="utf-8", **streams)


def follow(steps, terminal):
    for step in steps:
        if any(re.search(pattern, step.command) for pattern in NOT_RUN):
            for line in re.findall(r"(?:^|[|&] |bin/)okf ([^|&>]*)", step.command):
                name, *arguments = shlex.split(line, comments=True)
                parser_for(name).parse_line(arguments)
            continue
        command = step.command
        for pattern, stand_in in STAND_INS.items():
            command = re.sub(pattern, stand_in, command)
        status, said = terminal.run(command)
        assert status == step.status, (
            f"`{command}` exits {status}. If it should, say `# exits {status}`\n{said}"
        )
        is_as_shown = doctest.OutputChecker().check_output(step.output, said, doctest.ELLIPSIS)
        assert is_as_shown or not step.output, f"`{command}` prints:\n{said}"


@pytest.fixture(scope="module")
def first_home(tmp_path_factory):
    make_home(home := tmp_path_factory.mktemp("home"))
    return home


@pytest.fixture
def terminal(first_home, tmp_path, monkeypatch):
    home = shutil.copytree(first_home, tmp_path / "home")
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / ".config"))
    monkeypatch.setenv("PATH", path_with_okf(tmp_path))
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("PYTEST_PLUGINS", "pytest_cov.plugin")
    return Terminal(home / "shop", tmp_path)


@pytest.mark.parametrize("source", [source for source, steps in EXAMPLES.items() if steps])
def test_the_examples_run_in_order_and_print_what_is_shown(source, terminal):
    if any(step.command.startswith("okf store") for step in EXAMPLES[source]):
        pytest.importorskip("ladybug")  # it has no build for the newest Python
    follow([*map(Step, GIVEN.get(source, ())), *EXAMPLES[source]], terminal)


@pytest.mark.parametrize(
    "page",
    [
        "```sh\nokf show nothing\n```",
        "```\nokf show nothing\n```",
        "- In a list:\n\n  ```sh\n  okf status && okf show nothing | cat\n  ```",
        "```sh\nsome-new-program\n```",
        "```sh\nokf stale  # exits 1\n```",
        "```console\n$ okf stale\nSomething else.\n```",
        "<!-- output of: okf stale -->\n\n> Something else.\n",
    ],
)
def test_a_wrong_example_is_caught(page, terminal):
    with pytest.raises(AssertionError):
        follow(steps_of(page), terminal)


def test_each_exception_is_still_needed():
    commands = [step.command for steps in EXAMPLES.values() for step in steps]
    assert not [each for each in (*NOT_RUN, *STAND_INS) if not any(re.search(each, c) for c in commands)]
    assert all(EXAMPLES.get(source) for source in GIVEN)
