"""Keeping a figure's arms out of a trunk that is broader than the actor's."""

from functools import partial
from itertools import pairwise

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.rotations import Rotation, units
from hand_puppet_nodes.geometry.signals import envelope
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
    """Each swings out at its shoulder, as little as will do, and keeps its elbow's bend.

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
            for station, radius in radii.items():
                lever = _along(shoulder, elbow, wrist, station) - shoulder
                swing = np.cross(lever, trunk.way_out(figure, shoulder + lever, radius))
                swing /= np.maximum((lever * lever).sum(axis=1, keepdims=True), 1e-12)
                axes, needed = axes + swing, np.maximum(needed, np.linalg.norm(swing, axis=1))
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
    """An ellipse at each height, as it is at rest."""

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

    def way_out(self, figure: Figure, points: Floats, radius: float) -> Floats:
        """(frames, 3), for a ball. Each part of the trunk goes with the joint below it."""
        levels, ways = figure.rest[self._line, 2], []
        for joint in self._line:
            rotation = figure.rotation(joint)
            own = rotation.inv().apply(points - figure.at(joint)) + figure.rest[joint]
            section = np.column_stack(
                [np.interp(own[:, 2], self._heights, s) for s in self._sections.T]
            )
            across, radii = own[:, :2] - section[:, :2], section[:, 2:] + radius
            depth = (1 - np.linalg.norm(across / radii, axis=1)).clip(0)
            normal = across / radii**2
            normal[:, 0] *= (1 - depth) ** 4  # from deep inside, it goes out at the side
            normal = units(normal)
            depth *= np.linalg.norm(normal * radii, axis=1)
            step = self._heights[1] - self._heights[0]
            bottom = self._heights[0] if joint == self._line[0] else figure.rest[joint, 2]
            top = min(levels[levels > figure.rest[joint, 2]].min(initial=np.inf), self._heights[-1])
            depth *= (np.minimum(own[:, 2] - bottom, top - own[:, 2]) / step + 1).clip(0, 1)
            ways.append(rotation.apply(np.insert(normal * depth[:, None], 2, 0, axis=1)))
        deepest = np.linalg.norm(ways, axis=2).argmax(axis=0)
        return np.asarray(np.array(ways)[deepest, np.arange(len(points))])
