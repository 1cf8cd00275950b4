"""What the page and the server say to each other. web/src/protocol.ts is its other half.

The page asks for the `next` update each time it draws, and gets only the channels that changed,
each at its newest. A slow or hidden tab therefore costs nothing and queues nothing.
"""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

import msgspec

from hand_puppet_nodes.deform.state import Verb
from hand_puppet_nodes.geometry.quaternions import from_euler
from hand_puppet_nodes.hands.frame import Hand, HandFrame, Side
from hand_puppet_nodes.hands.model import synthetic_hand
from hand_puppet_nodes.ik.goals import BONES, SIDE, Goals
from hand_puppet_nodes.marionette.support import Support
from hand_puppet_nodes.rig.skeleton import Pose
from hand_puppet_nodes.studio.deform_routes import MeshCommand
from hand_puppet_nodes.studio.headset_protocol import Headset
from hand_puppet_nodes.studio.layers_protocol import UseLayers
from hand_puppet_nodes.studio.limits import Id, Number
from hand_puppet_nodes.studio.posing_protocol import PosingCommand
from hand_puppet_nodes.studio.role_routes import UseRoles
from hand_puppet_nodes.studio.scheme_protocol import UseScheme
from hand_puppet_nodes.studio.shot_protocol import UseAudioFile, UseShot

_Small = Annotated[float, msgspec.Meta(ge=-4, le=4)]
_Unit = Annotated[float, msgspec.Meta(ge=-1, le=1)]


class Next(msgspec.Struct, tag="next"):
    pass


class Camera(msgspec.Struct, tag="camera"):
    position: tuple[Number, Number, Number]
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


class Call(msgspec.Struct, tag="call"):
    service: Literal[
        "hand_identifier/calibrate",
        "hand_identifier/cancel_calibration",
        "puppet_mapper/recentre",
        "keyframe_recorder/record",
        "keyframe_recorder/stop",
        "keyframe_recorder/undo",
        "keyframe_recorder/redo",
        "keyframe_recorder/layers/open",
        "keyframe_recorder/layers/clear",
        "keyframe_recorder/layers/flatten",
        "keyframe_recorder/remove_audio",
    ]


class Gamepad(msgspec.Struct, tag="gamepad"):
    axes: Annotated[list[_Unit], msgspec.Meta(max_length=16)]
    buttons: Annotated[list[Annotated[int, msgspec.Meta(ge=0, le=1)]], msgspec.Meta(max_length=64)]


class TakeArguments(msgspec.Struct, omit_defaults=True):
    """Those of the recorder's services, but for a path, which the page may not name."""

    take: Id
    name: str | None = None
    start: Number | None = None
    end: Number | None = None
    at: Number | None = None
    fps: Number | None = None
    paused: bool | None = None
    loop: bool | None = None
    in_place: bool | None = None


class UseTake(msgspec.Struct, tag="take"):
    verb: Literal["play", "rename", "trim", "delete", "export", "solve"]
    arguments: TakeArguments


class ClipArguments(msgspec.Struct, omit_defaults=True):
    """Likewise, with none that is a path."""

    take: Id | None = None
    clip: str | None = None
    units: str | None = None
    up: str | None = None
    t_pose: str | None = None
    root: str | None = None
    contacts: str | None = None
    tolerance: Number | None = None
    method: str | None = None
    curves: str | None = None
    format: str | None = None
    fps: Number | None = None
    at: Number | None = None
    paused: bool | None = None
    kind: str | None = None
    name: str | None = None
    only: bool | None = None


class UseClip(msgspec.Struct, tag="clip"):
    verb: Literal["open_clip", "adjust_clip", "play_clip", "export_clip"]
    arguments: ClipArguments


class Recording(msgspec.Struct, omit_defaults=True):
    count_in: Number | None = None
    automatic: bool | None = None


class SetRecording(msgspec.Struct, tag="recording"):
    settings: Recording


class SetHandedness(msgspec.Struct, tag="handedness"):
    left_handed: bool


class SetFingers(msgspec.Struct, tag="fingers"):
    fingers: bool
    move_body: bool


class SetPace(msgspec.Struct, tag="pace"):
    pace: _Unit
    turn: _Unit


class SetLife(msgspec.Struct, tag="life"):
    on: bool


class UseMannequin(msgspec.Struct, tag="mannequin"):
    pass


class UseCharacter(msgspec.Struct):
    """Made by the server from an upload; the page cannot name a path."""

    character: str
    roles: str


class UseClipFiles(msgspec.Struct):
    """Likewise."""

    verb: Literal["open_clip", "adjust_clip"]
    arguments: dict[str, str]


@dataclass(frozen=True)
class Compared:
    """A clip's pose with its original, as one value so that the page shows them in step."""

    pose: Pose
    original: Pose


_Mapping = SetHandedness | SetFingers | SetPace | SetLife | UseScheme
_Use = UseTake | UseClip | UseLayers | UseShot | UseRoles
_Devices = Camera | VirtualHands | Gamepad | Headset
_Passed = _Devices | Call | _Use | SetRecording | _Mapping | MeshCommand | PosingCommand
RecorderCall = _Use | UseClipFiles | UseAudioFile  # a service's name, and its arguments
Upload = UseCharacter | UseClipFiles | Verb
PageMessage = Next | UseMannequin | _Passed
Command = Upload | UseAudioFile | _Passed


def wire_form(value: object) -> Any:
    """The graph's values as JSON takes them. NaN becomes null."""
    match value:
        case Pose():
            return {"rig": value.rig, "joints": value.joints.ravel().tolist()}
        case Compared():
            return wire_form(value.pose) | {"original": wire_form(value.original)}
        case Support():
            return value.points.tolist()
        case Goals():
            strings = value.table[value.table[:, SIDE] > 0]
            return [[int(row[0]), *map(int, row[SIDE:BONES])] for row in strings.tolist()]
        case HandFrame():
            return [
                {
                    "side": hand.side.name.lower(),
                    "joints": hand.joints.tolist(),
                    "rotation": hand.rotation.tolist(),
                    "flexion": hand.flexion.tolist(),
                    "settled": hand.settled,
                    "withdrawing": hand.withdrawing,
                }
                for hand in value.hands
            ]
    return value
