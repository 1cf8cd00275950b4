"""The roles, twists and checks of a binding, and what is made of a bound rig."""

import json
import shutil
import sqlite3
from dataclasses import replace

import numpy as np
import pytest
from msgspec import structs
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.character import load_character, read_model
from hand_puppet_nodes.formats.clip_settings import Reading
from hand_puppet_nodes.formats.clips import open_footage
from hand_puppet_nodes.formats.gltf import read_gltf
from hand_puppet_nodes.formats.rig_motion import clip_of, footage_of
from hand_puppet_nodes.ik.goals import Goals
from hand_puppet_nodes.ik.solver import IkSolver
from hand_puppet_nodes.motion.clip import RigClip
from hand_puppet_nodes.pipeline.applying import apply_clip
from tests.support.blender import blender_imports
from tests.support.bvh import Bvh
from tests.support.commands import handpuppet, run
from tests.support.data import data_file
from tests.support.families import bones_of, family_gltf
from tests.support.gallery import Mesh, rig_file
from tests.support.motion import animated_glb
from tests.support.rigs import Variant
from tests.support.skinning import Skinner

WALK = "bvh/cmu_12_01_walk.bvh"
ROLES = "hips neck head UpperArm LowerArm Hand UpperLeg LowerLeg Foot Toes"
ROLES += " ThumbMetacarpal MiddleProximal"
# Read from each rig's own tree. A dash is a role that it lacks, and a plus one that is supplied.
EXPECTED = {
    "unreal": "pelvis neck_01 head upperarm_l lowerarm_l hand_l thigh_l calf_l foot_l ball_l "
    "thumb_01_l middle_01_l",
    "auto_rig_pro": "root.x neck.x head.x arm_stretch.l forearm_stretch.l hand.l thigh_stretch.l "
    "leg_stretch.l foot.l toes_01.l thumb1.l middle1.l",
    "daz": "hip neckLower head lShldrBend lForearmBend lHand lThighBend lShin lFoot lToe "
    "lThumb1 lMid1",
    "makehuman": "root neck01 head upperarm01.L lowerarm01.L wrist.L upperleg01.L lowerleg01.L "
    "foot.L toe1-1.L finger1-1.L finger3-1.L",
    "on_controls": "Hips Neck Head UpperArm.L LowerArm.L Hand.L UpperLeg.L LowerLeg.L Foot.L - - -",
    "two_bones_and_a_weapon": "Body - Head Arm.L Hand.L + Thigh.L Shin.L + - - -",
    "fingers_on_the_forearm": "Hips - Head UpperArm.L LowerArm.L + UpperLeg.L LowerLeg.L Foot.L - "
    "Thumb1.L -",
    "one_bone_limbs": "torso - head arm-left + + leg-left + + - - -",
    "legs_on_the_trunk": "Body - + UpperArm.L Forearm.L Hand.L Thigh.L Shin.L Foot.L - - -",
    "rigs/godot_robot.glb": "hip neck head r-arm r-forearm + r-thigh r-leg r-foot - - -",
    "fbx/rocketbox_biped.fbx": "Pelvis Neck Head UpperArm Forearm Hand Thigh Calf Foot Toe0 "
    "Finger0 Finger2",
    "reported/names_mmd.bvh": "下半身 首 頭 左腕 左ひじ 左手首 左足 左ひざ 左足首 "
    "左つま先 左親指１ 左中指１",
    **dict.fromkeys(
        ["reported/rigify_all_bones.glb", "reported/rigify_def_only.glb"],
        "spine spine.004 spine.006 upper_arm.L forearm.L hand.L thigh.L shin.L foot.L toe.L - -",
    ),
    **dict.fromkeys(
        ["rigify_5_all_bones", "rigify_5_def_only"],
        "spine spine.004 spine.006 upper_arm.L forearm.L hand.L thigh.L shin.L foot.L toe.L "
        "thumb.01.L f_middle.01.L",
    ),
}


def file_of(name):
    return data_file(name) if "/" in name else rig_file(name)


