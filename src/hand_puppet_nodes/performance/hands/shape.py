"""A tracked hand's shape as angles, from its joints, or else its fingertips or flexions."""

import math

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats, kernel, portable
from hand_puppet_nodes.geometry.quaternions import Quat
from hand_puppet_nodes.geometry.vectors import Vec, clamp, length, smoothstep, sub, vec
from hand_puppet_nodes.ik.finger_angles import (
    BACKMOST,
    BEND,
    HIGHEST,
    LEAN,
    LOWEST,
    angles_to,
    bent,
    seat,
)
from hand_puppet_nodes.ik.fingers import PINCH, SHAPE
from hand_puppet_nodes.performance.hands.frame import MIDDLE, THUMB, TIPS, Hand
from hand_puppet_nodes.performance.hands.model import ROOTS, local_joints
from hand_puppet_nodes.performance.hands.palm import from_palm

# Metres between two tips, on an average hand. Trackers leave up to 2 cm in a closed pinch.
_TOUCHING, _APART = 0.022, 0.055
# Metres beyond the nearest finger over which another's pinch fades.
_AS_NEAR, _FARTHER = 0.002, 0.014
_MIDDLE_FINGER = 0.087  # metres
# Each joint's bend per radian that the tip sinks, seen from the knuckle: the thumb, then a finger.
_CURLS = np.array([(0.6, 0.55, 0.6), (0.55, 0.71, 0.47)])
_DOUBTFUL = 0.7  # the sine of the angle from a tracker's slip within which a bend is doubted
_COUPLING = 0.66  # the last joint's usual bend, per radian of the one before
_FASTEST = 16.0  # radians a second, about as fast as a finger can snap
_PINCH_RATE = 8.0  # a second
_FLICKER = 0.12  # seconds
_RELAXED, _BENT = 0.0, -1.0  # flexions


def shape_of(hand: Hand) -> Floats:
    """A hand's (5, 7) shape, within human limits. The palm's rotation must be known."""
    return _shape(in_palm_frame(hand), hand.flexion)


def in_palm_frame(hand: Hand) -> Floats:
    """(26, 3) joints in the palm's frame, mirrored into a right hand's if need be."""
    return from_palm(hand.joints, hand.rotation, hand.side.value, hand.joints)


class SteadyShape:
    """A hand's shape, limited to the speed of real fingers, and held through brief dropouts."""

    def __init__(self, hand: Hand) -> None:
        self.shape, self._lost = shape_of(hand), np.full(5, math.inf)

    def follow(self, hand: Hand, dt: float) -> Floats:
        _approach(self.shape, shape_of(hand), self._lost, hand.joints, dt)
        return self.shape


@kernel
def _approach(shape: Floats, wanted: Floats, lost: Floats, joints: Floats, dt: float) -> None:
    for finger in range(5):
        lost[finger] = lost[finger] + dt if math.isnan(joints[TIPS[finger], 0]) else 0.0
        for column in range(PINCH + 1):
            now, most = shape[finger, column], dt * (_FASTEST if column < PINCH else _PINCH_RATE)
            held = 0.0 < lost[finger] < _FLICKER or (
                column == PINCH and 0.0 < lost[THUMB] < _FLICKER
            )
            if not held:
                shape[finger, column] = clamp(wanted[finger, column], now - most, now + most)


@kernel
def _shape(joints: Floats, flexion: Floats) -> Floats:
    shape, guesses, unseen = np.zeros(SHAPE), np.empty(5), _RELAXED
    for finger in range(5):
        if not math.isnan(joints[TIPS[finger], 0]) and math.isnan(_reach(joints, finger)):
            unseen = _BENT  # trackers of tips alone lose a bent finger
    for finger in range(5):
        guesses[finger] = unseen if math.isnan(flexion[finger]) else flexion[finger]
    model = local_joints(guesses)
    for finger in range(5):
        tip, whole = TIPS[finger], not math.isnan(_reach(joints, finger))
        if whole or math.isnan(joints[tip, 0]):
            _from_joints(joints if whole else model, finger, shape)
        else:
            knuckle = vec(ROOTS[finger]) if math.isnan(joints[tip - 3, 0]) else vec(joints[tip - 3])
            _from_chord(sub(vec(joints[tip]), knuckle), finger, shape)
    _find_pinches(joints, shape)
    return shape


@portable
def _reach(joints: Floats, finger: int) -> float:
    """A finger's length; NaN unless all of its joints are known."""
    total = 0.0
    for joint in range(TIPS[finger] - 3, TIPS[finger]):
        total += length(sub(vec(joints[joint + 1]), vec(joints[joint])))
    return total


@portable
def _from_joints(joints: Floats, finger: int, shape: Floats) -> None:
    """Fills in a finger's angles from all of its joints."""
    frame = seat(finger)
    for bone in range(3):
        joint = TIPS[finger] - 3 + bone
        usual = _COUPLING * shape[finger, 2 + BEND]  # known by the last bone, and 0 before
        bend, lean = _trusted(frame, sub(vec(joints[joint + 1]), vec(joints[joint])), usual)
        # From the bone as it is allowed to be, so that the next makes up for it.
        frame = bent(
            frame, _put(shape, finger, bone, BEND, bend), _put(shape, finger, bone, LEAN, lean)
        )


@portable
def _from_chord(chord: Vec, finger: int, shape: Floats) -> None:
    """Fills in a finger's angles from just the line between its knuckle and its tip."""
    bend, lean = _trusted(seat(finger), chord, 0.0)
    _put(shape, finger, 0, LEAN, lean)
    for bone in range(3):
        curl = max(bend, 0.0) * _CURLS[min(finger, 1), bone]
        _put(shape, finger, bone, BEND, curl + min(bend, 0.0) * (bone == 0))


@portable
def _trusted(before: Quat, bone: Vec, usual: float) -> tuple[float, float]:
    """A bone's bend and lean, with the bend fading to `usual` where the tracker has slipped.

    A bone that points sideways or back over the hand is such a slip, and its bend would otherwise
    jump from one limit to the other.
    """
    bend, lean = angles_to(before, bone)
    clear = math.sin(min(bend - BACKMOST, BACKMOST + 2 * math.pi - bend, math.pi / 2))
    return usual + (bend - usual) * smoothstep(clear * math.cos(lean), 0.0, _DOUBTFUL), lean


@portable
def _put(shape: Floats, finger: int, bone: int, axis: int, angle: float) -> float:
    allowed = clamp(angle, LOWEST[finger, bone, axis], HIGHEST[finger, bone, axis])
    shape[finger, 2 * bone + axis] = allowed
    return allowed


@portable
def _find_pinches(joints: Floats, shape: Floats) -> None:
    hand_scale = _reach(joints, MIDDLE) / _MIDDLE_FINGER
    hand_scale = hand_scale if hand_scale > 0.0 else 1.0
    gaps, nearest = np.empty(5), math.inf
    for finger in range(1, 5):
        gaps[finger] = length(sub(vec(joints[TIPS[finger]]), vec(joints[TIPS[THUMB]]))) / hand_scale
        if gaps[finger] < nearest:
            nearest = gaps[finger]
    for finger in range(1, 5):
        if gaps[finger] < _APART:
            closed = 1.0 - smoothstep(gaps[finger], _TOUCHING, _APART)
            passed_over = smoothstep(gaps[finger] - nearest, _AS_NEAR, _FARTHER)
            shape[finger, PINCH] = closed * (1.0 - passed_over)
