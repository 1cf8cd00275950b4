import numpy as np
import pytest

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.character import load_character
from hand_puppet_nodes.rig.roles import REQUIRED
from tests.support.data import character, data_file
from tests.support.rigs import Variant

PARTS = ("UpperArm", "LowerArm", "Hand", "UpperLeg", "LowerLeg", "Foot")
# Hips, head, then the left limbs, read from each file's node tree.
EXPECTED = {
    "mixamo.glb": [
        f"mixamorig:{name}"
        for name in (
            "Hips",
            "Head",
            "LeftArm",
            "LeftForeArm",
            "LeftHand",
            "LeftUpLeg",
            "LeftLeg",
            "LeftFoot",
        )
    ],
    "quaternius_male.glb": "pelvis head upperarm_l lowerarm_l hand_l thigh_l calf_l foot_l",
    "kenney_zombie.glb": "pelvis head upperarm_l lowerarm_l hand_l thigh_l calf_l foot_l",
    "kaykit_knight.glb": "hips head upperarm.l lowerarm.l hand.l upperleg.l lowerleg.l foot.l",
    "cryptovoxels.vrm": [
        "Hips",
        "Head",
        *(f"Left {part}" for part in ("arm", "elbow", "wrist", "leg", "knee", "ankle")),
    ],
    "cesium_man.glb": [
        *("Skeleton_torso_joint_1", "Skeleton_neck_joint_2"),
        *(f"Skeleton_arm_joint_L__{number}_" for number in (4, 3, 2)),
        *(f"leg_joint_L_{number}" for number in (1, 2, 3)),
    ],
}
# Each convention's names for the parts above, with {} for the side, and its words for the sides.
CONVENTIONS = {
    "mixamo": ("{}Arm {}ForeArm {}Hand {}UpLeg {}Leg {}Foot", "Left", "Right"),
    "rigify": (
        "DEF-upper_arm.{} DEF-forearm.{} DEF-hand.{} DEF-thigh.{} DEF-shin.{} DEF-foot.{}",
        "L",
        "R",
    ),
    "daz": ("{}ShldrBend {}ForearmBend {}Hand {}ThighBend {}Shin {}Foot", "l", "r"),
    "smpl": ("{}_shoulder {}_elbow {}_wrist {}_hip {}_knee {}_ankle", "left", "right"),
    "biped": (
        "Bip1_{}_UpperArm Bip1_{}_Forearm Bip1_{}_Hand Bip1_{}_Thigh Bip1_{}_Calf Bip1_{}_Foot",
        "L",
        "R",
    ),
    "glued": ("{}arm {}forearm {}hand {}upleg {}leg {}foot", "Left", "right"),
    "shouting": (
        "{}_UPPERARM {}_LOWERARM {}_HAND {}_UPPERLEG {}_LOWERLEG {}_FOOT",
        "LEFT",
        "RIGHT",
    ),
}
THEMSELVES = {role: role for role in REQUIRED}


def required(found):
    return {role: found[role] for role in REQUIRED}


@pytest.mark.parametrize("name", EXPECTED)
def test_roles_of_the_real_rigs(name):
    rig, expected = character(name).rig, EXPECTED[name]
    roles = ["hips", "head", *(f"left{part}" for part in PARTS)]
    found = [rig.skeleton.names[rig.roles[role]] for role in roles]
    assert found == (expected.split() if isinstance(expected, str) else expected)


def test_unnamed_joints_get_the_roles_of_their_named_twin():
    named, unnamed = (character(f"cesium_man{end}").rig for end in (".glb", "_unnamed_joints.gltf"))
    assert named.roles.keys() == unnamed.roles.keys()
    for role, joint in named.roles.items():
        twin = unnamed.skeleton.positions[unnamed.roles[role]]
        assert np.allclose(named.skeleton.positions[joint], twin, atol=0.002), role


