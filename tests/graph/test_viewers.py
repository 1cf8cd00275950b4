# ruff: noqa: E402
import socket
from importlib.util import find_spec

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from hand_puppet_nodes.messages.skeleton import PosedRig
from hand_puppet_nodes.messages.topics import TF
from hand_puppet_nodes.rig.skeleton import RigPose
from tests.support.bags import TYPES, build
from tests.support.data import need
from tests.support.hands import RAISED, Script
from tests.support.vmc import rebuild, sent_bones

need(find_spec("rclpy"), "rclpy")

from visualization_msgs.msg import MarkerArray

from tests.support.probe import joints, stamp


def places(message):
    """Each frame's place in the world, chained as tf does it."""
    frames = {"world": (np.zeros(3), Rotation.identity())}
    for link in message.transforms:
        (origin, rotation), t, q = (
            frames[link.header.frame_id],
            link.transform.translation,
            link.transform.rotation,
        )
        assert link.child_frame_id not in frames
        assert link.child_frame_id.startswith("puppet/")
        frames[link.child_frame_id] = (
            origin + rotation.apply([t.x, t.y, t.z]),
            rotation * Rotation.from_quat([q.x, q.y, q.z, q.w]),
        )
    return np.array([place for place, _ in frames.values()][1:])


def test_transforms_chain_to_the_pose(any_rig):
    script = Script(any_rig).enter("right").wait(1.1)
    pose = script.move("right", 0.3, 0.5, offset=(0.03, 0, -0.05), index=RAISED).poses[-1]
    message = TF.encode(PosedRig("puppet", any_rig, RigPose(5, any_rig.id, pose)), build)
    again = TYPES.deserialize_cdr(TYPES.serialize_cdr(message, TF.ros_type), TF.ros_type)
    assert abs(places(again) - pose[:, :3]).max() < 1e-5 * any_rig.leg_length


@pytest.fixture
def receiver():
    with socket.socket(type=socket.SOCK_DGRAM) as listening:
        listening.bind(("127.0.0.1", 0))
        listening.settimeout(10)
        yield listening


def test_viewers_get_the_skeleton_as_markers_on_tf_where_installed_and_over_vmc(launch, receiver):
    launch(f"vmc:=localhost:{receiver.getsockname()[1]}")
    probe = launch.probe()
    poses, rig = probe.collect("pose"), probe.latched("rig")()
    probe.until(lambda: poses)
    drawn = probe.collect("skeleton", MarkerArray)
    lines, spheres = probe.until(lambda: drawn)[0].markers
    pose = joints(probe.until(lambda: [p for p in poses if stamp(p) == stamp(lines)])[0])
    bones = {
        (*pose[joint["parent"], :3], *pose[index, :3])
        for index, joint in enumerate(rig["joints"])
        if joint["parent"] >= 0
    }
    corners = np.array([(point.x, point.y, point.z) for point in lines.points], np.float32)
    assert {*map(tuple, corners.reshape(-1, 6))} == bones
    assert (lines.type, spheres.type) == (lines.LINE_LIST, lines.SPHERE_LIST)
    assert (lines.header.frame_id, len(spheres.points)) == ("world", len(pose))
    if find_spec("tf2_msgs"):
        from tf2_msgs.msg import TFMessage

        tree = probe.until(probe.collect("/tf", TFMessage).copy)[0]
        pose = probe.until(lambda: [p for p in poses if stamp(p) == stamp(tree.transforms[0])])[0]
        assert abs(places(tree) - joints(pose)[:, :3]).max() < 1e-5
    else:
        assert probe.node.count_publishers("/tf") == 0

    roles = [joint["role"] for joint in rig["joints"]]

    def streamed_as_published():
        right, up, forward = rebuild(sent_bones([receiver.recv(65536)]))["LeftIndexDistal"]
        tips = np.array([joints(p)[roles.index("leftIndexDistal"), :3] for p in poses])
        return abs(tips - (forward, -right, up)).max(axis=1).min() < 1e-5

    probe.until(streamed_as_published)
