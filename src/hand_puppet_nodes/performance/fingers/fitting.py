"""The most likely angles of a finger, given its markers, its prior and its last angles."""

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats, kernel, portable
from hand_puppet_nodes.geometry.quaternions import quat, rotate
from hand_puppet_nodes.geometry.vectors import FORWARD, LEFT, UP, clamp, cross, dot, put, sub, vec
from hand_puppet_nodes.performance.fingers.anatomy import LEAST, MOST
from hand_puppet_nodes.performance.fingers.shape import HandShape, bent, pose_finger

NOISE = 0.001  # metres by which a marker strays from its place on the bone

_BONE_OF = (0, 0, 0, 1, 2)  # the first bone that each angle turns
_LONGEST_STEP = 0.4  # radians
_SETTLED = 1e-3


@kernel
def fit_frames(
    shape: HandShape, mean: Floats, precision: Floats, markers: Floats, angles: Floats
) -> None:
    """Fits every finger on each frame independently, improving `angles` in place."""
    for frame in range(len(angles)):
        for finger in range(5):
            at = (frame, finger)
            fit_finger(shape, finger, mean[finger], precision[finger], markers[at], angles[at], 0.0)


@portable
def fit_finger(
    shape: HandShape,
    finger: int,
    mean: Floats,
    precision: Floats,
    targets: Floats,
    angles: Floats,
    inertia: float,
) -> None:
    """Improves one finger's `angles` in place, by Gauss-Newton within the joint limits.

    `targets` are its four markers, with NaN for any that is not seen.
    """
    joints, markers, rotations = np.empty((4, 3)), np.empty((4, 3)), np.empty((3, 4))
    axes, moves, system = np.empty((5, 3)), np.empty((5, 3)), np.empty((5, 6))
    before = angles.copy()
    for attempt in range(24):
        pose_finger(shape, finger, angles, joints, markers, rotations)
        flexed = bent(quat(shape.axes[finger]), angles[0])
        put(axes[0], rotate(flexed, LEFT))
        put(axes[1], rotate(flexed, UP))
        put(axes[2], rotate(quat(rotations[0]), FORWARD))
        for row in range(5):
            if row > 2:
                put(axes[row], rotate(quat(rotations[0]), LEFT))
            system[row, 5] = inertia * (before[row] - angles[row])
            for column in range(5):
                system[row, column] = precision[row, column] + inertia * (row == column)
                system[row, 5] += precision[row, column] * (mean[column] - angles[column])
        for bone in range(3):
            if np.isfinite(targets[bone + 1, 0]):
                place = vec(markers[bone + 1])
                for row in range(3 + bone):
                    put(moves[row], cross(vec(axes[row]), sub(place, vec(joints[_BONE_OF[row]]))))
                    move = vec(moves[row])
                    system[row, 5] += dot(move, sub(vec(targets[bone + 1]), place)) / NOISE**2
                    for column in range(row + 1):
                        term = dot(move, vec(moves[column])) / NOISE**2
                        system[row, column] += term
                        system[column, row] += term * (column != row)
        farthest = _LONGEST_STEP * 0.8**attempt  # ever less, or a straight finger would see-saw
        if _step(system, angles, LEAST[finger], MOST[finger], farthest) < _SETTLED:
            return


@portable
def _step(system: Floats, angles: Floats, least: Floats, most: Floats, farthest: float) -> float:
    """Solves the normal equations, and moves the angles that no limit blocks. Returns the step."""
    for row in range(5):
        push = system[row, 5]
        if (angles[row] <= least[row] and push < 0) or (angles[row] >= most[row] and push > 0):
            system[row, row] += 1e12
    for pivot in range(5):
        for row in range(5):
            factor = system[row, pivot] / system[pivot, pivot] * (row != pivot)
            for column in range(6):
                system[row, column] -= factor * system[pivot, column]
    longest = 1e-12
    for row in range(5):
        longest = max(longest, abs(system[row, 5] / system[row, row]))
    for row in range(5):
        step = system[row, 5] / system[row, row] * min(farthest / longest, 1.0)
        angles[row] = clamp(angles[row] + step, least[row], most[row])
    return longest
