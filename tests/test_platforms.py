"""What can be tried on Linux of macOS and Windows: okf with the POSIX parts of Python taken away."""

import json
import os
import subprocess
import sys

import pytest

from okf.bundle import files
from okf.cli.table import COMMANDS
from tests.folders import FINES, LATE_FEE, LIBRARY, Folder

# As `sitecustomize`, it holds in workers and background jobs too.
WITHOUT_POSIX = """
    import _socket, os, sys, threading, warnings

    sys.modules.update(dict.fromkeys(["fcntl", "pwd", "grp", "termios", "resource"]))
    for name in ("fork", "getuid", "geteuid", "sched_getaffinity", "O_DIRECTORY", "O_NOFOLLOW"):
        vars(os).pop(name, None)
    vars(_socket).pop("AF_UNIX", None)
    os.supports_fd = os.supports_dir_fd = set()
    os.cpu_count = lambda: 2
    threading.active_count = lambda: 2  # so that workers are spawned
    warnings.filterwarnings("error", category=EncodingWarning, module="okf")

    import okf.bundle.watcher_client
    okf.bundle.watcher_client.HAS_SOCKETS = False

    if "--multiprocessing-fork" in sys.orig_argv:
        open(os.path.join(os.path.dirname(__file__), "spawned"), "wb").close()
"""
PROGRAM = """
    from okf.cli.main import main

    if __name__ == "__main__":
        raise SystemExit(main())
"""
MANY = {
    f"many/m{number}.py": f"from library.fines import late_fee\n\ndef größe():\n    late_fee({number})"
    for number in range(60)
}


@pytest.fixture
def site(tmp_path, monkeypatch):
    folder = Folder(tmp_path / "site").write({"sitecustomize.py": WITHOUT_POSIX, "program.py": PROGRAM})
    monkeypatch.setenv("PYTHONPATH", str(folder.path), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONWARNDEFAULTENCODING", "1")
    return folder.path


def python(folder, *arguments, stdin=""):
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, cwd=folder.path, input=stdin, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_spawned_workers_write_the_same_bundle_and_import_nothing_from_the_repository(site, tmp_path):
    trap = "open(__file__ + '.ran', 'wb').close()"
    sources = LIBRARY | MANY | {"multiprocessing.py": trap, "struct.py": trap}
    usual, other = (Folder(tmp_path / name / "repo").write(sources).commit() for name in ("usual", "other"))
    usual.okf("init")
    python(other, site / "program.py", "init")
    assert (site / "spawned").exists()
    assert other.markdown() == usual.markdown()
    assert not list(other.path.glob("*.ran"))


def test_a_days_work_needs_nothing_of_posix(library, site):
    def okf(*arguments, stdin=""):
        return python(library, site / "program.py", *arguments, stdin=stdin)

    session = json.loads(okf("session", "open", "--actor", "bot", "--json"))
    okf("new", "DecisionRecord", "Größe", "--link", f"governs={LATE_FEE}", "--bundle", session["worktree"])
    okf("session", "close", "--merge")
    assert "Größe" in okf("pack", LATE_FEE.replace("/", "\\"))
    assert "Größe" in okf("hook", "prompt", stdin=json.dumps({"prompt": FINES.replace("/", "\\")}))


def test_every_command_loads_without_posix(site):
    script = f"from okf.cli.dispatch import parser_for\nfor name in {list(COMMANDS)}: parser_for(name)"
    python(Folder(site), "-c", f"{script}\nimport okf.hosts.jobs, okf.hosts.watcher.in_step")


def test_a_write_waits_while_windows_says_that_the_file_is_in_use(tmp_path, monkeypatch):
    refusals, replace = [PermissionError()] * 2, os.replace

    def in_use(*paths):
        if refusals:
            raise refusals.pop()
        replace(*paths)

    monkeypatch.setattr(files, "_PAUSES", (0, 0))
    monkeypatch.setattr(os, "replace", in_use)
    files.write_atomically(tmp_path / "a.md", b"A")
    assert (tmp_path / "a.md").read_bytes() == b"A"
