import pytest


@pytest.fixture(scope="session")
def shared_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(autouse=True)
def links_are_built_once(monkeypatch, shared_cache):
    monkeypatch.setenv("LATTREG_CACHE", str(shared_cache))
