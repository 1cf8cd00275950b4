"""Nodes of a character's file that follow a joint of its rig, such as twist bones."""

import msgspec


class Follower(msgspec.Struct, frozen=True, omit_defaults=True):
    """A node that moves rigidly with `joint`, and may roll about the bone to `end` or aim along it.

    web/src/scene/binding.ts and formats/rig_motion.py both implement this.
    """

    node: int
    joint: int
    end: int = -1
    own: float = 0.0  # the fraction of `joint`'s roll that is added
    onward: float = 0.0  # the fraction of `end`'s roll that is added
    pivot: int = -1  # for a one-bone limb that aims at `end`: the joint that it stays attached to
