import pytest

from tests.write.writers import remote_of, team_at


@pytest.fixture
def team(tmp_path):
    return team_at(tmp_path / "team")


@pytest.fixture
def origin(team):
    return remote_of(team)
