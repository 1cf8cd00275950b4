"""Any tree of nodes in motion, as a file holds it. It need not be a humanoid, nor rigid."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.compiled import (
    Flags,
    Floats,
    Indices,
    allocates_nothing,
    kernel,
    portable,
)
from hand_puppet_nodes.geometry.quaternions import Quat, along_chord, normalised, put_quat, quat
from hand_puppet_nodes.geometry.rotations import (
    Rotation,
    euler_angles,
    smoothest_euler_angles,
    units,
)
from hand_puppet_nodes.geometry.vectors import lerp, put, vec
from hand_puppet_nodes.motion.kinematics import world_poses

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
        """(frames, n, 7) float32: each node's position and rotation in the world."""
        return self.placed(self.poses)

    @cached_property
    def moving(self) -> Flags:
        """(n, 10): whether each column changes. A translation, rotation or scale does so as one."""
        spans = np.ptp(self.poses, axis=0) > STILL * np.maximum(abs(self.poses[0]), 1)
        for part in (TRANSLATION, ROTATION, SCALE):
            spans[:, part] = spans[:, part].any(axis=1, keepdims=True)
        return cast(Flags, spans)

    def placed(self, poses: Floats) -> Floats:
        return world_poses(self.parents, self.space, poses)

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
        """The times of whole frames at this rate, over the same duration to within half a frame."""
        require_room(round(self.duration * fps) + 1, len(self.names))
        return np.arange(round(self.duration * fps) + 1) / fps

    def frames_between(self, start: float, end: float) -> tuple[int, int]:
        """The frames nearest to two times. A time below 0 stands for the motion's start or end."""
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
        _sample(np.ascontiguousarray(self.poses, np.float32), *spans_of(self.times, times), poses)
        return replace(self, times=times - times[0], poses=poses)

    def unhidden(self) -> "Motion":
        """The motion with the rest scale for each node that is hidden by a scale of 0."""
        least = np.array([abs(self.poses[..., axis]).min(axis=0) for axis in range(7, 10)]).T
        hidden = (least < 1e-3 * abs(self.rest[:, SCALE])).any(axis=1)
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
    """Interpolates values in straight lines, or quaternions along arcs at a steady rate."""
    before, after, fraction = spans_of(keys, times)
    first, second = values[before].astype(float), values[after].astype(float)
    if values.shape[1] != 4:
        return cast(Floats, first + (second - first) * fraction)
    first, second = units(first), units(second)
    cosine = (first * second).sum(axis=1, keepdims=True)
    angle = np.maximum(np.arccos(np.minimum(abs(cosine), 1)), 1e-6)
    weights = np.sin((1 - fraction) * angle), np.copysign(np.sin(fraction * angle), cosine)
    return units(weights[0] * first + weights[1] * second)


@kernel
@allocates_nothing
def _sample(keys: Floats, before: Indices, after: Indices, fractions: Floats, out: Floats) -> None:
    """Fills `out` with poses between `keys`, with no change of a quaternion's sign."""
    for frame in range(len(out)):
        starts, ends, fraction = keys[before[frame]], keys[after[frame]], fractions[frame, 0]
        for node in range(len(starts)):
            start, end, pose = starts[node], ends[node], out[frame, node]
            put(pose, lerp(vec(start), vec(end), fraction))
            put(pose[7:], lerp(vec(start[7:]), vec(end[7:]), fraction))
            x, y, z, w = normalised(quat(start[3:]))
            if fraction > 0.0 and quat(start[3:]) != quat(end[3:]):
                x, y, z, w = _on_arc((x, y, z, w), normalised(quat(end[3:])), fraction)
            a, b, c, d = quat(out[frame - 1, node, 3:]) if frame else (x, y, z, w)
            agrees = a * x + b * y + c * z + d * w >= 0.0
            put_quat(pose[3:], (x, y, z, w) if agrees else (-x, -y, -z, -w))


@portable
def _on_arc(start: Quat, end: Quat, fraction: float) -> Quat:
    """As `slerp`, but with no trigonometry between rotations that are close."""
    (x, y, z, w), (a, b, c, d) = start, end
    cosine = a * x + b * y + c * z + d * w
    along = along_chord(fraction, abs(cosine))
    left, along = 1.0 - along, math.copysign(along, cosine)
    return normalised(
        (left * x + along * a, left * y + along * b, left * z + along * c, left * w + along * d)
    )
