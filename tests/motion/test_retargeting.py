"""Contacts and retargeting, measured as the exported file plays."""

from functools import cache
from itertools import cycle, pairwise

import numpy as np
import pytest
import yaml
from scipy.ndimage import binary_dilation, binary_erosion

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.clip_settings import Reading
from hand_puppet_nodes.formats.clips import open_footage
from hand_puppet_nodes.formats.exports import export
from hand_puppet_nodes.motion.root import recovered, walk_steps
from hand_puppet_nodes.pipeline.applying import apply_clip
from hand_puppet_nodes.rig.roles import ARM, LEG, SIDES
from tests.support.bvh import CLIPS, RATE, THIGH, Bvh, about_x, body_text, real, walk
from tests.support.commands import run, saved
from tests.support.data import HUMANOIDS, character, data_file
from tests.support.motion import Player, foot_slide
from tests.support.rigs import Variant

WALK, KNIGHT = "cmu_12_01_walk.bvh", "kaykit_knight.glb"


@pytest.fixture
def arms_as_captured(monkeypatch):
    """test_arm_clearance.py has what a broad trunk does to them."""
    monkeypatch.setattr(
        "hand_puppet_nodes.motion.retargeting.grounding.clear_arms", lambda *_: None
    )


@cache
def opened(name):
    return open_footage(data_file(f"bvh/{name}"), Reading())


def on_stage(hero, path, times=None):
    """Each role's path, with z up, and the file's player."""
    player, rig = Player(path.read_bytes()), hero.rig
    world = player.matrices(player.times if times is None else times)
    return {
        role: (rig.mesh.placement @ world[rig.mesh.nodes[j]])[:, :3, 3]
        for role, j in rig.roles.items()
    }, player


def degrees(a, b):
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(a, b), axis=-1), (a * b).sum(axis=-1)))


def source_paths(bvh, found, frames=slice(None)):
    names = found.footage.motion.names
    return {
        role: bvh.paths[names[joint]][frames][:, [2, 0, 1]] for role, joint in found.roles.items()
    }


def limb_errors(ours, theirs, roles):
    return np.max(
        [degrees(ours[b] - ours[a], theirs[b] - theirs[a]) for a, b in pairwise(roles)], axis=0
    )


def knee(paths, side):
    hip, middle, ankle = (paths[side + part] for part in LEG)
    return degrees(middle - hip, ankle - middle)


def retargeted(tmp_path, text, hero=None, *options):
    source, out = saved(tmp_path / "clip.bvh", text), tmp_path / "out.glb"
    hero = hero or character("mannequin")
    run("retarget", source, "--character", hero.rig.mesh.path, *options, "-o", out)
    return on_stage(hero, out, Bvh(text).times)[0], source_paths(
        Bvh(text), open_footage(source, Reading())
    )


# Every rig with a walk, and every other clip on a cartoon.
PAIRS = [(WALK, rig) for rig in ("mannequin", *HUMANOIDS)]
PAIRS += zip([*CLIPS][1:], cycle(("kenney_zombie.glb", KNIGHT)))


