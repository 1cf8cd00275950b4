import numpy as np
import pytest

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.posing.gesture import Gesture
from tests.support.commands import run
from tests.support.data import ROOT, data_file
from tests.support.hands import BENT, Script
from tests.support.motion import rotation_steps
from tests.support.posing import Animator
from tests.support.walks import steered


def spine(script):
    """Roll, pitch and yaw of the chest, beyond the hips'."""
    return script.rotation(script.rig.chest) - script.rotation(script.rig.roles["hips"])


@pytest.mark.parametrize("whole_body", [True, False])
def test_the_spine_and_the_hips_share_a_reach_and_a_crouch(mannequin, whole_body):
    script = Script(mannequin, {"view": "back"}, balance={"whole_body": whole_body})
    script.enter("right").enter("left", index=BENT).wait().move("left", offset=(0, 0.02, 0.2))
    found = [spine(script)[0] > 6, script.at("hips")[1] > 0.015]
    found.append(spine(script.move("left", offset=(0.1, 0, 0.1)))[2] < -6)
    script.move("left", middle=BENT).move("right", offset=(0, 0, -0.135))
    found += [
        script.rotation(mannequin.chest)[1] > 30,
        spine(script)[1] > 10,
        script.at("hips")[0] < -0.08,
    ]
    assert found == [whole_body] * 6
    assert 0 < script.performer.balance.support(0).points[0, 0] < 0.12


def test_a_mirrored_arm_is_no_twin(mannequin):
    script = Script(mannequin).enter("left").wait().move("left", offset=(0, 0.04, 0.19))
    gaps = np.linalg.norm(script.path("leftHand") * (1, -1, 1) - script.path("rightHand"), axis=1)
    assert 0.02 < gaps[-1] < gaps.max() - 0.02 < 0.2


@pytest.mark.parametrize(
    ("angles", "most"), [((0, -120, 0), 75), ((0, 0, 120), 48), ((150, 0, 0), 36)]
)
def test_a_wrist_keeps_to_a_wrists_range(mannequin, angles, most):
    script = steered(mannequin, scheme="arms", view="back")
    script.move("right", 0.4, 0.4, offset=(0.06, 0, 0.09)).move("right", 1, 0.4, angles=angles)
    wrist = np.array(script.poses)[:, mannequin.roles["rightHand"], 3:]
    rest = mannequin.skeleton.rotations[mannequin.roles["rightHand"]]
    assert 25 < np.degrees(2 * np.arccos(abs(wrist @ rest).clip(0, 1))).max() < most
    assert rotation_steps(script.poses).max() < 6


@pytest.fixture
def animator(monkeypatch):
    def helped(body, posture, pins, lock, *_):
        return Gesture(body, posture, pins, lock, whole_body=True)

    monkeypatch.setattr("hand_puppet_nodes.posing.editor.Gesture", helped)
    return Animator()


@pytest.mark.parametrize(
    ("by", "axis", "least"),
    [
        ((0, -0.45, 0.6), 0, 6),
        ((0.6, -0.6, 0), 2, -10),
        ((0.85, -0.6, -0.1), 1, 12),
        ((0.4, -0.5, -1), 1, 25),
    ],
)
def test_a_dragged_hand_takes_the_body_along_over_its_feet(animator, by, axis, least):
    before = [animator.at(part) for part in ("leftHand", "leftFoot", "rightFoot")]
    animator.take("leftHand")
    start = animator.carry("leftHand").copy()
    for fraction in np.linspace(0, 1, 9):
        animator.carry("leftHand", fraction * np.array(by))
    assert animator.at("leftHand") == pytest.approx(before[0] + by, abs=0.02)
    assert np.allclose([animator.at("leftFoot"), animator.at("rightFoot")], before[1:], atol=1e-3)
    assert animator.facing("chest").as_euler("xyz", degrees=True)[axis] / least > 1
    for fraction in np.linspace(1, 0, 9):
        back = animator.carry("leftHand", fraction * np.array(by))
    assert back == pytest.approx(start, abs=1e-4)


def test_a_bag_of_the_first_solver_passes_or_says_what_it_is(tmp_path):
    for bag in (ROOT / "tests/recordings/demo", data_file("released/bag")):
        assert run("bag", "check", bag)["largest_mm"] < 0.1
    (other := tmp_path / "other.yaml").write_text(
        "/**/balance_controller:\n  ros__parameters:\n    whole_body: true\n"
    )
    with pytest.raises(PuppetError, match="was recorded with an earlier solver"):
        run("bag", "check", bag, "--params-file", other)
