"""Keeping a figure's arms out of a trunk that is broader than the actor's."""

from functools import partial
from itertools import pairwise

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats, allocates_nothing, kernel
from hand_puppet_nodes.geometry.quaternions import inverse, quat, rotate
from hand_puppet_nodes.geometry.rotations import Rotation, dots, units
from hand_puppet_nodes.geometry.signals import envelope, norms
from hand_puppet_nodes.geometry.vectors import ZERO, Vec, add, clamp, length, put, scale, unit, vec
from hand_puppet_nodes.motion.actor import MocapActor
from hand_puppet_nodes.motion.retargeting.figure import Figure
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.roles import ARM, LEG, SIDES, Roles
from hand_puppet_nodes.rig.skeleton import Skeleton
from hand_puppet_nodes.rig.skin import Skin

_SLICES, _FEWEST_POINTS = 10, 6
_THIGH = 0.25  # leg lengths of it that count as the trunk
_ROUNDS, _WIDEST = 4, np.radians(11)  # of swinging an arm out, and the most in each
_EASE = 0.08  # seconds
_SQUASH = 0.9  # of an arm's radius: flesh gives a little
_STATIONS = (0.55, 0.75, 1.0, 1.35, 1.7, 2.0, 2.3)  # along it: 1 is the elbow, and 2 the wrist

_percentile = partial(np.percentile, method="inverted_cdf")  # the same for a mesh that is doubled


def clear_arms(actor: MocapActor, figure: Figure, skin: Skin) -> None:
    """Swings each arm out at its shoulder, as little as will clear the trunk.

    A clip that was made for this very build has its arms where its animator wanted them.
    """
    rig, rate = figure.rig, actor.motion.rate
    theirs, ours = _build(actor.standing, actor.roles), _build(rig.skeleton, rig.roles)
    if np.allclose(theirs, ours, rtol=2e-3) or (trunk := _Trunk.of(rig, skin)) is None:
        return
    for side in SIDES:
        joints = [rig.roles[side + part] for part in ARM]
        radii = _radii(rig, skin, joints)
        for _ in range(_ROUNDS):
            shoulder, elbow, wrist = map(figure.at, joints)
            axes, needed = np.zeros_like(shoulder), np.zeros(len(shoulder))
            balls = [(_along(shoulder, elbow, wrist, at), radius) for at, radius in radii.items()]
            for (path, _), way in zip(balls, trunk.ways_out(figure, balls), strict=True):
                lever = path - shoulder
                swing = np.cross(lever, way) / np.maximum(dots(lever, lever), 1e-12)
                axes, needed = axes + swing, np.maximum(needed, norms(swing))
            if needed.max() < 1e-3:
                break
            wanted = units(axes) * np.minimum(needed, _WIDEST)[:, None]
            # In the chest's axes, each way on its own, so that it is smooth and nowhere too little.
            chest = figure.rotation(rig.chest)
            eased = [
                envelope(own.clip(0), _EASE * rate) - envelope((-own).clip(0), _EASE * rate)
                for own in chest.inv().apply(wanted).T
            ]
            rotation = Rotation.from_rotvec(chest.apply(np.column_stack(eased)))
            for joint in figure.rotations.keys() & rig.skeleton.subtree(joints[0]):
                figure.rotations[joint] = rotation * figure.rotations[joint]
            # A shoulder may be set inside the trunk, so an upper arm counts only once.
            radii = {station: radius for station, radius in radii.items() if station >= 1}


def _build(skeleton: Skeleton, roles: Roles) -> Floats:
    pairs = [("left" + a, "left" + b) for limb in (ARM, LEG) for a, b in pairwise(limb)]
    pairs += [("left" + top, "right" + top) for top in (ARM[0], LEG[0])]
    lengths = np.array([skeleton.distance(roles[a], roles[b]) for a, b in pairs])
    return np.asarray(lengths / lengths.sum())


def _along(shoulder: Floats, elbow: Floats, wrist: Floats, station: float) -> Floats:
    return shoulder + min(station, 1) * (elbow - shoulder) + max(station - 1, 0) * (wrist - elbow)


