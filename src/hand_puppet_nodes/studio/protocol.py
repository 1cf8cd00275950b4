"""What the page and the server say to each other. web/src/protocol.ts is its other half.

The page asks for the `next` update each time it draws, and gets only the channels that changed,
each at its newest. A slow or hidden tab therefore costs nothing and queues nothing.
"""

from typing import Annotated, Any, Literal

import msgspec

from hand_puppet_nodes.hands.frame import HandFrame
from hand_puppet_nodes.ik.goals import SIDE, Goals
from hand_puppet_nodes.marionette.support import Support
from hand_puppet_nodes.rig.skeleton import Pose

_Number = Annotated[float, msgspec.Meta(ge=-1e7, le=1e7)]
_Small = Annotated[float, msgspec.Meta(ge=-4, le=4)]
_Flexion = Annotated[float, msgspec.Meta(ge=-1, le=1)]


class Next(msgspec.Struct, tag="next"):
    pass


class Camera(msgspec.Struct, tag="camera"):
    position: tuple[_Number, _Number, _Number]
    forward: tuple[_Small, _Small, _Small]


class VirtualHand(msgspec.Struct):
    side: Literal["left", "right"]
    position: tuple[_Small, _Small, _Small]  # from a sensor on the desk
    angles: tuple[_Small, _Small, _Small]  # roll, pitch, yaw
    flexion: tuple[_Flexion, _Flexion, _Flexion, _Flexion, _Flexion]


class VirtualHands(msgspec.Struct, tag="hands"):
    hands: Annotated[list[VirtualHand], msgspec.Meta(max_length=2)]


class Call(msgspec.Struct, tag="call"):
    service: Literal[
        "hand_identifier/calibrate", "hand_identifier/cancel_calibration", "puppet_mapper/recentre"
    ]


class SetHandedness(msgspec.Struct, tag="handedness"):
    left_handed: bool


class UseMannequin(msgspec.Struct, tag="mannequin"):
    pass


class UseCharacter(msgspec.Struct):
    """Made by the server from an upload; the page cannot name a path."""

    character: str
    roles: str


PageMessage = Next | Camera | VirtualHands | Call | SetHandedness | UseMannequin
Command = Camera | VirtualHands | Call | SetHandedness | UseCharacter


def wire_form(value: object) -> Any:
    """The graph's values as JSON takes them. NaN becomes null."""
    match value:
        case Pose():
            return {"rig": value.rig, "joints": value.joints.ravel().tolist()}
        case Support():
            return value.points.tolist()
        case Goals():
            strings = value.table[value.table[:, SIDE] > 0]
            return [[int(row[0]), *map(int, row[SIDE:])] for row in strings.tolist()]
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
