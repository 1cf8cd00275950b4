"""What the rest of a body does when its arms reach or it crouches."""

import math

from hand_puppet_nodes.geometry.compiled import Record, portable
from hand_puppet_nodes.geometry.vectors import ZERO, Vec, add, length, scale, smoothstep, vec
from hand_puppet_nodes.performance.marionette.stance import OUTWARD, Stance

_DEEPEST_HINGE, _HINGE = 0.85, 2.9  # the most radians, and radians per leg length of crouch
_USUAL_TRUNK = 0.65  # leg lengths from the hips to the shoulders


@portable
def reach_rotation(wrist: Vec, outward: float) -> Vec:
    """The chest's roll, pitch and yaw for one `wrist`, in arm lengths from its shoulder.

    The chest bends away under a raised arm and arches under two. It turns after a hand that goes
    out or across.
    """
    up, far = smoothstep(wrist[2], 0.0, 0.95), _extension(wrist)
    ahead, across = far * wrist[0] * (1.0 - 0.7 * up), far * min(outward * wrist[1], 0.0)
    yaw = -0.3 * ahead + 0.35 * across * (1.0 - up)
    return (outward * 0.2 * up, 0.13 * ahead - 0.11 * up, outward * yaw)


@portable
def _extension(wrist: Vec) -> float:
    return smoothstep(length(wrist), 0.45, 0.95) * smoothstep(wrist[2], -0.85, -0.4)


@portable
def reaching(stance: Stance, wrists: Record) -> Vec:
    """The chest's rotation for both wrists' springs, with a lean after a hand held aside."""
    rotation = ZERO
    for side in range(2):
        wrist = scale(vec(wrists[side]["position"]), 1.0 / stance.arm)
        aside = _extension(wrist) * wrist[1] * (1.0 - smoothstep(wrist[2], -0.1, 0.7))
        rotation = add(
            add(rotation, reach_rotation(wrist, OUTWARD[side])), (-0.11 * aside, 0.0, 0.0)
        )
    return rotation


@portable
def hinge(stance: Stance, crouch: float, bow: float) -> float:
    """Radians that the trunk leans over a `crouch` (leg lengths), on top of its `bow`."""
    deepest = _DEEPEST_HINGE * min(_USUAL_TRUNK * stance.leg / trunk_length(stance), 1.0)
    room = 1.0 - smoothstep(bow, 0.0, 1.2)
    return room * deepest * math.tanh(_HINGE * max(crouch - 0.01, 0.0) / _DEEPEST_HINGE)


@portable
def counterweight(stance: Stance, reach: Vec, lean: float) -> Vec:
    """The pelvis's offset, away from the chest's lean, that keeps the weight where it was."""
    trunk = trunk_length(stance)
    return (-trunk * (0.5 * math.sin(lean) + 0.3 * reach[1]), 0.3 * trunk * reach[0], 0.0)


@portable
def trunk_length(stance: Stance) -> float:
    return max(stance.shoulder_offsets[0][2] - stance.hip_offsets[0][2], 0.2 * stance.leg)
