"""The channels that mean the same on every character. Left and right are the character's own.

Angles are radians about the head's axes, as in REP 103: yaw is to the left, pitch is down, and
roll leans to the right. Every other channel is a weight from 0 to 1.
"""

import math
from dataclasses import dataclass

from hand_puppet_nodes.geometry.vectors import clamp
from hand_puppet_nodes.rig.face import Values

FACE = "face"  # the part of a character that holds its channels, and no joint


def both(*names: str) -> tuple[str, ...]:
    return tuple(name + side for name in names for side in ("Left", "Right"))


EYE_LOOKS = both("eyeLookDown", "eyeLookIn", "eyeLookOut", "eyeLookUp")
ARKIT = (
    *both("browDown", "browOuterUp", "cheekSquint", "noseSneer"),
    *("browInnerUp", "cheekPuff", "jawForward", "jawOpen", "tongueOut"),
    *both("eyeBlink", "eyeSquint", "eyeWide", "jaw"),
    *EYE_LOOKS,
    *("mouthClose", "mouthFunnel", "mouthPucker"),
    *("mouthRollLower", "mouthRollUpper", "mouthShrugLower", "mouthShrugUpper"),
    *both("mouth", "mouthDimple", "mouthFrown", "mouthLowerDown", "mouthPress"),
    *both("mouthSmile", "mouthStretch", "mouthUpperUp"),
)
EMOTIONS = ("happy", "angry", "sad", "relaxed", "surprised")  # these four tuples are VRM 1.0's
VOWELS = ("aa", "ih", "ou", "ee", "oh")
BLINKS = ("blink", *both("blink"))
LOOKS = ("lookUp", "lookDown", *both("look"))
CONSONANTS = ("pp", "ff", "th", "dd", "kk", "ch", "ss", "nn", "rr")  # Oculus's
VISEMES = VOWELS + CONSONANTS
HEAD = ("headRoll", "headPitch", "headYaw")  # these turn the head's joint as it is performed
GAZE_PITCH, GAZE_YAW = GAZE = ("gazePitch", "gazeYaw")
ANGLES = frozenset(HEAD + GAZE)
STANDARD = (*EMOTIONS, *BLINKS, *VISEMES, *GAZE, *LOOKS, *ARKIT)

LIDS = frozenset((*BLINKS, *both("eyeBlink")))

WIDEST_GAZE = 0.6  # radians, at which a look's weight is 1
_WIDEST_ANGLE = math.pi / 2


@dataclass(frozen=True, eq=False, slots=True)
class FaceFrame:
    """The channels' values from one source at one moment."""

    stamp: int
    source: str  # such as camera; the newest frame of each source counts
    values: Values


def limits(channel: str) -> tuple[float, float]:
    widest = WIDEST_GAZE if channel in GAZE else _WIDEST_ANGLE
    return (-widest, widest) if channel in ANGLES else (0.0, 1.0)


def limited(values: Values) -> dict[str, float]:
    return {name: clamp(value, *limits(name)) for name, value in values.items()}


def mirrored(values: Values) -> dict[str, float]:
    sideways = ("headRoll", "headYaw", GAZE_YAW)
    return {_TWINS.get(n, n): -value if n in sideways else value for n, value in values.items()}


_TWINS = {name: name[:-4] + "Right" for name in STANDARD if name.endswith("Left")}
_TWINS |= {right: left for left, right in _TWINS.items()}
