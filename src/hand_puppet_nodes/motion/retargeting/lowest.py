"""The height of a posed character's lowest point, on every frame of a clip."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from hand_puppet_nodes.geometry.compiled import (
    Floats,
    Indices,
    allocates_nothing,
    fast_math,
    inlines_calls,
    kernel,
)
from hand_puppet_nodes.geometry.lanes import (
    LANES,
    greatest,
    lanes,
    lesser,
    load,
    load_three,
    numbers,
    rows_from,
    spread,
    store,
    store_three,
)
from hand_puppet_nodes.geometry.vectors import dot, vec
from hand_puppet_nodes.motion.retargeting.factors import Factors, Tables, in_chunks, rotations_in
from hand_puppet_nodes.rig.outline import outline
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.skin import Skin


class _Influence(NamedTuple):
    """What one joint adds to the heights of a part's points."""

    joint: int
    points: Floats  # (count, 4): homogeneous offsets from the joint, times their skin weights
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
        rotation_of: Callable[[int], Factors],
        ceiling: Floats | float,
    ) -> Floats:
        """The least height in these joints' parts, or the `ceiling` where that is lower.

        `hips` is the height of the hips on each frame. `rotation_of` gives a joint's rotation away
        from rest.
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
            np.cumsum([0, *(len(one.points) for one in influences)]),
            points := np.vstack([one.points for one in influences]),
        )
        scratch = np.empty((len(needed), 4, LANES)), np.empty((len(points), LANES))
        for some, rotations in in_chunks(map(rotation_of, needed)):
            _lower(*tables, *scratch, rotations, np.array(hips[some]), lowest[some])
        return lowest

    def _influences(self, points: Floats, carriers: Indices, weights: Floats) -> list[_Influence]:
        found = []
        for joint in np.unique(carriers[weights > 0]).tolist():
            offsets = points - self._skeleton.positions[joint]
            own = (weights * (carriers == joint)).sum(axis=1)
            radius = float(np.linalg.norm(offsets[own > 0], axis=1).max())
            found.append(_Influence(joint, np.insert(offsets, 3, 1, axis=1) * own[:, None], radius))
        return found


@kernel
@allocates_nothing
@fast_math
@inlines_calls
def _lower(
    parents: Indices,
    bones: Floats,
    part_starts: Indices,
    joints: Indices,
    radii: Floats,
    point_starts: Indices,
    points: Floats,
    rows: Floats,
    heights: Floats,
    rotations: Tables,
    hips: Floats,
    lowest: Floats,
) -> None:
    """Lowers `lowest`. `rows` is room for the row of each joint's matrix that gives heights."""
    for frame in range(0, len(hips), LANES):
        frames = a, b, c, d = rows_from(frame, 1, len(hips) - 1)
        for joint in range(len(parents)):
            x, y, z, w = rotations_in(rotations, joint, frames)
            row, above = rows[joint], rows[parents[joint]]
            store_three(row, 0, (2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)))
            if joint:
                store(row, 3, load(above, 3) + dot(load_three(above, 0), vec(bones[joint])))
            else:
                store(row, 3, lanes(hips[a], hips[b], hips[c], hips[d]))
        least = lanes(lowest[a], lowest[b], lowest[c], lowest[d])
        for part in range(len(part_starts) - 1):
            first, last, bound = part_starts[part], part_starts[part + 1], spread(np.inf)
            for one in range(first, last):
                bound = lesser(bound, load(rows[joints[one]], 3) - radii[one])
            if greatest(least - bound) <= 0.0:
                continue
            for one in range(first, last):
                up, height = load_three(rows[joints[one]], 0), load(rows[joints[one]], 3)
                own = points[point_starts[one] : point_starts[one + 1]]
                for point in range(len(own)):
                    total = dot(up, vec(own[point])) + height * own[point, 3]
                    total = total if one == first else total + load(heights, point)
                    if one < last - 1:
                        store(heights, point, total)
                    else:
                        least = lesser(least, total)
        lowest[a], lowest[b], lowest[c], lowest[d] = numbers(least)
