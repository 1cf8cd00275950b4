"""Keys for each part, as the written files play them."""

import numpy as np
import pytest

import hand_puppet_nodes as puppet
from tests.support.cleaning import FOX, WALK, apart, clip
from tests.support.commands import run
from tests.support.data import data_file
from tests.support.motion import Player, validator_errors


@pytest.mark.parametrize("curves", ["linear", "cubic"])
def test_keys_for_each_part_hold_the_tolerance_in_the_file(curves, tmp_path):
    walk = puppet.edit(clip(), parts="leftArm,leftFingers", exaggerate=0)
    keys = puppet.reduce_to_keys(walk, per_part=True, curves=curves)
    assert len(keys.parts["leftArm"]) == 2
    assert keys.per_channel < 0.55 * len(puppet.reduce_to_keys(walk, curves=curves).times)
    keys.export(output := tmp_path / "a.glb")
    assert validator_errors(output.read_bytes()) == []
    played = Player(output.read_bytes()).paths(walk.times)
    errors = [
        apart(played[name][:, [2, 0, 1]], walk.positions[:, j])
        for j, name in enumerate(walk.joints)
    ]
    assert 0.005 < np.max(errors) <= 0.01


@pytest.mark.parametrize(
    ("name", "which", "suffix"), [(WALK, "", "fbx"), (WALK, "", "bvh"), (FOX, "Survey", "glb")]
)
def test_keys_for_each_part_are_written_to_every_format(name, which, suffix, tmp_path):
    output = tmp_path / f"a.{suffix}"
    report = run("keys", data_file(name), "--clip", which, "--per-part", "--end", 1, "-o", output)
    assert report["keys_per_channel"] < report["whole_pose_keys"]
    own, written = clip(name, clip=which, end=1), puppet.read_clip(output)
    joints = [joint for joint in own.joints if joint in written.joints]
    played = written._motion.at(own.times).world[..., :3]
    played = played[:, [*map(written._motion.names.index, joints)]]
    assert 0.002 < apart(played, own.positions[:, [*map(own.joints.index, joints)]]).max() <= 0.0101
