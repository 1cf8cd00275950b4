"""Keys on some frames of a motion, and how they play."""

from dataclasses import dataclass, replace
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats, Indices
from hand_puppet_nodes.geometry.easing import eased
from hand_puppet_nodes.geometry.rotations import Rotation, dots, units, unroll
from hand_puppet_nodes.motion.motion import (
    ROTATION,
    SCALE,
    TRANSLATION,
    Motion,
    between_keys,
    spans_of,
)

ANGLES = slice(ROTATION.start, ROTATION.start + 3)  # where Euler angles stand in for a quaternion


class CurveShape(IntEnum):
    CUBIC = 0  # glTF's splines
    LINEAR = 1  # glTF's lines and arcs
    EULER = 2  # FBX's lines, in Euler angles
    CUBIC_EULER = 3  # FBX's splines; the slopes of a rotation are those of its three angles

    @property
    def is_cubic(self) -> bool:
        return self in (CurveShape.CUBIC, CurveShape.CUBIC_EULER)

    @property
    def is_euler(self) -> bool:
        return self in (CurveShape.EULER, CurveShape.CUBIC_EULER)


@dataclass(frozen=True, eq=False)
class Curves:
    frames: Indices  # (keys,), rising, with the first and the last
    shape: CurveShape = CurveShape.LINEAR
    slopes: Floats | None = None  # (2, keys, n, 10) a second, into and out of each cubic key
    parts: tuple["Part", ...] = ()  # if each has its own keys, of which `frames` are all

    @classmethod
    def on_every_frame(cls, motion: Motion) -> "Curves":
        return cls(np.arange(len(motion.times)))

    @property
    def leaves(self) -> list["Part"]:
        """The smallest parts that have keys of their own."""
        return [leaf for part in self.parts for leaf in part.curves.leaves or [part]]

    def of(self, node: int) -> "Curves":
        """The curves that hold a node's keys."""
        return next((part.curves for part in self.leaves if node in part.nodes), self)

    def skips(self, motion: Motion) -> bool:
        """Whether any frame of the motion has no key, and so is interpolated."""
        return bool(self.parts) or len(self.frames) < len(motion.times)

    def played(self, motion: Motion) -> Motion:
        """The motion as these keys play it, on each of its frames."""
        if self.parts:
            poses = motion.poses.copy()
            for leaf in self.leaves:
                poses[:, leaf.nodes] = leaf.played(motion)
            return replace(motion, poses=poses)
        keys = replace(
            motion, times=key_times(motion)[self.frames], poses=motion.poses[self.frames]
        )
        poses = motion.poses.copy() if self.slopes is not None else keys.at(motion.times).poses
        for node in np.flatnonzero(motion.moving.any(axis=1)).tolist():
            if self.slopes is not None:
                for part in (
                    (TRANSLATION, SCALE) if self.shape.is_euler else (TRANSLATION, ROTATION, SCALE)
                ):
                    values, (into, out_of) = (
                        keys.poses[:, node, part],
                        self.slopes[:, :, node, part],
                    )
                    poses[:, node, part] = hermite(keys.times, values, into, out_of, motion.times)
                poses[:, node, ROTATION] = units(poses[:, node, ROTATION])
            if self.shape.is_euler:
                order, angles = motion.euler_angles(node)
                if self.slopes is None:
                    angles = between_keys(keys.times, angles[self.frames], motion.times)
                else:
                    into, out_of = self.slopes[:, :, node, ANGLES]
                    angles = hermite(keys.times, angles[self.frames], into, out_of, motion.times)
                rotations = Rotation.from_euler(order, angles)
                poses[:, node, ROTATION] = (
                    Rotation.from_quat(motion.rest[node, ROTATION]) * rotations
                ).as_quat()
                unroll(poses[:, node, ROTATION])
        return replace(motion, poses=poses)

    def blended(self, motion: Motion, frames: slice) -> Floats:
        """Poses as Blender plays straight keys, with each component of a quaternion by itself."""
        if self.parts:
            poses = motion.poses[frames].copy()
            for part in self.leaves:
                poses[:, part.nodes] = part.blended(motion, frames)
            return poses
        before, _, fraction = spans_of(key_times(motion)[self.frames], motion.times[frames])
        needed = np.arange(before[0], before[-1] + 2).clip(max=len(self.frames) - 1)
        keys, before = motion.poses[self.frames[needed]], before - before[0]
        start, end = keys[:-1], keys[1:].copy()
        end[..., ROTATION] *= np.where(dots(start[..., ROTATION], end[..., ROTATION]) < 0, -1, 1)
        rises = (end - start)[before] * fraction[..., None].astype(np.float32)
        return np.asarray(start[before] + rises)


class Part(NamedTuple):
    name: str
    nodes: list[int]
    curves: Curves

    def played(self, motion: Motion) -> Floats:
        """The poses of its own nodes."""
        slopes = None if self.curves.slopes is None else self.curves.slopes[:, :, self.nodes]
        return replace(self.curves, slopes=slopes).played(self._own(motion)).poses

    def blended(self, motion: Motion, frames: slice) -> Floats:
        return self.curves.blended(self._own(motion), frames)

    def _own(self, motion: Motion) -> Motion:
        """The motion of this part's nodes alone, with each as a root."""
        nodes = self.nodes
        return replace(
            motion,
            names=tuple(motion.names[node] for node in nodes),
            parents=np.full(len(nodes), -1),
            kinds=motion.kinds[nodes],
            rest=motion.rest[nodes],
            poses=motion.poses[:, nodes],
        )


def key_times(motion: Motion) -> Floats:
    """The motion's times, rounded to float32 as glTF stores them."""
    return motion.times.astype(np.float32).astype(float)


def hermite(keys: Floats, values: Floats, into: Floats, out_of: Floats, times: Floats) -> Floats:
    before, after, fraction = spans_of(keys, times)
    left, span = 1 - fraction, (keys[after] - keys[before])[:, None]
    rise = eased(fraction)
    bends = fraction * left * span * (left * out_of[before] - fraction * into[after])
    played: Floats = (1 - rise) * values[before] + rise * values[after] + bends
    return played
