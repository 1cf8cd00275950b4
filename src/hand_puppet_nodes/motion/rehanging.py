"""Reparenting a motion's nodes, without changing how they move in the world."""

from dataclasses import dataclass, replace

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats, Indices, kernel, portable
from hand_puppet_nodes.geometry.lanes import LANES
from hand_puppet_nodes.geometry.linear import solve_3x3
from hand_puppet_nodes.geometry.quaternions import from_axes, put_quat
from hand_puppet_nodes.geometry.rotations import unroll
from hand_puppet_nodes.geometry.vectors import Vec, cross, dot, length, moved, put, scale, sub, vec
from hand_puppet_nodes.motion.kinematics import place_frames, room_for, world_matrices
from hand_puppet_nodes.motion.motion import ROTATION, SCALE, TRANSLATION, Motion

_NOISE = 2e-5  # of the skeleton's size; what float32 leaves of a change that is none


@dataclass(frozen=True, eq=False)
class Rehanging:
    """A new hierarchy for a motion. Each field has a row for each new node, parents first."""

    names: tuple[str, ...]
    parents: Indices
    kinds: Indices
    sources: Indices  # the node of the old tree whose axes it has; -1 for the roots' space
    origins: Floats  # (n, 3): its position in those axes

    def of(self, motion: Motion, rest: Floats | None = None) -> Motion:
        """The motion in this hierarchy. Its rest pose is converted too, unless `rest` gives it."""
        rest = self._poses(motion, motion.rest[None])[0] if rest is None else rest
        poses, changed = self._poses(motion, motion.poses), self._changed(motion)
        new = Motion(self.names, self.parents, self.kinds, motion.space, rest, motion.times, poses)
        above = rest_matrices(new)
        size = np.ptp(above[:-1, :3, 3], axis=0).max()
        for node in changed.tolist():
            track, unit = poses[:, node], np.linalg.norm(above[self.parents[node], :3, 0])
            track[0, ROTATION] *= 1 if track[0, ROTATION] @ rest[node, ROTATION] >= 0 else -1
            unroll(track[:, ROTATION])
            for part, whole in (
                (TRANSLATION, size / unit),
                (ROTATION, 0.1),
                (SCALE, abs(rest[node, 7])),
            ):
                for steady in (track[0, part].copy(), rest[node, part]):
                    if abs(track[:, part] - steady).max() < _NOISE * whole:
                        track[:, part] = steady
        return replace(new)

    @classmethod
    def same(cls, motion: Motion) -> "Rehanging":
        """The rehanging that changes nothing."""
        count = len(motion.names)
        return cls(
            motion.names, motion.parents, motion.kinds, np.arange(count), np.zeros((count, 3))
        )

    def _changed(self, motion: Motion) -> Indices:
        sources, moved = np.append(self.sources, -1), np.append(self.origins.any(axis=1), False)
        is_same = motion.parents[self.sources] == sources[self.parents]
        return np.flatnonzero(~is_same | (self.sources < 0) | moved[:-1] | moved[self.parents])

    def _poses(self, motion: Motion, poses: Floats) -> Floats:
        new = np.ascontiguousarray(poses[:, self.sources])
        sources, origins = np.append(self.sources, -1), np.vstack([self.origins, np.zeros(3)])
        tree = (self.parents, sources, origins, self._changed(motion))
        pose, placed = room_for(motion.space, motion.rest)
        _rehang(motion.parents, np.ascontiguousarray(poses), pose, placed, *tree, new)
        return new


def rest_matrices(motion: Motion) -> Floats:
    """(n + 1, 4, 4): each node's world matrix at rest, and last that of the roots' space."""
    rows = world_matrices(motion.parents, motion.space, motion.rest)
    return np.insert(rows.transpose(0, 2, 1), 3, (0, 0, 0, 1), axis=1)


@kernel
def _rehang(
    old_parents: Indices,
    poses: Floats,
    pose: Floats,
    placed: Floats,
    parents: Indices,
    sources: Indices,
    origins: Floats,
    changed: Indices,
    new: Floats,
) -> None:
    matrices = placed.reshape(len(placed), 4, 3, LANES)
    for frame in range(len(poses)):
        lane = frame % LANES
        if lane == 0:
            place_frames(old_parents, poses, frame, pose, placed)
        for node in changed:
            own = matrices[sources[node], :, :, lane]
            above = matrices[sources[parents[node]], :, :, lane]
            row = new[frame, node]
            if dot(cross(vec(above[0]), vec(above[1])), vec(above[2])) == 0.0:
                continue  # its parent is scaled to nothing
            origin = _point(above, vec(origins[parents[node]]))
            put(row, _within(above, sub(_point(own, vec(origins[node])), origin)))
            x = _within(above, vec(own[0]))
            y = _within(above, vec(own[1]))
            z = _within(above, vec(own[2]))
            # A scale keeps its signs, unless the new parent is mirrored and the old one was not.
            flip = -1.0 if dot(cross(x, y), z) * row[7] * row[8] * row[9] < 0.0 else 1.0
            row[7] = np.copysign(length(x), flip * row[7])
            row[8] = np.copysign(length(y), flip * row[8])
            row[9] = np.copysign(length(z), flip * row[9])
            put_quat(row[3:], from_axes(scale(x, np.sign(row[7])), scale(z, np.sign(row[9]))))


@portable
def _point(matrix: Floats, local: Vec) -> Vec:
    point = moved(vec(matrix[3]), vec(matrix[0]), local[0])
    return moved(moved(point, vec(matrix[1]), local[1]), vec(matrix[2]), local[2])


@portable
def _within(matrix: Floats, direction: Vec) -> Vec:
    """A world direction in the matrix's axes."""
    return solve_3x3(vec(matrix[0]), vec(matrix[1]), vec(matrix[2]), direction)
