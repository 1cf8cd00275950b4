import numpy as np
import pytest
from scipy.spatial import ConvexHull

from hand_puppet_nodes.motion.retargeting import grounding
from tests.performance.marionette.gait import matrices
from tests.performance.marionette.strides import curves, retargeted
from tests.support.data import character

WALK = "bvh/cmu_12_01_walk.bvh"


def deepest_arm(hero, poses):
    """Metres, of the skin from the middle of the upper arm down, in any part of the trunk."""
    rig, skin, moves = hero.rig, hero.skin, matrices(hero.rig, poses.astype(float))
    at, depth = rig.skeleton.positions, 0.0
    for top, elbow in zip(rig.pair("UpperArm"), rig.pair("LowerArm"), strict=True):
        bone = at[elbow] - at[top]
        own = np.isin(skin.joints, rig.skeleton.subtree(top))
        own = np.flatnonzero(own & ((skin.points - at[top]) @ bone > 0.55 * bone @ bone))[::3]
        points = np.insert(skin.points[own], 3, 1, axis=1)
        placed = np.einsum("fvij,vj->fvi", moves[:, skin.joints[own]], points)
        for joint in (rig.roles["hips"], *rig.skeleton.chain(rig.roles["hips"], rig.chest)):
            if len(part := skin.points_of([joint])) > 8:
                local = (placed - moves[:, None, joint, :, 3]) @ moves[:, joint, :, :3]
                planes = ConvexHull(part).equations
                depth = max(depth, -(local @ planes[:, :3].T + planes[:, 3]).max(axis=2).min())
    return depth


@pytest.mark.parametrize(
    ("name", "most"), [("quaternius_male.glb", 0.009), ("kenney_zombie.glb", 0.03)]
)
def test_retargeted_arms_stay_out_of_a_broad_trunk(name, most, monkeypatch):
    hero = character(name)
    cleared = retargeted(WALK, hero).joints[::12]
    monkeypatch.setattr(grounding, "clear_arms", lambda *_: None)
    plain = retargeted(WALK, hero).joints[::12]
    assert deepest_arm(hero, cleared) < most < deepest_arm(hero, plain) / 2
    elbows = [curves(hero.rig, poses)["left elbow"] for poses in (cleared, plain)]
    assert elbows[0] == pytest.approx(elbows[1], abs=0.1)
