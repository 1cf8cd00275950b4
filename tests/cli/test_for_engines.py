"""What a game engine gets: root motion, strides, closed loops, subtle motion, VRMA and tangents."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.clip_settings import Reading
from hand_puppet_nodes.formats.clips import open_footage
from hand_puppet_nodes.formats.exports import export
from hand_puppet_nodes.formats.rig_motion import footage_of
from hand_puppet_nodes.formats.vrma import face_of
from hand_puppet_nodes.motion.clip import RigClip
from tests.support.bvh import RATE, Bvh, body_text, farthest, walk
from tests.support.commands import handpuppet, run, saved
from tests.support.data import character, data_file
from tests.support.gallery import rig_file
from tests.support.graph import HANDPUPPET
from tests.support.motion import Player, validator_errors
from tests.support.players import three_plays, ufbx_plays
from tests.support.shots import gliding


@pytest.fixture
def walking(tmp_path):
    """At 0.8 m/s. The left foot lands on each whole second, and the right half way between."""
    return saved(tmp_path / "walk.bvh", walk()[0])


def rig(name):
    return data_file(f"rigs/{name}")


def extras(path):
    return Player(path.read_bytes()).tree["animations"][0]["extras"]


def gap(path):
    """In metres, between a loop's last pose and its first, once its travel is taken out."""
    player = Player(path.read_bytes())
    ends = np.array([*player.paths([0, player.times[-1]]).values()])
    middles = np.array([*player.paths([0, player.times[-1] / 3]).values()])
    ways = np.diff(ends[np.ptp(middles, axis=1).any(axis=1)], axis=1)[:, 0]
    return abs(ways - np.median(ways, axis=0) * (1, 0, 1)).max()


@pytest.mark.parametrize(
    ("name", "root"),
    [("kaykit_knight.glb", "root"), ("mixamo.glb", "root"), ("cesium_man.glb", "root")],
)
def test_the_root_takes_the_travel_and_the_heading_and_the_body_stays_as_it_was(
    name, root, tmp_path
):
    given = "retarget", data_file("bvh/bandai_walk_turn_left.bvh"), "--character", rig(name)
    run(*given, "-o", plain := tmp_path / "hips.glb")
    run(*given, "--travel", "root", "-o", rooted := tmp_path / "root.glb")
    before, after = Player(plain.read_bytes()), Player(rooted.read_bytes())
    times, body = before.times, character(name).rig
    hips, paths = body.skeleton.names[body.roles["hips"]], after.paths(times)
    own = before.paths(times)
    below = [body.skeleton.names[joint] for joint in body.skeleton.subtree(body.roles["hips"])]
    assert max(abs(paths[joint] - own[joint]).max() for joint in below) < 1e-4
    assert np.ptp(paths[root][:, 1]) < 1e-5
    assert (
        np.linalg.norm((paths[root] - paths[hips])[:, ::2], axis=1).max() < 0.25 * body.leg_length
    )
    node = next(n for n, one in enumerate(after.tree["nodes"]) if one.get("name") == root)
    assert all(node in skin["joints"] for skin in after.tree["skins"])
    ahead = (
        after.matrices(times)[node][:, :3, :3]
        @ np.linalg.inv(Player(rooted.read_bytes(), 999).matrices([0])[node][0, :3, :3])
        @ (0, 0, 1)
    )
    ways = np.gradient(paths[root], axis=0)[15:-15]
    assert ((ahead[15:-15] * ways).sum(axis=1) / np.linalg.norm(ways, axis=1)).min() > 0.9
    assert abs(ahead[:, 1]).max() < 1e-4
    assert validator_errors(rooted.read_bytes()) == []
    shown = three_plays(rooted, times[::9])
    assert max(abs(shown[joint] - own[joint][::9]).max() for joint in below) < 1e-4


def test_bones_that_hang_from_still_controls_do_not_travel_twice(walking, tmp_path):
    given = "retarget", walking, "--end", 1, "--character", rig_file("on_controls")
    ends = []
    for travel in ("hips", "root"):
        run(*given, "--travel", travel, "-o", output := tmp_path / "walk.glb")
        ends.append(Player(output.read_bytes()).skinned_vertices(1.0))
    assert ends[1] == pytest.approx(ends[0], abs=1e-4)


