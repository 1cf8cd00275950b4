"""Posing a rig's fingers, however many it has, from a hand's shape, with pinches closed."""

from typing import Any

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats, kernel, portable
from hand_puppet_nodes.geometry.linear import solve_3x3
from hand_puppet_nodes.geometry.quaternions import (
    IDENTITY,
    inverse,
    multiply,
    put_quat,
    quat,
    rotate,
)
from hand_puppet_nodes.geometry.vectors import (
    FORWARD,
    LEFT,
    UP,
    ZERO,
    Vec,
    clamp,
    cross,
    dot,
    length,
    moved,
    put,
    scale,
    sub,
    vec,
)
from hand_puppet_nodes.ik.finger_angles import BEND, HIGHEST, LEAN, LOWEST, bent, seat
from hand_puppet_nodes.ik.finger_rig import FingerRig, measure_fingers
from hand_puppet_nodes.rig.roles import Roles
from hand_puppet_nodes.rig.skeleton import Skeleton

# A shape has a row for each finger: three bones' angles, then how far it pinches, from 0 to 1.
PINCH, SHAPE = 6, (5, 7)

# For a finger of one, two or three bones: how much of each human joint its own joints take,
# so that a bone points along the chord of those that it replaces.
_WEIGHTS = np.array(
    [
        [(1.0, 0.5, 0.2), (0, 0, 0), (0, 0, 0)],
        [(1, 0, 0), (0, 1, 0.42), (0, 0, 0)],
        [(1, 0, 0), (0, 1, 0), (0, 0, 1)],
    ]
)
_OWN_SAY = 2.0  # the weight of a finger's own angles, against 1 for each that it stands in for
_PADS = 0.06  # finger lengths between the ends of two bones whose pads touch
_ROUNDS, _DAMPING = 24, 0.2  # the damping is in finger lengths
_FINGER_LEAN = 0.3  # how readily a finger leans towards the thumb, against bending


class FingerIk:
    """The finger solver for one hand of a rig. It keeps no state between shapes."""

    def __init__(self, skeleton: Skeleton, roles: Roles, side: str) -> None:
        measured = measure_fingers(skeleton, roles, side)
        self._fields = tuple(measured)
        self.joints = measured.joints[measured.joints >= 0]

    def rotations(self, shape: Floats) -> Floats:
        """(joints, 4): each joint's local rotation from rest, in the world's axes at rest."""
        rotations = np.empty((len(self.joints), 4))
        _solve(self._fields, shape, rotations)
        return rotations


@kernel
def _solve(fields: Any, shape: Floats, rotations: Floats) -> None:
    hand = FingerRig(*fields)
    angles, pinches = np.zeros((5, 3, 2)), np.zeros(5)
    for finger in range(5):
        pinches[finger] = _share_out(hand, shape, finger, angles)
    if hand.counts[0]:
        _close(hand, pinches, angles)
    palm, flip, row = quat(hand.palm), hand.handedness, 0
    for finger in range(5):
        now, rest, above = seat(finger), seat(finger), IDENTITY
        for bone in range(hand.counts[finger]):
            now = bent(now, angles[finger, bone, BEND], angles[finger, bone, LEAN])
            rest = bent(rest, hand.rest[finger, bone, BEND], hand.rest[finger, bone, LEAN])
            rotation = multiply(now, inverse(rest))
            x, y, z, w = multiply(inverse(above), rotation)
            x, y, z = rotate(palm, (flip * x, y, flip * z))
            put_quat(rotations[row], (x, y, z, w))
            above, row = rotation, row + 1


