"""Grabs as the feedback of interactive markers."""

import math

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.quaternions import normalised
from hand_puppet_nodes.geometry.vectors import ZERO, Vec
from hand_puppet_nodes.messages.fields import Build, Message, header, placed, stamp_of, vector
from hand_puppet_nodes.posing.grab import Event, Grab

FEEDBACK = "visualization_msgs/msg/InteractiveMarkerFeedback"

_FARTHEST = 1e4  # metres


def encode(grab: Grab, build: Build) -> Message:
    return build(
        FEEDBACK,
        header=header(build, grab.stamp, "world"),
        client_id=grab.client,
        marker_name=grab.part,
        control_name=grab.control,
        event_type=int(grab.event),
        pose=placed(build, grab.position, grab.rotation),
        menu_entry_id=0,
        mouse_point=vector(build, "Point", grab.point or ZERO),
        mouse_point_valid=grab.point is not None,
    )


def decode(message: Message) -> Grab:
    if message.event_type not in [*Event]:
        raise PuppetError("its event is not MOUSE_DOWN, POSE_UPDATE or MOUSE_UP")
    orientation = message.pose.orientation
    if not math.hypot(orientation.x, orientation.y, orientation.z, orientation.w) < _FARTHEST:
        raise PuppetError("its orientation is not a rotation")
    return Grab(
        stamp_of(message),
        message.client_id,
        Event(message.event_type),
        message.marker_name,
        _place(message.pose.position),
        normalised((orientation.x, orientation.y, orientation.z, orientation.w)),
        _place(message.mouse_point) if message.mouse_point_valid else None,
        message.control_name,
    )


def _place(point: Message) -> Vec:
    if not math.hypot(point.x, point.y, point.z) < _FARTHEST:
        raise PuppetError(f"a position is not within {_FARTHEST:,.0f} m of the origin")
    return (point.x, point.y, point.z)