def _radii(rig: Rig, skin: Skin, joints: list[int]) -> dict[float, float]:
    """The arm's thickness at each station. What it holds or wears must not count for much."""
    shoulder, elbow, wrist = rig.skeleton.positions[joints]
    points, radii = skin.points_of(rig.skeleton.subtree(joints[0])), {}
    for station in _STATIONS:
        bone = elbow - shoulder if station < 1 else wrist - elbow
        offsets = points - _along(shoulder, elbow, wrist, station)
        near = offsets[abs(offsets @ bone) < 0.2 * bone @ bone]
        out = np.linalg.norm(np.cross(near, units(bone)), axis=1)
        radius = (
            _percentile(out, 70) if len(out) >= _FEWEST_POINTS else rig.collision_shapes.arm_radius
        )
        radii[station] = _SQUASH * min(float(radius), 1.7 * rig.collision_shapes.arm_radius)
    return radii


class _Trunk:
    """The trunk at rest, as an elliptical section at each of several heights."""

    def __init__(self, rig: Rig, heights: Floats, sections: Floats) -> None:
        self._heights, self._sections = heights, sections  # a centre's x and y, and two radii
        self._line = [rig.roles["hips"], *rig.skeleton.chain(rig.roles["hips"], rig.chest)]

    @classmethod
    def of(cls, rig: Rig, skin: Skin) -> "_Trunk | None":
        at, tops = rig.skeleton.positions, (*rig.pair("UpperArm"), *rig.pair("LowerLeg"))
        outer = {j for top in (*tops, rig.roles["head"]) for j in rig.skeleton.subtree(top)}
        points = skin.points_of(
            [j for j in rig.skeleton.subtree(rig.roles["hips"]) if j not in outer]
        )
        low = at[rig.roles["leftUpperLeg"], 2] - _THIGH * rig.leg_length
        heights, found = np.linspace(low, at[tops[0], 2], _SLICES), {}
        for height in heights:
            near = points[abs(points[:, 2] - height) < 0.6 * (heights[1] - heights[0]), :2]
            if len(near) >= _FEWEST_POINTS:
                least, most = _percentile(near, [2, 98], axis=0)
                found[height] = np.r_[(least + most) / 2, (most - least) / 2]
        return cls(rig, np.array([*found]), np.array([*found.values()])) if len(found) > 1 else None

    def ways_out(self, figure: Figure, balls: list[tuple[Floats, float]]) -> Floats:
        """(balls, frames, 3): the translation that takes each ball out of the trunk.

        A ball is a path and a radius. Each part of the trunk goes with the joint below it.
        """
        levels, ways = figure.rest[self._line, 2], np.zeros((len(balls), len(figure.hips), 3))
        for joint, level in zip(self._line, levels, strict=True):
            bottom = self._heights[0] if joint == self._line[0] else level
            top = min(levels[levels > level].min(initial=np.inf), self._heights[-1])
            part = self._heights, self._sections, vec(figure.rest[joint]), bottom, top
            rotations, origins = figure.rotation(joint).as_quat(), figure.at(joint)
            for (path, radius), way in zip(balls, ways, strict=True):
                _push_out(*part, rotations, path - origins, radius, way)
        return ways


@kernel
@allocates_nothing
def _push_out(
    heights: Floats,
    sections: Floats,
    origin: Vec,
    bottom: float,
    top: float,
    rotations: Floats,
    offsets: Floats,
    radius: float,
    ways: Floats,
) -> None:
    """Puts in `ways` a ball's way out of one part of the trunk, where that is the longer."""
    for frame in range(len(ways)):
        rotation = quat(rotations[frame])
        x, y, z = add(rotate(inverse(rotation), vec(offsets[frame])), origin)
        inside = clamp(min(z - bottom, top - z) / (heights[1] - heights[0]) + 1, 0.0, 1.0)
        above = 1
        while above < len(heights) - 1 and heights[above] < z:
            above += 1
        along = clamp((z - heights[above - 1]) / (heights[above] - heights[above - 1]), 0.0, 1.0)
        lower, upper = sections[above - 1], sections[above]
        x -= lower[0] + along * (upper[0] - lower[0])
        y -= lower[1] + along * (upper[1] - lower[1])
        deep = lower[2] + along * (upper[2] - lower[2]) + radius
        wide = lower[3] + along * (upper[3] - lower[3]) + radius
        depth = 1 - length((x / deep, y / wide, 0.0))
        if depth > 0.0:
            # From deep inside, it goes out at the side.
            normal = unit((x / deep**2 * (1 - depth) ** 4, y / wide**2, 0.0), ZERO)
            depth *= inside * length((normal[0] * deep, normal[1] * wide, 0.0))
            if depth > length(vec(ways[frame])):
                put(ways[frame], rotate(rotation, scale(normal, depth)))
