import subprocess
import sys

import pytest

from tests.folders import LATE_FEE

HEAVY = {"argcomplete", "jsonschema", "mcp", "pydantic", "rich", "tomlkit", "tree_sitter", "watchdog", "yaml"}


@pytest.mark.parametrize(
    "arguments", [("search", "fee"), ("pack", LATE_FEE), ("impact", LATE_FEE), ("sync",)]
)
def test_a_warm_command_loads_no_parser_or_other_heavy_library(library, arguments):
    library.okf(*arguments)
    probe = "from okf.cli.dispatch import run; import sys; run(sys.argv[1:]); print(*sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", probe, *arguments], cwd=library.path, text=True)
    loaded = set(printed.splitlines()[-1].split())
    assert "okf.cli.dispatch" in loaded
    assert loaded & HEAVY == set()
