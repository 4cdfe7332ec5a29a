"""Folders in which tests run okf and Git, as a user would."""

import io
import json
import os
import subprocess
import sys
import textwrap
from contextlib import chdir, redirect_stderr, redirect_stdout
from functools import cache
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from jsonschema import Draft202012Validator

from okf.cli.dispatch import run
from okf.format.yaml_text import dump_fields
from okf.shipped import shipped

OKF = (sys.executable, "-m", "okf")

LIBRARY = {
    "src/library/__init__.py": "",
    "src/library/fines.py": '''
        """What late readers owe."""

        DAILY_CENTS = 20


        def late_fee(days):
            """Cents owed for a book that is this many days late."""
            return max(days, 0) * DAILY_CENTS


        def receipt(cents):
            """One line for the till."""
            return f"{cents / 100:.2f}"
    ''',
    "src/library/loans.py": '''
        from .fines import late_fee


        class Loan:
            """A book in a reader's hands."""

            def days_late(self):
                return 2

            def close(self):
                return late_fee(self.days_late())
    ''',
    "src/library/desk.py": """
        from library import fines
        from library.loans import Loan


        def take_back():
            return Loan().close()


        def print_receipt(cents):
            print(fines.receipt(cents))
    """,
    "tests/test_fines.py": """
        from library.fines import late_fee, receipt


        def test_early_is_free():
            assert late_fee(-1) == 0


        def test_receipt():
            assert receipt(20) == "0.20"
    """,
}
FINES = "src/library/fines.py"
LATE_FEE = f"{FINES}::late_fee"
RECEIPT = f"{FINES}::receipt"
CLOSE = "src/library/loans.py::Loan.close"


def note(title, body="", *, links=(), **fields):
    """The text of a concept. `links` holds (rel, target) pairs."""
    entries = {"links": [{"target": target, "rel": rel} for rel, target in links]} if links else {}
    return f"---\n{dump_fields({'type': 'Note', 'title': title, **fields, **entries})}---\n{body}\n".encode()


def refs(cards):
    return [card.get("code") or card["id"] for card in cards]


class Ran(NamedTuple):
    status: int
    out: str
    err: str


class Folder:
    """With `is_bundle`, the folder is itself the bundle."""

    def __init__(self, path, *, is_bundle=False):
        self.path = Path(path)
        self.path.mkdir(parents=True, exist_ok=True)
        self.env = {"OKF_BUNDLE": str(self.path)} if is_bundle else {}

    def write(self, files):
        """Text is dedented, bytes are written as they are, and None removes the file."""
        for name, content in files.items():
            file = self.path / name
            if content is None:
                file.unlink()
                continue
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(
                content if isinstance(content, bytes) else textwrap.dedent(content).lstrip("\n").encode()
            )
        return self

    def read(self, name):
        return (self.path / name).read_text(encoding="utf-8")

    def replace(self, name, old, new):
        text = self.read(name)
        assert old in text, f"{name} does not hold {old!r}"
        return self.write({name: text.replace(old, new).encode()})

    def markdown(self, folder="."):
        """The bytes of each Markdown file."""
        root = self.path / folder
        return {
            file.relative_to(root).as_posix(): file.read_bytes()
            for file in root.rglob("*.md")
            if file.is_file()
        }

    def git(self, *arguments, status=0):
        done = subprocess.run(["git", *arguments], cwd=self.path, capture_output=True, encoding="utf-8")
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout.strip()

    def commit(self, message="Work"):
        if not (self.path / ".git").exists():
            self.git("init", "-q", "-b", "main")
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self

    def okf(self, *arguments, status=0, stdin="", env=None):
        """Run okf in this process, which is quick. `status` is the one to expect, or None for any."""
        out, err = io.StringIO(), io.StringIO()
        with (
            chdir(self.path),
            mock.patch.dict(os.environ, {**self.env, **(env or {})}),
            mock.patch("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin.encode()), encoding="utf-8")),
            redirect_stdout(out),
            redirect_stderr(err),
        ):
            actual = run([str(argument) for argument in arguments])
        assert status in (None, actual), f"exit {actual}\n{err.getvalue()}{out.getvalue()}"
        return Ran(actual, out.getvalue(), err.getvalue())

    def spawn(self, *arguments, env=None, **options):
        """Start okf as a process of its own."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        environment = {**os.environ, **self.env, **(env or {})}
        command = [*OKF, *map(str, arguments)]
        return subprocess.Popen(command, cwd=self.path, env=environment, encoding="utf-8", **pipes | options)

    def json(self, *arguments, **options):
        """A command's JSON, held to its schema."""
        ran = self.okf(*arguments, "--json", **options)
        reply = json.loads(ran.out)
        _validator(*(("error",) if ran.status > 1 else map(str, arguments[:2]))).validate(reply)
        return reply

    def edges(self):
        """Each edge by (from, rel, to), with code references for code and ids for the rest."""
        graph = self.json("export")
        names = dict(zip((card["id"] for card in graph["nodes"]), refs(graph["nodes"]), strict=True))
        return {(names[edge["from"]], edge["rel"], names[edge["to"]]): edge for edge in graph["edges"]}

    def file_of(self, ref):
        """The path of a concept in a repository's bundle."""
        return f"knowledge/{self.json('show', ref)['id']}.md"


@cache
def _validator(command, word=""):
    schemas = {file.stem: file for file in (shipped("schemas") / "output").iterdir()}
    return Draft202012Validator(
        json.loads((schemas.get(f"{command}-{word}") or schemas[command]).read_bytes())
    )


def repository(path, files):
    """A committed repository of these files, with its bundle committed too."""
    folder = Folder(path).write(files).commit()
    folder.okf("init")
    return folder.commit("Add the bundle")