def test_every_rig_stands_on_the_floor_facing_forward(any_rig):
    at = {role: any_rig.skeleton.positions[joint] for role, joint in any_rig.roles.items()}
    assert at["leftToes"][0] > at["leftFoot"][0]
    assert at["leftHand"][1] > 0 > at["rightHand"][1]
    assert 0 <= at["leftToes"][2] < 0.08 * any_rig.leg_length


def test_a_biped_has_its_skinned_pelvis_for_hips_and_a_finger_has_one_role():
    rig = load_character(str(data_file("fbx/pab_character.fbx"))).rig
    names = [rig.skeleton.names[rig.roles[role]] for role in ("hips", "leftLittleProximal")]
    assert names == ["Pelvis", "LeftHandRingPinky1"]


def test_a_humanoid_that_lacks_an_arm_loads_and_is_told_so(tmp_path):
    variant = Variant()
    for name in [name for name in variant.nodes if name.startswith("left")]:
        if "Leg" not in name and "Foot" not in name and "Toes" not in name:
            variant.nodes[name] |= {"name": "stump", "translation": [0.001, 0, 0]}
    rig = variant.load(tmp_path).rig
    assert rig.nearly_humanoid
    with pytest.raises(PuppetError, match=r"walking needs a humanoid, .* missing roles .*leftHand"):
        rig.require_humanoid("walking")


@pytest.mark.parametrize(
    "prefix", ["", "mixamorig:", "mixamorig1:", "mixamorig_", "mixamorig", "Any Name|"]
)
def test_prefixes_change_nothing(tmp_path, mannequin, prefix):
    variant = Variant().renamed(lambda name: prefix + name[0].upper() + name[1:])
    assert variant.roles_found(tmp_path) == {role: role for role in mannequin.roles}


@pytest.mark.parametrize("convention", CONVENTIONS)
def test_naming_conventions_are_read_without_help_from_the_shape(tmp_path, convention):
    patterns, *sides = CONVENTIONS[convention]
    names = {
        side + part: pattern.format(word)
        for side, word in zip(("left", "right"), sides, strict=True)
        for part, pattern in zip(PARTS, patterns.split(), strict=True)
    }
    variant = Variant().renamed(lambda name: names.get(name, "Head" if name == "head" else ""))
    variant.nodes["leftLowerArm"]["translation"][0] *= 2  # arms unlike, so no pair by shape
    assert required(variant.roles_found(tmp_path)) == THEMSELVES


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("degrees", [(0, 0, 0), (0, -88, 0), (0, 180, 0), (90, 0, 0), (-90, 0, 30)])
@pytest.mark.parametrize("arms", [0, -45, -85, 60])
def test_roles_whatever_the_facing_scale_and_rest_pose(tmp_path, named, degrees, arms):
    variant = Variant().under(degrees, (100, 100, 100), (3, 4, 5))
    variant.posed(leftUpperArm=(0, 0, arms), rightUpperArm=(0, 0, -arms))
    variant.rebound().renamed(lambda name: name if named else "")
    assert required(variant.roles_found(tmp_path)) == THEMSELVES


def test_a_long_tail_is_not_a_leg(tmp_path):
    variant = Variant().renamed(lambda name: "")
    parent = variant.nodes["hips"]
    for _ in range(5):
        joint = variant.gltf.add("nodes", {"translation": [0, -0.19, -0.05]})
        parent.setdefault("children", []).append(joint)
        parent = variant.gltf.tree["nodes"][joint]
    variant.gltf.tree["skins"].append({"joints": [joint]})
    assert required(variant.roles_found(tmp_path)) == THEMSELVES


def test_a_mirrored_rig_has_its_left_on_its_left(tmp_path):
    assert Variant().under(scale=(-1, 1, 1)).roles_found(tmp_path)["leftHand"] == "rightHand"


def test_a_character_of_bare_nodes_has_roles(tmp_path):
    variant = Variant()
    del (
        variant.gltf.tree["skins"],
        variant.nodes["Mannequin"]["skin"],
        variant.nodes["Mannequin"]["mesh"],
    )
    assert required(variant.roles_found(tmp_path)) == THEMSELVES