def test_the_root_is_reduced_with_the_rest_and_is_refused_where_a_format_has_none(
    walking, tmp_path
):
    run("keys", walking, "--travel", "root", "--tolerance", 4, "-o", output := tmp_path / "k.glb")
    source = Bvh(walking.read_text())
    paths = Player(output.read_bytes()).paths(source.times)
    assert farthest(paths, source.paths) <= 0.004
    assert paths["root"][-1] - paths["root"][0] == pytest.approx((0, 0, 3.2), abs=0.1)
    with pytest.raises(PuppetError, match="no root bone"):
        run("keys", walking, "--travel", "root", "-o", tmp_path / "k.vrma")


@pytest.mark.parametrize(("foot", "other", "lag"), [("left", "right", 0), ("right", "left", 0.5)])
def test_a_cycle_is_one_stride_from_the_chosen_foot(walking, foot, other, lag, tmp_path):
    options = "--find", "--foot", foot, "--in-place"
    report = run("cycle", walking, *options, "-o", output := tmp_path / "stride.glb")
    assert report["duration"] == pytest.approx(1, abs=0.02)
    assert (report["from"] + lag + 0.5) % 1 == pytest.approx(0.5, abs=0.06)
    told = extras(output)
    assert (told["loop"], told["speed"]) == (True, pytest.approx(0.8, abs=0.01))
    half = pytest.approx(0.5, abs=0.03)
    assert told["footsteps"] == [{"time": 0, "foot": foot}, {"time": half, "foot": other}]
    run("keys", output, "-o", keys := tmp_path / "keys.glb")  # which must tell them from the motion
    assert extras(keys)["speed"] == pytest.approx(0.8, abs=0.03)
    assert [step["foot"] for step in extras(keys)["footsteps"]] == [foot, other]


def test_a_walk_from_standing_to_standing_gives_a_stride_from_its_middle(walking, tmp_path):
    times = np.arange(7 * RATE + 1) / RATE
    paces = np.clip(np.minimum(times - 0.5, 6.5 - times) / 2, 0, 1)
    frames = np.cumsum(paces).round().astype(int)
    head, rows = walking.read_text().split("Frame Time:")
    step, *rows = rows.splitlines()
    text = "\n".join([f"{head}Frame Time:{step}", *(rows[frame] for frame in frames)])
    report = run("cycle", saved(tmp_path / "all.bvh", text), "--find", "-o", tmp_path / "s.glb")
    assert report["duration"] == pytest.approx(1, abs=0.05)
    assert 2.3 < report["from"] < report["to"] < 4.7


def test_a_run_of_one_stride_and_a_creatures_walk_start_on_a_contact(tmp_path):
    run("cycle", data_file("bvh/bandai_run.bvh"), "--find", "-o", output := tmp_path / "run.glb")
    assert [step["foot"] for step in extras(output)["footsteps"]] == ["left", "right"]
    assert extras(output)["footsteps"][0]["time"] == 0
    run("cycle", rig("fox.glb"), "--clip", "Walk", "--foot", "left", "-o", output)
    assert len({step["foot"] for step in extras(output)["footsteps"]}) == 4
    with pytest.raises(PuppetError, match="no stride that starts on a contact of its right foot"):
        run("cycle", rig("kaykit_knight.glb"), "--clip", "Idle", "--foot", "right", "-o", output)


@pytest.mark.parametrize("place", [(), ("--in-place",)], ids=["travelling", "in place"])
def test_a_loop_stays_closed_through_retargeting_reduction_and_another_rate(place, tmp_path):
    loop, output = tmp_path / "loop.glb", tmp_path / "out.glb"
    run("cycle", data_file("bvh/cmu_12_01_walk.bvh"), "--find", *place, "-o", loop)
    knight = "--character", rig("kaykit_knight.glb"), "--only"
    for command in (
        ("retarget", *knight),
        ("keys", *knight, "--fps", 24),
        ("convert", "--fps", 25),
    ):
        report = run(command[0], loop, *command[1:], "-o", output)
        assert gap(output) < 2e-5
        assert extras(output)["loop"]
        assert report.get("foot_slide_after_mm", 0) < 6


