"""Tracked poses, navigation and infrared images, as messages."""

import math

import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.quaternions import normalised
from hand_puppet_nodes.geometry.vectors import Vec, clamp
from hand_puppet_nodes.messages.fields import Build, Message, header, placed, stamp_of, vector
from hand_puppet_nodes.performance.hands.frame import FARTHEST, WORLD
from hand_puppet_nodes.performance.hands.room import Infrared, Navigation, Tracked
from hand_puppet_nodes.performance.marionette.mapper import View

POSE, TWIST, IMAGE = (
    "geometry_msgs/msg/PoseStamped",
    "geometry_msgs/msg/Twist",
    "sensor_msgs/msg/Image",
)

_MOST_PIXELS = 4096  # along a side


def encode_tracked(tracked: Tracked | View, build: Build) -> Message:
    pose = placed(build, tracked.position, tracked.rotation)
    return build(POSE, header=header(build, tracked.stamp, WORLD), pose=pose)


def decode_tracked(message: Message) -> Tracked:
    p, q = message.pose.position, message.pose.orientation
    if not math.hypot(p.x, p.y, p.z) < FARTHEST:
        raise PuppetError(f"its position is not within {FARTHEST:,.0f} m of the origin")
    if not math.hypot(q.x, q.y, q.z, q.w) < FARTHEST:
        raise PuppetError("its orientation is not a rotation")
    return Tracked(stamp_of(message), (p.x, p.y, p.z), normalised((q.x, q.y, q.z, q.w)))


def encode_navigation(navigation: Navigation, build: Build) -> Message:
    return build(
        TWIST,
        linear=vector(build, "Vector3", navigation.linear),
        angular=vector(build, "Vector3", navigation.angular),
    )


def decode_navigation(message: Message) -> Navigation:
    return Navigation(_within_one(message.linear), _within_one(message.angular))


def encode_infrared(infrared: Infrared, build: Build) -> Message:
    height, width = infrared.pixels.shape
    return build(
        IMAGE,
        header=header(build, infrared.stamp, "head"),
        height=height,
        width=width,
        encoding="mono8",
        is_bigendian=0,
        step=width,
        data=infrared.pixels.tobytes(),
    )


def decode_infrared(message: Message) -> Infrared:
    height, width, step = message.height, message.width, message.step
    if message.encoding != "mono8":
        raise PuppetError("its encoding is not mono8")
    if not (0 < height <= _MOST_PIXELS and 0 < width <= _MOST_PIXELS):
        raise PuppetError(f"it is not from 1 to {_MOST_PIXELS:,} pixels a side")
    if step < width or len(message.data) != height * step:
        raise PuppetError("its sizes do not match its data")
    rows = np.frombuffer(message.data, np.uint8).reshape(height, step)
    return Infrared(stamp_of(message), rows[:, :width])


def _within_one(parts: Message) -> Vec:
    if math.isnan(parts.x + parts.y + parts.z):
        raise PuppetError("a speed is not a number")
    return (clamp(parts.x, -1.0, 1.0), clamp(parts.y, -1.0, 1.0), clamp(parts.z, -1.0, 1.0))
