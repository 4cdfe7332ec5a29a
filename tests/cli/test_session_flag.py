import pytest

from tests.folders import FINES, LATE_FEE
from tests.write.writers import writer


@pytest.fixture
def ana(library):
    library.okf("new", "Note", "Fees", "--link", f"governs={LATE_FEE}", "--actor", "human:dev")
    return writer(library.commit(), "ana", "Idea")


def test_status_describes_the_session(library, ana):
    assert library.json("status", "--session", ana.id) == ana.tree.json("status") != library.json("status")


def test_stale_fixes_the_session_and_leaves_the_checkout_alone(library, ana):
    for folder in (library, ana.tree):
        folder.replace(FINES, "def late_fee", "def overdue_fee")
    before = library.markdown("knowledge")
    assert len(library.json("stale", "--fix", "--session", ana.id)["fixed"]) == 1
    assert library.markdown("knowledge") == before
    assert ana.tree.json("stale")["stale"] == []


def test_the_mcp_server_refuses_a_session_that_it_would_not_keep_to(library, monkeypatch):
    monkeypatch.setattr("okf.hosts.mcp.server.serve", lambda *_, **__: None)
    assert "--session" in library.okf("mcp", "--session", "abc", status=2).err
