"""A face's channels as the names and positions of a JointState."""

import math

import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.face.channels import FaceFrame
from hand_puppet_nodes.messages.fields import Build, Message, header, stamp_of
from hand_puppet_nodes.rig.face import MOST_CHANNELS

JOINT_STATE = "sensor_msgs/msg/JointState"


def encode(frame: FaceFrame, build: Build) -> Message:
    return build(
        JOINT_STATE,
        header=header(build, frame.stamp, frame.source),
        name=[*frame.values],
        position=[*map(float, frame.values.values())],
        velocity=[],
        effort=[],
    )


def decode(message: Message) -> FaceFrame:
    """Decodes a face. A channel that is NaN is left out, since the sender does not know it."""
    if len(message.name) != len(message.position):
        raise PuppetError("it needs a position for each name")
    if len(message.name) > MOST_CHANNELS:
        raise PuppetError(f"more than {MOST_CHANNELS:,} channels")
    pairs = zip(message.name, np.asarray(message.position, float).tolist(), strict=True)
    values = {name: value for name, value in pairs if math.isfinite(value)}
    return FaceFrame(stamp_of(message), message.header.frame_id, values)
