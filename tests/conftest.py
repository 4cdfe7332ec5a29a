import os

import pytest
from hypothesis import HealthCheck, settings

from tests.folders import LIBRARY, Folder, repository

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

_STEERING = ("OKF_", "SECOND_BRAIN_", "GIT_", "GEMINI_CLI", "CURSOR_AGENT", "CLAUDE_ENV_FILE")


@pytest.fixture(scope="session", autouse=True)
def _own_environment(tmp_path_factory):
    """Nobody's settings reach a test."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(_STEERING) and not name.startswith("OKF_TEST_"):
                patch.delenv(name)
        home = tmp_path_factory.mktemp("config")
        (home / "gitconfig").write_text("[user]\nname = dev\nemail = dev@example.com\n[gc]\nauto = 0\n")
        patch.setenv("XDG_CONFIG_HOME", str(home))
        patch.setenv("XDG_STATE_HOME", str(home))
        patch.setenv("GIT_CONFIG_GLOBAL", str(home / "gitconfig"))
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("OKF_DEBUG", "1")
        yield


@pytest.fixture
def library(tmp_path):
    """A small Python repository with its bundle, all committed."""
    return repository(tmp_path / "library", LIBRARY)


@pytest.fixture
def notes(tmp_path):
    """An empty bundle with no config and no Git."""
    return Folder(tmp_path / "notes", is_bundle=True)