def test_vrm_1_roles_outrank_names(tmp_path):
    variant = Variant()
    bones = {"head": {"node": variant.numbers["neck"]}}
    variant.gltf.tree["extensions"] = {"VRMC_vrm": {"humanoid": {"humanBones": bones}}}
    assert variant.roles_found(tmp_path)["head"] == "neck"


def test_vrm_0_thumbs_are_shifted_to_the_new_names():
    rig = character("cryptovoxels.vrm").rig
    bones = [rig.roles[f"leftThumb{bone}"] for bone in ("Metacarpal", "Proximal", "Distal")]
    assert [rig.skeleton.names[joint] for joint in bones] == ["Thumb0_L", "Thumb1_L", "Thumb2_L"]


def test_repeated_names_are_made_unique(tmp_path):
    names = Variant().renamed(lambda name: "Bone").load(tmp_path).rig.skeleton.names
    assert len(set(names)) == len(names)


@pytest.mark.parametrize(
    "text", ["head: neck\n", "\ufeff# mine\r\n\r\nversion: 1\r\nHead : NECK\r\n"]
)
def test_a_role_map_overrides(tmp_path, text):
    (tmp_path / "roles.yaml").write_text(text)
    rig = Variant().load(tmp_path, str(tmp_path / "roles.yaml")).rig
    assert rig.skeleton.names[rig.roles["head"]] == "neck"
    assert "neck" not in rig.roles


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("head: Skull", "roles.yaml: head: no joint is called 'Skull'; there are hips, spine"),
        ("noggin: head", "'noggin' is not a role; there are hips"),
        ("head: neck\nhead: head", "line 2: 'head' is given twice"),
        ("head:neck", "must hold lines of `role: joint name`"),
        ("head: [neck", "line 1: not valid YAML"),
        ("version: 2", "upgrade Hand Puppet"),
        ("leftHand: rightHand", "not a humanoid"),
        ("leftHand: leftFoot\nleftLowerArm: leftLowerArm", "not a humanoid"),
    ],
)
def test_a_wrong_role_map_says_why(tmp_path, text, message):
    (tmp_path / "roles.yaml").write_text(text)
    with pytest.raises(PuppetError, match=message):
        Variant().load(tmp_path, str(tmp_path / "roles.yaml"))


@pytest.mark.parametrize(
    "name", ["kenney_zombie.glb", "quaternius_male.glb", "cryptovoxels.vrm", "mixamo.glb"]
)
def test_the_real_rigs_keep_their_roles_with_their_names_stripped(tmp_path, name):
    gltf, named = character(name).gltf.copy(), character(name).rig
    gltf.tree.pop("extensions", None)
    for node in gltf.tree["nodes"]:
        node.pop("name", None)
    (tmp_path / "bare.glb").write_bytes(gltf.to_glb())
    assert required(load_character(str(tmp_path / "bare.glb")).rig.roles) == required(named.roles)


def test_wings_are_not_arms(tmp_path):
    variant = Variant().renamed(lambda name: "")
    for side in (1, -1):
        parent = variant.nodes["chest"]
        for _ in range(4):
            joint = variant.gltf.add("nodes", {"translation": [0.4 * side, 0.05, -0.1]})
            parent.setdefault("children", []).append(joint)
            parent = variant.gltf.tree["nodes"][joint]
        variant.gltf.tree["skins"].append({"joints": [joint]})
    assert required(variant.roles_found(tmp_path)) == THEMSELVES


def test_a_foot_below_an_ankle_is_the_toes(tmp_path):
    variant = Variant().renamed(
        lambda name: name.replace("Foot", "_ankle").replace("Toes", "_foot")
    )
    found = variant.roles_found(tmp_path)
    assert (found["leftFoot"], found["leftToes"]) == ("leftFoot", "leftToes")
