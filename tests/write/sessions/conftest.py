import pytest

from tests.folders import Folder, note
from tests.write.writers import remote_of


@pytest.fixture
def team(tmp_path):
    """A committed bundle with one concept and no code."""
    files = {
        "okf.toml": "[code]\nenabled = false\n",
        "knowledge/features/shared.md": note("Shared", type="Feature"),
    }
    folder = Folder(tmp_path / "team").write(files)
    folder.okf("sync")
    return folder.commit()


@pytest.fixture
def origin(team):
    return remote_of(team)
