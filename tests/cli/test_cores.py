"""A folder's clips in new processes, as on the systems that cannot fork."""

import os

import pytest

from hand_puppet_nodes.cli import cores
from hand_puppet_nodes.errors import PuppetError
from tests.support.bvh import walk
from tests.support.commands import run, saved


@pytest.fixture(autouse=True)
def spawning(monkeypatch):
    monkeypatch.setattr(cores, "_can_fork", lambda: False)
    monkeypatch.setattr(cores, "_cores", lambda: 2)
    monkeypatch.setattr(cores, "_WORTH_SPAWNING", 0.0)


def test_long_work_goes_to_other_processes_and_short_work_stays(monkeypatch):
    def done():
        return [*cores.on_every_core(lambda task: (task * 2, os.getpid() == here), range(4))]

    here = os.getpid()
    assert done() == [(0, True), (2, False), (4, False), (6, False)]
    monkeypatch.setattr(cores, "_WORTH_SPAWNING", 1e6)
    assert done() == [(0, True), (2, True), (4, True), (6, True)]


def test_a_worker_s_death_is_said_plainly():
    with pytest.raises(PuppetError, match="a worker was killed"):
        [*cores.on_every_core(lambda task: task and os._exit(1), range(4))]


@pytest.mark.parametrize(
    "command",
    [
        ["convert"],
        ["retarget"],
        ["keys", "--character", "mannequin"],
        ["edit", "--character", "mannequin", "--reverse"],
    ],
    ids=lambda command: command[0],
)
def test_workers_write_what_the_command_itself_does(tmp_path, command):
    for name in "abcd":
        (tmp_path / "clips" / name).mkdir(parents=True)
        saved(tmp_path / "clips" / name / "walk.bvh", walk(1)[0])
    assert run(*command, tmp_path / "clips", "-o", tmp_path / "out")["written"] == 4
    assert len({path.read_bytes() for path in (tmp_path / "out").glob("*/walk.glb")}) == 1
