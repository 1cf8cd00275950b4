"""Any tree of nodes in motion, as a file holds it. It need not be a humanoid, nor rigid."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.compiled import Flags, Floats, Indices, kernel, portable
from hand_puppet_nodes.geometry.quaternions import from_axes, normalised, put_quat, rotate
from hand_puppet_nodes.geometry.rotations import (
    Rotation,
    euler_angles,
    smoothest_euler_angles,
    units,
    unroll,
)
from hand_puppet_nodes.geometry.vectors import FORWARD, LEFT, UP, Vec, add, cross, dot, scale

# The columns of a node's local transform.
TRANSLATION, ROTATION, SCALE = slice(0, 3), slice(3, 7), slice(7, 10)
UNMOVED = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0)
# What a node is.
FRAME, JOINT, END_SITE = range(3)

MOST_POSES = 40_000_000  # frames times nodes
STILL = 1e-6


@dataclass(frozen=True, eq=False)
class Motion:
    names: tuple[str, ...]
    parents: Indices  # (n,), -1 for a root; a parent comes before its children
    kinds: Indices  # (n,); a FRAME, such as an armature or a prop, is no part of the skeleton
    space: Floats  # 4x4, from the roots' space to the world
    rest: Floats  # (n, 10)
    times: Floats  # (frames,), seconds, rising from 0
    poses: Floats  # (frames, n, 10) float32, with no change of a quaternion's sign
    orders: tuple[str, ...] = ()  # of each node's Euler angles, where other motions must share them

    @property
    def duration(self) -> float:
        return float(self.times[-1])

    @property
    def rate(self) -> float:
        """Frames a second, on average."""
        return (len(self.times) - 1) / self.duration if self.duration else 30.0

    @property
    def is_even(self) -> bool:
        return bool(abs(self.times * self.rate - np.arange(len(self.times))).max() < 0.02)

    @cached_property
    def world(self) -> Floats:
        """(frames, n, 7) float32 positions and rotations."""
        return self.placed(self.poses)

    @cached_property
    def moving(self) -> Flags:
        """(n, 10): whether each column changes. A translation, rotation or scale does so as one."""
        spans = np.ptp(self.poses, axis=0) > STILL * np.maximum(abs(self.poses[0]), 1)
        for part in (TRANSLATION, ROTATION, SCALE):
            spans[:, part] = spans[:, part].any(axis=1, keepdims=True)
        return cast(Flags, spans)

    def placed(self, poses: Floats) -> Floats:
        world = np.empty((*poses.shape[:2], 7), np.float32)
        _place_all(self.parents, self.space, np.ascontiguousarray(poses, np.float32), world)
        return world

    def euler_angles(self, node: int, order: str = "") -> tuple[str, Floats]:
        """Its rotation from rest: an order of fixed axes, and (frames, 3) radians about them."""
        rest, rotations = map(
            Rotation.from_quat, (self.rest[node, ROTATION], self.poses[:, node, ROTATION])
        )
        rotations, order = (
            rest.inv() * rotations,
            order or (self.orders[node] if self.orders else ""),
        )
        return (
            (order, euler_angles(rotations, order)) if order else smoothest_euler_angles(rotations)
        )

    def whole_frames(self, fps: float) -> Floats:
        """As long as before, to within half a frame."""
        require_room(round(self.duration * fps) + 1, len(self.names))
        return np.arange(round(self.duration * fps) + 1) / fps

    def frames_between(self, start: float, end: float) -> tuple[int, int]:
        """The nearest to these seconds. One that is below 0 stands for its own start or end."""
        start, end = max(start, 0.0), self.duration if end < 0 else end
        first, last = (int(abs(self.times - seconds).argmin()) for seconds in (start, end))
        is_whole = (first, last) == (0, len(self.times) - 1)
        if end > self.duration + max(1 / self.rate, 0.01) or not (first < last or is_whole):
            raise PuppetError(
                f"{start:g} to {end:g} s is no range of it; give a start and a later end "
                f"from 0 to {self.duration:.3f} s"
            )
        return first, last

    def at(self, times: Floats) -> "Motion":
        poses = np.empty((len(times), *self.rest.shape), np.float32)
        for node in range(len(self.names)):
            track = self.poses[:, node]
            for part in (TRANSLATION, ROTATION, SCALE):
                poses[:, node, part] = between_keys(self.times, track[:, part], times)
        unroll(poses[..., ROTATION])
        return replace(self, times=times - times[0], poses=poses)

    def unhidden(self) -> "Motion":
        """At its resting size, for each node that is hidden by being scaled to nothing."""
        hidden = (abs(self.poses[..., SCALE]) < 1e-3 * abs(self.rest[:, SCALE])).any(axis=(0, 2))
        if not hidden.any():
            return self
        poses = self.poses.copy()
        poses[:, hidden, SCALE] = self.rest[hidden, SCALE]
        return replace(self, poses=poses)

    def after_first_frame(self) -> "Motion":
        return replace(self, times=self.times[1:] - self.times[1], poses=self.poses[1:])


def require_room(frames: int, nodes: int) -> None:
    if frames * nodes > MOST_POSES:
        raise PuppetError(
            f"{frames:,} frames of {nodes} joints are over the limit of {MOST_POSES:,} in all; "
            "cut the clip, or lower its frame rate"
        )


def spans_of(keys: Floats, times: Floats) -> tuple[Indices, Indices, Floats]:
    """The keys on either side of each time, and a column of its fraction of the way between."""
    place = np.interp(times, keys, np.arange(len(keys)))
    before = place.astype(np.int64)
    return before, np.minimum(before + 1, len(keys) - 1), (place - before)[:, None]


def between_keys(keys: Floats, values: Floats, times: Floats) -> Floats:
    """In straight lines; or, for quaternions, along arcs at a steady rate."""
    before, after, fraction = spans_of(keys, times)
    first, second = values[before].astype(float), values[after].astype(float)
    if values.shape[1] != 4:
        return cast(Floats, first + (second - first) * fraction)
    first, second = units(first), units(second)
    cosine = (first * second).sum(axis=1, keepdims=True)
    angle = np.maximum(np.arccos(np.minimum(abs(cosine), 1)), 1e-6)
    weights = np.sin((1 - fraction) * angle), np.copysign(np.sin(fraction * angle), cosine)
    return units(weights[0] * first + weights[1] * second)


@portable
def place(parents: Indices, space: Floats, pose: Floats, matrices: Floats) -> None:
    """Fill (n + 1, 4, 3) with each node's three world axes and its position; `space` is last."""
    for row in range(4):
        for axis in range(3):
            matrices[-1, row, axis] = space[axis, row]
    for node in range(len(parents)):
        parent = parents[node]
        x, y, z = _row(matrices, parent, 0), _row(matrices, parent, 1), _row(matrices, parent, 2)
        rotation = normalised((pose[node, 3], pose[node, 4], pose[node, 5], pose[node, 6]))
        for row, direction in enumerate((FORWARD, LEFT, UP)):
            own = scale(rotate(rotation, direction), pose[node, 7 + row])
            _put_row(matrices, node, row, _mixed(x, y, z, own))
        translation = _mixed(x, y, z, (pose[node, 0], pose[node, 1], pose[node, 2]))
        _put_row(matrices, node, 3, add(_row(matrices, parent, 3), translation))


