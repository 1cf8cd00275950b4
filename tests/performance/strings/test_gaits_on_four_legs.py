import numpy as np
import pytest

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.performance.strings.scheme import SchemeSettings
from tests.support.creatures import creature
from tests.support.data import character
from tests.support.hands import RATE
from tests.support.motion import foot_slide, rotation_steps
from tests.support.walks import steered

PAWS = ("leftHindpaw", "leftForepaw", "rightHindpaw", "rightForepaw")


def paws_of(script):
    """(frames, 4, 3) and their lifts."""
    joints = [script.rig.parts[name] for name in PAWS]
    paths = np.array(script.poses, float)[:, joints, :3]
    return paths, paths[..., 2] - script.rig.skeleton.positions[joints, 2]


@pytest.mark.parametrize(
    ("push", "speed", "footfalls", "fewest_down"),
    [
        (0.06, 0.88, (0.25, 0.5, 0.75), 2),
        (0.1, 2.33, (0.5, 0.5, 0), 0),
        (0.14, 4.46, (0.5, 0.12, 0.63), 0),
    ],
    ids=["walk", "trot", "gallop"],
)
def test_the_fox_changes_gait_as_the_hand_pushes(push, speed, footfalls, fewest_down):
    script = steered(character("fox.glb").rig).move("right", 0.3, 5, offset=(push, 0, 0))
    assert np.ptp(script.path("hips")[-RATE - 1 :, 0]) == pytest.approx(speed, rel=0.03)
    down = paws_of(script)[1][-2 * RATE :] < 0.002
    first, *others = (np.flatnonzero(np.diff(paw.astype(int)) > 0) for paw in down.T)
    for lands, fraction in zip(others, footfalls, strict=True):
        assert (
            abs(((lands[0] - first[0]) / np.diff(first).mean() - fraction + 0.5) % 1 - 0.5) < 0.06
        )
    assert down.sum(axis=1).min() == fewest_down


@pytest.mark.parametrize("shape", ["fox", "cat", "lizard"])
def test_paws_stay_put_through_every_gait_and_it_walks_home(shape, tmp_path):
    rig = (character("fox.glb") if shape == "fox" else creature(tmp_path, shape)).rig
    script = steered(rig).move("right", 2.5, 0.5, offset=(0.14, 0.08, 0))
    script.performer.mapper.configure(SchemeSettings(scheme="quadruped"))
    assert np.linalg.norm(script.wait(3.5).at("hips") - script.at("hips", 0)) > 2 * rig.leg_length
    script.performer.mapper.recentre()
    script.leave("right").wait(22)
    assert script.at("hips") == pytest.approx(script.at("hips", 0), abs=0.02 * rig.leg_length)
    paths, lifts = paws_of(script)
    assert lifts.min() > -1e-4
    for paw in range(4):
        assert foot_slide(paths[:, [paw]], lifts[:, paw], 0.002 * rig.leg_length) < 0.001
    assert rotation_steps(script.poses).max() * RATE < 3000


def test_a_creature_without_four_legs_cannot_walk(tmp_path):
    with pytest.raises(PuppetError, match="needs a humanoid"):
        steered(creature(tmp_path, "snake").rig).performer.mapper.require_fit(chosen=True)