@pytest.mark.parametrize("name", EXPECTED)
def test_the_roles_of_each_family(name):
    report = run("inspect", file_of(name))
    found = [report["roles"].get(r if r.islower() else "left" + r, "-") for r in ROLES.split()]
    found = ["+" if "supplied" in one else one.split()[-1].removeprefix("DEF-") for one in found]
    assert report["humanoid"]
    assert found == EXPECTED[name].split()
    assert {role for role, why in report["doubts"].items() if "no joint" in why} == {
        role for role, joint in report["roles"].items() if "supplied" in joint
    }


@pytest.mark.parametrize(
    "family", ["unreal", "auto_rig_pro", "daz", "makehuman", "on_controls", "one_bone_limbs"]
)
def test_with_no_names_the_shape_tells_limbs_twists_and_fingers(family, tmp_path):
    (tmp_path / "bare.glb").write_bytes(family_gltf(family, named=False).to_glb())
    bare, named = (load_character(str(p)).rig for p in (tmp_path / "bare.glb", rig_file(family)))
    for role in named.roles.keys() - {"leftToes", "rightToes"}:
        assert bare.mesh.nodes[bare.roles[role]] == named.mesh.nodes[named.roles[role]], role
    assert bare.mesh.followers == named.mesh.followers


@pytest.mark.parametrize("named", [True, False])
def test_a_dogs_ears_are_not_arms(named, tmp_path):
    (tmp_path / "dog.glb").write_bytes(family_gltf("dog", named).to_glb())
    assert not load_character(str(tmp_path / "dog.glb")).rig.is_humanoid


def test_the_fingers_of_a_real_hand_are_found_with_no_names(tmp_path):
    named = load_character(str(data_file("rigs/mixamo.glb")))
    for node in (gltf := named.gltf.copy()).tree["nodes"]:
        node.pop("name", None)
    (tmp_path / "bare.glb").write_bytes(gltf.to_glb())
    assert load_character(str(tmp_path / "bare.glb")).rig.roles == named.rig.roles


def rolled(character, role, degrees):
    """Its vertices at rest, and with that joint turned about its arm, which lies along x."""
    rig = character.rig
    pose = IkSolver(rig).step(Goals.of(0, rig.id, [])).joints
    joints = np.stack([pose, pose])
    joints[1, rig.roles[role], 3:] = Rotation.from_euler("y", degrees, degrees=True).as_quat()
    skinner = Skinner(animated_glb(character, RigClip(np.array([0.0, 1.0]), joints), "Roll"))
    return skinner.vertices([0.0, 1.0])


@pytest.mark.parametrize("family", ["unreal", "auto_rig_pro", "reallusion", "daz", "makehuman"])
@pytest.mark.parametrize(("role", "x"), [("leftHand", 0.72), ("leftUpperArm", 0.18)])
def test_a_turned_wrist_or_shoulder_does_not_pinch(family, role, x):
    def girth(character):
        before, after = rolled(character, role, 100)
        ring = (abs(before[:, 0] - x) < 0.002) & (before[:, 1] > 1.3)
        radii = [np.linalg.norm(at[ring, 1:] - (1.42, 0), axis=1) for at in (before, after)]
        return (radii[1] / radii[0]).min()

    character = load_character(str(rig_file(family)))
    unshared = replace(character.rig, mesh=structs.replace(character.rig.mesh, followers=[]))
    # Between bones that are 100 degrees apart, a ring shrinks to the cosine of 50.
    assert girth(replace(character, rig=unshared)) == pytest.approx(0.643, abs=0.01)
    assert girth(character) > 0.93


@pytest.mark.parametrize("name", ["daz", "one_bone_limbs", "legs_on_the_trunk", "on_controls"])
def test_a_clip_read_back_from_its_nodes_moves_them_the_same(name):
    character = load_character(str(rig_file(name)))
    first = apply_clip(open_footage(data_file(WALK), Reading()), character, {}).footage.motion
    second = footage_of(character, clip_of(character, first), "Again").motion
    assert abs(second.world[..., :3] - first.world[..., :3]).max() < 1e-3


