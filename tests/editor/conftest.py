import pytest

from tests.support.jobs import in_this_process


@pytest.fixture
def quick_jobs(monkeypatch):
    in_this_process(monkeypatch)
