"""The topic table: each topic's name, ROS type, delivery and Python value."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial
from typing import Any, Generic, NoReturn, TypeVar

import msgspec

from hand_puppet_nodes.deform.deformation import Edit, Kept
from hand_puppet_nodes.deform.state import DeformState
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.face.channels import FaceFrame
from hand_puppet_nodes.face.settings import FaceState
from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.ik.goals import Goals
from hand_puppet_nodes.jobs.job import Jobs
from hand_puppet_nodes.messages import (
    base_pose,
    diagnostics,
    face,
    grabs,
    ground,
    hands,
    imu,
    joy,
    markers,
    poses,
    room,
    shot_poses,
    skeleton,
)
from hand_puppet_nodes.messages.diagnostics import Diagnostics
from hand_puppet_nodes.messages.fields import Build, Message, header
from hand_puppet_nodes.motion.base_pose import BasePose
from hand_puppet_nodes.motion.cues import Cue
from hand_puppet_nodes.performance.fingers.markers import MarkerNames
from hand_puppet_nodes.performance.hands.calibration import Progress
from hand_puppet_nodes.performance.hands.frame import HandFrame, Side
from hand_puppet_nodes.performance.hands.room import Infrared, Navigation, Room, Tracked
from hand_puppet_nodes.performance.marionette.mapper import Controls, View
from hand_puppet_nodes.performance.strings.scheme import SchemeState
from hand_puppet_nodes.posing.grab import Grab
from hand_puppet_nodes.posing.pointers import Pointers
from hand_puppet_nodes.posing.state import Guides, TimelineState
from hand_puppet_nodes.rig.description import Description, describe, rig_of
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.skeleton import RigPose
from hand_puppet_nodes.shot.state import Audio, ClipState, Overview, ShotState, Transport

T = TypeVar("T")

_CLOUD, _STRING = "sensor_msgs/msg/PointCloud2", "std_msgs/msg/String"


class Delivery(Enum):
    STREAM = auto()  # bulk data, per frame: subscribed best-effort, handed over within a process
    EVENTS = auto()  # subscribed best-effort
    COMMANDS = auto()  # reliable at both ends
    STATE = auto()  # reliable, and kept for those who join late
    LOG = auto()  # as STATE, but every message is kept, not only the newest


@dataclass(frozen=True, eq=False)
class Topic(Generic[T]):
    name: str
    ros_type: str
    delivery: Delivery
    encode: Callable[[T, Build], Message]
    decode: Callable[[Message], T]  # raises PuppetError for a malformed message
    newest_wins: bool = False  # a flood skips to the newest message; needs a header
    kind: type[T] | None = None  # the value's type, for a JSON topic

    def under(self, prefix: str) -> "Topic[T]":
        """The same topic in another puppet's namespace. `prefix` ends with a slash."""
        return replace(self, name=prefix + self.name)


# JSON has one kind of number, so a publisher may write version 1 as 1.0.
_DECIMAL_VERSION = re.compile(r'("version"\s*:\s*\d+)\.0+(?=\s*[,}])')


def _to_json(value: object, build: Build) -> Message:
    return build(_STRING, data=msgspec.json.encode(value).decode())


def _from_json(kind: type[T], message: Message) -> T:
    try:
        return msgspec.json.decode(_DECIMAL_VERSION.sub(r"\1", message.data), type=kind)
    except (ValueError, RecursionError) as error:
        raise PuppetError(str(error)) from error


def _frames(
    name: str, encode: Callable[[T, Build], Message], decode: Callable[[Message], T]
) -> Topic[T]:
    return Topic(name, _CLOUD, Delivery.STREAM, encode, decode, newest_wins=True)


def _hands(name: str, layout: object) -> Topic[HandFrame]:
    return _frames(name, partial(hands.encode, layout=layout), hands.decode)


def _goals(name: str) -> Topic[Goals]:
    return _frames(name, poses.encode_goals, poses.decode_goals)


def _pose(name: str) -> Topic[RigPose]:
    return _frames(name, poses.encode_pose, poses.decode_pose)


def _face(name: str) -> Topic[FaceFrame]:
    return Topic(name, face.JOINT_STATE, Delivery.STREAM, face.encode, face.decode)


def _tracked(name: str) -> Topic[Tracked]:
    codec = room.encode_tracked, room.decode_tracked
    return Topic(name, room.POSE, Delivery.EVENTS, *codec, newest_wins=True)


def _joy(name: str, delivery: Delivery = Delivery.EVENTS) -> Topic[joy.Joy]:
    return Topic(name, "sensor_msgs/msg/Joy", delivery, joy.encode, joy.decode)


def _state(name: str, kind: type[T], delivery: Delivery = Delivery.STATE) -> Topic[T]:
    return Topic(name, _STRING, delivery, _to_json, partial(_from_json, kind), kind=kind)


def _for_viewers(
    name: str, ros_type: str, encode: Callable[[skeleton.PosedRig, Build], Message]
) -> Topic[skeleton.PosedRig]:
    def refuse(message: Message) -> NoReturn:
        raise PuppetError(f"{name} is only for other programs to read")

    return Topic(name, ros_type, Delivery.EVENTS, encode, refuse)


