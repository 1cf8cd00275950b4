import io
import struct
import sys
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from PIL import Image
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.character import read_model
from hand_puppet_nodes.formats.fbx import reading
from hand_puppet_nodes.formats.fbx.polygons import triangulated
from hand_puppet_nodes.formats.fbx.reading import read_fbx
from hand_puppet_nodes.formats.fbx.writing import fbx_bytes
from hand_puppet_nodes.formats.footage import Footage, Keyed
from hand_puppet_nodes.formats.gltf import Gltf
from hand_puppet_nodes.formats.gltf_scene import Scene, decompose
from hand_puppet_nodes.motion.keys.curves import Curves
from hand_puppet_nodes.motion.motion import (
    FRAME,
    JOINT,
    ROTATION,
    SCALE,
    TRANSLATION,
    UNMOVED,
    Motion,
)
from tests.support.blender import blender_imports
from tests.support.data import data_file
from tests.support.motion import validator_errors

CLOSE = 1e-4  # metres
PARTS = {"translation": TRANSLATION, "rotation": ROTATION, "scale": SCALE}
# Bones, vertices, seconds, frames a second and metres in a unit, as listed with the files.
FILES = {
    "kenney_character.fbx": (58, 804, 0.8, 24, 0.01),
    "maya_human_ik_ascii.fbx": (62, 0, 5.0, 24, 1.0),
    "pab_character.fbx": (54, 3337, 1.0, 24, 0.01),
    "pab_walk.fbx": (67, 0, 1.3, 30, 0.01),
    "cmu_91_50.fbx": (43, 0, 5.5, 30, 0.01),
}
BINARY = [name for name in FILES if "ascii" not in name]  # Blender reads no other
EXPORTS = {
    "mannequin": 24,
    "mixamo.glb": 29.97,
    "cesium_man_unnamed_joints.gltf": 120,
    "fox.glb": 37.5,
    "kaykit_knight.glb": 30,
}
FRAMES = 25
KEYS = np.array([0, 5, 6, 17, 24])


read_once = cache(read_fbx)


def shared(name):
    return read_once(data_file(f"fbx/{name}"))


def key_times(gltf):
    animations = gltf.tree.get("animations")
    return gltf.read(animations[0]["samplers"][0]["input"])[:, 0] if animations else np.zeros(1)


def played(gltf, frame):
    """The scene at a frame of a glTF that has a key on every one."""
    posed = gltf.copy()
    for animation in gltf.tree.get("animations", [])[:1]:
        for channel in animation["channels"]:
            values = gltf.read(animation["samplers"][channel["sampler"]]["output"])
            target = channel["target"]
            posed.tree["nodes"][target["node"]][target["path"]] = values[frame].tolist()
    return Scene(posed)


def posed(footage, poses):
    gltf = footage.gltf.copy()
    for node, pose in zip(footage.nodes, poses, strict=True):
        gltf.tree["nodes"][node] |= {path: pose[part].tolist() for path, part in PARTS.items()}
    return Scene(gltf)


def heads(scene):
    skeleton = scene.skeleton(np.eye(4))
    return dict(zip(skeleton.names, skeleton.positions, strict=True))


def cloud(scene):
    return scene.skin(np.eye(4)).points


def bounds(scene):
    return np.array([cloud(scene).min(axis=0), cloud(scene).max(axis=0)])


def farthest(places, others):
    return max(np.linalg.norm(place - others[name]) for name, place in places.items())


def flailing(gltf, fps, name="Flail"):
    """Every joint turns far about every axis, and the first two travel."""
    scene, random = Scene(gltf), np.random.default_rng(1)
    wanted = set(scene.joint_nodes)
    for node in reversed(scene.parents):
        wanted |= {scene.parents[node]} if node in wanted else set()
    nodes = [node for node in scene.parents if node in wanted]
    entries = [gltf.tree["nodes"][node] for node in nodes]
    for entry in entries:
        decompose(entry)
    rest = np.array([np.hstack([e.get(k, UNMOVED[p]) for k, p in PARTS.items()]) for e in entries])
    poses, progress = np.tile(rest, (FRAMES, 1, 1)), np.linspace(0.1, 1, FRAMES)[:, None]
    for count, node in enumerate(scene.joint_nodes):
        track = poses[:, nodes.index(node)]
        order = "".join(random.permutation([*"xyz"]))
        rotations = Rotation.from_euler(order, progress * random.normal(0, (3, 0.3, 3)))
        track[:, ROTATION] = (Rotation.from_quat(track[:, ROTATION]) * rotations).as_quat()
        if count < 2:
            above = scene.matrices.get(scene.parents[node], np.eye(4))[:3, :3]
            track[:, TRANSLATION] += progress * np.linalg.solve(above, (1.0, 0.2, 0.5))
    names = dict(zip(scene.joint_nodes, heads(scene), strict=True))
    motion = Motion(
        tuple(names.get(node, "") for node in nodes),
        np.array([[-1, *nodes].index(scene.parents[node]) - 1 for node in nodes]),
        np.array([JOINT if node in names else FRAME for node in nodes]),
        np.eye(4),
        rest,
        np.arange(FRAMES) / fps,
        poses.astype(np.float32),
    )
    return Footage(name, gltf, nodes, motion)