@portable
def _mixed(x: Vec, y: Vec, z: Vec, weights: Vec) -> Vec:
    return add(add(scale(x, weights[0]), scale(y, weights[1])), scale(z, weights[2]))


@portable
def _row(matrices: Floats, node: int, row: int) -> Vec:
    return (matrices[node, row, 0], matrices[node, row, 1], matrices[node, row, 2])


@portable
def _put_row(matrices: Floats, node: int, row: int, value: Vec) -> None:
    matrices[node, row, 0], matrices[node, row, 1], matrices[node, row, 2] = value


@portable
def place_copy(
    parents: Indices, space: Floats, pose: Floats, copy: Floats, matrices: Floats
) -> None:
    """For a float32 pose, by way of a float64 `copy`."""
    for node in range(len(parents)):
        for column in range(10):
            copy[node, column] = pose[node, column]
    place(parents, space, copy, matrices)


@kernel
def _place_all(parents: Indices, space: Floats, poses: Floats, world: Floats) -> None:
    matrices, pose = np.empty((len(parents) + 1, 4, 3)), np.empty((len(parents), 10))
    for frame in range(len(poses)):
        place_copy(parents, space, poses[frame], pose, matrices)
        for node in range(len(parents)):
            x, y, z = _row(matrices, node, 0), _row(matrices, node, 1), _row(matrices, node, 2)
            mirror = -1.0 if dot(cross(x, y), z) < 0.0 else 1.0
            row = world[frame, node]
            row[0], row[1], row[2] = _row(matrices, node, 3)
            put_quat(row[3:], from_axes(scale(x, mirror), scale(z, mirror)))