@portable
def _share_out(hand: FingerRig, shape: Floats, finger: int, angles: Floats) -> float:
    """Averages a finger's angles over the fingers that it stands in for. Returns its pinch."""
    count, says, pinch = hand.counts[finger], 0.0, 0.0
    for source in range(5):
        if hand.stand_ins[source] == finger:
            say = _OWN_SAY if source == finger else 1.0
            says, pinch = says + say, max(pinch, shape[source, PINCH])
            for bone in range(count):
                for column in range(PINCH):
                    weight = _WEIGHTS[count - 1, bone, column // 2]
                    angles[finger, bone, column % 2] += say * weight * shape[source, column]
    for bone in range(count):
        for axis in range(2):
            _set(angles, finger, bone, axis, angles[finger, bone, axis] / says)
    if says > _OWN_SAY:  # a mitten has nothing to spread
        angles[finger, 0, LEAN] = hand.rest[finger, 0, LEAN]
    return pinch


@portable
def _close(hand: FingerRig, pinches: Floats, angles: Floats) -> None:
    """Closes pinches by the least change of angles, by damped least squares within limits."""
    wanted, pulls = np.zeros((5, 3)), np.zeros((2, 3, 2, 3))
    thumb = _tip(hand, angles, 0, pulls[0])
    for finger in range(1, 5):
        gap = sub(_tip(hand, angles, finger, pulls[1]), thumb)
        spare = max(1.0 - _PADS * _finger_length(hand, finger) / (length(gap) + 1e-12), 0.0)
        put(wanted[finger], scale(gap, 1.0 - pinches[finger] * spare))
    for _ in range(_ROUNDS):
        for finger in range(1, 5):
            if pinches[finger] > 0.0:
                gap = sub(_tip(hand, angles, finger, pulls[1]), _tip(hand, angles, 0, pulls[0]))
                # Eased in, since even a gap that is to stay as it is would hold the thumb back.
                error = scale(sub(vec(wanted[finger]), gap), pinches[finger] ** 2)
                _step(hand, finger, error, pulls, angles)


@portable
def _step(hand: FingerRig, finger: int, error: Vec, pulls: Floats, angles: Floats) -> None:
    damping = (_DAMPING * _finger_length(hand, finger)) ** 2
    a, b, c = scale(FORWARD, damping), scale(LEFT, damping), scale(UP, damping)
    for end in range(2):
        for bone in range(hand.counts[end * finger]):
            for axis in range(2):
                pull = vec(pulls[end, bone, axis])
                a, b, c = moved(a, pull, pull[0]), moved(b, pull, pull[1]), moved(c, pull, pull[2])
    force = solve_3x3(a, b, c, error)
    for end in range(2):
        own = end * finger
        for bone in range(hand.counts[own]):
            for axis in range(2):
                change = (2 * end - 1) * dot(vec(pulls[end, bone, axis]), force)
                _set(angles, own, bone, axis, angles[own, bone, axis] + clamp(change, -0.2, 0.2))


@portable
def _tip(hand: FingerRig, angles: Floats, finger: int, pulls: Floats) -> Vec:
    """A fingertip's position. Fills `pulls`, (3, 2, 3), with its Jacobian for each angle."""
    frame, span = seat(finger), ZERO
    for bone in range(hand.counts[finger]):
        frame = bent(frame, angles[finger, bone, BEND], angles[finger, bone, LEAN])
        span = moved(span, rotate(frame, FORWARD), hand.lengths[finger, bone])
    frame, lever = seat(finger), span
    for bone in range(hand.counts[finger]):
        put(pulls[bone, BEND], cross(rotate(frame, LEFT), lever))
        frame = bent(frame, angles[finger, bone, BEND], angles[finger, bone, LEAN])
        freedom = 1.0 if finger == 0 else _FINGER_LEAN * (bone == 0)
        put(pulls[bone, LEAN], scale(cross(rotate(frame, UP), lever), freedom))
        lever = moved(lever, rotate(frame, FORWARD), -hand.lengths[finger, bone])
    return moved(vec(hand.knuckles[finger]), span, 1.0)


@portable
def _finger_length(hand: FingerRig, finger: int) -> float:
    return float(hand.lengths[finger, 0] + hand.lengths[finger, 1] + hand.lengths[finger, 2])


@portable
def _set(angles: Floats, finger: int, bone: int, axis: int, angle: float) -> None:
    low, high = LOWEST[finger, bone, axis], HIGHEST[finger, bone, axis]
    angles[finger, bone, axis] = clamp(angle, low, high)
