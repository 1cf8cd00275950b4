"""A chunk whose labels are impossible costs only that chunk."""

import pytest

from hand_puppet_nodes.project.migration import convert
from hand_puppet_nodes.project.recovery import open_store
from hand_puppet_nodes.project.store import Store
from tests.support.commands import saved
from tests.support.data import ROOT
from tests.support.projects import alter

OLD = ROOT / "tests/recordings/version_3.puppet"


@pytest.mark.parametrize("change", ["take = -1", f"take = {2**62}", f"last = {2**62}"])
@pytest.mark.parametrize("is_old", [True, False])
def test_the_recovered_copy_can_be_read(tmp_path, change, is_old):
    path = tmp_path / "a.puppet"
    path = saved(path, OLD.read_bytes()) if is_old else convert(Store(OLD), path).path
    row = "SELECT min(rowid) FROM chunks WHERE take = 2 AND track = 'poses'"
    store = open_store(alter(path, f"UPDATE chunks SET {change} WHERE rowid = ({row})"), True)
    assert "Glide" in [take.name for take in store.takes()]
