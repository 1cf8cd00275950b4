"""A real recording on a real rig, performed offline, to compare a graph's poses with."""

import numpy as np

from tests.support.commands import run
from tests.support.data import data_file
from tests.support.graph import parameters
from tests.support.motion import Player


class Performance:
    def __init__(self, folder):
        take = data_file("leap/v1_two_hands_unlabelled.json")
        hero = data_file("rigs/quaternius_male.glb")
        run("perform", take, "--character", hero, "-o", folder / "a.glb")
        self._player = Player((folder / "a.glb").read_bytes())
        once = parameters(folder, "leap_driver", loop=False)
        self.arguments = (f"source:={take}", f"character:={hero}", once)

    def check(self, stamps, poses, rig):
        """Of the frames that had hands; and each pose is its stamp, its rig's id and its joints."""
        during = [pose for pose in poses if stamps[0] <= pose[0] <= stamps[-1]]
        assert [pose[:2] for pose in during] == [(stamp, rig["id"]) for stamp in stamps]
        assert len(stamps) > 500  # a busy machine may find a probe a moment after the start
        times = self._player.times[-len(stamps) :]
        assert np.allclose(np.subtract(stamps, stamps[0]) / 1e9, times - times[0], atol=1e-5)
        world, mesh = self._player.matrices(times), rig["mesh"]
        offline = np.array([mesh["placement"] @ world[node][:, :, 3].T for node in mesh["nodes"]])
        live = np.array([joints[:, :3] for _, _, joints in during])
        assert abs(live - offline[:, :3].transpose(2, 0, 1)).max() < 2e-5
        assert np.ptp(live, axis=0).max() > 0.3
