"""The topic table: each topic's name, ROS type, delivery and Python value."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from typing import Generic, TypeVar

import msgspec

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.hands.calibration import Progress
from hand_puppet_nodes.hands.frame import HandFrame
from hand_puppet_nodes.ik.goals import Goals
from hand_puppet_nodes.marionette.mapper import Controls, View
from hand_puppet_nodes.marionette.support import Support
from hand_puppet_nodes.messages import diagnostics, hands, poses, rig
from hand_puppet_nodes.messages.diagnostics import Diagnostics
from hand_puppet_nodes.messages.fields import Build, Message
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.skeleton import Pose

T = TypeVar("T")

_CLOUD, _STRING = "sensor_msgs/msg/PointCloud2", "std_msgs/msg/String"


class Delivery(Enum):
    STREAM = auto()  # a cloud per frame: subscribed best-effort, handed over within a process
    EVENTS = auto()  # subscribed best-effort
    STATE = auto()  # reliable, and kept for those who join late


@dataclass(frozen=True, eq=False)
class Topic(Generic[T]):
    name: str
    ros_type: str
    delivery: Delivery
    encode: Callable[[T, Build], Message]
    decode: Callable[[Message], T]  # raises PuppetError for a malformed message


def _to_json(value: object, build: Build) -> Message:
    return build(_STRING, data=msgspec.json.encode(value).decode())


def _from_json(kind: type[T], message: Message) -> T:
    try:
        return msgspec.json.decode(message.data, type=kind)
    except (ValueError, RecursionError) as error:
        raise PuppetError(str(error)) from error


def _hands(name: str, layout: object) -> Topic[HandFrame]:
    return Topic(name, _CLOUD, Delivery.STREAM, partial(hands.encode, layout=layout), hands.decode)


def _goals(name: str) -> Topic[Goals]:
    return Topic(name, _CLOUD, Delivery.STREAM, poses.encode_goals, poses.decode_goals)


def _state(name: str, kind: type[T]) -> Topic[T]:
    return Topic(name, _STRING, Delivery.STATE, _to_json, partial(_from_json, kind))


RAW_HANDS = _hands("hands/raw", hands.RAW)
HANDS = _hands("hands", hands.IDENTIFIED)
RAW_GOALS = _goals("goals/raw")
GOALS = _goals("goals")
POSE = Topic[Pose]("pose", _CLOUD, Delivery.STREAM, poses.encode_pose, poses.decode_pose)
BALANCE = Topic[Support](
    "balance", _CLOUD, Delivery.STREAM, poses.encode_support, poses.decode_support
)
VIEW = Topic[View](
    "view", "geometry_msgs/msg/PoseStamped", Delivery.EVENTS, poses.encode_view, poses.decode_view
)
RIG = Topic[Rig](
    "rig",
    _STRING,
    Delivery.STATE,
    lambda value, build: _to_json(rig.describe(value), build),
    lambda message: rig.rig_of(_from_json(rig.Description, message)),
)
CONTROLS = _state("controls", Controls)
CALIBRATION = _state("calibration", Progress)
DIAGNOSTICS = Topic[Diagnostics](
    "/diagnostics",
    "diagnostic_msgs/msg/DiagnosticArray",
    Delivery.EVENTS,
    diagnostics.encode,
    diagnostics.decode,
)
