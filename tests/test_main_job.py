"""From real hands, clips and keys, to what Blender plays."""

import numpy as np
import pytest

from hand_puppet_nodes.project.project import Project
from hand_puppet_nodes.shot import edits
from hand_puppet_nodes.shot.model import Actor, ShotModel, Strip, Track
from tests.support.blender import blender_imports
from tests.support.commands import run
from tests.support.data import data_file
from tests.support.motion import Player
from tests.support.posing import Animator


def worst_mm(seen, paths):
    assert len(seen.heads) > 15
    return 1000 * max(np.linalg.norm(seen.heads[n] - paths[n], axis=1).max() for n in seen.heads)


def test_a_leap_recording_on_a_real_rig_plays_in_blender_within_the_tolerance(tmp_path):
    hands, hero = data_file("leap/two_hands_flapping.json"), data_file("rigs/kaykit_knight.glb")
    run("perform", hands, "--character", hero, "-o", take := tmp_path / "take.glb")
    report = run("keys", take, "-o", keys := tmp_path / "keys.glb")
    performed = Player(take.read_bytes())
    paths = performed.paths(performed.times)
    assert max(np.ptp(path, axis=0).max() for path in paths.values()) > 0.2
    assert report["keys"] < len(performed.times) / 3
    (seen,) = blender_imports({keys: performed.times}).values()
    assert 5 < worst_mm(seen, paths) <= report["worst_error_mm"] + 0.02 < 10.02
    assert len(seen.actions) == 77


@pytest.mark.parametrize("kinds", [("eased", "stepped", "linear"), ("stepped",) * 3])
def test_a_timeline_plays_in_blender_as_on_the_stage(kinds, tmp_path):
    animator = Animator("kenney_zombie.glb").crouch_and_wave()
    for frames, kind in zip(([0, 24], [48], [72]), kinds, strict=True):
        animator.edit("", lambda one, f=frames, kind=kind: one.interpolated(f, kind))
    opened, rig = Project(project := tmp_path / "shot.puppet"), animator.body.rig
    opened.keep_rig(rig)
    keys = Strip(2, "Keys", opened.keep_keys(animator.timeline), 4.0, 0.0, 4.0)
    track = Track(3, "Keys", (keys,), hold=True, kind="keys")
    actor = Actor(4, "Zombie", "character", rig.id, tracks=(track,))
    opened.edit("Keyed", opened.work.with_shot(edits.with_actor(ShotModel(1, "Shot"), actor)))
    opened.close()
    frames = np.r_[0:97:3, 71.25, 71.75]  # a step is one between the frames too
    outputs = [tmp_path / "puppet timeline (6).glb", tmp_path / "keys.fbx"]
    counts = [run("export", project, "--timeline", "-o", output)["keys"] for output in outputs]
    assert counts[0] <= (60 if "eased" in kinds else 6)
    stage = np.array([animator.body.pose(animator.player.local_pose(frame)) for frame in frames])
    moves = (stage - stage[0])[..., [1, 2, 0]]
    for seen in blender_imports(dict.fromkeys(outputs, frames / 24)).values():
        assert all("Timeline" in name for name in seen.actions)
        for joint in rig.roles.values():
            heads = seen.heads[rig.skeleton.names[joint]]
            assert heads - heads[0] == pytest.approx(moves[:, joint], abs=6e-4)
