import numpy as np
import pytest

from hand_puppet_nodes.devices.demo import Demo
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.geometry.vectors import ZERO
from hand_puppet_nodes.ik.goals import Goal, Goals
from hand_puppet_nodes.ik.solver import IkSolver
from hand_puppet_nodes.performance.marionette.life import Life
from hand_puppet_nodes.performance.strings.lively import LivelySettings
from hand_puppet_nodes.pipeline.performance import Performer
from hand_puppet_nodes.pipeline.tuning import Tuning
from tests.support.data import character
from tests.support.hands import Script


def carried(rig, rate=120, amount=1.0):
    """How far life moves each joint, in statures, as the body slides left in 0.5 s and stops."""
    life, solver, hips = Life(rig), IkSolver(rig), rig.roles["hips"]
    moves = []
    for frame in range(4 * rate):
        fraction = (1 - np.cos(np.pi * min(2 * frame / rate, 1))) / 2
        place = rig.skeleton.positions[hips] + (0, 0.2 * rig.stature * fraction, 0)
        tied = Goal(hips, ZERO, bones=1)  # as under any creature's scheme, which softens its knees
        goals = Goals.of(frame * SECOND // rate, rig.id, [Goal(hips, tuple(place)), tied])
        plain, lively = (solver.step(one).joints for one in (goals, life.step(goals, amount, 0)))
        moves.append((lively - plain)[:, :3] / rig.stature)
    return np.array(moves)


def test_a_tail_trails_swings_past_and_settles_whatever_the_frame_rate():
    fox = character("fox.glb").rig
    moves, tail = carried(fox), fox.parts["tail"]
    across = moves[:, tail, 1]
    assert across[:30].min() < -0.01 < 0.01 < across[45:120].max()
    assert abs(across[-30:]).max() < 0.001
    body = [joint for joint in range(moves.shape[1]) if "Tail" not in fox.skeleton.names[joint]]
    assert abs(moves[:, body]).max() < 1e-4
    assert abs(carried(fox, rate=60)[:, tail, 1] - across[::2]).max() < 0.2 * abs(across).max()
    assert not carried(fox, amount=0).any()


def test_a_vrms_spring_bones_are_loose_whatever_they_are_named():
    rig = character("godette.vrm").rig
    moves = abs(carried(rig, rate=60)).max(axis=(0, 2))
    assert moves[rig.skeleton.find("Ribbon_end")] > 0.003
    assert moves[rig.skeleton.find("backpack.001_Armature")] < 1e-4


def lively(rig, **amounts):
    script = Script(rig)
    script.performer.balance.configure(LivelySettings(**amounts))
    return script


@pytest.mark.parametrize("name", ["mannequin", "kaykit_knight.glb"])
def test_a_loose_arm_swings_on_but_never_inwards_and_the_feet_stay(name):
    rig = character(name).rig
    plain, swung = (
        np.array(
            lively(rig, follow_through=amount)
            .enter("right")
            .wait(1.1)
            .move("right", 0.3, 0.2, offset=(0, 0.05, 0))
            .move("right", 0.3, 0.7, offset=(0, -0.05, 0))
            .poses
        )
        for amount in (0, 1)
    )
    moves = (swung - plain)[..., :3] / rig.arm_length
    outwards = moves[:, rig.pair("Hand"), 1] * (1, -1)
    assert (outwards.max(axis=0) > 0.02).all()
    assert outwards.min() > -0.005
    assert abs(moves[:, rig.pair("Foot")]).max() < 1e-3


def test_an_idle_body_breathes_and_a_held_one_does_not(mannequin):
    script, shoulder = lively(mannequin, breathing=1), mannequin.roles["leftUpperArm"]
    idle = np.array(script.wait(4.3).poses)
    held = np.array(script.enter("right").wait(5).poses[-120:])
    assert 0.002 < np.ptp(idle[:, shoulder, 2]) < 0.015
    assert np.ptp(idle[:, mannequin.pair("Foot"), :3], axis=0).max() < 1e-4
    assert np.ptp(held[:, shoulder, :3], axis=0).max() < 2e-4


def test_the_demos_walk_goes_round_and_life_leaves_its_feet_alone(mannequin):
    demo = Demo("walk")
    frames = [demo.frame(step / 30, step * SECOND // 30) for step in range(int(30 * demo.duration))]
    plain, living = (
        Performer(mannequin, Tuning().choosing({"scheme": "walk", "follow_through": amount}))
        .perform(frames)
        .joints[..., :3]
        for amount in (0, 1)
    )
    away = np.linalg.norm(plain[:, mannequin.roles["hips"], :2], axis=1)
    assert away[-1] < 1 < 2 < away.max()
    assert abs(living - plain)[:, [*mannequin.pair("Foot"), *mannequin.pair("Toes")]].max() < 0.002
    assert abs(living - plain)[:, mannequin.pair("Hand")].max() > 0.02
