import re
import shlex
from pathlib import Path

import pytest

from okf.bundle.settings import DEFAULTS
from okf.cli.dispatch import parser_for
from okf.format.body import find_links

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def name_of(page):
    return page.relative_to(ROOT).as_posix()


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_each_link_leads_to_a_file(page):
    targets = [link.destination.partition("#")[0] for link in find_links(page.read_text(encoding="utf-8"))]
    assert not [target for target in targets if ":" not in target and not (page.parent / target).exists()]


def test_each_command_that_the_readme_shows_parses():
    blocks = (ROOT / "README.md").read_text(encoding="utf-8").split("```")[1::2]
    lines = re.findall(r"^okf (.*)", "".join(blocks), re.MULTILINE)
    assert lines
    for name, *arguments in (shlex.split(line, comments=True) for line in lines):
        parser_for(name).parse_args(arguments)


def test_ci_runs_the_readmes_test_command():
    (command,) = re.findall(r"^.*pytest.*", (ROOT / "README.md").read_text(encoding="utf-8"), re.MULTILINE)
    assert command in (ROOT / ".ci/run").read_text(encoding="utf-8")


def test_each_setting_is_in_the_manual():
    page = (ROOT / "docs/settings.md").read_text(encoding="utf-8")
    assert not [key for key in DEFAULTS if f"`{key}`" not in page]
