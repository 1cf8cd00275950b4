"""Keys from a real walk, carried over to characters of other builds."""

import numpy as np
import pytest

from hand_puppet_nodes.formats.clip_settings import Reading
from hand_puppet_nodes.geometry.signals import runs
from hand_puppet_nodes.motion.keys.extraction import Keying
from hand_puppet_nodes.pipeline.applying import apply_clip
from hand_puppet_nodes.pipeline.clips import open_clip
from hand_puppet_nodes.pipeline.timelines import export_timeline, keyed_timeline
from hand_puppet_nodes.posing.motions import refitted
from tests.support.commands import paths_in
from tests.support.data import character, data_file
from tests.support.posing import body_of


@pytest.fixture(scope="module")
def walk():
    mannequin = character("mannequin")
    applied = apply_clip(open_clip(data_file("bvh/cmu_12_01_walk.bvh"), Reading()), mannequin, {})
    return applied, keyed_timeline(mannequin, applied, Keying(), 24, id)


@pytest.mark.parametrize("name", ["kaykit_knight.glb", "kenney_zombie.glb"])
def test_planted_feet_stay_planted_in_the_export(walk, name, tmp_path):
    (applied, timeline), rig = walk, character(name).rig
    own = refitted(timeline, body_of("mannequin"), body_of(name))
    assert [*own.by_frame] == [*timeline.by_frame]
    export_timeline(character(name), own, tmp_path / "a.bvh")
    paths, times = (
        paths_in(tmp_path / "a.bvh", t_pose="keep", units="m"),
        applied.footage.motion.times,
    )
    for side in ("left", "right"):
        ankle = paths[rig.skeleton.names[rig.roles[side + "Foot"]]][:, [0, 2]]
        flat = applied.contacts[side + "Foot"] & applied.contacts[side + "Toes"]
        stances = [*runs(np.interp(np.arange(len(ankle)) / 24, times, flat) > 0.999)]
        slide = max(np.ptp(ankle[stance], axis=0).max() for stance in stances)
        assert (len(stances) > 2, slide) == (True, pytest.approx(0, abs=0.004))
