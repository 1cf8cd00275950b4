"""A backdrop as a message."""

import numpy as np

from hand_puppet_nodes.messages.fields import POSE_FIELDS, Build, Message, Points, cloud
from hand_puppet_nodes.messages.poses import decode_pose
from hand_puppet_nodes.motion.base_pose import WIDTH, BasePose
from hand_puppet_nodes.performance.hands.frame import WORLD

_ROW = np.dtype([*((name, "<f4") for name in (*POSE_FIELDS, "live")), ("rig", "<u4")])


def encode(backdrop: BasePose, build: Build) -> Message:
    words = np.empty((len(backdrop.table), WIDTH + 1), "<u4")
    words[:, :WIDTH], words[:, WIDTH] = backdrop.table.view("<u4"), backdrop.rig
    return cloud(build, backdrop.stamp, WORLD, words.view(_ROW).ravel())


def decode(message: Message) -> BasePose:
    pose, live = decode_pose(message), Points(message, ["live"]).columns(["live"])
    shares = np.nan_to_num(live).clip(0, 1).astype(np.float32)
    return BasePose(pose.stamp, pose.rig, np.hstack([pose.joints, shares]))
