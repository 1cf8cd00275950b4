"""Subscribing to poses with their faces, which cross between processes on a separate topic."""

from collections.abc import Callable
from typing import Any

from hand_puppet_nodes.face.channels import FaceFrame
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.messages.topics import FACE_POSE, POSE, Topic
from hand_puppet_nodes.rig.skeleton import RigPose
from hand_puppet_nodes.runtime.node import PuppetNode

_NEAR = SECOND // 2


def subscribe_to_poses(
    node: PuppetNode[Any],
    receive: Callable[[RigPose], None],
    wanted: Callable[[], object] = lambda: True,
    prefix: str = "",
    topics: tuple[Topic[RigPose], Topic[FaceFrame]] = (POSE, FACE_POSE),
) -> None:
    newest: FaceFrame | None = None

    def hear_face(face: FaceFrame) -> None:
        nonlocal newest
        newest = face

    def hear_pose(pose: RigPose) -> None:
        if not pose.face and newest and newest.values and abs(pose.stamp - newest.stamp) < _NEAR:
            pose = RigPose(pose.stamp, pose.rig, pose.joints, newest.values)
        receive(pose)

    node.subscribe(topics[1].under(prefix), hear_face, wanted)
    node.subscribe(topics[0].under(prefix), hear_pose, wanted)
