"""The check finds a clip's faults, and none in clean mocap."""

import numpy as np
import pytest

import hand_puppet_nodes as puppet
from tests.support.cleaning import ARM, bump, clip, noisy, spoilt


def faults():
    walk, times = clip(), clip().times
    drift = np.outer(np.clip((times - 2.25) / 0.4, 0, 1), (0, 0.07, 0))
    knee = np.outer(np.arange(len(times)) == 250, (25, 0, 0))
    inwards = {"start": 1.7, "end": 2.7, "parts": "leftArm", "offset": (0, -0.2, 0.2)}
    yield "foot_slide", "leftFoot", spoilt(walk, offsets={"hips": drift})
    yield (
        "floor_penetration",
        "leftFoot",
        spoilt(walk, offsets={"hips": bump(walk, 2.2, 2.7, (0, 0, -0.06))}),
    )
    yield "limb_through_trunk", "leftArm", puppet.edit(walk, **inwards)
    yield "knee_pop", "leftLowerLeg", spoilt(walk, {"leftLowerLeg": knee})
    yield "jitter", "leftArm", noisy(walk, ARM, 1.8, 2.8)


def test_the_check_finds_each_fault_and_its_tool_mends_it():
    for kind, part, faulty in faults():
        found = [one for one in puppet.check(faulty) if (one.kind, one.part) == (kind, part)]
        assert found, kind
        assert all(1.7 < one.start <= one.end < 2.9 for one in found), found
        mended = puppet.edit(faulty, **found[0].mend)
        left = [one.size for one in puppet.check(mended) if (one.kind, one.part) == (kind, part)]
        assert len(left) < len(found), (found, left)


def test_the_check_finds_a_pose_that_is_off_balance():
    standing = clip("bvh/cmu_01_01_jumps.bvh", end=0.6)
    assert "off_balance" not in {one.kind for one in puppet.check(standing)}
    leaning = puppet.edit(standing, parts="root", offset=(-0.3, 0, -0.1))
    (found,) = [one for one in puppet.check(leaning) if one.kind == "off_balance"]
    mended = puppet.edit(leaning, **found.mend)
    assert "off_balance" not in {one.kind for one in puppet.check(mended)}


@pytest.mark.parametrize(
    "name", ["cmu_12_01_walk", "bandai_run", "bandai_walk_turn_left", "mixamo"]
)
def test_clean_mocap_has_no_findings(name):
    assert puppet.check(clip(f"bvh/{name}.bvh")) == []
