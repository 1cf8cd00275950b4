"""The height of a posed character's lowest point, on every frame of a clip."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from hand_puppet_nodes.geometry.compiled import (
    Floats,
    Indices,
    allocates_nothing,
    fast_math,
    kernel,
)
from hand_puppet_nodes.geometry.quaternions import IDENTITY, multiply, quat
from hand_puppet_nodes.geometry.rotations import Rotation
from hand_puppet_nodes.geometry.vectors import dot, put, vec
from hand_puppet_nodes.rig.outline import outline
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.skin import Skin

_AT_ONCE = 2048  # frames, to spare memory


class _Influence(NamedTuple):
    """What one joint adds to the heights of a part's points."""

    joint: int
    points: Floats  # (4, count): homogeneous offsets from the joint, times their skin weights
    radius: float  # of a ball about the joint that holds them


class Outline:
    """The outermost points of each joint's part of the skin, from the hips down."""

    def __init__(self, rig: Rig, skin: Skin) -> None:
        self._skeleton, self._hips = rig.skeleton, rig.roles["hips"]
        skin, joints = outline(rig, skin), rig.skeleton.subtree(self._hips)
        self._parts = {
            joint: self._influences(skin.points[own], skin.carriers[own], skin.weights[own])
            for joint in joints
            if (own := skin.joints == joint).any()
        }

    def lowest(
        self,
        joints: Iterable[int],
        hips: Floats,
        rotation_of: Callable[[int], tuple[Rotation, Rotation | None]],
        ceiling: Floats | float,
    ) -> Floats:
        """The least height in these joints' parts, or the `ceiling` where that is lower.

        `hips` is the height of the hips on each frame. `rotation_of` gives a joint's rotation away
        from rest as a product of one on each frame and, perhaps, a fixed one.
        """
        rest, lowest = self._skeleton.positions, np.full(len(hips), ceiling)
        # From the feet up, so that most parts are soon known to be too high to matter.
        parts = [
            self._parts[j] for j in sorted(self._parts.keys() & joints, key=lambda j: rest[j, 2])
        ]
        influences = [one for part in parts for one in part]
        if not influences:
            return lowest
        chains = (self._skeleton.chain(self._hips, one.joint) for one in influences)
        needed = [self._hips, *sorted(set[int]().union(*chains))]
        parents = self._skeleton.parents[needed]
        tables = (
            np.array([-1, *map(needed.index, parents[1:])]),
            rest[needed] - rest[parents],
            np.cumsum([0, *map(len, parts)]),
            np.array([needed.index(one.joint) for one in influences]),
            np.array([one.radius for one in influences]),
            np.cumsum([0, *(one.points.shape[1] for one in influences)]),
            points := np.ascontiguousarray(np.hstack([one.points for one in influences])),
        )
        moving, bends = zip(*map(rotation_of, needed), strict=True)
        rotations = [*dict.fromkeys(moving)]
        fixed = np.array([IDENTITY if one is None else one.as_quat() for one in bends])
        factors = np.array([*map(rotations.index, moving)]), fixed
        scratch = np.empty((len(needed), 4)), np.empty(points.shape[1])
        for first in range(0, len(hips), _AT_ONCE):
            some = slice(first, first + _AT_ONCE)
            quaternions = np.array([one[some].as_quat() for one in rotations])
            _lower(*tables, *factors, *scratch, quaternions, np.array(hips[some]), lowest[some])
        return lowest

    def _influences(self, points: Floats, carriers: Indices, weights: Floats) -> list[_Influence]:
        found = []
        for joint in np.unique(carriers[weights > 0]).tolist():
            offsets = points - self._skeleton.positions[joint]
            own = (weights * (carriers == joint)).sum(axis=1)
            radius = float(np.linalg.norm(offsets[own > 0], axis=1).max())
            found.append(_Influence(joint, np.insert(offsets, 3, 1, axis=1).T * own, radius))
        return found


@kernel
@allocates_nothing
@fast_math
def _lower(
    parents: Indices,
    bones: Floats,
    part_starts: Indices,
    joints: Indices,
    radii: Floats,
    point_starts: Indices,
    points: Floats,
    sources: Indices,
    bends: Floats,
    rows: Floats,
    heights: Floats,
    quaternions: Floats,
    hips: Floats,
    lowest: Floats,
) -> None:
    """Lowers `lowest`. `rows` is room for the row of each joint's matrix that gives heights."""
    for frame in range(len(hips)):
        for joint in range(len(parents)):
            x, y, z, w = multiply(quat(quaternions[sources[joint], frame]), quat(bends[joint]))
            put(rows[joint], (2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)))
            above = rows[parents[joint]]
            rows[joint, 3] = above[3] + dot(vec(above), vec(bones[joint])) if joint else hips[frame]
        least = lowest[frame]
        for part in range(len(part_starts) - 1):
            first, last, bound = part_starts[part], part_starts[part + 1], np.inf
            for one in range(first, last):
                bound = min(bound, rows[joints[one], 3] - radii[one])
            if bound >= least:
                continue
            count = point_starts[first + 1] - point_starts[first]
            for point in range(count):
                heights[point] = 0.0
            for one in range(first, last):
                (a, b, c, d), start = quat(rows[joints[one]]), point_starts[one]
                xs, ys = points[0, start:], points[1, start:]
                zs, weights = points[2, start:], points[3, start:]
                for point in range(count):
                    heights[point] += (
                        a * xs[point] + b * ys[point] + c * zs[point] + d * weights[point]
                    )
            for point in range(count):
                least = min(least, heights[point])
        lowest[frame] = least
