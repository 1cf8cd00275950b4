"""The clean-up tools, through the API, on real clips."""

import numpy as np
import pytest

import hand_puppet_nodes as puppet
from hand_puppet_nodes._api.values import reapplied
from hand_puppet_nodes.cleaning.physics import centre_of_mass, flights
from hand_puppet_nodes.pipeline.applying import apply_clip
from hand_puppet_nodes.pipeline.cleaning import subject_of
from tests.support.cleaning import (
    ARM,
    FOX,
    apart,
    at,
    bump,
    clip,
    during,
    noisy,
    poses,
    slide,
    spoilt,
)

TOOLS = [
    *({"offset": (0.03, 0, -0.03)}, {"rotate": (0, 8, 0)}, {"smooth": True}, {"mirror": True}),
    *({"exaggerate": 1.5}, {"overlap": 0.1}, {"reverse": True}, {"plant": True}),
]


@pytest.mark.parametrize("tool", TOOLS, ids=lambda tool: next(iter(tool)))
def test_a_tool_changes_only_its_range_and_parts_and_eases_in(tool):
    walk = clip()
    changed = (
        poses(puppet.edit(walk, start=1, end=2.2, parts="leftArm", **tool)) != poses(walk)
    ).any(2)
    assert changed.any()
    assert not changed[~during(walk, 1, 2.2)].any()
    names = {walk._motion.names[node] for node in np.flatnonzero(changed.any(axis=0))}
    assert names <= {"LeftShoulder", "LeftArm", "LeftForeArm", "LeftHand"}
    hand = at(puppet.edit(walk, start=1, end=2.2, parts="leftArm", **tool), "leftHand")
    assert np.linalg.norm(np.diff(hand, 2, axis=0), axis=1).max() < 0.015


@pytest.mark.parametrize(
    "tool",
    [
        {"offset": (0, 0.03, -0.08), "parts": "root"},
        {"offset": (0, 0, 0.05), "parts": "root"},
        {"offset": (0.05, 0.15, 0)},
        *({"exaggerate": 1.6}, {"exaggerate": 0.5}, {"smooth": True}, {"mirror": True}),
        {"overlap": 0.1, "parts": "legs"},
    ],
    ids=str,
)
def test_planted_feet_stay_planted(tool):
    walk = clip()
    edited = puppet.edit(walk, start=1, end=3.2, **tool)
    assert apart(edited.positions, walk.positions).max() > 0.005
    assert slide(edited) < slide(walk) + 2
    assert np.array_equal(*(poses(one)[~during(walk, 1, 3.2)] for one in (edited, walk)))
    assert {one.kind for one in puppet.check(edited)} <= {"knee_pop"}
    assert np.linalg.norm(np.diff(edited.positions, 2, axis=0), axis=2).max() < 0.05


@pytest.mark.parametrize("tool", [{"smooth": True}, {"stretch": 0.7}, {"mirror": True}], ids=str)
def test_feet_that_do_not_slide_at_all_do_not_start_to(tool):
    own = puppet.retarget(clip("bvh/mixamo.bvh"), "mannequin")
    assert slide(puppet.edit(own, **tool)) < 1.5


def test_smoothing_steadies_a_planted_foot_that_shakes():
    walk = clip()
    shaky = noisy(walk, ("leftUpperLeg", "leftLowerLeg"))
    errors = [
        apart(at(one, "leftFoot"), at(walk, "leftFoot"))[during(walk, 2.2, 2.65)].mean()
        for one in (shaky, puppet.edit(shaky, smooth=True, parts="legs"))
    ]
    assert errors[1] < 0.5 * errors[0]


def test_an_offset_moves_a_hand_by_what_is_asked():
    walk = clip()
    moved = at(
        puppet.edit(walk, start=1, end=2.2, parts=["leftHand"], offset=(0, 0, 0.1)), "leftHand"
    )
    assert apart(moved - at(walk, "leftHand"), (0, 0, 0.1))[during(walk, 1.2, 2)].max() < 1e-4


@pytest.mark.parametrize("span", [{}, {"start": 1, "end": 2.2}])
def test_smoothing_leaves_under_two_fifths_of_white_noise(span):
    walk = clip()
    shaky = noisy(walk, ARM, **span)
    errors = [
        np.sqrt((apart(at(one, "leftHand"), at(walk, "leftHand")) ** 2).mean())
        for one in (shaky, puppet.edit(shaky, smooth=True, parts="leftArm", **span))
    ]
    assert errors[1] < 0.4 * errors[0]


def test_smoothing_removes_a_pop_has_no_lag_and_keeps_a_strike():
    walk = clip()
    popped = spoilt(walk, {"leftUpperArm": np.outer(np.arange(len(walk.times)) == 200, (0, 30, 0))})
    calm = puppet.edit(popped, smooth=True)
    assert apart(at(popped, "leftHand"), at(walk, "leftHand")).max() > 0.1
    hand, own = at(calm, "leftHand"), at(walk, "leftHand")
    assert apart(hand, own)[190:210].max() < 0.003
    lags = [apart(np.roll(hand, lag, axis=0), own)[5:-5].mean() for lag in (-1, 0, 1)]
    assert np.argmin(lags) == 1

    # A body that drops to the floor and stops dead.
    still = puppet.edit(clip(start=0.2, end=1.2), exaggerate=0)
    frozen = spoilt(still)
    poses(frozen)[:] = poses(still)[0]
    drop = spoilt(frozen, offsets={"hips": np.outer(np.maximum(0.3 - still.times, 0), (0, 0, 1))})
    landed = puppet.edit(drop, smooth=True)
    assert apart(at(landed, "leftFoot"), at(drop, "leftFoot")).max() < 0.002
    assert apart(at(landed, "head"), at(drop, "head")).max() > 0.005