def chain(*names, **changes):
    """A bare skeleton that goes straight up."""
    nodes = [{"name": name, "translation": [0, 0.5, 0]} | changes for name in names]
    for number, node in enumerate(nodes[:-1]):
        node["children"] = [number + 1]
    return Gltf({"asset": {}, "nodes": nodes, "skins": [{"joints": [*range(len(nodes))]}]})


def reread(content, folder):
    (folder / "file.fbx").write_bytes(content)
    return read_fbx(folder / "file.fbx")


def with_property(content, name, old, new):
    """A binary FBX with one number changed, wherever that property has it."""
    code = {int: "<ci", float: "<cd"}[type(old)], {int: b"I", float: b"D"}[type(old)]
    label = struct.pack("<I", len(name)) + name.encode() + b"S"
    first, *others = content.split(label)
    assert others
    before, after = struct.pack(*code, old), struct.pack(*code, new)
    return label.join([first, *(part.replace(before, after, 1) for part in others)])


@pytest.fixture(scope="module")
def exports(tmp_path_factory):
    folder, made = tmp_path_factory.mktemp("exports"), {}
    for name, fps in EXPORTS.items():
        source = name if name == "mannequin" else str(data_file(f"rigs/{name}"))
        footage, path = flailing(read_model(source), fps), folder / f"{name}.fbx"
        path.write_bytes(fbx_bytes([Keyed(footage, Curves(KEYS))], fps))
        made[name] = footage, path
    return made


@pytest.fixture(scope="module")
def blender(exports):
    times = {path: footage.motion.times[KEYS] for footage, path in exports.values()}
    times |= {data_file(f"fbx/{name}"): key_times(shared(name))[::9] for name in BINARY}
    return {path.name: seen for path, seen in blender_imports(times).items()}


@pytest.mark.parametrize("name", FILES)
def test_a_real_file_becomes_a_valid_gltf_of_what_it_lists(name):
    bones, vertices, seconds, fps, unit = FILES[name]
    gltf = shared(name)
    assert validator_errors(gltf.to_glb()) == []
    assert gltf.tree["asset"]["extras"] == {"fbx": {"unit_metres": unit, "up": "y"}}
    assert len({joint for skin in gltf.tree["skins"] for joint in skin["joints"]}) == bones
    assert len(np.unique(cloud(Scene(gltf)), axis=0)) == vertices
    assert [animation["extras"] for animation in gltf.tree["animations"]] == [{"fps": fps}]
    assert key_times(gltf)[-1] == pytest.approx(seconds, abs=0.051)
    assert np.diff(key_times(gltf)) == pytest.approx(1 / fps, abs=1e-6)


@pytest.mark.parametrize("name", BINARY)
def test_a_real_file_moves_as_it_does_in_blender(name, blender):
    gltf, seen = shared(name), blender[name]
    for step, frame in enumerate(range(0, len(key_times(gltf)), 9)):
        scene = played(gltf, frame)
        places = heads(scene)
        size = max(1, np.ptp([*places.values()], axis=0).max())  # Blender has single precision
        theirs = {bone: path[step] for bone, path in seen.heads.items()}
        assert len(theirs) >= FILES[name][0] - 1  # a root may become the armature
        assert farthest(theirs, places) < CLOSE * size
        if FILES[name][1]:
            assert abs(bounds(scene) - seen.bounds[step]).max() < CLOSE * size


def test_a_skeleton_under_a_scaled_group_has_its_real_size():
    places = heads(Scene(shared("maya_human_ik_ascii.fbx")))
    assert places["Character1_Hips"][1] == pytest.approx(1.0, abs=0.01)
    assert places["Character1_Head"][1] == pytest.approx(1.65, abs=0.01)