RAW_HANDS = _hands("hands/raw", hands.RAW)
HANDS = _hands("hands", hands.IDENTIFIED)
MARKERS = _frames("markers", markers.encode, markers.decode)
MARKER_NAMES = _state("markers/names", MarkerNames)
RAW_GOALS = _goals("goals/raw")
GOALS = _goals("goals")
POSE = _pose("pose")
TIMELINE_POSE = _pose("timeline/pose")
ORIGINAL_POSE = _pose("timeline/original")
LIVE_POSE = _pose("layers/live")
BASE_POSE = Topic[BasePose](
    "layers/backdrop", _CLOUD, Delivery.STREAM, base_pose.encode, base_pose.decode
)
FACE = _face("face")  # from trackers; each frame_id is a source of its own
FACE_GOALS, BASE_FACE, FACE_POSE = _face("face/goals"), _face("face/base"), _face("face/pose")
FACE_STATE = _state("face/state", FaceState)
GROUND = Topic("ground", _CLOUD, Delivery.STATE, ground.encode, ground.decode)
BALANCE = _frames("balance", poses.encode_support, poses.decode_support)
VIEW = Topic[View]("view", room.POSE, Delivery.EVENTS, room.encode_tracked, poses.decode_view)
RIG = Topic[Rig](
    "rig",
    _STRING,
    Delivery.STATE,
    lambda value, build: _to_json(describe(value), build),
    lambda message: rig_of(_from_json(Description, message)),
)
CONTROLS = _state("controls", Controls)
SCHEME = _state("scheme", SchemeState)
CALIBRATION = _state("calibration", Progress)
JOY = _joy("joy")
HEAD = _tracked("head")
LEFT_POSE, RIGHT_POSE = _tracked("controllers/left/pose"), _tracked("controllers/right/pose")
LEFT_JOY, RIGHT_JOY = _joy("controllers/left/joy"), _joy("controllers/right/joy")
CONTROLLERS = {Side.LEFT: (LEFT_POSE, LEFT_JOY), Side.RIGHT: (RIGHT_POSE, RIGHT_JOY)}
WIIMOTE_IMU = Topic("wiimote/imu", imu.IMU, Delivery.STREAM, imu.encode, imu.decode)
WIIMOTE_JOY = _joy("wiimote/joy", Delivery.STREAM)  # so that it keeps in step with the motion
WIIMOTE_HANDLE = _tracked("handles/wiimote")
WIIMOTE_FEEDBACK = Topic(
    "wiimote/set_feedback", imu.FEEDBACK, Delivery.EVENTS, imu.encode_feedback, imu.decode_feedback
)
ROOM = _state("room", Room)
NAVIGATION = Topic[Navigation](
    "navigation", room.TWIST, Delivery.EVENTS, room.encode_navigation, room.decode_navigation
)
INFRARED = Topic[Infrared](
    "infrared", room.IMAGE, Delivery.STREAM, room.encode_infrared, room.decode_infrared
)
SETTINGS = _state("settings", Cue, Delivery.LOG)
CUES = _state("cues", Cue, Delivery.LOG)
PROJECT = _state("project", Overview)
TRANSPORT = _state("transport", Transport)
JOBS = _state("jobs", Jobs)
SHOT = _state("shot", ShotState)
SHOT_POSES = _frames("shot/poses", shot_poses.encode, shot_poses.decode)
AUDIO = _state("audio", Audio)
CLIP = _state("clip", ClipState)
TIMELINE = _state("timeline", TimelineState)
GUIDES = _state("timeline/guides", Guides)
GRABS = Topic[Grab]("grabs", grabs.FEEDBACK, Delivery.COMMANDS, grabs.encode, grabs.decode)
POINTERS = _state("pointers", Pointers, Delivery.EVENTS)
DEFORM = _state("deform", DeformState, Delivery.EVENTS)
DEFORM_GRABS = replace(GRABS, name="deform/grabs")
DEFORM_EDITS = _state("deform/edits", Edit, Delivery.COMMANDS)
DEFORMATION = _state("deform/sculpture", Kept)
SKELETON = _for_viewers("skeleton", "visualization_msgs/msg/MarkerArray", skeleton.encode_markers)
TF = _for_viewers("/tf", "tf2_msgs/msg/TFMessage", skeleton.encode_transforms)
CLOCK = Topic[int](
    "/clock",
    "rosgraph_msgs/msg/Clock",
    Delivery.EVENTS,
    lambda stamp, build: build("rosgraph_msgs/msg/Clock", clock=header(build, stamp, "").stamp),
    lambda message: int(message.clock.sec * SECOND + message.clock.nanosec),
)
DIAGNOSTICS = Topic[Diagnostics](
    "/diagnostics",
    "diagnostic_msgs/msg/DiagnosticArray",
    Delivery.EVENTS,
    diagnostics.encode,
    diagnostics.decode,
)

ALL: list[Topic[Any]] = [value for value in vars().values() if isinstance(value, Topic)]
# What a replay plays. The graph makes all else from these, and from the `cues` that SETTINGS gives.
INPUTS = (RAW_HANDS, VIEW, TIMELINE_POSE, BASE_POSE, HEAD, GROUND, FACE, BASE_FACE)
