"""Clips in any format, converted as users do it."""

import json

import numpy as np
import pytest

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.clip_settings import Reading
from hand_puppet_nodes.formats.clips import open_footage
from hand_puppet_nodes.formats.exports import export
from hand_puppet_nodes.formats.gltf import Gltf, read_gltf
from hand_puppet_nodes.formats.rig_motion import footage_of
from hand_puppet_nodes.ik.goals import Goals
from hand_puppet_nodes.ik.solver import IkSolver
from hand_puppet_nodes.motion.clip import RigClip
from hand_puppet_nodes.pipeline.applying import apply_clip
from tests.support.blender import blender_imports
from tests.support.bvh import Bvh, about_x, body_text, farthest, real, walk
from tests.support.commands import handpuppet, paths_in, run, saved
from tests.support.data import character, data_file
from tests.support.motion import Player, validator_errors
from tests.support.rigs import Variant

SUFFIXES = (".glb", ".gltf", ".bvh", ".fbx")


def one_track(tmp_path, times, values, interpolation, path="translation"):
    gltf = Gltf({"asset": {"version": "2.0"}, "nodes": [{"name": "A"}], "scenes": [{"nodes": [0]}]})
    keys, values = (gltf.add_accessor(np.array(one, "<f4")) for one in (times, values))
    sampler = {"input": keys, "output": values, "interpolation": interpolation}
    channel = {"sampler": 0, "target": {"node": 0, "path": path}}
    gltf.add("animations", {"samplers": [sampler], "channels": [channel]})
    return saved(tmp_path / "track.glb", gltf.to_glb())


@pytest.mark.parametrize(
    ("interpolation", "values", "halfway"),
    [("STEP", [0, 4], 0), ("LINEAR", [0, 4], 2), ("CUBICSPLINE", [9, 0, 3, -1, 4, 9], 3)],
)
def test_each_interpolation_plays_as_specified_from_time_0(
    interpolation, values, halfway, tmp_path
):
    path = paths_in(one_track(tmp_path, [1, 3], np.outer(values, (1, 0, 0)), interpolation))["A"]
    assert path[[0, 30, -1], 0] == pytest.approx([0, halfway, 4], abs=1e-5)
    assert len(path) == 61


def test_steps_stay_steps_in_gltf_and_are_noted(tmp_path):
    source = one_track(tmp_path, [0, 1, 2], np.outer([0, 4, 1], (1, 0, 0)), "STEP")
    report = run("convert", source, "-o", out := tmp_path / "out.glb")
    assert "moves in steps" in report["notes"][0]
    (animation,) = read_gltf(out).tree["animations"]
    assert animation["samplers"][0]["interpolation"] == "STEP"
    assert paths_in(out)["A"] == pytest.approx(paths_in(source)["A"])


@pytest.mark.parametrize(("rate", "frames"), [(2, 136), (15, 10)])
def test_even_keys_are_frames_only_at_a_rate_that_frames_have(rate, frames, tmp_path):
    source = one_track(tmp_path, np.arange(10) / rate, np.outer(range(10), (1, 0, 0)), "LINEAR")
    assert len(paths_in(source)["A"]) == frames


@pytest.mark.parametrize(
    ("times", "values", "message"),
    [
        ([1, 0], [[0, 0, 0, 1]] * 2, "times do not rise"),
        ([0, 1, 2], [[0, 0, 0, 1]] * 2, "do not match"),
        ([0, 1], [[0, 0, 0, 0]] * 2, "length 0"),
        ([0, 1], [[0, 0, np.inf, 1]] * 2, "impossible value"),
        ([0, 1e6], [[0, 0, 0, 1]] * 2, "limit of 120 minutes"),
    ],
)
def test_a_damaged_animation_is_refused(times, values, message, tmp_path):
    with pytest.raises(PuppetError, match=f"track.glb: .*{message}"):
        paths_in(one_track(tmp_path, times, values, "LINEAR", "rotation"))


