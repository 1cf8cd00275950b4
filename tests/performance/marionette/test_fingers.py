"""The character's own fingers, through the steps of the live graph."""

from dataclasses import asdict, replace

import numpy as np
import pytest

from hand_puppet_nodes.ik.finger_goals import finger_flags
from hand_puppet_nodes.ik.goals import Goal, Goals
from hand_puppet_nodes.ik.solver import IkSolver
from hand_puppet_nodes.motion.cues import Cue
from hand_puppet_nodes.performance.hands.frame import Side
from hand_puppet_nodes.pipeline.performance import Performer
from hand_puppet_nodes.pipeline.takes import take_inputs
from hand_puppet_nodes.pipeline.tuning import Tuning
from tests.support.commands import run
from tests.support.data import character, data_file, recording
from tests.support.fingers import framed, xr_hand
from tests.support.motion import Player, rotation_steps
from tests.support.takes import Session, farthest


def perform(rig, inputs, **chosen):
    return Performer(rig, Tuning().choosing({"settle_time": 0} | chosen)).perform(inputs).joints


def reach(rig, poses, side):
    wrist, end = (poses[..., rig.roles[side + role], :3] for role in ("Hand", "MiddleDistal"))
    return np.linalg.norm(end - wrist, axis=-1)


@pytest.mark.parametrize(
    ("view", "follows", "idle"), [("back", "right", "left"), ("front", "left", "right")]
)
def test_a_fist_closes_one_hand_which_relaxes_when_it_leaves(mannequin, view, follows, idle):
    fist = xr_hand("fist", Side.RIGHT)
    frames = framed([()] + [fist] * 40 + [()] * 10 + [fist] * 10 + [()] * 60)
    poses = perform(mannequin, frames, fingers=True, view=view)
    reaches, flags = reach(mannequin, poses, follows), finger_flags(mannequin)
    assert (reaches[25:70] < 0.7 * reaches[0]).all()  # through the dropout too
    assert np.ptp(reach(mannequin, poses, idle)) < 1e-5
    assert (poses[-1, flags, 3:] == poses[0, flags, 3:]).all()
    assert rotation_steps(poses[:, flags]).max() < 12


def test_a_jump_of_the_tracker_or_of_the_view_is_no_pop(mannequin):
    hands = [(xr_hand(a, Side.LEFT), xr_hand(b, Side.RIGHT)) for a, b in [("fist", "flat")] * 30]
    hands += [(xr_hand("flat", Side.LEFT), xr_hand("fist", Side.RIGHT))] * 60
    frames = framed(hands)
    settings = asdict(Tuning().mapper) | {"view": "back"}
    inputs = [Cue("puppet_mapper", frames[60].stamp, settings=settings), *frames]
    poses = perform(mannequin, inputs, fingers=True, filter="none")
    assert reach(mannequin, poses[[29, 59, 89]], "right").argmax() == 1
    assert rotation_steps(poses[:, finger_flags(mannequin)]).max() < 30


def test_a_lost_fingertip_is_held_for_a_moment_and_then_bends(mannequin):
    tips = xr_hand("flat", Side.RIGHT)
    tips.joints[np.arange(26) % 5 > 0] = np.nan
    lost = replace(tips, joints=np.where(np.arange(26)[:, None] == 15, np.nan, tips.joints))
    frames = framed([tips] * 30 + [lost] * 5 + [tips] * 5 + [lost] * 30)
    reaches = reach(mannequin, perform(mannequin, frames, fingers=True, view="back"), "right")
    assert np.ptp(reaches[25:45]) < 1e-4
    assert reaches[-1] < reaches[25] - 0.015


@pytest.mark.parametrize("name", ["mixamo.glb", "kenney_zombie.glb", "kaykit_knight.glb"])
@pytest.mark.parametrize("take", ["grab.json", "v1_two_hands_unlabelled.json"])
def test_fingers_and_body_are_independent(name, take):
    rig, frames = character(name).rig, recording(take)[:300]
    fingers = finger_flags(rig)
    plain, both = perform(rig, frames), perform(rig, frames, fingers=True)
    alone = perform(rig, frames, fingers=True, move_body=False)
    assert np.ptp(plain[:, fingers, 3:], axis=0).max(initial=0) == 0
    assert (plain[:, ~fingers, 3:] == both[:, ~fingers, 3:]).all()
    assert (alone[:, fingers, 3:] == both[:, fingers, 3:]).all()
    assert np.ptp(alone[:, ~fingers, 3:], axis=0).max() < 0.002
    assert (np.ptp(both[:, fingers, 3:], axis=0).max(initial=0) > 0.2) == fingers.any()


def test_a_take_solves_again_to_the_same_fingers(tmp_path, mannequin):
    session, frames = Session(tmp_path / "p", mannequin, count_in=0.3), recording("grab.json")
    session.change("hand_identifier", settle_time=0.1)
    session.change("puppet_mapper", fingers=True)
    session.perform(frames[:80])
    session.recorder.record()
    session.perform(frames[80:200])
    session.perform(frames[200:300], gap=6 * 10**8)
    session.change("puppet_mapper", fingers=False)
    session.perform(frames[300:])
    live = session.stored(take := session.stop())
    again = Performer(mannequin, Tuning()).poses(take_inputs(session.project.store, take))
    assert farthest(live, {pose.stamp: pose.joints for pose in again}) == 0
    assert np.ptp(reach(mannequin, np.array([*live.values()]), "left")) > 0.03
    session.project.close()


def test_perform_has_a_flag(tmp_path):
    spans = []
    for flag in ([], ["--fingers"]):
        run("perform", data_file("leap/grab.json"), "-o", tmp_path / "out.glb", *flag)
        paths = (player := Player((tmp_path / "out.glb").read_bytes())).paths(player.times[::9])
        spans.append(np.ptp(np.linalg.norm(paths["leftMiddleDistal"] - paths["leftHand"], axis=1)))
    assert spans[0] < 1e-4 < 0.04 < spans[1]


def test_a_fingers_goal_lasts_one_frame_and_a_wrong_joint_is_ignored(mannequin):
    solver, joint = IkSolver(mannequin), mannequin.roles["leftIndexProximal"]
    none, rotation = Goals.of(0, 0, []), (0.6, 0.0, 0.0, 0.8)
    before = solver.step(none).joints
    goals = Goals.of(0, 0, [Goal(j, None, rotation) for j in (joint, -1, 10**6)])
    changed = solver.step(goals).joints
    assert changed[joint, 3:] == pytest.approx(rotation)
    assert np.flatnonzero((changed != before)[:, 3:].any(axis=1)).tolist() == [joint]
    assert (solver.step(replace(none, stamp=1)).joints == before).all()
