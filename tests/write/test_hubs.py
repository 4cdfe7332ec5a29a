"""The work on a concept with many links does not grow with their square."""

from contextlib import contextmanager
from unittest import mock

import pytest

from okf.format import edit, frontmatter
from okf.read.files import _FEW_LINKS
from tests.folders import Folder, note, repository

LINKS = 60


@contextmanager
def few_readings(module):
    with mock.patch.object(module, "outline", wraps=module.outline) as outline:
        yield
    assert 0 < outline.call_count < 10


@pytest.fixture
def governed(tmp_path):
    """Half of the hub's links to code are in its frontmatter, and half in its body."""
    source = "".join(f"def f{at}():\n    return {at}\n" for at in range(2 * LINKS))
    repo = repository(tmp_path, {"m.py": source})
    body = "".join(f"[`f{at}`](code/m-py/f{at}.md)\n" for at in range(LINKS, 2 * LINKS))
    links = [("governs", f"m.py::f{at}") for at in range(LINKS)]
    return repo.write({"knowledge/hub.md": note("Hub", body, links=links)})


def test_validate_finds_the_lines_of_many_broken_links_in_one_reading(tmp_path):
    hub = note("Hub", links=[("depends_on", f"/{at}.md") for at in range(LINKS)])
    with few_readings(frontmatter):
        reply = Folder(tmp_path, is_bundle=True).write({"hub.md": hub}).json("validate")
    lines = [finding["line"] for finding in reply["findings"] if finding["code"] == "broken-link"]
    assert lines == list(range(5, 5 + 2 * LINKS, 2))


def test_verify_anchors_many_links_together(governed):
    with few_readings(edit):
        governed.okf("verify", "hub")
    assert governed.json("stale")["anchored"] == 2 * LINKS


def test_many_links_follow_their_code_together(governed):
    governed.okf("verify", "hub")
    governed.commit().git("mv", "m.py", "n.py")
    with few_readings(edit):
        assert len(governed.json("stale", "--fix")["fixed"]) == 2 * LINKS
    assert "m.py" not in governed.read("knowledge/hub.md")


def test_a_move_respells_many_relative_links_together(tmp_path):
    files = {f"{at}.md": note(f"N{at}") for at in range(LINKS)}
    hub = note("Hub", links=[("depends_on", f"./{name}") for name in files])
    bundle = Folder(tmp_path, is_bundle=True).write({**files, "hub.md": hub})
    with few_readings(edit):
        bundle.okf("mv", "hub", "inner/")
    assert bundle.read("inner/hub.md").count('target: "../') == LINKS


def test_a_walk_that_meets_a_hub_at_every_level_indexes_its_links(tmp_path):
    count = 3 * _FEW_LINKS // 2
    files = {f"{at}.md": note(f"N{at}", links=[("depends_on", f"/{at + 1}.md")]) for at in range(count)}
    files["hub.md"] = note("Hub", links=[("related_to", f"/{name}") for name in files])
    bundle = Folder(tmp_path, is_bundle=True).write(files)
    with mock.patch("okf.read.files.getattr", wraps=getattr, create=True) as looks:
        reply = bundle.json("impact", count - 1, "--depth", count)
    assert reply["total"] == count - 1 and count < looks.call_count < 50 * count
    assert [edge["from"] for edge in bundle.json("links", "7", "--in")["edges"]] == ["6", "hub"]
