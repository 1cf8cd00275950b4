"""A hand or a pointer that holds a part of the character."""

from dataclasses import dataclass
from enum import IntEnum

from hand_puppet_nodes.geometry.quaternions import Quat
from hand_puppet_nodes.geometry.vectors import Vec

ROTATE, CANCEL = "rotate", "cancel"


class Event(IntEnum):
    """The values are those of ROS's InteractiveMarkerFeedback."""

    MOVE = 1
    DOWN = 4
    UP = 5


@dataclass(frozen=True)
class Grab:
    """One event of a drag: a client takes, moves or releases a part."""

    stamp: int
    client: str
    event: Event
    part: str  # a role or a joint's name
    position: Vec  # where that joint is wanted
    rotation: Quat  # only its change since DOWN counts
    point: Vec | None = None  # where the spot that is held is wanted, which at DOWN is where it is
    control: str = ""  # ROTATE turns the joint alone; CANCEL, with UP, puts everything back
