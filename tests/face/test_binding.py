"""Finding a character's face, and working it by any vocabulary."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.face import gaze
from hand_puppet_nodes.face.bones import FaceBones
from hand_puppet_nodes.face.channels import ARKIT, EMOTIONS, VISEMES, mirrored
from hand_puppet_nodes.face.naming import channel_of
from hand_puppet_nodes.formats.character import load_character
from hand_puppet_nodes.formats.gltf import Gltf
from hand_puppet_nodes.formats.gltf_face import read_face
from hand_puppet_nodes.formats.gltf_mannequin import mannequin_body
from hand_puppet_nodes.posing.body import Body, at_rest
from hand_puppet_nodes.posing.local_poses import local_poses_of
from hand_puppet_nodes.rig.skin import NO_SKIN
from tests.support.data import character, data_file


def model(*meshes, **extensions):
    """A node for each list of targets' names."""
    return Gltf(
        {
            "nodes": [{"mesh": number} for number in range(len(meshes))],
            "meshes": [
                {"primitives": [{"targets": [{}] * len(names)}], "extras": {"targetNames": names}}
                for names in meshes
            ],
            "extensions": extensions,
        }
    )


def moved(name, **values):
    """The weights that leave 0, by their targets' names."""
    own = character(name)
    nodes, names = own.gltf.tree["nodes"], own.gltf.target_names
    weights = own.rig.face.weights(values).items()
    return {names(nodes[node]["mesh"])[at]: round(w, 3) for (node, at), w in weights if w}


@pytest.mark.parametrize(
    ("name", "channel"),
    [
        *(
            ("EyeBlinkLeft", "eyeBlinkLeft"),
            ("eyeBlink_R", "eyeBlinkRight"),
            ("Blink_L", "blinkLeft"),
        ),
        *(
            ("blendShape1.jawOpen", "jawOpen"),
            ("mouth_smile.L", "mouthSmileLeft"),
            ("Joy", "happy"),
        ),
        *(
            ("viseme_PP", "pp"),
            ("vrc.v_ou", "ou"),
            ("viseme_E", "ee"),
            ("あ", "aa"),
            ("Hat", "Hat"),
        ),
        ("Face.M_F00_000_00_Fcl_MTH_A", "aa"),
        ("Face.M_F00_000_00_Fcl_BRW_Angry", "Fcl_BRW_Angry"),
    ],
)
def test_names_are_known_however_they_are_spelt(name, channel):
    assert channel_of(name) == channel


def test_a_vrm_with_only_presets_is_worked_by_arkit():
    assert len({*ARKIT}) == 52
    assert moved("godette.vrm", angry=1) == {
        **{"angled_eyebrows": 1, "ah": 0.25, "blink_left": 0.25, "blink_right": 0.25}
    }
    assert moved("godette.vrm", jawOpen=0.5) == {"ah": 0.65}
    assert moved("godette.vrm", jawOpen=0.5, mouthClose=0.5) == {}
    assert moved("godette.vrm", eyeBlinkLeft=0.6, eyeBlinkRight=0.4) == {"blink_left": 1}  # binary
    assert moved("godette.vrm", gazeYaw=-0.3, HideBlush=1) == {"look_right": 0.5, "HideBlush": 1}


def test_a_channel_moves_every_mesh_that_has_its_target():
    face = character("readyplayerme.glb").rig.face
    assert {*ARKIT, *VISEMES, *EMOTIONS} <= face.links.keys()
    assert face.weights({"pp": 1.0}) == {(node, 1): 1 for node in (67, 68, 69, 70)}


def test_visemes_and_emotions_work_a_face_that_has_only_arkit():
    shapes = {name: moved("mannequin", **{name: 1}) for name in (*VISEMES, *EMOTIONS)}
    assert len({repr(shape) for shape in shapes.values()}) == len(shapes)
    assert "jawOpen" not in shapes["pp"]
    assert shapes["aa"]["jawOpen"] > shapes["oh"]["jawOpen"] > shapes["ih"]["jawOpen"]