@pytest.mark.parametrize(("clip", "name"), PAIRS)
@pytest.mark.usefixtures("arms_as_captured")
def test_a_real_clip_on_a_real_rig(clip, name, tmp_path):
    hero, rate = character(name), 1 / real(clip).step
    applied = apply_clip(opened(clip), hero, {})
    export(applied.footage, out := tmp_path / "out.glb")
    ours, player = on_stage(hero, out)
    theirs = source_paths(real(clip), opened(clip), slice(int(CLIPS[clip][2]), None))
    leg, contacts = hero.rig.leg_length, applied.contacts

    assert min(path[:, 2].min() for path in ours.values()) >= 0
    for time in player.times[len(player.times) // 7 :: len(player.times) // 3]:
        heights = (
            np.insert(player.skinned_vertices(time), 3, 1, axis=1) @ hero.rig.mesh.placement[2]
        )
        assert heights.min() > -0.005
    for side in SIDES:
        down = contacts[side + "Foot"] | contacts[side + "Toes"]
        assert down.mean() > 0.15
        for part in {side + "Foot", side + "Toes"} & ours.keys():
            assert foot_slide(ours[part][:, None], 1.0 - contacts[part], 0.5) < 0.005
        for parts, resting in ((ARM, contacts[side + "Hand"]), (LEG, down)):
            # Within its own size of the floor, a hand or a foot may have to give way.
            roles, size = (
                [side + part for part in parts],
                0.35 * leg + 2 * hero.rig.collision_shapes.left_foot.half[0],
            )
            near = resting | (ours[roles[-1]][:, 2] < size)
            free = ~binary_dilation(near, iterations=round(0.15 * rate))
            assert limb_errors(ours, theirs, roles)[free].max(initial=0) < 5
        assert np.median(limb_errors(ours, theirs, [side + part for part in LEG])) < (
            12 if "knight" in name else 8
        )
        steps = [abs(np.diff(knee(one, side)[:: round(rate / 30)])).max() for one in (ours, theirs)]
        assert steps[0] < 1.5 * steps[1] + 10


def with_legs(factor):
    variant = Variant()
    for side in SIDES:
        for part in LEG[1:]:
            variant.nodes[side + part]["translation"][1] *= factor
    return variant.rebound()


@pytest.mark.parametrize("factor", [0.6, 1.4])
def test_a_walk_on_other_legs_neither_slides_nor_floats(factor, tmp_path):
    (text, down), hero = walk(), with_legs(factor).load(tmp_path)
    ours, theirs = retargeted(tmp_path, text, hero)
    for side in SIDES:
        foot = np.stack([ours[side + "Foot"], ours[side + "Toes"]], axis=1)
        assert foot_slide(foot, 1.0 - down[side], 0.5) < 0.005
        rest = hero.rig.skeleton.positions[hero.rig.roles[side + "Foot"], 2]
        assert abs(foot[down[side], 0, 2] - rest).max() < 0.005
        assert limb_errors(ours, theirs, [side + part for part in LEG]).max() < 5
    assert np.ptp(ours["hips"][:, 0]) == pytest.approx(
        3.2 * hero.rig.leg_length / (2 * THIGH), rel=0.02
    )


@pytest.mark.parametrize("moving", [False, True])
def test_rest_pose_and_facing_do_not_leak_into_the_limbs(moving, tmp_path):
    lowered = Variant().posed(leftUpperArm=(0, 0, -45), rightUpperArm=(0, 0, 45), hips=(0, -88, 0))
    text = walk(2)[0] if moving else body_text(np.tile((0, 0.92, 0), (30, 1)), {})
    ours, theirs = retargeted(tmp_path, text, lowered.rebound().load(tmp_path))
    for side in SIDES:
        for parts in (ARM,) if moving else (ARM, LEG):
            assert limb_errors(ours, theirs, [side + part for part in parts]).max() < 1
    assert degrees(ours["leftUpperLeg"] - ours["rightUpperLeg"], np.array([0, 1, 0])).max() < 1


def test_a_knee_does_not_pop_as_the_hips_rise_past_its_reach(tmp_path):
    """A millimetre a frame, on a leg whose planted foot the other one holds out of reach."""
    bend = np.degrees(np.arccos(np.minimum(np.linspace(0.93, 1.05, 101), 1)))
    hips = np.outer(0.08 + 2 * THIGH * np.cos(np.radians(bend)), (0, 1, 0))
    angles = {
        side + part: about_x(times * bend)
        for side in ("Left", "Right")
        for part, times in (("UpLeg", -1), ("Leg", 2), ("Foot", -1))
    }
    uneven = Variant()
    uneven.nodes["leftFoot"]["translation"][1] *= 0.95
    ours, theirs = retargeted(tmp_path, body_text(hips, angles), uneven.rebound().load(tmp_path))
    for side in SIDES:
        assert abs(np.diff(knee(ours, side))).max() <= abs(np.diff(knee(theirs, side))).max() + 0.1
        assert np.ptp(np.linalg.norm(ours[side + "Foot"] - ours[side + "LowerLeg"], axis=1)) < 1e-5
        assert np.ptp(ours[side + "Foot"], axis=0).max() < 1e-3


@pytest.mark.usefixtures("arms_as_captured")
def test_fingers_follow_where_both_have_them(tmp_path):
    clip, hero = "jackson_6ch_fingers.bvh", character("quaternius_male.glb")
    export(apply_clip(opened(clip), hero, {}).footage, out := tmp_path / "out.glb")
    ours, theirs = on_stage(hero, out)[0], source_paths(real(clip), opened(clip))
    for finger in ("leftIndex", "rightLittle"):
        bones = [finger + bone for bone in ("Proximal", "Intermediate", "Distal")]
        assert np.median(limb_errors(ours, theirs, bones)) < 1


def test_a_jump_keeps_its_flight(tmp_path):
    clip, hero = "cmu_01_01_jumps.bvh", character("kenney_zombie.glb")
    export(apply_clip(opened(clip), hero, {}).footage, out := tmp_path / "out.glb")
    ours, theirs = on_stage(hero, out)[0], source_paths(real(clip), opened(clip), slice(1, None))
    lifts = [np.minimum(one["leftToes"], one["rightToes"])[:, 2] for one in (ours, theirs)]
    lifts = [lift - np.median(lift) for lift in lifts]
    scale = hero.rig.leg_length / 0.84
    assert (lifts[0][lifts[1] > 0.15] > 0.08 * scale).all()
    assert lifts[0].max() == pytest.approx(scale * lifts[1].max(), rel=0.25)


def knights(clip, root="auto"):
    """On the mannequin."""
    found = open_footage(data_file(f"rigs/{KNIGHT}"), Reading(clip=clip))
    applied = apply_clip(found, character("mannequin"), {}, root)
    return {role: applied.footage.motion.world[:, j, :3] for role, j in applied.roles.items()}


@pytest.mark.parametrize(
    ("clip", "least", "most"),
    [("Sit_Chair_Idle", 0.5, 0.8), ("Jump_Idle", 0.2, 0.4), ("Death_B", 0, 0.04)],
)
def test_a_clip_that_hardly_stands_keeps_its_files_floor(clip, least, most):
    ours = knights(clip)
    assert least < min(ours[side + "Toes"][0, 2] for side in SIDES) < most


@pytest.mark.parametrize("clip", ["Running_A", "Running_B"])
def test_a_run_on_the_spot_goes_forward_by_its_contacts(clip):
    hips = knights(clip, "contacts")["hips"]
    assert (np.diff(hips[:, 0]) > 0.05).all()
    assert np.ptp(hips[:, 1]) < 0.3


@pytest.mark.parametrize("stair", [0.15, -0.15])
def test_feet_are_planted_on_each_stair(stair, tmp_path):
    (text, down), hero = walk(3.25, stair=stair), with_legs(0.7).load(tmp_path)
    ours, theirs = retargeted(tmp_path, text, hero)
    rest = hero.rig.skeleton.positions[hero.rig.roles["leftFoot"], 2]
    bottom = min(theirs[side + "Foot"][down[side], 2].min() for side in SIDES)
    for side in SIDES:
        foot, on = ours[side + "Foot"], binary_erosion(down[side], iterations=3)
        treads = (theirs[side + "Foot"][on, 2] - bottom) * hero.rig.leg_length / (2 * THIGH)
        assert foot_slide(foot[:, None], 1.0 - on, 0.5) < 0.005
        assert foot[on, 2] - rest == pytest.approx(treads, abs=0.01)


def test_a_foot_that_creeps_does_not_pop_between_its_contacts():
    hero, clip = character("mannequin"), opened("perfume_dance.bvh")
    actors = [
        one.actor(one.footage.motion)
        for one in (apply_clip(clip, hero, {}), apply_clip(clip, None, {}))
    ]
    for part in ("leftFoot", "rightFoot"):
        ours, theirs = (np.linalg.norm(np.diff(one.at(part), axis=0), axis=1) for one in actors)
        assert (ours - theirs).max() < 0.01


@pytest.mark.parametrize("frames", [1, 2, 3])
def test_the_root_of_the_shortest_clips_can_come_from_contacts(frames, tmp_path):
    text = body_text(np.tile((0, 0.92, 0), (frames, 1)), {})
    ours = retargeted(tmp_path, text, None, "--root", "contacts")[0]
    assert 0 < ours["leftFoot"][:, 2].min() <= ours["leftFoot"][:, 2].max() < 0.1


def contacts_of(tmp_path, text, *options):
    found = tmp_path / "found.yaml"
    retargeted(tmp_path, text, None, "--save-contacts", found, *options)
    return yaml.safe_load(found.read_text())


def test_a_walks_contacts_and_steps_are_found(tmp_path):
    found = contacts_of(tmp_path, walk()[0])
    assert np.array(found["leftFoot"])[:4] == pytest.approx(
        np.array([[n, n + 0.6] for n in range(4)]), abs=0.03
    )
    assert found["leftHand"] == found["leftLowerLeg"] == []
    applied = apply_clip(open_footage(tmp_path / "clip.bvh", Reading()), None, {})
    steps = walk_steps(applied.actor(applied.footage.motion))
    assert [side for side, _ in steps] == ["right", "left"] * 3
    assert np.diff([step.start for _, step in steps]) == pytest.approx(RATE / 2, abs=1)


def test_hands_and_knees_rest_on_the_floor(tmp_path):
    """On all fours, nodding. The mannequin's arms and thighs are not in these proportions."""
    angles = {"Hips": (0, 80, 0), "Head": about_x(20 * np.sin(np.linspace(0, 9, 90)))}
    for side, x in (("Left", 1), ("Right", -1)):
        angles |= {side + "UpLeg": (0, -80, 0), side + "Leg": (0, 95, 0), side + "Foot": (0, 70, 0)}
        angles |= {side + "Arm": (0, 10, -90 * x), side + "Hand": (85 * x, 0, 0)}
    text = body_text(np.tile((0, 0.48, 0), (90, 1)), angles)
    found = contacts_of(tmp_path, text)
    assert found["leftHand"] == found["rightLowerLeg"] == [[0, pytest.approx(89 / RATE, abs=1e-3)]]
    assert found["hips"] == found["head"] == []
    ours = on_stage(character("mannequin"), tmp_path / "out.glb")[0]
    for part in ("leftHand", "rightLowerLeg"):
        assert 0 < ours[part][:, 2].min() <= ours[part][:, 2].max() < 0.09
        assert np.ptp(ours[part], axis=0).max() < 0.002


def test_a_suit_with_no_position_walks_by_its_contacts(tmp_path):
    text, down = walk(in_place=True)
    ours = retargeted(tmp_path, text)[0]
    assert np.ptp(ours["hips"][:, 0]) == pytest.approx(3.2 * 0.8 / (2 * THIGH), rel=0.05)
    assert (
        foot_slide(ours["leftFoot"][:, None], 1.0 - binary_erosion(down["left"], iterations=2), 0.5)
        < 0.005
    )
    assert np.ptp(retargeted(tmp_path, text, None, "--root", "clip")[0]["hips"][:, 0]) < 0.1


@pytest.mark.parametrize(
    ("clip", "tolerance"),
    [("cmu_12_01_walk.bvh", 0.1), ("bandai_run.bvh", 0.2), ("cmu_01_01_jumps.bvh", 0.4)],
)
def test_a_real_path_and_its_flights_are_recovered_from_angles_alone(clip, tolerance):
    applied = apply_clip(opened(clip), None, {})
    true = applied.actor(applied.footage.motion)
    found = recovered(true, {})
    ways = [np.ptp(one.pelvis[:, 0]) for one in (found, true)]
    assert ways[0] == pytest.approx(ways[1], rel=tolerance)
    assert abs(found.pelvis - true.pelvis)[:, 2].max() < 0.06
    assert found.lowest.max() == pytest.approx(true.lowest.max(), abs=0.035)


def test_a_file_overrides_the_contacts(tmp_path):
    text = "\ufeff# mine\r\nLeft Foot: [[0.0, 0.3]]\r\n\r\nRIGHT_KNEE:\r\nRightToeBase: []\r\n"
    given = saved(tmp_path / "given.yaml", text)
    found = contacts_of(tmp_path, walk()[0], "--contacts", given)
    assert found["leftFoot"] == found["leftToes"] == [[0, 0.3]]
    assert (found["rightToes"], len(found["rightFoot"])) == ([], 5)
    assert contacts_of(tmp_path, walk()[0], "--contacts", tmp_path / "found.yaml") == found

    held = saved(given, "leftFoot: [[0, 0.75]]")  # well into its swing
    ours = retargeted(tmp_path, walk()[0], None, "--contacts", held)[0]
    assert np.ptp(ours["leftFoot"][:46], axis=0).max() < 0.001


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tail: []", "'tail' is not a part that can rest; there are leftFoot"),
        ("leftFoot: [[2, 1]]", "leftFoot: .* is not a start and a later end"),
        ("leftFoot: [[0,5, 1,2]]", "leftFoot: .* is not a start and a later end"),
        ("leftFoot: 3", "leftFoot: must be a list"),
        ("leftFoot: []\nleft_foot: []", "leftFoot is given twice"),
        ("version: 2", "is not a version 1 .*upgrade"),
        ("version:", "is not a version 1 .*write `version: 1`"),
        ("", "must hold lines"),
    ],
)
def test_a_bad_contacts_file_is_named(text, message, tmp_path):
    with pytest.raises(PuppetError, match=f"given.yaml: {message}"):
        retargeted(tmp_path, walk(1)[0], None, "--contacts", saved(tmp_path / "given.yaml", text))


def test_contacts_past_the_end_are_refused_as_they_may_be_in_frames(tmp_path):
    given = saved(tmp_path / "given.yaml", "leftFoot: [[0, 20], [30, 50]]")
    with pytest.raises(PuppetError, match=r"leftFoot.* 30 s, after the clip's end at 1\.00 s"):
        retargeted(tmp_path, walk(1)[0], None, "--contacts", given)


def test_an_animal_is_refused_with_its_missing_roles(tmp_path):
    with pytest.raises(PuppetError, match=r"fox\.glb: not a humanoid: missing roles leftUpperArm"):
        run("retarget", data_file("rigs/fox.glb"), "-o", tmp_path / "out.glb")