def test_a_character_is_the_same_every_time_and_keeps_its_clips():
    path = data_file("fbx/pab_character.fbx")
    gltf = read_fbx(path, False)
    assert gltf == read_fbx(path, False)
    assert gltf.tree["animations"] == shared(path.name).tree["animations"]


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_is_read_back_as_it_was(name, exports):
    footage, path = exports[name]
    gltf = read_once(path)
    animation, *own = gltf.tree["animations"]
    assert len(own) == len(footage.gltf.tree.get("animations", []))
    assert (animation["name"], animation["extras"]) == ("Flail", {"fps": EXPORTS[name]})
    assert key_times(gltf) == pytest.approx(footage.motion.times, abs=1e-6)
    for frame in KEYS[::2]:
        wanted, got = posed(footage, footage.motion.poses[frame]), played(gltf, frame)
        assert farthest(heads(wanted), heads(got)) < CLOSE
        assert KDTree(cloud(wanted)).query(cloud(got))[0].max() < CLOSE
        assert abs(bounds(wanted) - bounds(got)).max() < CLOSE


@pytest.mark.parametrize("name", EXPORTS)
def test_blender_imports_an_export_at_its_size_and_speed(name, exports, blender):
    footage, path = exports[name]
    seen = blender[path.name]
    assert seen.rate == pytest.approx(EXPORTS[name], abs=1e-3)
    assert seen.duration == pytest.approx(footage.motion.duration, abs=1e-4)
    assert bool(seen.pictures) == ("images" in footage.gltf.tree)
    for step, frame in enumerate(KEYS):
        wanted = posed(footage, footage.motion.poses[frame])
        assert farthest(heads(wanted), {n: path[step] for n, path in seen.heads.items()}) < CLOSE
        assert abs(bounds(wanted) - seen.bounds[step]).max() < CLOSE


@pytest.mark.parametrize("name", ["mannequin", "mixamo.glb"])
def test_between_keys_the_euler_angles_go_in_straight_lines(name, exports):
    footage, path = exports[name]
    motion, frame = footage.motion, 11
    pose, orders = motion.poses[frame].copy(), set()
    for node in range(len(pose)):
        order, angles = motion.euler_angles(node)
        rotation = Rotation.from_euler(order, [np.interp(frame, KEYS, a) for a in angles[KEYS].T])
        pose[node, ROTATION] = (
            Rotation.from_quat(motion.rest[node, ROTATION]) * rotation
        ).as_quat()
        orders.add(order)
    got = heads(played(read_once(path), frame))
    assert len(orders) >= 3
    assert farthest(heads(posed(footage, pose)), got) < CLOSE
    assert farthest(heads(posed(footage, motion.poses[frame])), got) > 100 * CLOSE


def test_a_texture_comes_back_the_right_way_up_and_in_its_colour(exports):
    def colours(gltf):
        """The points of the first material, and the colour at each."""
        primitive = gltf.tree["meshes"][0]["primitives"][0]
        shading = gltf.tree["materials"][primitive["material"]]["pbrMetallicRoughness"]
        image = gltf.tree["textures"][shading["baseColorTexture"]["index"]]["source"]
        view = gltf.tree["bufferViews"][gltf.tree["images"][image]["bufferView"]]
        pixels = np.array(Image.open(io.BytesIO(gltf.buffer[view["byteOffset"] :])))[..., :3]
        points, uvs = (gltf.read(primitive["attributes"][a]) for a in ("POSITION", "TEXCOORD_0"))
        columns, rows = ((uvs + 1e-3) % 1 * pixels.shape[1::-1]).astype(int).T
        tint = np.array(shading.get("baseColorFactor", (1, 1, 1))[:3]) ** (1 / 2.2)
        return np.hstack([points, uvs]), pixels[rows, columns] * tint

    footage, path = exports["mannequin"]
    (corners, wanted), (others, got) = colours(footage.gltf), colours(read_once(path))
    gaps, nearest = KDTree(corners).query(others)
    assert gaps.max() < CLOSE
    assert abs(wanted[nearest] - got).mean() < 1


