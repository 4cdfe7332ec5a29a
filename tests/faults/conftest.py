import pytest

from tests.faults import tour


@pytest.fixture(scope="session")
def usual(tmp_path_factory):
    """The tour's answers in an ordinary clone."""
    return tour.whole_day(tour.published(tmp_path_factory.mktemp("usual") / "repo"))


@pytest.fixture
def clone(tmp_path):
    return tour.published(tmp_path / "repo")
