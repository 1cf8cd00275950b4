"""What an export keeps, what it is named, and what it may not overwrite."""

import json
import os
import shutil

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import hand_puppet_nodes as puppet
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.character import load_character
from hand_puppet_nodes.formats.gltf import read_gltf
from hand_puppet_nodes.formats.gltf_clips import add_channel
from hand_puppet_nodes.formats.meshes import read_mesh
from hand_puppet_nodes.project.characters import keep_character
from hand_puppet_nodes.project.store import Store
from tests.support.blender import blender_imports
from tests.support.commands import paths_in, run, saved
from tests.support.data import data_file
from tests.support.motion import Player, validator_errors

KNIGHT, RUN, WALK = "rigs/kaykit_knight.glb", "bvh/bandai_run.bvh", "bvh/cmu_12_01_walk.bvh"
TIMES = np.linspace(0, 1, 25)


def names_in(path):
    return [one.get("name") for one in Player(path.read_bytes()).tree.get("animations", [])]


def places(path, animation=0, times=TIMES):
    """(nodes, times, 3)"""
    matrices = Player(path.read_bytes(), animation).matrices(times)
    return np.array([matrices[node][:, :3, 3] for node in sorted(matrices)])


def unused_bytes(path):
    """Of a file with no interleaved vertices."""
    player = Player(path.read_bytes())
    tree, gltf = player.tree, read_gltf(path)
    used = {skin["inverseBindMatrices"] for skin in tree["skins"]}
    for one in (one for mesh in tree["meshes"] for one in mesh["primitives"]):
        used |= {one["indices"], *one["attributes"].values()}
    for one in (one for animation in tree["animations"] for one in animation["samplers"]):
        used |= {one["input"], one["output"]}
    assert used == set(range(len(tree["accessors"])))
    pictures = sum(tree["bufferViews"][one["bufferView"]]["byteLength"] for one in tree["images"])
    return len(player.buffer) - pictures - sum(map(gltf.size_of, tree["accessors"]))


def key(gltf, animation, node, path, times, values, interpolation="LINEAR"):
    arrays = (gltf.add_accessor(np.array(one, "<f4")) for one in (times, values))
    sampler = dict(zip(("input", "output"), arrays, strict=True), interpolation=interpolation)
    add_channel(animation, {"node": node, "path": path}, sampler)


@pytest.fixture
def scene(tmp_path):
    """A clip with a morph, a prop and a camera that cuts, and another clip of the prop alone."""
    gltf = read_gltf(data_file("reported/morph_keys.glb"))
    lens = gltf.add("cameras", {"type": "perspective", "perspective": {"yfov": 0.6, "znear": 0.1}})
    camera, prop = gltf.add("nodes", {"name": "Eye", "camera": lens}), gltf.add("nodes", {})
    gltf.tree["nodes"][prop] |= {"name": "Ball"}
    spare = gltf.add("nodes", {"name": "Spare"})
    gltf.tree["scenes"][0]["nodes"] += [camera, prop, spare]
    first, other = gltf.tree["animations"][0], {"name": "b", "samplers": [], "channels": []}
    pans = Rotation.from_euler("yx", [[0, 0], [3, -2], [1, 4]], degrees=True).as_quat()
    key(gltf, first, camera, "rotation", [0, 0.25, 1], pans)
    key(gltf, first, camera, "translation", [0, 0.5], [[0, 1, 4], [2, 1, 3]], "STEP")
    key(gltf, first, prop, "translation", [0, 0.375, 1], [[0, 0, 0], [0, 0.004, 0], [1, 0, 0]])
    key(gltf, other, spare, "translation", [0, 1], [[1, 2, 3], [3, 2, 1]])
    gltf.add("animations", other)
    return saved(tmp_path / "scene.glb", gltf.to_glb())


def weights_in(path, times=TIMES):
    (track,) = (
        keys for (_, kind), keys in Player(path.read_bytes()).tracks.items() if kind == "weights"
    )
    return np.interp(times, track[0], track[1][:, 0])


def test_the_characters_own_animations_follow_the_new_one_and_play_as_before(tmp_path):
    knight, out = data_file(KNIGHT), tmp_path / "out.glb"
    run("keys", data_file(RUN), "--character", knight, "-o", out)
    assert names_in(out) == ["bandai_run", *names_in(knight)]
    for number in (0, 40, 75):
        assert places(out, number + 1) == pytest.approx(places(knight, number), abs=1e-5)
    assert validator_errors(out.read_bytes()) == []


