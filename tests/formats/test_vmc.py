"""What an independent receiver makes of it, against the export as a glTF player has it."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.formats.vmc import VmcEncoder, bone_name, find_address
from hand_puppet_nodes.motion.clip import RigClip
from hand_puppet_nodes.rig.skeleton import RigPose
from tests.support.data import HUMANOIDS, character
from tests.support.hands import RAISED, Script
from tests.support.motion import Player, animated_glb
from tests.support.vmc import BONES, messages, rebuild, sent_bones


def performed(rig):
    script = Script(rig).enter("right").enter("left").wait(1.1)
    script.move("right", 0.3, 0.4, offset=(0.03, 0.02, -0.05), angles=(0.3, 0.7, 1), index=RAISED)
    script.move("left", 0.3, 0.3, offset=(0.04, 0, 0.05), index=RAISED)
    return RigPose(0, rig.id, script.poses[-1])


@pytest.mark.parametrize("name", ["mannequin", *HUMANOIDS])
def test_a_receiver_with_the_same_model_rebuilds_the_pose(name):
    model = character(name)
    pose, rig = performed(model.rig), model.rig
    later = RigPose(10**9, rig.id, pose.joints)
    expected = Player(animated_glb(model, RigClip.of([pose, later]), "pose")).matrices([0])
    avatar = Player(model.gltf.to_glb())
    avatar.tracks = {}
    flip = np.array([1, 1, -1] if name.endswith(".vrm") else [-1, 1, 1])
    bones = sent_bones(VmcEncoder(rig, normalised=False).encode(pose, 0))
    nodes = {bone_name(role): rig.mesh.nodes[joint] for role, joint in rig.roles.items()}
    for bone in nodes:
        place, (x, y, z, w) = bones[bone]
        rotation = [*(-flip * (x, y, z)), w]
        avatar.tracks[nodes[bone], "translation"] = [0.0], np.array([flip * place])
        avatar.tracks[nodes[bone], "rotation"] = [0.0], np.array([rotation])
    rebuilt = avatar.matrices([0])
    assert max(abs(rebuilt[node] - expected[node]).max() for node in nodes.values()) < 1e-4


@pytest.mark.parametrize("name", ["mannequin", *HUMANOIDS])
def test_normalised_bones_rebuild_the_pose_and_stand_in_a_t_pose_when_unturned(name):
    rig = character(name).rig
    pose = performed(rig)
    bones = sent_bones(VmcEncoder(rig, normalised=True).encode(pose, 0))
    places = rebuild(bones)
    for role, joint in rig.roles.items():
        forward, left, up = pose.joints[joint, :3]
        assert abs(places[bone_name(role)] - (-left, up, forward)).max() < 1e-4, role

    unturned = rebuild({bone: (place, (0, 0, 0, 1)) for bone, (place, _) in bones.items()})
    reaches = {"LeftHand": "LeftUpperArm", "RightHand": "RightUpperArm", "LeftFoot": "LeftUpperLeg"}
    directions = np.array([unturned[end] - unturned[top] for end, top in reaches.items()])
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    assert abs(directions - [(-1, 0, 0), (1, 0, 0), (0, -1, 0)]).max() < 0.02


@pytest.mark.parametrize("normalised", [True, False])
def test_an_avatar_with_more_bones_is_not_stretched_by_them(mannequin, normalised):
    bones = sent_bones(VmcEncoder(mannequin, normalised).encode(performed(mannequin), 0))
    ours = {name: bones[name] for name in map(bone_name, mannequin.roles)}
    avatar = dict.fromkeys(BONES, ((0, 0.1, 0), (0.6, 0, 0, 0.8)))
    assert len(avatar) == 55 > len(ours)
    assert "UpperChest" not in ours
    shown = rebuild(avatar | bones)
    assert max(abs(shown[name] - place).max() for name, place in rebuild(ours).items()) < 1e-6


def test_a_head_turned_to_its_left_turns_the_negative_way_about_unitys_up(mannequin):
    script = Script(mannequin).enter("right").wait(1.1)
    joints = script.poses[-1].copy()
    head = mannequin.roles["head"]
    above, own = (
        Rotation.from_quat(mannequin.skeleton.rotations[joint])
        for joint in (mannequin.skeleton.parents[head], head)
    )
    joints[head, 3:] = (above.inv() * Rotation.from_euler("z", 0.5) * own).as_quat()
    bundles = VmcEncoder(mannequin, normalised=True).encode(RigPose(0, mannequin.id, joints), 2.5)
    assert Rotation.from_quat(sent_bones(bundles)["Head"][1]).as_rotvec() == pytest.approx(
        [0, -0.5, 0], abs=1e-5
    )
    assert [*messages(bundles[0])][:3] == [
        ("/VMC/Ext/OK", "i", [1]),
        ("/VMC/Ext/T", "f", [2.5]),
        ("/VMC/Ext/Root/Pos", "sfffffff", ["root", 0, 0, 0, 0, 0, 0, 1]),
    ]


def test_for_a_network_the_one_bundle_is_split_within_the_protocols_1500_bytes(mannequin):
    pose = RigPose(0, mannequin.id, np.ones((len(mannequin.skeleton.names), 7), np.float32) / 2)
    (whole,), parts = (
        VmcEncoder(mannequin, True, split).encode(pose, 1) for split in (False, True)
    )
    assert max(map(len, parts)) + 28 <= 1500 < len(whole)  # with the headers of IP and UDP
    assert [message for part in parts for message in messages(part)] == [*messages(whole)]


def test_thumbs_take_the_older_names():
    roles = ["leftThumbMetacarpal", "leftThumbProximal", "rightThumbDistal", "upperChest"]
    names = ["LeftThumbProximal", "LeftThumbIntermediate", "RightThumbDistal", "UpperChest"]
    assert [*map(bone_name, roles)] == names


@pytest.mark.parametrize(
    ("target", "port"),
    [("127.0.0.1:9000", 9000), (" 9000 ", 9000), ("LocalHost", 39539), ("true", 39539)],
)
def test_a_vmc_target_may_lack_its_host_or_its_port(target, port):
    assert find_address(target) == ("127.0.0.1", port)


@pytest.mark.parametrize("target", ["127.0.0.1:port", ":0", ":70000", "udp://127.0.0.1", "[::1"])
def test_a_vmc_target_that_is_no_address_is_refused(target):
    with pytest.raises(PuppetError, match="is no address"):
        find_address(target)
