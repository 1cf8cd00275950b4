"""What the page makes of a character: its skin, and a VRM's shading and springs."""

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy.spatial import KDTree

from hand_puppet_nodes.formats.gltf import VERTICES, read_gltf
from hand_puppet_nodes.motion.clip import RigClip
from tests.support.animator import Animator
from tests.support.commands import saved
from tests.support.data import data_file
from tests.support.gallery import rig_file
from tests.support.motion import animated_glb
from tests.support.skinning import Skinner
from tests.support.viewer import Viewer

GODETTE, TIP = "rigs/godette.vrm", ["Ribbon_end"]
BOUND = ["daz", "one_bone_limbs", "legs_on_the_trunk", "stretched_thigh"]
BOUND += ["reported/rigify_all_bones.glb", "reported/two_armatures.glb"]


def contorted(viewer):
    random = np.random.default_rng(1)
    rotations = {joint: random.normal(0, 0.35, 3) for joint in viewer.rig.roles.values()}
    return viewer.pose(rotations, (0.1, 0.05, 0))


def exported(viewer, pose):
    clip = RigClip(np.array([0.0, 1.0]), np.array([pose, pose]))
    return Skinner(animated_glb(viewer.character, clip, "pose"))


def test_the_page_skins_a_bound_rig_as_its_export_does(page):
    viewer = Viewer(page)
    for name in BOUND:
        viewer.open(rig_file(name))
        viewer.play([pose := contorted(viewer)], 1)
        ours, skinner = np.array(page.evaluate("vertices()")), exported(viewer, pose)
        theirs = skinner.vertices([0.0], most=10**6)[0]
        assert abs(theirs - skinner.at_rest()).max() > 0.2, name
        assert ours.shape == theirs.shape, name
        assert KDTree(ours).query(theirs)[0].max() < 1e-4 * viewer.rig.stature, name
    assert not [path for path in viewer.fetched if "vrm" in path]


def test_a_vertex_is_drawn_with_all_of_its_weights(page, tmp_path):
    gltf = read_gltf(data_file("rigs/kenney_zombie.glb"))
    own = gltf.tree["meshes"][0]["primitives"][0]["attributes"]
    weights, joints = gltf.read(own["WEIGHTS_0"]), gltf.read(own["JOINTS_0"])
    on_one = np.tile([0.4, 0, 0, 0], (len(weights), 1))
    own["JOINTS_1"], own["JOINTS_0"] = own["JOINTS_0"], gltf.add_accessor((0 * joints).astype("u1"))
    for name, values in (("WEIGHTS_0", on_one), ("WEIGHTS_1", 0.6 * weights)):
        own[name] = gltf.add_accessor(values.astype("<f4"), VERTICES)
    viewer = Viewer(page)
    viewer.open(saved(tmp_path / "five.glb", gltf.to_glb()))
    covered = viewer.picture(pose := contorted(viewer))[..., 3] > 0
    points = np.insert(exported(viewer, pose).vertices([0.0])[0], 3, 1, axis=1)
    points = points @ np.reshape(page.evaluate("projection()"), (4, 4))
    expected = (1 + points[:, [1, 0]] / points[:, 3:] * (-1, 1)) / 2 * covered.shape
    for end in (np.min, np.max):
        assert end(np.argwhere(covered), axis=0) == pytest.approx(end(expected, axis=0), abs=2)


def as_vrm_1(path):
    """Its ribbon's spring and its humanoid, in the words of VRM 1.0."""
    gltf = read_gltf(data_file(GODETTE))
    bones = gltf.tree["extensions"].pop("VRM")["humanoid"]["humanBones"]
    humanoid = {one["bone"]: {"node": one["node"]} for one in bones if "Thumb" not in one["bone"]}
    joints = [{"node": node, "stiffness": 2, "dragForce": 0.4} for node in (58, 59)]
    gltf.tree["extensions"] = {
        "VRMC_vrm": {"specVersion": "1.0", "humanoid": {"humanBones": humanoid}},
        "VRMC_springBone": {"specVersion": "1.0", "springs": [{"joints": joints}]},
    }
    gltf.tree["extensionsUsed"].remove("VRM")
    gltf.tree["extensionsUsed"] += gltf.tree["extensions"]
    return saved(path, gltf.to_glb())


def sidestep(viewer, fps, rotations=()):
    """How far the ribbon's tip is from where it began, beside the body, in a step and a stop."""
    fractions = (1 - np.cos(np.pi * np.minimum(np.arange(2 * fps) / fps / 0.3, 1))) / 2
    poses = [viewer.pose(rotations, (0, 0.4 * fraction, 0)) for fraction in fractions]
    names = [*TIP, "pelvis_Armature"]
    places = np.vstack([viewer.play(poses[:1], 10, names), viewer.play(poses[1:], 1 / fps, names)])
    offsets = places[:, 0] - places[:, 1]
    return np.linalg.norm(offsets - offsets[0], axis=1)


@pytest.mark.parametrize("version", [0, 1])
def test_springs_swing_settle_repeat_and_give_way_to_a_pose(version, page, tmp_path):
    viewer = Viewer(page)
    viewer.open(as_vrm_1(tmp_path / "one.vrm") if version else data_file(GODETTE))
    swing = sidestep(viewer, 30)
    assert swing.max() > 0.02
    assert swing[-1] < 0.001
    assert sidestep(viewer, 30) == pytest.approx(swing, abs=1e-6)
    assert sidestep(viewer, 60)[::2] == pytest.approx(swing, abs=0.2 * swing.max())

    sought = viewer.play([viewer.pose(offset=(2, 0, 0))] * 5, 1 / 60, TIP)
    assert np.ptp(sought, axis=0).max() < 0.001
    assert sidestep(viewer, 30, {viewer.rig.skeleton.find("Ribbon"): (0.5, 0, 0)}).max() < 1e-5


def test_a_toon_material_has_its_own_colours_lit_and_shaded(page, tmp_path):
    gltf = read_gltf(as_vrm_1(tmp_path / "one.vrm"))
    toon = {"specVersion": "1.0", "shadeColorFactor": [0, 0, 0.5], "shadingToonyFactor": 1}
    material = {
        "pbrMetallicRoughness": {"baseColorFactor": [0.5, 0, 0, 1]},
        "extensions": {"VRMC_materials_mtoon": toon},
    }
    gltf.tree["materials"] = [material] * len(gltf.tree["materials"])
    viewer = Viewer(page)
    viewer.open(saved(tmp_path / "toon.vrm", gltf.to_glb()))
    pixels = viewer.picture(viewer.pose()).reshape(-1, 4)
    pixels = pixels[pixels[:, 3] == 255, :3]
    lit, shaded = ((abs(pixels - one).max(axis=1) < 3).mean() for one in ((188, 0, 0), (0, 0, 188)))
    assert min(lit, shaded) > 0.05
    assert lit + shaded > 0.8


def test_a_vrm_is_picked_tinted_and_posed(local_launch, page):
    animator = Animator(local_launch, page)
    animator.open(data_file(GODETTE))
    expect(page.locator("body")).to_have_attribute("data-character", "godette.vrm")
    animator.settled()
    plain = animator.picture()
    page.mouse.move(*animator.pixels("leftHand")[0])
    animator.until(lambda: (abs(animator.picture() - plain).max(axis=0) > 40).sum() > 15)
    start = animator.at("leftHand")
    animator.carry("leftHand", -0.1, 0.1)
    animator.let_go()
    animator.reaches("leftHand", start + np.array([0, -0.1, 0.1]), 0.04)
