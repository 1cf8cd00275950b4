"""Clips in any format, converted as users do it."""

import json

import numpy as np
import pytest

from hand_puppet_nodes.animation.clip import Clip
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.clips import Reading, open_footage
from hand_puppet_nodes.formats.exports import export
from hand_puppet_nodes.formats.gltf import Gltf, read_gltf
from hand_puppet_nodes.formats.rig_motion import footage_of
from hand_puppet_nodes.ik.goals import Goals
from hand_puppet_nodes.ik.solver import IkSolver
from tests.support.blender import blender_imports
from tests.support.bvh import Bvh, farthest, real, walk
from tests.support.commands import paths_in, run, saved
from tests.support.data import character, data_file
from tests.support.graph import handpuppet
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


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("fps", [0, 30])
def test_uneven_stamps_are_resampled_by_time(suffix, fps, tmp_path):
    hero = character("mannequin")
    times = np.cumsum([0, *np.random.default_rng(0).uniform(0.002, 0.016, 220)])
    times *= 2 / times[-1]
    joints = np.tile(IkSolver(hero.rig).step(Goals.of(0, hero.rig.id, [])).joints, (221, 1, 1))
    joints[:, 0, 0] = 3 * times
    export(footage_of(hero, Clip(times, joints), "take"), path := tmp_path / f"take{suffix}", fps)
    motion = open_footage(path, Reading()).footage.motion
    assert (len(motion.times), motion.duration) == (61 if fps else 221, pytest.approx(2, abs=1e-4))
    assert motion.world[:, motion.names.index("hips"), 0] == pytest.approx(
        3 * motion.times, abs=1e-4
    )


@pytest.mark.parametrize(("name", "clip"), [("kaykit_knight.glb", "running_a"), ("fox.glb", "2")])
@pytest.mark.parametrize("suffix", SUFFIXES)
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
def test_a_real_fbx_is_a_person_who_can_be_retargeted(name, frames, tall, tmp_path):
    opened = open_footage(data_file(f"fbx/{name}"), Reading())
    motion = opened.footage.motion
    assert len(motion.times) == pytest.approx(frames, abs=2)
    assert tall[0] < np.ptp(motion.world[-1, [*opened.roles.values()], 2]) < tall[1]
    report = run("retarget", data_file(f"fbx/{name}"), "-o", tmp_path / "out.glb")
    assert report["foot_slide_after_mm"] < 5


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