@pytest.mark.parametrize("name", ["reported/rigify_def_only.glb", "reported/feet_on_root.glb"])
def test_a_bound_rig_is_a_clip_like_any_other(name, tmp_path):
    walk, cycle, again = (tmp_path / f"{stem}.glb" for stem in ("walk", "cycle", "again"))
    run("retarget", data_file(WALK), "--character", data_file(name), "--fps", 30, "-o", walk)
    assert run("cycle", walk, "--find", "-o", cycle)["added_foot_slide_mm"] < 2
    assert Mesh(Skinner(cycle.read_bytes())).tear() < 0.002
    assert run("retarget", walk, "--character", rig_file("daz"), "-o", again)
    mesh = Mesh(Skinner(again.read_bytes()))
    assert mesh.travel().min() > 1.8
    assert mesh.lean() < 6


def test_blender_plays_a_bound_rigs_keys_as_its_every_frame(tmp_path):
    times, expected = np.linspace(0, 4, 9), {}
    cases = {
        "rigify_all_bones": "glb fbx",
        "two_armatures": "glb fbx",
        "stretched_thigh": "glb fbx",
    }
    for name, suffixes in cases.items():
        rig = rig_file(name if "stretched" in name else f"reported/{name}.glb")
        words = (data_file(WALK), "--character", rig, "-o")
        run("retarget", *words, tmp_path / "whole.glb")
        whole = Skinner((tmp_path / "whole.glb").read_bytes()).vertices(times, most=10**6)
        for path in (tmp_path / f"{name}.{suffix}" for suffix in suffixes.split()):
            run("keys", *words, path, "--fps", 24)
            expected[path] = np.stack([whole.min(axis=1), whole.max(axis=1)], axis=1)
    for path, imported in blender_imports(dict.fromkeys(expected, times)).items():
        assert abs(imported.bounds - expected[path]).max() < 0.03, path


def test_a_bvh_of_a_bound_rig_has_its_joints_where_the_glb_has(tmp_path):
    rig = data_file("reported/rigify_def_only.glb")
    for suffix in ("glb", "bvh"):
        run("retarget", data_file(WALK), "--character", rig, "-o", tmp_path / f"walk.{suffix}")
    skinner, bvh = (
        Skinner((tmp_path / "walk.glb").read_bytes()),
        Bvh((tmp_path / "walk.bvh").read_text()),
    )
    for name, path in skinner.paths(skinner.times).items():
        if name.startswith("DEF-"):
            assert abs(bvh.places[:, bvh.names.index(name)] - path).max() < 1e-3, name


def test_an_uneven_scale_keeps_the_look_and_the_bones_their_length(tmp_path):
    source = rig_file("stretched_armature")
    run(
        "retarget",
        data_file("bvh/bandai_walk_turn_left.bvh"),
        "--character",
        source,
        "-o",
        tmp_path / "w.glb",
    )
    before, after = Skinner(source.read_bytes()), Skinner((tmp_path / "w.glb").read_bytes())
    rests = [np.sort(one.at_rest(), axis=0) for one in (before, after)]
    assert abs(rests[0] - rests[1]).max() < 1e-4
    paths = after.paths(after.times)
    for bone in (("upperarm.l", "lowerarm.l"), ("lowerleg.r", "foot.r")):
        assert np.ptp(np.linalg.norm(paths[bone[0]] - paths[bone[1]], axis=1)) < 1e-5


@pytest.fixture
def pair(tmp_path):
    """The mannequin, and beside it a smaller one."""
    variant = Variant()
    tree, count = variant.gltf.tree, len(variant.gltf.tree["nodes"])
    copies = json.loads(json.dumps(tree["nodes"]))
    for node in copies:
        node |= {"children": [c + count for c in node["children"]]} if "children" in node else {}
        node |= {"skin": 1, "name": "Child"} if "skin" in node else {}
    tree["nodes"] += copies
    tree["skins"].append(
        tree["skins"][0] | {"joints": [j + count for j in tree["skins"][0]["joints"]]}
    )
    roots = [node + count for node in tree["scenes"][0]["nodes"]]
    holder = {"children": roots, "translation": [2, 0, 0], "scale": [0.7] * 3}
    tree["scenes"][0]["nodes"].append(variant.gltf.add("nodes", holder))
    return variant.save(tmp_path / "pair.glb")


