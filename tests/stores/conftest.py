import pytest

from tests.stores.servers import falkor_server


@pytest.fixture(scope="session")
def falkor(tmp_path_factory):
    with falkor_server(tmp_path_factory.mktemp("falkor")) as server:
        yield server


@pytest.fixture(scope="session")
def new_store(request, tmp_path_factory):
    """Gives the address of an empty store of either engine."""

    def address(engine):
        folder = tmp_path_factory.mktemp("store")
        if engine == "falkor":
            return f"{request.getfixturevalue('falkor').url}/{folder.name}"
        pytest.importorskip("ladybug")
        return f"ladybug:{folder / 'graph'}"

    return address


@pytest.fixture(params=["ladybug", "falkor"])
def store(request, new_store):
    return new_store(request.param)
