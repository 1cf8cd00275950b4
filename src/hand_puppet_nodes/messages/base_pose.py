"""Encoding a base pose as a point cloud."""

import numpy as np

from hand_puppet_nodes.messages.fields import POSE_FIELDS, Build, Message, Points, cloud
from hand_puppet_nodes.messages.poses import decode_pose
from hand_puppet_nodes.motion.base_pose import WIDTH, BasePose
from hand_puppet_nodes.performance.hands.frame import WORLD

_ROW = np.dtype([*((name, "<f4") for name in (*POSE_FIELDS, "live")), ("rig", "<u4")])


def encode(base_pose: BasePose, build: Build) -> Message:
    words = np.empty((len(base_pose.table), WIDTH + 1), "<u4")
    words[:, :WIDTH], words[:, WIDTH] = base_pose.table.view("<u4"), base_pose.rig
    return cloud(build, base_pose.stamp, WORLD, words.view(_ROW).ravel())


def decode(message: Message) -> BasePose:
    pose, live = decode_pose(message), Points(message, ["live"]).columns(["live"])
    weights = np.nan_to_num(live).clip(0, 1).astype(np.float32)
    return BasePose(pose.stamp, pose.rig, np.hstack([pose.joints, weights]))
