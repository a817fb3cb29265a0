import pytest

from tests.mutation.running import make_project, use_few_operators


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.chdir(make_project(tmp_path / "shop"))
    use_few_operators(monkeypatch)
