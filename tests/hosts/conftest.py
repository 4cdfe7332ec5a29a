import pytest

from tests.folders import LATE_FEE, note
from tests.hosts.agent import ULID, Agent


@pytest.fixture(autouse=True)
def _own_user(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))


@pytest.fixture
def planned(library):
    """The library, with a feature and a decision that governs `late_fee`."""
    feature = note("Renewals", "Readers renew by text message.", type="Feature", worklog_id=ULID)
    decision = note(
        "Fines stop at the price",
        type="DecisionRecord",
        description="Nobody owes more than the book cost.",
        links=[("governs", LATE_FEE)],
    )
    library.write({"knowledge/features/renewals.md": feature, "knowledge/decisions/cap.md": decision})
    library.okf("sync")
    return library


@pytest.fixture
def agent(planned):
    return Agent(planned)
