"""The curves between a timeline's keys."""

import math

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats, Indices, kernel, portable
from hand_puppet_nodes.geometry.vectors import smoothstep

# In the order of a key's `INTERPOLATIONS`. To these kernels, every cubic span is `FITTED`.
STEPPED, LINEAR, EASED, FITTED, AUTO, FREE = range(6)


@portable
def fraction_between(frames: Floats, kind: int, before: int, after: int, frame: float) -> float:
    """How far `frame` is from one key to the next, from 0 to 1, after any easing."""
    if after <= before or kind == STEPPED:
        return 0.0
    fraction: float = (frame - frames[before]) / max(frames[after] - frames[before], 1.0)
    return smoothstep(fraction, 0.0, 1.0) if kind == EASED else fraction


@kernel
def rows_between(
    frames: Floats,
    kinds: Indices,
    local_poses: Floats,
    slopes: Floats,
    rows: Indices,
    befores: Indices,
    afters: Indices,
    moments: Floats,
) -> Floats:
    """(rows, 4): each of `rows` interpolated between its own two keys, at its own moment.

    Rotations follow arcs, and the hips' position follows a straight line.
    """
    played = np.empty((len(rows), 4))
    for index in range(len(rows)):
        row, before, after = rows[index], befores[index], afters[index]
        kind, is_rotation, cosine = kinds[before, row], row < kinds.shape[1] - 1, 0.0
        fraction = fraction_between(frames, kind, before, after, moments[index])
        for part in range(4 if is_rotation else 0):
            cosine += local_poses[before, row, part] * local_poses[after, row, part]
        sign, early, late, bend = -1.0 if cosine < 0.0 else 1.0, 1.0 - fraction, fraction, 0.0
        if kind == FITTED:
            late = smoothstep(fraction, 0.0, 1.0)
            early, bend = 1.0 - late, fraction * (1.0 - fraction) * (frames[after] - frames[before])
        elif is_rotation and fraction > 0.0 and abs(cosine) < 1.0 - 1e-12:
            angle = math.acos(abs(cosine))
            early, late = math.sin(early * angle), math.sin(late * angle)
        square = 0.0
        for part in range(4):
            value = (
                early * local_poses[before, row, part] + late * sign * local_poses[after, row, part]
            )
            if bend:
                out_of, into = slopes[before, 1, row, part], slopes[after, 0, row, part]
                value += bend * ((1.0 - fraction) * out_of - fraction * sign * into)
            played[index, part], square = value, square + value * value
        for part in range(4 if is_rotation else 0):
            played[index, part] /= math.sqrt(square)
    return played


def warm_up() -> None:
    first, at, slopes = np.zeros(1, np.int64), np.zeros(1), np.zeros((1, 2, 1, 4), np.float32)
    rows_between(at, first[None], np.zeros((1, 1, 4)), slopes, first, first, first, at)