@pytest.mark.parametrize("command", ["convert", "keys", "cycle"])
def test_only_the_clip_that_is_edited_is_replaced(command, tmp_path):
    knight, out = data_file(KNIGHT), tmp_path / "out.glb"
    run(command, knight, "--clip", "Walking_A", "-o", out)
    assert names_in(out) == ["Walking_A", *(n for n in names_in(knight) if n != "Walking_A")]
    assert unused_bytes(out) < 4000


def test_only_leaves_no_data_of_the_others(tmp_path):
    out = tmp_path / "out.glb"
    run("retarget", data_file(RUN), "--character", data_file(KNIGHT), "--only", "-o", out)
    assert (names_in(out), validator_errors(out.read_bytes())) == (["bandai_run"], [])
    assert unused_bytes(out) < 200
    assert out.stat().st_size < data_file(KNIGHT).stat().st_size / 4


def test_a_name_replaces_its_namesake_and_nothing_else_does(tmp_path):
    fox, out = data_file("rigs/fox.glb"), tmp_path / "out.glb"
    run("convert", fox, "--clip", "Run", "--name", "Walk", "-o", out)
    assert names_in(out) == ["Walk", *(name for name in names_in(fox) if name != "Walk")]
    clip = shutil.copyfile(data_file(RUN), tmp_path / "Idle (6).bvh")
    run("retarget", clip, "--character", data_file(KNIGHT), "-o", out)
    assert names_in(out) == ["Idle_2", *names_in(data_file(KNIGHT))]
    run("join", fox, "--clip", "Walk,Run", "-o", out)
    assert names_in(out) == ["Walk + Run", *names_in(fox)]
    puppet.read_clip(fox).export(out, name="Look", only=True)
    assert names_in(out) == ["Look"]


@pytest.mark.parametrize("as_character", [False, True])
def test_an_animation_keeps_the_pose_that_its_character_was_saved_in(as_character, tmp_path):
    gltf = read_gltf(data_file("rigs/kenney_zombie.glb"))
    nodes = {node["name"]: number for number, node in enumerate(gltf.tree["nodes"])}
    gltf.tree["nodes"][nodes["lowerarm_l"]]["rotation"] = [0.6, 0, 0, 0.8]
    for name in ("first", "second"):
        animation = {"name": name, "samplers": [], "channels": []}
        key(gltf, animation, nodes["calf_r"], "rotation", [0, 1], [[0, 0, 0, 1], [0.6, 0, 0, 0.8]])
        gltf.add("animations", animation)
    posed, out = saved(tmp_path / "posed.glb", gltf.to_glb()), tmp_path / "out.glb"
    source = (data_file(RUN), "--character", posed) if as_character else (posed, "--units", "ft")
    run("keys", *source, "-o", out)
    assert Player(out.read_bytes()).tree["nodes"][nodes["lowerarm_l"]]["rotation"][0] != 0.6
    before = places(posed, 1) * (1 if as_character else 0.3048)
    assert places(out, names_in(out).index("second"))[: len(before)] == pytest.approx(
        before, abs=1e-5
    )


@pytest.mark.parametrize("command", ["convert", "keys", "keys --fps 24", "keys --character scene"])
def test_keys_of_morphs_props_and_cameras_pass_through(command, scene, tmp_path):
    words = [scene if word == "scene" else word for word in command.split()]
    run(*words, scene, "-o", out := tmp_path / "out.glb")
    assert (names_in(out), validator_errors(out.read_bytes())) == (["a", "b"], [])
    assert np.ptp(weights_in(scene)) > 0.5
    assert weights_in(out) == pytest.approx(weights_in(scene), abs=1e-6)
    before, after = (
        Player(one.read_bytes()).matrices(np.linspace(0, 1, 97)) for one in (scene, out)
    )
    for node in sorted(before)[-3:]:
        assert after[node] == pytest.approx(before[node], abs=1e-6)


