"""What the page and the server say to each other.

The page asks for the `next` update each time it draws, and gets only the channels that changed,
each at its newest. A slow or hidden tab therefore costs nothing and queues nothing. A call's reply
is sent at once to the tab that made it, with those channels. Axes: x forward, y left, z up.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import msgspec

from hand_puppet_nodes.geometry.quaternions import Quat, from_euler
from hand_puppet_nodes.geometry.vectors import Vec
from hand_puppet_nodes.ik.goals import BONES, SIDE, Goals
from hand_puppet_nodes.messages.diagnostics import Status
from hand_puppet_nodes.performance.hands.frame import Hand, HandFrame, Side
from hand_puppet_nodes.performance.hands.model import synthetic_hand
from hand_puppet_nodes.performance.hands.room import Navigation, Room, Tracked
from hand_puppet_nodes.performance.marionette.support import Support
from hand_puppet_nodes.rig.description import Description
from hand_puppet_nodes.rig.skeleton import RigPose
from hand_puppet_nodes.shot.state import ShotPose
from hand_puppet_nodes.studio.camera_protocol import Device, SeenFace, SeenHands
from hand_puppet_nodes.studio.headset_protocol import Headset, Sensor
from hand_puppet_nodes.studio.posing_protocol import PageGrab

_Number = Annotated[float, msgspec.Meta(ge=-1e7, le=1e7)]
_Small = Annotated[float, msgspec.Meta(ge=-4, le=4)]
_Unit = Annotated[float, msgspec.Meta(ge=-1, le=1)]


class Next(msgspec.Struct, tag="next"):
    pass


class Camera(msgspec.Struct, tag="camera"):
    position: tuple[_Number, _Number, _Number]
    forward: tuple[_Small, _Small, _Small]


class VirtualHand(msgspec.Struct):
    side: Literal["left", "right"]
    position: tuple[_Small, _Small, _Small]  # from a sensor on the desk
    angles: tuple[_Small, _Small, _Small]  # roll, pitch, yaw
    flexion: tuple[_Unit, _Unit, _Unit, _Unit, _Unit]

    def as_hand(self) -> Hand:
        side = Side[self.side.upper()]
        return synthetic_hand(side, self.position, from_euler(self.angles), self.flexion)


class VirtualHands(msgspec.Struct, tag="hands"):
    hands: Annotated[list[VirtualHand], msgspec.Meta(max_length=2)]


class Mouth(msgspec.Struct, tag="mouth"):
    """The visemes that the page finds in its microphone's sound, which stays in the page."""

    visemes: Annotated[dict[str, _Unit], msgspec.Meta(max_length=16)]


class Call(msgspec.Struct, tag="call"):
    """A call of a node's command, or of its `set_parameters_atomically`."""

    id: int
    service: str
    arguments: dict[str, Any] = {}


class Reply(msgspec.Struct, omit_defaults=True):
    """The reply to a `Call`, with either a result or an error."""

    id: int
    revision: int  # how many of this studio's calls that node has answered
    result: str | None = None
    error: str | None = None


@dataclass(frozen=True)
class Asked:
    """A call on its way to the graph. Any thread may answer it."""

    service: str
    arguments: Mapping[str, object] | None
    answer: Callable[[bool, str, int], None]  # given success, the reply's text, and the revision
    is_upload: bool = False  # only the server's own calls may name a path

    @property
    def node(self) -> str:
        return self.service.partition("/")[0]


class Gamepad(msgspec.Struct, tag="gamepad"):
    axes: Annotated[list[_Unit], msgspec.Meta(max_length=16)]
    buttons: Annotated[list[Annotated[int, msgspec.Meta(ge=0, le=1)]], msgspec.Meta(max_length=64)]


@dataclass(frozen=True)
class Compared:
    """A clip's pose with its original, as one value so that the page shows them in step."""

    pose: RigPose
    original: RigPose


class ShownPose(msgspec.Struct, omit_defaults=True):
    """Seven numbers a joint: world position, then local rotation."""

    rig: int
    joints: list[float]
    original: "ShownPose | None" = None  # while a clip plays, before it was reduced
    face: dict[str, float] = {}


class ShownActor(msgspec.Struct):
    """An actor's pose, as in `ShownPose`, in the frame of the actor's placement."""

    rig: int
    joints: list[float]
    field_of_view: float
    face: dict[str, float]


class ShownActors(msgspec.Struct):
    seconds: float  # the playhead
    actors: dict[int, ShownActor]


class ShownHand(msgspec.Struct):
    """A hand for the page to draw. Whatever the sensor does not give is null."""

    side: Literal["left", "right"]
    joints: list[tuple[float | None, float | None, float | None]]
    rotation: Quat
    flexion: list[float | None]
    settled: float
    withdrawing: bool


class Puppets(msgspec.Struct):
    own: str
    all: list[str]


class Options(msgspec.Struct, rename="camel"):
    virtual_hands: bool


_Passed = Mouth | Camera | VirtualHands | Gamepad | Headset | SeenHands | SeenFace | PageGrab
PageMessage = Next | Call | _Passed
Command = Asked | _Passed

# Each channel's type, as `wire_form` sends it. Other channels are JSON topics, passed on as is.
CHANNELS: dict[str, object] = {
    "puppets": Puppets,
    "options": Options,
    "nodes": dict[str, Status],
    "devices": dict[str, Device],
    "rig": Description,
    "pose": ShownPose,
    "shot_poses": ShownActors,
    "hands": list[ShownHand],
    "strings": list[tuple[int, int, int]],  # a joint, the hand (1 left, 2 right), and its joint
    "balance": list[Vec],  # the centre of mass, then the support polygon
    "worn": bool,  # whether any tab is in VR
    "head": Tracked | None,
    "room": Room,
    "navigation": Navigation | None,
    "sensor": Sensor | None,
    "recentrings": int,
}


def wire_form(value: object) -> Any:
    """Converts one of the graph's values to a form that JSON can carry. NaN becomes null."""
    match value:
        case RigPose():
            return ShownPose(value.rig, value.joints.ravel().tolist(), face=dict(value.face))
        case ShotPose():
            actors = {
                number: ShownActor(rig, joints.ravel().tolist(), lens, dict(face))
                for number, (rig, joints, lens, face) in value.actors.items()
            }
            return ShownActors(value.seconds, actors)
        case Compared():
            return msgspec.structs.replace(
                wire_form(value.pose), original=wire_form(value.original)
            )
        case Support():
            return value.points.tolist()
        case Goals():
            strings = value.table[value.table[:, SIDE] > 0]
            return [[int(row[0]), *map(int, row[SIDE:BONES])] for row in strings.tolist()]
        case HandFrame():
            return [
                ShownHand(
                    "left" if hand.side is Side.LEFT else "right",
                    hand.joints.tolist(),
                    hand.rotation.tolist(),
                    hand.flexion.tolist(),
                    hand.settled,
                    hand.withdrawing,
                )
                for hand in value.hands
            ]
    return value
