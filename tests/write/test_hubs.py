"""The work on a concept with many links does not grow with their square."""

from contextlib import contextmanager
from unittest import mock

import pytest

from okf.format import edit, frontmatter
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