def test_retiming_a_range_keeps_the_rest_and_never_overshoots():
    walk = clip()
    for stretch in (2, 0.25):
        timed = puppet.edit(walk, start=1, end=2, stretch=stretch)
        assert timed.times[-1] == pytest.approx(walk.times[-1] + stretch - 1, abs=1e-3)
        assert np.array_equal(poses(timed)[:121], poses(walk)[:121])
        assert np.array_equal(poses(timed)[-283:], poses(walk)[-283:])
        steps = np.diff(at(timed, "hips")[:, 0])
        assert steps.min() > 0
        assert steps[120] == pytest.approx(steps[119], rel=0.2)
        assert slide(timed) < slide(walk) + 2
    curved = puppet.edit(walk, speed={1: 1, 2: 0.5, 3: 0.5, 3.01: 1})
    assert curved.times[-1] == pytest.approx(walk.times[-1] + 1 + 0.42, abs=0.03)


def test_trimming_and_reversing_carry_the_contacts():
    walk = clip()
    cut = puppet.edit(walk, start=1, end=3, trim=True, reverse=True)
    assert np.array_equal(cut.positions, walk.positions[120:361][::-1])
    start, end = walk.contacts["leftFoot"][2]
    assert cut.contacts["leftFoot"][0] == pytest.approx((3 - end, 3 - start), abs=0.002)
    with pytest.raises(puppet.PuppetError, match=r"travels 0\.\d+ m"):
        puppet.edit(walk, start=1, end=2, reverse=True)


def twin(name):
    return name.replace("Left", "?").replace("Right", "Left").replace("?", "Right")


def test_a_mirror_is_exact_on_a_symmetric_rig_and_keeps_any_rigs_feet():
    own = clip("bvh/mixamo.bvh")
    image = puppet.edit(own, mirror=True)
    twins = [own.joints.index(twin(name)) for name in own.joints]
    assert apart(image.positions, own.positions[:, twins] * (1, -1, 1)).max() < 1e-4
    assert image.contacts["leftFoot"] == own.contacts["rightFoot"]
    walk = clip()
    image = puppet.edit(walk, mirror=True)
    assert apart(at(image, "leftFoot"), at(walk, "rightFoot") * (1, -1, 1)).max() < 0.002
    assert slide(image) < slide(walk) + 1


def test_exaggerating_scales_a_swing_and_overlap_delays_it():
    walk = clip()

    def swing(one):
        return (at(one, "rightHand") - at(one, "rightUpperArm"))[:, 0]

    for amount in (0.5, 1.5):
        wide = puppet.edit(walk, exaggerate=amount, parts="arms")
        assert swing(wide).std() == pytest.approx(amount * swing(walk).std(), rel=0.15)
    late = swing(puppet.edit(walk, overlap=0.1, parts="arms"))
    lag = np.argmin([abs(np.roll(late, -by) - swing(walk))[30:-30].mean() for by in range(20)])
    assert 7 <= lag <= 12


def test_planting_pins_a_foot_steadies_a_walk_and_closes_gaps():
    walk = clip()
    pinned = at(puppet.edit(walk, start=0.95, end=1.45, parts="leftFoot", plant=True), "leftFoot")
    assert np.ptp(pinned[during(walk, 0.95, 1.32)], axis=0).max() < 0.003
    assert slide(puppet.edit(walk, plant=True)) < slide(walk) / 2
    spans = {"leftFoot": [(0.9, 1.1), (1.2, 1.39)]}
    broken = reapplied(walk, apply_clip(walk._opened, None, spans), [])
    assert len(broken.contacts["leftFoot"]) == 2
    assert len(puppet.edit(broken, plant=True).contacts["leftFoot"]) == 1


@pytest.mark.parametrize("name", ["jackson_6ch_fingers", "pirouette_daz"])
def test_planting_steadies_feet_that_pivot(name):
    own = clip(f"bvh/{name}.bvh")
    assert slide(puppet.edit(own, plant=True)) < 0.3 * slide(own)


def test_a_range_mirrored_in_a_spin_slides_no_more_and_a_wide_walk_snaps_no_knee():
    spin = clip("bvh/pirouette_daz.bvh")
    assert slide(puppet.edit(spin, start=1.7, end=3.4, mirror=True)) < slide(spin)
    assert puppet.check(puppet.edit(clip(), exaggerate=1.8)) == []


def test_physics_puts_a_floating_jump_on_a_parabola():
    jumps = clip("bvh/cmu_01_01_jumps.bvh", end=6)
    first, last = max(flights(subject_of(jumps._applied)), key=np.ptp)
    floating = spoilt(
        jumps, offsets={"hips": bump(jumps, *jumps.times[[first, last]], (0, 0.1, 0.2))}
    )
    mended = puppet.edit(floating, physics=True)
    air = slice(first + 1, last)
    curve = np.polyfit(jumps.times[air], centre_of_mass(subject_of(mended._applied))[air], 2)
    assert 2 * curve[0] == pytest.approx((0, 0, -9.81), abs=0.02)
    assert apart(mended.positions, jumps.positions).max() < 0.03


def test_a_creature_is_mirrored_and_keeps_its_paws_down():
    fox = clip(FOX, clip="Survey")
    image = puppet.edit(fox, mirror=True)
    head = fox.joints.index("b_Head_05")
    assert apart(image.positions[:, head], fox.positions[:, head] * (1, -1, 1)).max() < 0.005
    low = puppet.edit(fox, parts="root", offset=(0, 0, -0.05))
    paws = [place for place, name in enumerate(fox.joints) if "Hand" in name or "Foot02" in name]
    assert apart(low.positions[:, head], fox.positions[:, head]).min() > 0.04
    assert apart(low.positions, fox.positions)[:, paws].max() < 0.002
