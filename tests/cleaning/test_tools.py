"""The clean-up tools and the check, through the API and the commands, on real clips."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import hand_puppet_nodes as puppet
from hand_puppet_nodes._api.values import reapplied
from hand_puppet_nodes.cleaning.physics import centre_of_mass, flights
from hand_puppet_nodes.motion.motion import ROTATION, TRANSLATION
from hand_puppet_nodes.pipeline.applying import apply_clip
from hand_puppet_nodes.pipeline.cleaning import subject_of
from tests.support.commands import handpuppet, paths_in, run
from tests.support.data import data_file
from tests.support.motion import Player, validator_errors

WALK, FOX = "bvh/cmu_12_01_walk.bvh", "rigs/fox.glb"
ARM = ("leftUpperArm", "leftLowerArm", "leftHand")


@cache
def clip(name=WALK, **reading):
    return puppet.read_clip(data_file(name), **reading)


def at(one, role):
    return one.positions[:, one.joints.index(one.roles[role])]


def poses(one):
    return one._motion.poses


def apart(a, b):
    return np.linalg.norm(a - b, axis=-1)


def spoilt(one, rotations=(), offsets=()):
    """With degrees about its own axes added to some joints, and metres to others' places."""
    new = poses(one).copy()
    for role, degrees in dict(rotations).items():
        node = one._motion.names.index(one.roles[role])
        rotation = Rotation.from_quat(new[:, node, ROTATION]) * Rotation.from_rotvec(
            degrees, degrees=True
        )
        new[:, node, ROTATION] = rotation.as_quat()
    for role, metres in dict(offsets).items():
        new[:, one._motion.names.index(one.roles[role]), TRANSLATION] += metres[:, [1, 2, 0]]
    footage = replace(one._applied.footage, motion=replace(one._motion, poses=new))
    opened = replace(one._opened, footage=footage, calibrated=False)
    return reapplied(one, apply_clip(opened, None, {}), [])


def during(one, start, end):
    return (one.times > start) & (one.times < end)


def noisy(one, roles, start=-1, end=99):
    random, inside = np.random.default_rng(1), during(one, start, end)[:, None]
    return spoilt(one, {role: random.normal(0, 2, (len(inside), 3)) * inside for role in roles})


def bump(one, start, end, way):
    weights = np.sin(np.pi * np.clip((one.times - start) / (end - start), 0, 1)) ** 2
    return np.outer(weights, way)


def slide(one):
    return one._applied.slide(one._motion)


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


def test_the_commands_edit_and_check_a_file_and_a_folder(tmp_path):
    (folder := tmp_path / "in").mkdir()
    for name in ("mixamo.bvh", "mixed_orders_z_up.bvh"):
        (folder / name).symlink_to(data_file(f"bvh/{name}"))
    words = ("--start", 0.5, "--end", 1.5, "--trim", "--mirror", "--smooth", "--stretch", 2)
    report = run("edit", folder, *words, "--to", "bvh", "-o", tmp_path / "out")
    assert [one["frames"] for one in report["clips"].values()] == [61, 61]
    assert len(paths_in(tmp_path / "out/mixamo.bvh")["mixamorig:Hips"]) == 61
    output = tmp_path / "a.glb"
    run(
        "edit", folder / "mixamo.bvh", "--character", "mannequin", "--exaggerate", 1.2, "-o", output
    )
    assert validator_errors(output.read_bytes()) == []
    counts = [len(one["findings"]) for one in run("check", folder)["clips"].values()]
    assert counts == [0, 1]
    printed = handpuppet("check", folder / "mixed_orders_z_up.bvh").stdout
    assert "foot slide" in printed
    run(
        "edit",
        folder / "mixed_orders_z_up.bvh",
        *printed.split("edit with")[1].split(),
        "-o",
        output,
    )
    assert run("check", output)["findings"] == []


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("edit --smooth --start 9", "from 0 to 2.267 s"),
        ("edit --smooth --start 2 --end 1", "from 0 to 2.267 s"),
        ("edit --smooth --start -1", "from 0 to the clip's end"),
        ("edit --smooth --parts wing", "the parts are legs, trunk"),
        ("edit", "give a tool"),
        ("edit --stretch 2 --parts arms", "whole body"),
        ("edit --stretch 0", "from 0.05 to 20"),
        ("edit --speed 1:0", "seconds:speed"),
        ("edit --offset 1,nan,0", "three numbers"),
        ("edit --plant --parts head", "leftFoot, rightFoot, leftHand"),
        ("keys --end 30", "from 0 to 2.267 s"),
        ("keys --per-part --count 5", "by tolerance"),
    ],
)
def test_a_refusal_says_what_would_do(words, message, tmp_path):
    done = handpuppet(*words.split(), data_file("bvh/mixamo.bvh"), "-o", tmp_path / "a.glb")
    assert (done.returncode, message in done.stderr) == (1, True), done.stderr
    assert not [*tmp_path.iterdir()]


@pytest.mark.parametrize("command", ["convert", "retarget", "keys", "cycle"])
def test_start_and_end_trim_the_input_of_other_commands(command, tmp_path):
    report = run(command, data_file(WALK), "--start", 1, "--end", 2.25, "-o", tmp_path / "a.bvh")
    assert report["frames"] == 151
    if command == "convert":
        hips = paths_in(tmp_path / "a.bvh")["Hips"][:, [2, 0, 1]]
        assert apart(hips, at(clip(), "hips")[120:271]).max() < 1e-4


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
