import pytest

from tests.support.jobs import in_this_process


@pytest.fixture(autouse=True)
def quick_jobs(monkeypatch):
    in_this_process(monkeypatch)
