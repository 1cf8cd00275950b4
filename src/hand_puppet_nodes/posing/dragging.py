"""Repeating one drag on other poses, for editing several keys at once."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hand_puppet_nodes.geometry.compiled import Flags, Floats
from hand_puppet_nodes.geometry.quaternions import IDENTITY, inverse, multiply, quat, rotate
from hand_puppet_nodes.geometry.vectors import ZERO, Vec, add, sub, vec
from hand_puppet_nodes.posing import floor
from hand_puppet_nodes.posing.blending import rotation_between
from hand_puppet_nodes.posing.body import Body
from hand_puppet_nodes.posing.gesture import Gesture
from hand_puppet_nodes.posing.grab import Event, Grab
from hand_puppet_nodes.posing.key import signs_of

_UNCHANGED = 1e-5


class Pull(NamedTuple):
    """A drag of one joint, as its first and last grabs."""

    joint: int
    first: Grab
    last: Grab

    @classmethod
    def by(cls, body: Body, local_pose: Floats, joint: int, way: Vec) -> "Pull":
        place = vec(body.placed(local_pose)[joint])
        first = Grab(0, "", Event.DOWN, "", place, IDENTITY)
        return cls(joint, first, replace(first, position=add(place, way)))


def repeated(body: Body, began: Floats, pulls: list[Pull], gesture: Gesture) -> Floats:
    """The pose that `gesture` reaches when the `pulls` made on `began` are repeated on it.

    They are turned to suit the way that its body faces.
    """
    was, now = body.placed(began), body.placed(gesture.began)
    heading = rotation_between(body, began, gesture.began)
    for number, (joint, first, last) in enumerate(pulls):
        rotation = multiply(last.rotation, inverse(first.rotation))
        own = multiply(quat(now[joint, 3:]), inverse(quat(was[joint, 3:])))
        place, spot = vec(now[joint]), rotate(own, sub(first.point or ZERO, vec(was[joint])))
        point = first.point and add(place, spot)
        down = Grab(0, str(number), Event.DOWN, "", place, IDENTITY, point, last.control)
        way = rotate(heading, sub(last.position, first.position))
        if point and first.point and last.point:
            point = add(point, rotate(heading, sub(last.point, first.point)))
        gesture.press(joint, down)
        rotation = multiply(multiply(heading, rotation), inverse(heading))
        gesture.move(replace(down, position=add(place, way), rotation=rotation, point=point))
        gesture.solve()
    return gesture.local_pose


def changed_rows(body: Body, before: Floats, after: Floats) -> Flags:
    """The rows that differ, plus any limb that left its place on the floor.

    Unless such a limb is keyed, playback would keep it planted.
    """
    changed: Flags = abs(after * signs_of(after, before) - before).max(axis=1) > _UNCHANGED
    changed[np.array(floor.uprooted(body, before, after), int)] = True
    return changed