def test_alternating_signs_change_neither_the_motion_nor_its_keys(tmp_path):
    run(
        "convert", saved(tmp_path / "walk.bvh", walk(2)[0]), "-o", smooth := tmp_path / "smooth.glb"
    )
    gltf = read_gltf(smooth)
    for sampler in gltf.tree["animations"][0]["samplers"]:
        if (values := gltf.read(sampler["output"])).shape[1] == 4:
            values[1::2] *= -1
            sampler["output"] = gltf.add_accessor(values.astype("<f4"))
    flipped, out = saved(tmp_path / "flipped.glb", gltf.to_glb()), tmp_path / "out.glb"
    reports = [run("keys", one, "--fps", 24, "-o", out) for one in (smooth, flipped)]
    assert reports[0] == reports[1]
    for (_, path), (_, keys) in Player(out.read_bytes()).tracks.items():
        assert path != "rotation" or ((keys[1:] * keys[:-1]).sum(axis=1) > 0).all()


@pytest.mark.parametrize(
    ("suffix", "fps"), [*((one, 30) for one in SUFFIXES), (".glb", 0), (".bvh", 0)]
)
def test_uneven_stamps_are_resampled_by_time(suffix, fps, tmp_path):
    hero = character("mannequin")
    times = np.cumsum([0, *np.random.default_rng(0).uniform(0.002, 0.016, 220)])
    times *= 2 / times[-1]
    joints = np.tile(IkSolver(hero.rig).step(Goals.of(0, hero.rig.id, [])).joints, (221, 1, 1))
    joints[:, 0, 0] = 3 * times
    export(
        footage_of(hero, RigClip(times, joints), "take"), path := tmp_path / f"take{suffix}", fps
    )
    motion = open_footage(path, Reading()).footage.motion
    assert (len(motion.times), motion.duration) == (61 if fps else 221, pytest.approx(2, abs=1e-4))
    assert motion.world[:, motion.names.index("hips"), 0] == pytest.approx(
        3 * motion.times, abs=1e-4
    )


@pytest.mark.parametrize(
    ("name", "clip", "suffix"),
    [
        *(("kaykit_knight.glb", "running_a", suffix) for suffix in (".glb", ".bvh", ".fbx")),
        *(("fox.glb", "2", suffix) for suffix in (".gltf", ".bvh")),
    ],
)
def test_the_chosen_clip_of_a_real_character_converts(name, clip, suffix, tmp_path):
    source, out = data_file(f"rigs/{name}"), tmp_path / f"out{suffix}"
    report = run("convert", source, "--clip", clip, "-o", out)
    assert report["clip"] in ("Running_A", "Survey")
    gltf = read_gltf(source)
    gltf.tree["animations"] = [
        one for one in gltf.tree["animations"] if one["name"] == report["clip"]
    ]
    player = Player(gltf.to_glb())
    theirs = player.paths(np.linspace(player.times[0], player.times[-1], report["frames"]))
    joints = [gltf.tree["nodes"][node]["name"] for node in gltf.tree["skins"][0]["joints"]]
    assert (
        farthest(
            paths_in(out, units="auto" if suffix == ".fbx" else "m", up="y"),
            {name: theirs[name] for name in joints},
        )
        < 1e-4
    )


def test_several_clips_are_announced_and_a_wrong_one_gets_the_list(tmp_path):
    fox, out = data_file("rigs/fox.glb"), tmp_path / "out.glb"
    assert "3 clips, and the first is used" in run("convert", fox, "-o", out)["notes"][0]
    with pytest.raises(PuppetError, match=r"no clip 'Trot'; there are 1 \(Run\), 2 \(Survey\)"):
        run("convert", fox, "--clip", "Trot", "-o", out)


@pytest.mark.parametrize(
    ("name", "frames", "tall"),
    [
        ("cmu_91_50.fbx", 166, (1.3, 1.9)),
        ("pab_walk.fbx", 41, (1.4, 2)),
        ("maya_human_ik_ascii.fbx", 120, (1.4, 2)),
    ],
)
def test_a_real_fbx_is_a_person_who_can_be_retargeted(name, frames, tall):
    opened = open_footage(data_file(f"fbx/{name}"), Reading())
    motion = opened.footage.motion
    assert len(motion.times) == pytest.approx(frames, abs=2)
    assert tall[0] < np.ptp(motion.world[-1, [*opened.roles.values()], 2]) < tall[1]
    applied = apply_clip(opened, character("mannequin"), {})
    assert applied.slide(applied.footage.motion) < 5