def test_odd_names_are_kept_and_made_unique(tmp_path):
    footage = flailing(chain("a", "b", "c", "d", "e"), 30, "Take\0\1 | é")
    names = ("ns:Hüfte 骨", "twin", "twin", "a\0\1b", 'x"::y')
    footage = replace(footage, motion=replace(footage.motion, names=names))
    gltf = reread(fbx_bytes([Keyed(footage, Curves(KEYS))], 30), tmp_path)
    assert [*heads(Scene(gltf))] == ["ns:Hüfte 骨", "twin", "twin_2", "a  b", 'x"::y']
    assert gltf.tree["animations"][0]["name"] == "Take   | é"


def test_units_and_axes_are_those_that_a_file_declares(tmp_path):
    content = fbx_bytes([Keyed(flailing(chain("a", "b"), 30, name=""), Curves(KEYS))], 30)
    changes = {"UnitScaleFactor": (1.0, 2.54), "UpAxis": (1, 2), "FrontAxis": (2, 1)}
    for name, change in (changes | {"FrontAxisSign": (1, -1)}).items():
        content = with_property(content, name, *change)
    gltf = reread(content, tmp_path)
    assert gltf.tree["asset"]["extras"]["fbx"] == {"unit_metres": 0.0254, "up": "z"}
    assert heads(Scene(gltf))["b"] == pytest.approx((0, 0, -2.54), abs=1e-6)
    assert "animations" not in gltf.tree


def test_a_joint_may_ignore_its_parents_scale(tmp_path):
    footage = flailing(chain("a", "b", "c"), 30)
    footage.motion.poses[:] = footage.motion.rest
    footage.motion.poses[:, 0, SCALE] = np.linspace(1, 3, FRAMES)[:, None]
    content = fbx_bytes([Keyed(footage, Curves(KEYS))], 30)
    inheriting = heads(played(reread(content, tmp_path), -1))
    ignoring = heads(played(reread(with_property(content, "InheritType", 1, 2), tmp_path), -1))
    assert [place[1] for place in inheriting.values()] == pytest.approx([0.5, 2, 3.5])
    assert [place[1] for place in ignoring.values()] == pytest.approx([0.5, 2, 2.5])


def test_a_pose_that_is_held_is_a_clip(tmp_path):
    footage = flailing(chain("a", "b", "c"), 30)
    footage.motion.poses[:] = footage.motion.poses[-1]
    gltf = reread(fbx_bytes([Keyed(footage, Curves(KEYS))], 30), tmp_path)
    assert len(key_times(gltf)) == FRAMES
    assert farthest(heads(posed(footage, footage.motion.poses[0])), heads(played(gltf, 9))) < CLOSE


def test_a_concave_face_is_covered_exactly():
    comb = [(0, 0), (5, 0), (5, 3), (4, 3), (4, 1), (3, 1), (3, 3), (2, 3), (2, 1), (0, 1)]
    for start in range(len(comb)):
        points = np.insert(np.roll(comb, start, axis=0), 2, 0, axis=1).astype(float)
        a, b, c = points[triangulated(points, np.array([[0, len(comb)]])).T]
        areas = np.cross(b - a, c - a)[:, 2] / 2
        assert (areas.min() >= 0, areas.sum()) == (True, 9)


def test_a_take_of_days_is_refused(tmp_path):
    with pytest.raises(PuppetError, match="over the limit"):
        reread(fbx_bytes([Keyed(flailing(chain("a", "b"), 1e-4), Curves(KEYS))], 120), tmp_path)


@pytest.mark.parametrize("damage", [lambda whole: whole[:90_000], lambda _: b"v 0 0 0\n" * 99])
def test_what_is_not_a_whole_fbx_is_refused(damage, tmp_path):
    with pytest.raises(PuppetError, match="is not a whole FBX file"):
        reread(damage(data_file("fbx/pab_walk.fbx").read_bytes()), tmp_path)


@pytest.mark.parametrize(
    ("fault", "seconds", "message"),
    [
        ("os.kill(os.getpid(), 9)", 100, "crashed the FBX reader"),
        ("signal.pause()", 1, "within 1 s"),
    ],
)
def test_a_reader_that_dies_or_hangs_is_an_error(fault, seconds, message, tmp_path, monkeypatch):
    (tmp_path / "ufbx.py").write_text(f"import os, signal\n{fault}\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    monkeypatch.setattr(reading, "MOST_SECONDS", seconds)
    with pytest.raises(PuppetError, match=message):
        read_fbx(data_file("fbx/pab_walk.fbx"))


def test_without_the_extra_the_cure_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "ufbx", None)
    with pytest.raises(PuppetError, match=r'pip install "\.\[fbx\]"'):
        read_fbx(data_file("fbx/pab_walk.fbx"))
