import pytest


@pytest.fixture(autouse=True)
def cache_folder(tmp_path, monkeypatch):
    """An empty cache for each test."""
    monkeypatch.setenv("HARNESS_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache" / "optimal"


@pytest.fixture
def searches(monkeypatch):
    """A list that grows with each search made in this process."""
    from harness.search.optimal.passes import Search

    made, run = [], Search.run
    monkeypatch.setattr(Search, "run", lambda *arguments: made.append(1) or run(*arguments))
    return made