@pytest.mark.parametrize(
    "name", ["fbx/pab_character.fbx", "fbx/kenney_character.fbx", "bvh/bandai_run.bvh"]
)
def test_fbx_and_bvh_are_characters(name, tmp_path):
    source, out = saved(tmp_path / "walk.bvh", walk(2)[0]), tmp_path / "out.glb"
    assert (
        run("retarget", source, "--character", data_file(name), "-o", out)["foot_slide_after_mm"]
        < 1
    )
    assert validator_errors(out.read_bytes()) == []


def test_inspect_gives_a_clips_figures():
    report = run("inspect", data_file("bvh/mixed_orders_z_up.bvh"))
    assert (report["frames"], report["units"][:2], report["up"][0]) == (75, "in", "z")
    assert report["roles"]["leftHand"] == "LeftHand"


def test_a_gltf_in_the_wrong_units_and_axes_is_stood_up(tmp_path):
    giant = Variant().under((90, 0, 0), (100, 100, 100)).save(tmp_path / "giant.glb")
    report = run("convert", giant, "-o", out := tmp_path / "out.glb")
    assert (report["units"][:17], report["up"]) == ("cm (from its size", "z (from its posture)")
    plain = Player(Variant().gltf.to_glb()).skinned_vertices(0)
    assert Player(out.read_bytes()).skinned_vertices(0) == pytest.approx(plain, abs=1e-4)
    assert validator_errors(out.read_bytes()) == []
    with pytest.raises(PuppetError, match="holds no animation"):
        run("keys", giant, "-o", out)


@pytest.mark.parametrize("pitch", [-90, 90])
@pytest.mark.parametrize("fallen_at", [0, 10])
def test_someone_who_falls_or_lies_is_not_stood_up(pitch, fallen_at, tmp_path):
    """Toppling about the feet, which leaves them on the floor whichever way is up."""
    angles = np.radians(np.where(np.arange(60) < fallen_at, 0, pitch))
    hips = np.column_stack([0 * angles, 0.1 + 0.84 * np.cos(angles), 0.84 * np.sin(angles)])
    source = saved(tmp_path / "fall.bvh", body_text(hips, {"Hips": about_x(np.degrees(angles))}))
    assert run("convert", source, "-o", glb := tmp_path / "fall.glb")["up"][0] == "y"
    assert run("inspect", glb)["up"] == "y (as the file states)"


def test_a_skeleton_whose_root_turns_it_to_z_is_stood_up(tmp_path):
    text = body_text(np.tile((0, 0, 0.92), (9, 1)), {"Hips": (0, 90, 0)})
    assert run("inspect", saved(tmp_path / "z.bvh", text))["up"] == "z (from its posture)"


def test_a_character_in_misstated_units_is_mended_or_noted(tmp_path):
    source, out = saved(tmp_path / "walk.bvh", walk(1)[0]), tmp_path / "out.glb"
    report = run("retarget", source, "--character", data_file("fbx/cmu_91_50.fbx"), "-o", out)
    assert "from its size; the file states cm" in report["notes"][0]
    assert 1.2 < max(path[:, 1].max() for path in Player(out.read_bytes()).paths([0]).values()) < 2
    giant = Variant().under(scale=(100, 100, 100)).save(tmp_path / "giant.glb")
    assert "m tall" in run("retarget", source, "--character", giant, "-o", out)["notes"][0]


def test_a_character_saved_out_of_its_bind_pose_comes_back_from_fbx_so(tmp_path):
    source = data_file("rigs/cryptovoxels.vrm")
    run("convert", source, "-o", out := tmp_path / "out.fbx")
    theirs, ours = paths_in(source), paths_in(out)
    assert len(shared := theirs.keys() & ours.keys()) > 50
    assert farthest(ours, {name: theirs[name] for name in shared}) < 1e-4