def test_footsteps_and_speed_are_in_the_extras_of_a_walk_that_is_no_loop(walking, tmp_path):
    run("retarget", walking, "--end", 3.3, "-o", output := tmp_path / "walk.glb")
    told, hips = extras(output), Player(output.read_bytes()).paths([0, 3.3])["hips"]
    assert not told["loop"]
    assert told["speed"] == pytest.approx(np.linalg.norm(np.diff(hips, axis=0)) / 3.3, rel=0.03)
    assert [step["foot"] for step in told["footsteps"]] == ["right", "left"] * 3
    assert [step["time"] for step in told["footsteps"]] == pytest.approx(
        np.arange(1, 7) / 2, abs=0.06
    )


def test_breathing_survives_beside_a_wave_unless_a_tolerance_is_given(tmp_path):
    times = np.arange(12 * RATE + 1) / RATE
    breath, wave = 0.4 * np.sin(times * np.pi / 2), 60 * np.sin(np.pi * (times - 10).clip(0)) ** 2
    angles = {"Chest": np.outer(breath, (0, 1, 0)), "LeftArm": np.outer(wave, (1, 0, 0))}
    text = body_text(np.tile((0, 0.92, 0), (len(times), 1)), angles)
    source, output = saved(tmp_path / "idle.bvh", text), tmp_path / "keys.glb"
    head = Bvh(text).paths["Head"][: 8 * RATE]
    assert np.ptp(head[:, 2]) < 0.005

    def stray(*options):
        report = run("keys", source, *options, "-o", output)
        played = Player(output.read_bytes()).paths(times[: 8 * RATE])["Head"]
        return abs(played - head).max(), report["worst_error_mm"]

    subtle, worst = stray()
    assert subtle < 0.0008
    assert 3 < worst <= 10
    assert stray("--tolerance", 10)[0] > 0.0015
    assert "from 0.01 to" in handpuppet("keys", source, "--tolerance", 0, "-o", output).stderr


def test_a_spin_about_a_bones_own_axis_is_by_default_held_to_6_degrees(tmp_path):
    times = np.arange(3 * RATE + 1) / RATE
    spin = np.outer(70 * np.sin(3 * times), (0, 1, 0))
    text = body_text(np.outer(times, (0, 0, 1)) + np.array([0, 0.92, 0]), {"LeftForeArm": spin})
    run("keys", saved(tmp_path / "s.bvh", text), "-o", out := tmp_path / "k.glb")
    player = Player(out.read_bytes())
    node = next(n for n, one in enumerate(player.tree["nodes"]) if one["name"] == "LeftForeArm")
    played = Rotation.from_matrix(player.matrices(times)[node][:, :3, :3]).as_rotvec(degrees=True)
    assert 3 < abs(played[:, 0] - spin[:, 1]).max() <= 6


def test_an_fbx_with_cubic_curves_has_tangents_that_ufbx_plays(tmp_path):
    given = data_file("bvh/cmu_12_01_walk.bvh"), "--character", rig("mixamo.glb"), "--end", 2
    given += "--name", "Walk", "--only"
    run("retarget", *given, "-o", whole := tmp_path / "whole.glb")
    straight = run("keys", *given, "-o", output := tmp_path / "walk.fbx")
    report = run("keys", *given, "--curves", "cubic", "-o", output)
    player = Player(whole.read_bytes())
    own, shown = player.paths(player.times), ufbx_plays(output, "Walk", player.times)
    joints = character("mixamo.glb").rig.skeleton.names
    error = 1000 * max(np.linalg.norm(shown[name] - own[name], axis=1).max() for name in joints)
    assert error == pytest.approx(report["worst_error_mm"], abs=0.1)
    assert error <= 10
    assert report["keys"] < straight["keys"] / 2


@pytest.mark.parametrize("name", ["godette.vrm", "cryptovoxels.vrm"])
def test_a_vrma_plays_on_its_vrm_in_three_vrm_as_the_retargeted_clip_does(name, walking, tmp_path):
    given = walking, "--character", rig(name), "--end", 1.7
    run("retarget", *given, "-o", whole := tmp_path / "whole.glb")
    run("keys", *given, "--tolerance", 3, "-o", output := tmp_path / "walk.vrma")
    player, body, times = Player(whole.read_bytes()), character(name).rig, np.linspace(0, 1.7, 18)
    own, shown = player.paths(times), three_plays(output, times, model=rig(name))
    facing = (-1, 1, -1) if "VRM" in player.tree["extensions"] else 1
    joints = [body.skeleton.names[joint] for joint in body.roles.values()]
    assert max(abs(shown[joint] - own[joint] * facing).max() for joint in joints) < 0.0035
    assert validator_errors(output.read_bytes()) == []


