import re

import pytest

from okf.bundle.settings import DEFAULTS
from okf.cli.dispatch import parser_for
from okf.cli.table import COMMANDS
from okf.format.body import find_links
from tests.docs.steps import PAGES, ROOT


def links_of(page):
    """Each link within the project, as a file and the part after `#`."""
    for link in find_links(PAGES[page]):
        path, _, part = link.destination.partition("#")
        if ":" not in path:
            yield ((ROOT / page).parent / path).resolve() if path else ROOT / page, part


def headings_of(file):
    titles = re.findall(r"(?m)^#+ (.*)", file.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES)
def test_each_link_leads_to_a_file_and_its_heading(page):
    links = links_of(page)
    assert not [
        (file, part) for file, part in links if not file.exists() or (part and part not in headings_of(file))
    ]


def test_the_readme_links_each_page_of_the_manual():
    linked = {file for file, _ in links_of("README.md")}
    assert not [page for page in PAGES if page != "README.md" and (ROOT / page).resolve() not in linked]


@pytest.mark.parametrize("page", PAGES)
def test_each_command_and_flag_in_the_prose_exists(page):
    for words in map(str.split, re.findall(r"`okf ([a-z][^`]*)`", PAGES[page])):
        assert words[0] in COMMANDS, words
        parser = parser_for(words[0])
        for action in parser._actions:
            if action.dest == "subcommand" and words[1:] and words[1].islower() and words[1][0] != "-":
                parser = action.choices[words[1]]
        assert {word for word in words if word.startswith("--")} <= {*parser._option_string_actions}, words


def test_the_readmes_first_command_names_one_function_of_this_repository():
    (name,) = re.findall(r"bin/okf impact (\w+)", PAGES["README.md"])
    assert len(list((ROOT / "bundles/okf/code").rglob(f"{name}.md"))) == 1


def test_ci_runs_the_readmes_test_command():
    (command,) = re.findall(r"^.*pytest.*", PAGES["README.md"], re.MULTILINE)
    assert command in (ROOT / ".ci/run").read_text(encoding="utf-8")


def test_no_page_installs_okf_by_a_name_that_a_stranger_could_hold():
    assert not [page for page, text in PAGES.items() if re.search(r"pipx? install (-\S+ )*['\"]?okf", text)]


def test_each_setting_is_in_the_manual():
    assert not [key for key in DEFAULTS if f"`{key}`" not in PAGES["docs/settings.md"]]