def test_a_join_and_a_cycle_keep_the_morph_keys(scene, tmp_path):
    transition = run("join", scene, scene, "-o", out := tmp_path / "out.glb")["seams"][0]
    for start in (0, transition):
        assert weights_in(out, start + TIMES[:-1]) == pytest.approx(
            weights_in(scene)[:-1], abs=0.01
        )
    run("cycle", scene, "-o", out)
    assert weights_in(out)[:18] == pytest.approx(weights_in(scene)[:18], abs=1e-5)
    assert weights_in(out, [99]) == weights_in(out, [0])
    assert validator_errors(out.read_bytes()) == []


def test_a_camera_goes_to_the_origin_with_its_cycle(tmp_path):
    run("retarget", data_file(WALK), "--fps", 30, "-o", source := tmp_path / "walk.glb")
    gltf = read_gltf(source)
    gltf.tree["scenes"][0]["nodes"].append(eye := gltf.add("nodes", {"name": "Eye"}))
    key(gltf, gltf.tree["animations"][0], eye, "translation", [0, 9], [[1, 2, 3], [1, 2, 3]])
    saved(source, gltf.to_glb())
    start = run("cycle", source, "--find", "-o", out := tmp_path / "out.glb")["from"]
    before, after = Player(source.read_bytes()).paths([start]), Player(out.read_bytes()).paths([0])
    assert abs(before["hips"] - after["hips"]).max() > 0.1
    assert after["Eye"] - after["hips"] == pytest.approx(before["Eye"] - before["hips"], abs=0.03)


def test_an_fbx_has_every_take_with_its_morphs_props_and_cameras(scene, tmp_path):
    run("keys", scene, "-o", out := tmp_path / "out.fbx")
    run("convert", data_file("rigs/fox.glb"), "--clip", "Walk", "-o", fox := tmp_path / "fox.fbx")
    source, seen, foxes = blender_imports({scene: TIMES, out: TIMES, fox: [0]}).values()
    assert [*seen.shapes.values()] == [pytest.approx(weights_in(scene), abs=1e-4)]
    assert seen.bounds == pytest.approx(source.bounds, abs=0.012)
    assert [*seen.cameras.values()] == [pytest.approx(0.6)]
    ((theirs, _),), ((ours, _),) = source.cameras.items(), seen.cameras.items()
    for before, after in ((theirs, ours), ("Ball", "Ball"), ("Spare", "Spare")):
        (a, b) = np.array(source.objects[before]), np.array(seen.objects[after])
        assert b[:, :3, 3] == pytest.approx(a[:, :3, 3], abs=1e-4)
    aims = [np.array(one)[:, :3, :3] for one in (source.objects[theirs], seen.objects[ours])]
    assert aims[1] / np.linalg.norm(aims[1], axis=1)[:, None] == pytest.approx(aims[0], abs=1e-3)
    assert {name.split("|")[1] for name in foxes.actions} == {"Survey", "Walk", "Run"}
    before, after = (paths_in(one, clip="Survey") for one in (data_file("rigs/fox.glb"), fox))
    assert after["b_Head_05"] == pytest.approx(before["b_Head_05"], abs=1e-2)


def test_an_fbx_needs_about_as_few_keys_as_a_glb_whatever_the_rigs_rest(tmp_path):
    source = data_file("bvh/bandai_walk_turn_left.bvh"), "--character", data_file(KNIGHT), "--only"
    glb, fbx = (run("keys", *source, "-o", tmp_path / name)["keys"] for name in ("a.glb", "a.fbx"))
    assert fbx < 1.2 * glb


def test_an_fbx_character_keeps_its_takes(tmp_path):
    hero, out = data_file("fbx/pab_character.fbx"), tmp_path / "out.glb"
    run("retarget", data_file(RUN), "--character", hero, "-o", out)
    assert names_in(out) == ["bandai_run", puppet.read_clip(hero).name]


@pytest.mark.parametrize("options", [(), ("--in-place",), ("--character", "mannequin")])
def test_a_cycle_starts_on_the_origin(options, tmp_path):
    run("cycle", data_file(WALK), "--find", *options, "-o", out := tmp_path / "out.glb")
    cycle = puppet.read_clip(out, t_pose="keep")
    assert cycle.positions[0, cycle.joints.index(cycle.roles["hips"]), :2] == pytest.approx(
        [0, 0], abs=1e-4
    )


