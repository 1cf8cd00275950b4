"""A pose for ROS's own viewers: as markers, and as transforms."""

import re
from dataclasses import dataclass
from functools import lru_cache

from hand_puppet_nodes.geometry.quaternions import IDENTITY, Quat, inverse, multiply, quat, rotate
from hand_puppet_nodes.geometry.vectors import ZERO, sub, vec
from hand_puppet_nodes.messages.fields import Build, Message, header, placed, vector
from hand_puppet_nodes.performance.hands.frame import WORLD
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.skeleton import RigPose

_LINE_LIST, _SPHERE_LIST = 5, 7
_BONE, _JOINT = (0.87, 0.68, 0.45, 1.0), (0.94, 0.91, 0.87, 1.0)


@dataclass(frozen=True)
class PosedRig:
    namespace: str  # with no leading slash
    rig: Rig
    pose: RigPose


def encode_markers(posed: PosedRig, build: Build) -> Message:
    rig, body = posed.rig, posed.rig.skeleton.subtree(posed.rig.roles["hips"])
    points = [vector(build, "Point", place) for place in posed.pose.joints[:, :3].tolist()]
    bones = [points[end] for joint in body[1:] for end in (rig.skeleton.parents[joint], joint)]

    def marker(
        number: int, kind: int, size: float, colour: tuple[float, ...], corners: list[Message]
    ) -> Message:
        width = size * rig.leg_length
        return build(
            "visualization_msgs/msg/Marker",
            header=header(build, posed.pose.stamp, WORLD),
            ns=posed.namespace,
            id=number,
            type=kind,
            pose=placed(build, ZERO, IDENTITY),
            scale=vector(build, "Vector3", (width,) * 3 if kind == _SPHERE_LIST else (width, 0, 0)),
            color=build("std_msgs/msg/ColorRGBA", **dict(zip("rgba", colour, strict=True))),
            points=corners,
        )

    markers = [
        marker(0, _LINE_LIST, 0.015, _BONE, bones),
        marker(1, _SPHERE_LIST, 0.025, _JOINT, [points[joint] for joint in body]),
    ]
    return build("visualization_msgs/msg/MarkerArray", markers=markers)


def encode_transforms(posed: PosedRig, build: Build) -> Message:
    rows, frames = posed.pose.joints, _frames(posed.rig, posed.namespace)
    rotations: list[Quat] = []  # in the world
    transforms = []
    for row, frame, parent in zip(rows, frames, posed.rig.skeleton.parents.tolist(), strict=False):
        origin, above = (vec(rows[parent]), rotations[parent]) if parent >= 0 else (ZERO, IDENTITY)
        rotations.append(multiply(above, quat(row[3:])))
        transform = build(
            "geometry_msgs/msg/Transform",
            translation=vector(build, "Vector3", rotate(inverse(above), sub(vec(row), origin))),
            rotation=vector(build, "Quaternion", row[3:]),
        )
        transforms.append(
            build(
                "geometry_msgs/msg/TransformStamped",
                header=header(build, posed.pose.stamp, frames[parent]),
                child_frame_id=frame,
                transform=transform,
            )
        )
    return build("tf2_msgs/msg/TFMessage", transforms=transforms)


@lru_cache(maxsize=4)
def _frames(rig: Rig, namespace: str) -> list[str]:
    """Each joint's tf frame, and then the world's, which a parent of -1 indexes."""
    names: list[str] = []
    for index, name in enumerate(rig.skeleton.names):
        frame = "/".join(filter(None, [namespace, re.sub(r"\W", "_", name)]))
        names.append(f"{frame}_{index}" if frame in (*names, WORLD) else frame)
    return [*names, WORLD]