@pytest.mark.parametrize(("joint", "scales"), [("LeftForeArm", [0, 0]), ("Hips", [1, 0])])
def test_a_joint_may_be_scaled_to_nothing(joint, scales, tmp_path):
    run("convert", saved(tmp_path / "walk.bvh", walk(1)[0]), "-o", source := tmp_path / "walk.glb")
    gltf = read_gltf(source)
    (animation,), node = gltf.tree["animations"], [*paths_in(source)].index(joint) - 1
    keys, values = (np.array(one, "<f4") for one in ([0, 1], np.outer(scales, (1, 1, 1))))
    target = {"node": node, "path": "scale"}
    animation["channels"].append({"sampler": len(animation["samplers"]), "target": target})
    animation["samplers"].append(
        {"input": gltf.add_accessor(keys), "output": gltf.add_accessor(values)}
    )
    run("convert", saved(source, gltf.to_glb()), "-o", out := tmp_path / "out.bvh")
    theirs = {name: path for name, path in paths_in(source).items() if name != "Armature"}
    assert farthest(paths_in(out, units="m", up="y"), theirs) < 1e-4
    assert run("retarget", source, "-o", out)["foot_slide_after_mm"] < 5


def test_more_frames_are_not_blended_with_a_calibration_frame(tmp_path):
    name, out = "perfume_dance.bvh", tmp_path / "out.glb"
    run("convert", data_file(f"bvh/{name}"), "--fps", 120, "-o", out)
    paths = Player(out.read_bytes()).paths(np.arange(4) / 120)
    assert farthest(paths, real(name).paths, [0, 1, 1, 1]) < 1e-4


def test_a_calibration_frame_is_kept_by_convert_and_dropped_by_the_rest(tmp_path):
    source, out = data_file("bvh/cmu_12_01_walk.bvh"), tmp_path / "out.bvh"
    for command, told, frames in (
        ("convert", "auto", 524),
        ("convert", "drop", 523),
        ("keys", "auto", 523),
        ("retarget", "keep", 524),
    ):
        run(command, source, "--t-pose", told, "-o", out)
        assert len(Bvh(out.read_text()).times) == frames


def test_a_folder_converts_with_progress_past_a_bad_file(tmp_path):
    (clips := tmp_path / "clips" / "day 1").mkdir(parents=True)
    for name, text in {
        "a.BVH": walk(1)[0],
        "bad.bvh": "?",
        "notes.txt": "?",
        "._a.bvh": "?",
    }.items():
        saved(clips / name, text)
    run("convert", clips / "a.BVH", "-o", clips / "a.glb")
    result = handpuppet("convert", clips.parent, "-o", tmp_path / "out", "--to", "gltf", "--json")
    assert result.returncode == 1
    assert "[3/3]" in result.stderr
    assert "bad.bvh: is not a BVH" in result.stderr
    assert json.loads(result.stdout)["written"] == 2
    assert {path.name for path in (tmp_path / "out/day 1").iterdir()} == {
        "a.BVH.gltf",
        "a.glb.gltf",
    }
    with pytest.raises(PuppetError, match="holds the clips themselves"):
        run("convert", clips, "-o", clips)


def test_blender_plays_every_format_at_the_right_size_and_speed(tmp_path):
    source, name = real("cmu_12_01_walk.bvh"), data_file("bvh/cmu_12_01_walk.bvh")
    frames, limits = np.arange(3, 523, 7), {}
    for suffix in (".glb", ".bvh", ".fbx"):
        run(
            "convert",
            name,
            "--t-pose",
            "drop",
            "--fps",
            120,
            "-o",
            path := tmp_path / f"all{suffix}",
        )
        limits[path] = 1e-4
        run(
            "keys",
            name,
            "--curves",
            "linear",
            "--fps",
            120,
            "-o",
            path := tmp_path / f"keys{suffix}",
        )
        limits[path] = 0.01
    joints = {joint: path[1:] for joint, path in source.paths.items() if not joint.endswith("_End")}
    for path, seen in blender_imports(dict.fromkeys(limits, frames / 120)).items():
        assert seen.duration == pytest.approx(522 / 120, abs=0.5 / 120), path.name
        assert limits[path] / 100 - 1e-6 <= farthest(seen.heads, joints, frames) < limits[path], (
            path.name
        )
