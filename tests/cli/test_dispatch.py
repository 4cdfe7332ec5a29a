import subprocess
import sys
from pathlib import Path

import pytest

import okf
from okf.cli.dispatch import parser_for
from okf.cli.table import COMMANDS
from tests.folders import LATE_FEE, note

ROOT = Path(__file__).parents[2]


def test_the_version_is_the_packages(notes):
    assert notes.okf("--version").out == f"okf {okf.__version__}\n"


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_and_subcommand_has_an_example_and_explains_each_argument(name):
    outer = parser_for(name)
    inner = [
        each for action in outer._actions if action.dest == "subcommand" for each in action.choices.values()
    ]
    for parser in (outer, *inner):
        assert parser.prog in parser.format_help().partition("example:")[2]
        assert not [
            action.dest for action in parser._actions if not action.help and action.dest != "subcommand"
        ]


def test_the_reference_and_the_output_schemas_are_current():
    done = subprocess.run(
        [sys.executable, ROOT / "gen/reference.py", "--check"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


def test_bad_usage_is_an_error_like_any_other(notes):
    assert notes.json("pack", "a", "--hops", "-1", status=2)["error"]["code"] == "usage"


def test_output_into_a_closed_pipe_is_quiet(notes):
    with notes.write({"a.md": note("A", "line\n" * 100_000)}).spawn("show", "a") as show:
        show.stdout.close()
        assert (show.stderr.read(), show.wait()) == ("", 0)


def test_any_script_prints_in_any_locale(notes):
    env = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert "重量" in notes.write({"a.md": note("重量")}).spawn("show", "a", env=env).communicate()[0]


def test_a_warm_read_loads_no_parser(library):
    for _ in range(2):
        imports = library.spawn("pack", LATE_FEE, env={"PYTHONPROFILEIMPORTTIME": "1"}).communicate()[1]
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "okf.query.pack" in loaded
    assert not loaded & {"yaml", "pyromark", "tree_sitter", "jsonschema", "rich", "argcomplete"}
