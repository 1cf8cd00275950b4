"""A hand-over between two walking characters, and looking."""

import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.shot import edits
from hand_puppet_nodes.shot.sources import Samples
from tests.support.stage import Built, actor_rig, mocap

TIMES = np.arange(0, 4 * 240) / 240


def within(frame, paths):
    """Places, in the moving frame of another joint."""
    return Rotation.from_quat(frame[:, 3:]).inv().apply(paths[:, :3] - frame[:, :3])


def hand(paths, name, side="right"):
    return paths[:, actor_rig(name).rig.roles[f"{side}Hand"]]


def jerkiest(paths):
    return np.linalg.norm(np.diff(paths[..., :3], 2, axis=0), axis=-1).max()


@pytest.mark.parametrize("snap", [False, True])
def test_a_prop_is_picked_up_handed_over_and_put_down_with_no_jump(snap):
    built, other = Built(), "mixamo.glb"
    giver, taker = built.actor(), built.actor(other, x=0.3, y=0.4, heading=0.2)
    for actor, name in ((giver, "mannequin"), (taker, other)):
        built.track(actor, built.strip(actor, mocap(name=name)))
    x, y, z = hand(built.paths([1.0])[giver], "mannequin")[0, :3] + (0.1, 0, 0.1)
    cup = built.actor("box", x=x, y=y, z=z, heading=1.0)
    built.constrain(giver, "reach", cup, part="rightHand", start=0.9, end=1.0, snap=True)
    built.constrain(cup, "hold", giver, target_part="rightHand", start=1.0, snap=snap)
    built.constrain(taker, "reach", cup, part="leftHand", start=1.9, end=2.1, snap=True)
    built.constrain(cup, "hold", taker, target_part="leftHand", start=2.0, snap=snap)
    built.shot = edits.with_actor(built.shot, edits.put_down(built.shot.actor(cup), 3.0))
    paths = built.paths(TIMES)
    own = paths[cup][:, 0]
    assert own[:241, :3] == pytest.approx(np.tile((x, y, z), (241, 1)))
    assert np.linalg.norm(np.diff(own[:, :3], axis=0), axis=1).max() < 6 / 240
    assert abs((own[1:, 3:] * own[:-1, 3:]).sum(axis=1)).min() > math.cos(math.radians(2))
    assert np.ptp(within(hand(paths[giver], "mannequin"), own)[340:481], axis=0).max() < 1e-6
    assert np.ptp(within(hand(paths[taker], other, "left"), own)[580:721], axis=0).max() < 1e-6
    assert np.ptp(own[720:], axis=0).max() < 1e-9
    assert np.linalg.norm(np.diff(paths[taker][..., :3], axis=0), axis=-1).max() < 8 / 240
    assert built.paths([3.5, 0.5, 2.5])[cup] == pytest.approx(paths[cup][[840, 120, 600]])


def test_a_shot_can_open_with_a_prop_in_the_hand():
    built = Built()
    actor, cup = built.actor(), built.actor("box", x=2.0)
    built.constrain(cup, "hold", actor, target_part="rightHand", start=0.0, fade=0.4, snap=True)
    paths = built.paths(TIMES)
    gaps = np.linalg.norm(within(hand(paths[actor], "mannequin"), paths[cup][:, 0]), axis=1)
    assert np.ptp(gaps) < 1e-6
    assert gaps.max() < 0.2


@pytest.mark.parametrize("snap", [False, True])
def test_a_hand_stays_on_a_prop_while_the_body_moves(snap):
    built, rig = Built(), actor_rig("mannequin")
    actor, crouch = built.actor(y=1.0, heading=math.pi / 2), rig.standing.copy()
    crouch[-1, :3] += (0.05, 0.0, -0.1)
    built.track(
        actor, built.strip(actor, Samples(np.array([0.0, 3.0]), np.float32([rig.standing, crouch])))
    )
    rail = built.actor("box", x=0.25, y=1.3, z=1.1)
    built.constrain(actor, "reach", rail, part="rightHand", start=1.0, end=3.0, snap=snap)
    paths = built.paths(TIMES)[actor]
    own, joint = hand(paths, "mannequin"), rig.rig.roles["rightHand"]
    grips = own[:, :3] + Rotation.from_quat(own[:, 3:]).apply(rig.middle(joint))
    assert np.ptp(grips[240:721], axis=0).max() < 1e-4 < 0.05 < np.ptp(paths[240:721, rig.hips, 2])
    assert (np.linalg.norm(grips[480] - (0.25, 1.3, 1.15)) < 1e-4) == snap
    assert jerkiest(paths) < 0.005


@pytest.mark.parametrize("name", ["mannequin", "kaykit_knight.glb", "fox.glb"])
def test_a_head_and_a_camera_look_at_their_target(name):
    built, rig = Built(), actor_rig(name)
    size = rig.rig.stature
    actor, camera = built.actor(name, heading=0.5), built.actor("camera", x=-3.0, z=2.0)
    box = built.actor("box", x=2 * size, y=2.5 * size, z=size)
    for looker in (actor, camera):
        built.constrain(looker, "look_at", box, start=1.0)
    paths, head = built.paths([0.0, 1.0]), rig.body.anatomy.head
    for own, middle in (
        (paths[actor][:, head], rig.middle(head)),
        (paths[camera][:, 0], (0, 0, 0)),
    ):
        rotations = Rotation.from_quat(own[:, 3:])
        ways = (2 * size, 2.5 * size, size + 0.05) - own[:, :3] - rotations.apply(middle)
        cosines = (rotations.apply((1, 0, 0)) * ways).sum(axis=1) / np.linalg.norm(ways, axis=1)
        assert cosines[0] < math.cos(0.2) < math.cos(0.01) < cosines[1]


def test_many_holds_and_a_ring_of_reaches_are_solved():
    built = Built()
    first, second, cup = (
        built.actor(),
        built.actor(x=0.7, heading=math.pi),
        built.actor("box", z=1.0),
    )
    for actor, other in ((first, second), (second, first)):
        built.constrain(actor, "reach", other, part="rightHand", target_part="rightHand", snap=True)
    for turn in range(64):
        built.constrain(cup, "hold", (first, second)[turn % 2], target_part="leftHand", start=turn)
    assert built.paths([100.0])[cup][0, 0, :3] == pytest.approx((0, 0, 1), abs=1e-6)