def test_vrm_1_expressions_bind_and_override():
    binds = [{"node": 1, "index": 0, "weight": 0.5}, {"node": 7, "index": 0, "weight": 1}]
    preset = {
        "happy": {"morphTargetBinds": binds, "overrideBlink": "blend"},
        "blink": {"morphTargetBinds": [{"node": 0, "index": 1, "weight": 1}]},
    }
    custom = {
        "Wink": {"morphTargetBinds": [{"node": 0, "index": 0, "weight": 1}], "isBinary": True}
    }
    expressions = {"preset": preset, "custom": custom}
    face = read_face(model(["one", "two"], ["three"], VRMC_vrm={"expressions": expressions}), ())
    assert face.weights({"eyeBlinkLeft": 1, "eyeBlinkRight": 1}) == {(0, 1): 1}
    assert face.weights({"happy": 1, "blink": 1}) == {(1, 0): 0.5, (0, 1): 0}
    assert face.weights({"Wink": 0.6, "three": 0.2}) == {(0, 0): 1, (1, 0): 0.2}


def test_vroids_names_need_no_vrm_and_damaged_expressions_cost_nothing_else():
    names = ["Fcl_MTH_A", "Fcl_EYE_Close_L", "Fcl_ALL_Joy", "Fcl_MTH_Fun"]
    face = read_face(model(names, VRM={"blendShapeMaster": {"blendShapeGroups": [3]}}), ())
    assert face.weights({"aa": 1, "eyeBlinkLeft": 0.5}) == {(0, 0): 1, (0, 1): 0.5}
    assert face.weights({"mouthSmileLeft": 1, "mouthSmileRight": 1}) == {(0, 3): 1}


def test_any_other_target_has_a_channel_and_some_characters_have_none():
    face = load_character(str(data_file("reported/morph_keys.glb"))).rig.face
    assert face.weights({"characterMedium 1": 0.3}) == {(42, 0): 0.3}
    assert not character("cryptovoxels.vrm").rig.face.links


def rotation_of(rig, role, values, head=False):
    """Its yaw, pitch and roll from rest; and whether all of the pose still hangs together."""
    body, bones = Body(rig, NO_SKIN), FaceBones(rig)
    joints = body.pose(at_rest(rig))
    bones.apply(joints, bones.rotations(values, head))
    local_pose = local_poses_of(rig, joints).astype(float)
    assert body.pose(local_pose)[:, :3] == pytest.approx(joints[:, :3], abs=1e-5)
    return Rotation.from_quat(body.placed(local_pose)[rig.roles[role], 3:]).as_euler("ZYX")


def test_bones_turn_the_head_the_eyes_and_a_jaw_that_has_no_morph():
    rig = character("readyplayerme.glb").rig
    head = {"headYaw": 0.4, "headPitch": -0.2, "headRoll": 0.1}
    assert rotation_of(rig, "head", head, True) == pytest.approx([0.4, -0.2, 0.1], abs=1e-4)
    assert rotation_of(rig, "leftEye", {"gazeYaw": 0.3, "gazePitch": 0.1}) == pytest.approx(
        [0.3, 0.1, 0], abs=1e-4
    )
    assert not rig.face.weights({"gazeYaw": 0.3})  # or they would turn twice
    roles = rig.roles | {"jaw": rig.roles["leftEye"]}
    mesh = type(rig.mesh)("", [], [], face=read_face(model(), ["jaw"]))
    jawed = replace(rig, roles=roles, mesh=mesh)
    assert rotation_of(jawed, "jaw", {"aa": 1}) == pytest.approx([0, 0.36, 0], abs=1e-4)


def test_a_mirror_swaps_sides():
    values = {"eyeBlinkLeft": 1, "gazeYaw": 0.2, "gazePitch": 0.1, "Hat": 1}
    assert mirrored(values) == {"eyeBlinkRight": 1, "gazeYaw": -0.2, "gazePitch": 0.1, "Hat": 1}


def test_blinks_are_seeded_and_come_at_a_persons_rate():
    one, again, other = (
        np.array([gaze.blink(seed, frame / 30) for frame in range(1800)]) for seed in (1, 1, 2)
    )
    assert (one == again).all()
    assert abs(one - other).max() > 0.9
    assert 14 <= (np.diff((one > 0.9).astype(int)) > 0).sum() <= 20


def test_the_mannequins_face_does_not_make_it_another_character(mannequin):
    """Projects and bags know it by its body."""
    assert len(mannequin_body().tree["meshes"]) == 1
    assert {"blink", "gazeYaw", "browInnerUp", "aa"} <= mannequin.face.links.keys()