def test_of_two_characters_the_user_chooses_one(pair, tmp_path):
    words = ("retarget", data_file(WALK), "--character", pair, "-o", tmp_path / "walk.glb")
    refused = handpuppet(*words)
    assert refused.returncode == 1
    assert "2 characters: 1 (Mannequin), 2 (Child)" in refused.stderr
    assert "no character 'Dog'" in handpuppet(*words, "--roles", "character: Dog").stderr
    (tmp_path / "roles.yaml").write_text("character: child\n")
    for choice in ("character: 2", tmp_path / "roles.yaml"):
        run(*words, "--roles", choice)
        travel = Mesh(Skinner((tmp_path / "walk.glb").read_bytes())).travel()
        assert travel[: len(travel) // 2].max() == 0 < 1 < travel[len(travel) // 2 :].min()


def test_a_worn_armature_and_a_weighted_root_go_with_the_body(tmp_path):
    variant = Variant().under()
    gltf = variant.gltf
    hat = gltf.add("nodes", {"name": "Hat", "translation": [0, 1.75, 0]})
    points = np.array([(0.1, 0, 0), (-0.1, 0, 0), (0, 0.1, 0)], "<f4")
    attributes = {"POSITION": points, "JOINTS_0": np.zeros((3, 4), "<u2")}
    attributes["WEIGHTS_0"] = np.tile(np.array([1, 0, 0, 0], "<f4"), (3, 1))
    attributes = {name: gltf.add_accessor(values) for name, values in attributes.items()}
    mesh = gltf.add("meshes", {"primitives": [{"attributes": attributes}]})
    binds = gltf.add_accessor(np.eye(4, dtype="<f4")[None])
    for joint in (hat, gltf.tree["scenes"][0]["nodes"][0]):
        own = gltf.add("skins", {"joints": [joint], "inverseBindMatrices": binds})
        gltf.tree["scenes"][0]["nodes"].append(gltf.add("nodes", {"mesh": mesh, "skin": own}))
    gltf.tree["scenes"][0]["nodes"].append(hat)
    run(
        "retarget",
        data_file(WALK),
        "--character",
        variant.save(tmp_path / "hat.glb"),
        "-o",
        tmp_path / "w.glb",
    )
    skinner = Skinner((tmp_path / "w.glb").read_bytes())
    paths = skinner.paths(skinner.times)
    assert Mesh(skinner).travel().min() > 1.5
    assert np.ptp(np.linalg.norm(paths["Hat"] - paths["head"], axis=1)) < 1e-4


@pytest.mark.parametrize(
    ("roles", "complaint"),
    [
        (
            "leftLowerArm: hand_l, leftHand: middle_01_l",
            r"leftUpperArm \('upperarm_l'\).* bones of",
        ),
        (
            "leftUpperArm: upperarm_r, leftLowerArm: lowerarm_r, leftHand: hand_r, "
            "rightUpperArm: upperarm_l, rightLowerArm: lowerarm_l, rightHand: hand_l",
            "are on opposite sides",
        ),
        (
            "leftLowerLeg: calf_r, leftFoot: foot_r, rightLowerLeg: calf_l, rightFoot: foot_l, "
            "leftUpperLeg: thigh_l, rightUpperLeg: thigh_r",
            "crosses the body",
        ),
        ("head: ball_l, spine: spine_01", r"head \('ball_l'\)"),
    ],
)
def test_an_implausible_body_is_refused_with_its_joints_and_the_cure(roles, complaint):
    with pytest.raises(PuppetError, match=f"{complaint}.*role map"):
        load_character(str(rig_file("unreal")), roles)


def test_the_rest_of_a_limb_is_looked_for_below_the_top_that_is_given(tmp_path):
    gltf = family_gltf("unreal")
    for node in gltf.tree["nodes"]:
        if node["name"].startswith(("upperarm", "lowerarm", "hand")):
            node["name"] = node["name"][:-1] + {"l": "r", "r": "l"}[node["name"][-1]]
    (tmp_path / "crossed.glb").write_bytes(gltf.to_glb())
    assert not load_character(str(tmp_path / "crossed.glb")).rig.is_humanoid
    given = "leftUpperArm: upperarm_r, rightUpperArm: upperarm_l"
    rig = load_character(str(tmp_path / "crossed.glb"), given).rig
    assert rig.skeleton.positions[rig.roles["leftHand"], 1] == pytest.approx(0.72)


def test_naming_rigifys_head_leaves_its_hips_alone():
    report = run(
        "inspect", data_file("reported/rigify_all_bones.glb"), "--roles", "head: DEF-spine.006"
    )
    assert (report["roles"]["hips"], report["doubts"]) == ("DEF-spine", {})


def test_misleading_names_are_not_believed_in_silence(tmp_path):
    gltf, names = family_gltf("unreal"), [*bones_of("unreal")]
    renamed = {"hand_l": "lowerarm_l", "lowerarm_l": "elbow_pad", "middle_01_l": "hand_l"}
    for old, new in renamed.items():
        gltf.tree["nodes"][names.index(old)]["name"] = new
    (path := tmp_path / "odd.glb").write_bytes(gltf.to_glb())
    report = run("inspect", path)
    assert not report["humanoid"]
    assert {"leftLowerArm", "leftHand"} <= report["doubts"].keys()
    refused = handpuppet("retarget", data_file(WALK), "--character", path, "-o", tmp_path / "w.glb")
    assert (refused.returncode, "leftHand ('hand_l')" in refused.stderr) == (1, True)
    assert run("inspect", path, "--roles", "leftLowerArm: elbow_pad, leftHand: lowerarm_l")[
        "humanoid"
    ]


def test_a_stored_character_keeps_the_rig_that_it_was_stored_with(tmp_path):
    """As one does whose file would be bound otherwise today."""
    project = shutil.copy(data_file("released/shot.puppet"), tmp_path / "shot.puppet")
    project.chmod(0o644)
    posed = read_gltf(data_file("rigs/kenney_zombie.glb"))
    for node in posed.tree["nodes"]:
        node["name"] = node.get("name", "").replace("lowerarm", "upperarm_twist")
    with sqlite3.connect(project) as database:
        database.execute("UPDATE characters SET glb = ? WHERE length(glb)", [posed.to_glb()])
    run("export", project, "--take", 1, "--fps", 30, "-o", tmp_path / "take.glb")
    now, then = (
        Skinner(p.read_bytes()) for p in (tmp_path / "take.glb", data_file("released/take1.glb"))
    )
    assert abs(now.vertices(now.times) - then.vertices(then.times)).max() < 1e-4


def test_a_rig_that_was_saved_in_a_pose_rests_as_it_was_modelled():
    names = ("rigs/kenney_zombie.glb", "reported/posed_hips_top_joint.glb")
    plain, posed = (Skinner(read_model(str(data_file(n))).to_glb()).at_rest() for n in names)
    assert abs(posed - plain).max() < 1e-4


def test_an_offset_in_the_bind_matrices_does_not_move_a_posed_rig_off_its_floor(tmp_path):
    """As a quantised mesh has."""
    variant = Variant().posed(leftUpperArm=(0, 0, -60))
    gltf, offset = variant.gltf, np.array([0.3, -0.9, 0], "<f4")
    for attributes in (one["attributes"] for one in gltf.tree["meshes"][0]["primitives"]):
        points = gltf.read(attributes["POSITION"]).astype("<f4") + offset
        attributes["POSITION"] = gltf.add_accessor(points)
    binds = gltf.read(gltf.tree["skins"][0]["inverseBindMatrices"]).astype("<f4")
    binds[:, 12:15] -= offset
    gltf.tree["skins"][0]["inverseBindMatrices"] = gltf.add_accessor(binds)
    rest = Skinner(read_model(variant.save(tmp_path / "offset.glb")).to_glb()).at_rest()
    assert abs(rest - Skinner(Variant().gltf.to_glb()).at_rest()).max() < 1e-5
