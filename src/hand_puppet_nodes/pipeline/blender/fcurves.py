"""Converting sampled transforms and values to Blender's F-curves."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from hand_puppet_nodes.formats.blender import FCurve, Mode
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.rotations import Rotation, euler_angles, units, unroll
from hand_puppet_nodes.pipeline.blender.beziers import SampledProperty, Spline, refined, through

STILL = 2e-6  # metres


@dataclass(frozen=True, eq=False)
class Property:
    """One animated property in Blender, such as a bone's location, with its samples."""

    path: str
    group: str
    channel: SampledProperty
    frames: Collection[int]  # of the timeline's keys; none for a motion that has no keys
    rest: Floats | None  # the value that it has with no curve, if that is known

    @cached_property
    def moves(self) -> bool:
        values = self.channel.values
        return bool(self.channel.distances(values, values[:1]).max() > STILL)

    @cached_property
    def on_keys(self) -> Spline:
        keys = np.array([*self.frames], np.int64) * self.channel.steps
        return through(self.channel, np.union1d(keys, [0, len(self.channel.values) - 1]), STILL)

    @property
    def error(self) -> float:
        """The largest error if the property has only the timeline's keys."""
        return float(self.on_keys.errors.max()) if self.moves else 0.0

    def curves(self, tolerance: float) -> Iterator[FCurve]:
        """Yields an F-curve for each component that leaves its rest. A still one has one key."""
        channel, values = self.channel, self.channel.values
        keys, stepped = np.zeros(1, np.int64), [False]
        slopes: Floats = np.zeros((0, 2, values.shape[1]))
        if self.moves:
            keys, slopes, steps, _ = refined(channel, self.on_keys, STILL, tolerance)
            stepped = [*steps.tolist(), bool(steps[-1])]
            ending = channel.distances(values[keys[-2] :], values[-1:]).max()
            if ending <= STILL and keys[-1] // channel.steps not in self.frames:
                keys, slopes, stepped = keys[:-1], slopes[:-1], stepped[:-1]
        frames = (keys // channel.steps).tolist()
        added = [bool(self.frames) and frame not in self.frames for frame in frames]
        for index in self._leaving_rest():
            own = values[keys, index], np.r_[0, slopes[:, 1, index]], np.r_[slopes[:, 0, index], 0]
            numbers = (one.tolist() for one in own)
            yield FCurve(
                self.path,
                index,
                self.group,
                frames,
                next(numbers),
                next(numbers),
                next(numbers),
                stepped,
                added,
            )

    def _leaving_rest(self) -> list[int]:
        """The components that need a curve. The four of a rotation get one all together."""
        values, every = self.channel.values, [*range(self.channel.values.shape[1])]
        if self.rest is None:
            return every
        if len(every) == 4:
            return every * bool(self.channel.distances(values, self.rest[None]).max() > STILL)
        alone = (np.where(np.equal(every, index), values, self.rest) for index in every)
        gaps = [self.channel.distances(one, self.rest[None]).max() for one in alone]
        return [index for index, gap in enumerate(gaps) if gap > STILL]


def transform_channels(
    locations: Floats,
    rotations: Floats,
    scales: Floats,
    mode: Mode,
    metres: float,
    reach: float,
    steps: int,
) -> dict[str, tuple[SampledProperty, Floats]]:
    """The location, rotation and scale properties by name, each with its rest value.

    Errors are measured in metres: a unit of location is `metres` long, and a rotation or a scale
    moves a point `reach` metres away.
    """
    name, values = rotation_values(rotations, mode)
    measure = {"QUATERNION": _rotations_apart, "AXIS_ANGLE": _axes_apart}.get(mode, _angles_apart)
    rest = rotation_values(np.array([[0, 0, 0, 1.0]]), mode)[1][0]
    return {
        "location": (SampledProperty(locations, steps, partial(apart, metres)), np.zeros(3)),
        name: (SampledProperty(values, steps, partial(measure, reach), mode == "QUATERNION"), rest),
        "scale": (SampledProperty(scales, steps, partial(apart, reach)), np.ones(3)),
    }


def rotation_values(rotations: Floats, mode: Mode) -> tuple[str, Floats]:
    """A rotation mode's property name, and its continuous values for (n, 4) quaternions."""
    if mode not in ("QUATERNION", "AXIS_ANGLE"):
        angles = euler_angles(Rotation.from_quat(rotations), mode.lower())
        return "rotation_euler", angles[:, np.argsort([*mode])]
    values = np.roll(rotations, 1, axis=1) * (-1 if rotations[0, 3] < 0 else 1)
    unroll(values)
    if mode == "QUATERNION":
        return "rotation_quaternion", values
    values[:, 0] = 2 * np.arctan2(np.linalg.norm(values[:, 1:], axis=1), values[:, 0])
    return "rotation_axis_angle", values  # Blender scales the axis to length 1


def apart(factor: float, one: Floats, other: Floats) -> Floats:
    return np.asarray(factor * np.linalg.norm(one - other, axis=1))


def _angles_apart(reach: float, one: Floats, other: Floats) -> Floats:
    return np.asarray(reach * abs(one - other).sum(axis=1))


def _rotations_apart(reach: float, one: Floats, other: Floats) -> Floats:
    return apart(2 * reach, units(one), units(other))


def _axes_apart(reach: float, one: Floats, other: Floats) -> Floats:
    rotations = (
        np.hstack([np.cos(own[:, :1] / 2), np.sin(own[:, :1] / 2) * units(own[:, 1:])])
        for own in (one, other)
    )
    return _rotations_apart(reach, *rotations)