@pytest.mark.parametrize(("options", "axes"), [((), [0, 2, 1]), (("--up", "y"), [0, 1, 2])])
def test_a_mesh_stands_upright_in_a_glb(options, axes, tmp_path):
    dino, out = data_file("meshes/dino.off"), tmp_path / "out.glb"
    handles = {"fixed": [0, 1, 2], "handles": [{"vertices": [99], "transform": np.eye(4).tolist()}]}
    run(
        "deform",
        dino,
        "--handles",
        saved(tmp_path / "h.json", json.dumps(handles)),
        *options,
        "-o",
        out,
    )
    signs = (1, 1, 1) if options else (1, 1, -1)
    assert read_mesh(out).vertices == pytest.approx(
        read_mesh(dino).vertices[:, axes] * signs, abs=1e-4
    )


@pytest.fixture
def project(tmp_path):
    """With the path of its character's file, which is `hero.glb`."""
    path = shutil.copyfile(data_file("released/shot.puppet"), tmp_path / "shot.puppet")
    hero = shutil.copyfile(data_file("rigs/cesium_man.glb"), tmp_path / "hero.glb")
    keep_character(Store(path), load_character(str(hero)).rig)
    return path


@pytest.mark.parametrize(
    "command", ["export", "export --timeline", "convert", "keys", "cycle", "perform"]
)
def test_no_command_overwrites_a_projects_character(command, project, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "soft.glb").symlink_to("hero.glb")
    (tmp_path / "here").symlink_to(".")
    os.link("hero.glb", "hard.glb")
    for output in ("hero.glb", "~/hero.glb", "here/hero.glb", "soft.glb", "hard.glb"):
        with pytest.raises(PuppetError, match="the project's own character"):
            run(*command.split(), project, f"--output={output}")


def test_a_projects_files_are_known_wherever_they_have_moved(project, tmp_path):
    (tmp_path / "moved").mkdir()
    hero = (tmp_path / "hero.glb").rename(tmp_path / "moved/hero.glb")
    with pytest.raises(PuppetError, match="the project's own character"):
        puppet.read_clip(project).export(hero)
    (tmp_path / "game").mkdir()
    for _ in range(2):  # an earlier export of the same name is no input
        run("export", project, "--fps", 5, "-o", tmp_path / "game/hero.glb")


@pytest.mark.parametrize(
    "command",
    [
        "keys walk.bvh --character=~/hero.gltf -o hero.gltf",
        "retarget walk.bvh --character=~/hero.gltf -o hero.gltf",
        "cycle walk.bvh --character=~/hero.gltf -o hero.gltf",
        "retarget walk.bvh --clip-roles a.yaml --save-contacts=~/a.yaml -o out.glb",
        "keys walk.bvh --character hero.gltf --picture skin.png -o out.glb",
    ],
)
def test_no_command_overwrites_another_of_its_inputs(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    gltf = read_gltf(data_file("rigs/kenney_zombie.glb"))
    gltf.add("images", {"uri": saved(tmp_path / "skin.png", b"\x89PNG").name})
    saved(tmp_path / "hero.gltf", gltf.to_text())
    saved(tmp_path / "a.yaml", "version: 1")
    shutil.copyfile(data_file(RUN), "walk.bvh")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(PuppetError, match="is also an input"):
        run(*command.split())
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_any_path_may_start_at_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    shutil.copyfile(data_file(RUN), tmp_path / "run.bvh")
    shutil.copyfile(data_file("rigs/kenney_zombie.glb"), tmp_path / "hero.glb")
    saved(tmp_path / "roles.yaml", "version: 1")
    files = ("--character=~/hero.glb", "--roles=~/roles.yaml", "--clip-roles=~/roles.yaml")
    run(
        "keys",
        "~/run.bvh",
        *files,
        "--save-contacts=~/c.yaml",
        "--picture=~/p.png",
        "--output=~/x.glb",
    )
    run("retarget", "~/run.bvh", "--contacts=~/c.yaml", "--output=~/y.glb")
    run("join", "~/x.glb", "~/x.glb", "--output=~/z.glb")
    puppet.read_clip("~/z.glb").export("~/z.bvh")
    assert {"c.yaml", "p.png", "y.glb", "z.bvh"} < {path.name for path in tmp_path.iterdir()}
