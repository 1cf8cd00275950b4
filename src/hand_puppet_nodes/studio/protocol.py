"""What the page and the server say to each other.

The page asks for the `next` update each time it draws, and gets only the channels that changed,
each at its newest. A slow or hidden tab therefore costs nothing and queues nothing. A call's reply
is sent at once, to the tab that made it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import msgspec

from hand_puppet_nodes.deform.state import Verb
from hand_puppet_nodes.geometry.quaternions import from_euler
from hand_puppet_nodes.ik.goals import BONES, SIDE, Goals
from hand_puppet_nodes.performance.hands.frame import Hand, HandFrame, Side
from hand_puppet_nodes.performance.hands.model import synthetic_hand
from hand_puppet_nodes.performance.marionette.support import Support
from hand_puppet_nodes.rig.skeleton import Pose
from hand_puppet_nodes.studio.deform_routes import MeshCommand
from hand_puppet_nodes.studio.headset_protocol import Headset
from hand_puppet_nodes.studio.posing_protocol import Hold
from hand_puppet_nodes.studio.scheme_protocol import UseScheme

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


class Call(msgspec.Struct, tag="call"):
    """Of a node's command, or of its `set_parameters_atomically`."""

    id: int
    service: str
    arguments: dict[str, Any] = {}


class Reply(msgspec.Struct):
    id: int
    ok: bool
    message: str  # the answer, or why not


@dataclass(frozen=True)
class Asked:
    """A call on its way to the graph. Any thread may answer it."""

    service: str
    arguments: dict[str, Any]
    answer: Callable[[bool, str], None]


class Gamepad(msgspec.Struct, tag="gamepad"):
    axes: Annotated[list[_Unit], msgspec.Meta(max_length=16)]
    buttons: Annotated[list[Annotated[int, msgspec.Meta(ge=0, le=1)]], msgspec.Meta(max_length=64)]


class UseMannequin(msgspec.Struct, tag="mannequin"):
    pass


class UseFiles(msgspec.Struct):
    """A call that the server makes for an upload, since the page cannot name a path."""

    service: str
    arguments: dict[str, str]


def use_character(character: str, roles: str) -> UseFiles:
    return UseFiles("ik_solver/set_parameters_atomically", {"character": character, "roles": roles})


@dataclass(frozen=True)
class Compared:
    """A clip's pose with its original, as one value so that the page shows them in step."""

    pose: Pose
    original: Pose


_Passed = Camera | VirtualHands | Gamepad | Headset | Hold | UseScheme | MeshCommand
Upload = UseFiles | Verb
PageMessage = Next | Call | UseMannequin | _Passed
Command = Asked | Upload | _Passed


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
