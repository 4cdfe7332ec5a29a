import time

import pytest

from okf.bundle.layout import find_layout
from okf.bundle.settled_catalogs import plan_all_catalogs
from okf.bundle.walk import sweep
from tests.folders import note


@pytest.fixture
def settled(notes):
    notes.write({"a.md": note("A")}).okf("sync")
    time.sleep(0.05)  # a file that was just written has no lasting stamp
    notes.okf("sync")
    return notes


def test_settled_catalogs_are_not_drafted_again(notes):
    notes.write({"a.md": note("a")}).okf("sync")
    time.sleep(0.05)
    asked = []
    for _ in range(2):
        plan = plan_all_catalogs(sweep(find_layout(notes.path)), lambda ids: asked.append(ids) or {})
        assert (plan.changes, plan.unchanged) == ({}, 1)
    assert len(asked) == 1


def test_a_new_title_unsettles_the_catalogs(settled):
    settled.replace("a.md", "title: A", "title: B")
    assert settled.json("sync")["paths"] == ["index.md"]


def test_a_damaged_memory_of_the_catalogs_costs_nothing(settled):
    settled.write({".okf-cache/catalogs.sqlite": b"not a database" * 100, "b.md": note("B")})
    assert settled.json("sync")["paths"] == ["index.md"]