def test_a_vrma_rests_in_a_t_pose_whatever_its_source_and_is_read_back(tmp_path):
    source, output = data_file("bvh/bandai_run.bvh"), tmp_path / "run.vrma"
    run(
        "retarget", source, "--character", rig("readyplayerme.glb"), "-o", glb := tmp_path / "a.glb"
    )
    run("convert", glb, "-o", output)
    player, rest = Player(output.read_bytes()), Player(output.read_bytes(), 9).paths([0])
    assert player.tree["extensions"]["VRMC_vrm_animation"]["specVersion"] == "1.0"
    arm, leg = rest["leftHand"] - rest["leftUpperArm"], rest["rightFoot"] - rest["rightUpperLeg"]
    assert arm[0] / np.linalg.norm(arm) == pytest.approx((1, 0, 0), abs=1e-4)
    assert leg[0] / np.linalg.norm(leg) == pytest.approx((0, -1, 0), abs=1e-4)
    assert {one for one in player.tracks if one[1] != "rotation"} == {(0, "translation")}
    before, after = (open_footage(path, Reading()) for path in (glb, output))
    for role in ("leftHand", "rightFoot", "head", "leftIndexDistal"):
        paths = [one.footage.plain.world[:, one.roles[role], :3] for one in (before, after)]
        assert np.ptp(paths[0] - paths[1], axis=0).max() < 1e-3
    with pytest.raises(PuppetError, match="holds a humanoid's motion"):
        run("convert", rig("fox.glb"), "-o", output)


def test_a_vrma_holds_expressions_and_the_gaze_and_gives_them_to_another_face(tmp_path):
    godette, output = character("godette.vrm"), tmp_path / "face.vrma"
    clip = gliding(godette.rig, 1, 0.1)
    face = {"happy": clip.times, "gazeYaw": 0.3 * clip.times, "gazePitch": -0.2 * clip.times}
    export(footage_of(godette, RigClip(clip.times, clip.joints, face), "Smile"), output)
    shown = three_plays(output, [0.5, 1], model=rig("godette.vrm"))
    assert shown["happy"] == pytest.approx([0.5, 1], abs=0.002)
    assert shown["gaze"] == pytest.approx(np.degrees([[0.15, -0.1], [0.3, -0.2]]), abs=0.1)
    assert validator_errors(output.read_bytes()) == []
    read = face_of(open_footage(output, Reading()).footage, clip.times)
    assert {name: pytest.approx(one, abs=0.002) for name, one in face.items()} == read
    run(
        "retarget", output, "--character", rig("readyplayerme.glb"), "-o", glb := tmp_path / "a.glb"
    )
    smiles = face_of(open_footage(glb, Reading()).footage, np.array([0.0, 1.0]))
    assert any("Smile" in name and one[0] == 0 and one[1] > 0.5 for name, one in smiles.items())


@pytest.mark.parametrize("suffix", [".glb", ".bvh", ".fbx"])
def test_no_part_of_a_gallop_is_taken_for_a_humanoid(suffix, tmp_path):
    for start, end in ((0, 1), (0.3, 0.6), (0.7, 0.9))[: 1 if suffix == ".fbx" else 3]:
        cut = "--clip", "Run", "--start", start, "--end", end, "--only"
        run("convert", rig("fox.glb"), *cut, "-o", output := tmp_path / f"run{suffix}")
        opened = open_footage(output, Reading())
        assert (opened.roles, opened.up[0]) == ({}, "y")


def test_a_folder_is_shared_between_cores_and_reported_in_order(tmp_path):
    (folder := tmp_path / "clips").mkdir()
    for name in "abcde":
        saved(folder / f"{name}.bvh", "HIERARCHY" if name == "c" else walk(1)[0])
    command = [HANDPUPPET, "convert", folder, "-o", tmp_path / "out", "--json"]
    done = subprocess.run(command, capture_output=True, text=True)
    report = json.loads(done.stdout)
    assert [Path(name).stem for name in (*report["clips"], *report["failed"])] == [*"abdec"]
    assert done.returncode == 1
    assert len({path.read_bytes()[-500:] for path in (tmp_path / "out").iterdir()}) == 1
