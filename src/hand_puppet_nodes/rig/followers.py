"""A node of a character's file that is placed by a joint of its rig."""

import msgspec


class Follower(msgspec.Struct, frozen=True, omit_defaults=True):
    """It keeps its place on the joint, but for a turn about or onto the bone from there to `end`.

    web/src/scene/binding.ts and formats/rig_motion.py both place it.
    """

    node: int
    joint: int
    end: int = -1
    own: float = 0.0  # how much of the joint's own roll it adds
    onward: float = 0.0  # and of the roll of `end`
    pivot: int = -1  # if it is a whole limb, which points at `end`: which of the two it stays on
