"""The curves between a timeline's keys."""

import math

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats, Indices, kernel, portable
from hand_puppet_nodes.geometry.vectors import smoothstep

STEPPED, LINEAR, EASED, FITTED = range(4)  # in the order of the timeline's `INTERPOLATIONS`


@portable
def share_between(frames: Floats, kinds: Indices, before: int, after: int, frame: float) -> float:
    """How far it has gone from one key to another."""
    if after <= before or kinds[before] == STEPPED:
        return 0.0
    share: float = (frame - frames[before]) / max(frames[after] - frames[before], 1.0)
    return smoothstep(share, 0.0, 1.0) if kinds[before] == EASED else share


@kernel
def local_pose_between(
    frames: Floats,
    kinds: Indices,
    local_poses: Floats,
    slopes: Floats,
    befores: Indices,
    afters: Indices,
    frame: float,
) -> Floats:
    """Each row is between its own two keys. Rotations go along arcs, and the hips go straight."""
    local_pose = np.empty((len(befores), 4))
    for row in range(len(befores)):
        before, after, is_rotation = befores[row], afters[row], row < len(befores) - 1
        share, cosine = share_between(frames, kinds, before, after, frame), 0.0
        for part in range(4 if is_rotation else 0):
            cosine += local_poses[before, row, part] * local_poses[after, row, part]
        sign, early, late, bend = -1.0 if cosine < 0.0 else 1.0, 1.0 - share, share, 0.0
        if kinds[before] == FITTED:
            late = smoothstep(share, 0.0, 1.0)
            early, bend = 1.0 - late, share * (1.0 - share) * (frames[after] - frames[before])
        elif is_rotation and share > 0.0 and abs(cosine) < 1.0 - 1e-12:
            angle = math.acos(abs(cosine))
            early, late = math.sin(early * angle), math.sin(late * angle)
        square = 0.0
        for part in range(4):
            value = (
                early * local_poses[before, row, part] + late * sign * local_poses[after, row, part]
            )
            if bend:
                out_of, into = slopes[before, 1, row, part], slopes[after, 0, row, part]
                value += bend * ((1.0 - share) * out_of - share * sign * into)
            local_pose[row, part], square = value, square + value * value
        for part in range(4 if is_rotation else 0):
            local_pose[row, part] /= math.sqrt(square)
    return local_pose


def warm_up() -> None:
    first, slopes = np.zeros(1, np.int64), np.zeros((1, 2, 1, 4), np.float32)
    local_pose_between(np.zeros(1), first, np.zeros((1, 1, 4)), slopes, first, first, 0.0)
