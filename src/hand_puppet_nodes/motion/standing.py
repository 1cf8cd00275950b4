"""The pose that a humanoid's motion is measured from, and what size and way up it is."""

from itertools import pairwise
from typing import cast

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.rotations import Rotation, arcs, bases, units
from hand_puppet_nodes.motion.motion import FRAME, ROTATION, TRANSLATION, Motion
from hand_puppet_nodes.rig.roles import ARM, LEG, SIDES, Roles
from hand_puppet_nodes.rig.skeleton import Skeleton

_UPRIGHT = np.cos(np.radians(25))
_LOPSIDED = 0.12  # of a leg's length, between a joint and its twin's mirror image
_ON_THE_FLOOR, _LYING = 0.1, 0.03  # of its height: a lying body's lowest joint, and its usual one
_SAMPLES = 400  # frames, for anything that is averaged over a clip
_GAP = 6  # times the usual step, from a calibration pose to the motion


def skeleton_in(motion: Motion, pose: Floats) -> Skeleton:
    world = motion.placed(pose[None])[0].astype(float)
    return Skeleton(motion.names, motion.parents, world[:, :3], world[:, 3:])


def some_poses(motion: Motion) -> Floats:
    return motion.poses[:: len(motion.times) // _SAMPLES + 1]


def mean_pose(motion: Motion) -> Floats:
    poses = some_poses(motion).astype(float)
    pose, rotations = poses.mean(axis=0), poses[..., ROTATION]
    pose[:, ROTATION] = np.linalg.eigh(np.einsum("fni,fnj->nij", rotations, rotations))[1][..., -1]
    return cast(Floats, pose)


def stands(skeleton: Skeleton, roles: Roles) -> bool:
    """Whether a skeleton is upright along one of the axes, on straight legs, and symmetrical."""
    at = skeleton.positions
    pairs = {part: at[[roles[side + part] for side in SIDES]] for part in ARM + LEG}
    hips, ankles = pairs["UpperLeg"].mean(axis=0), pairs["Foot"].mean(axis=0)
    legs, trunk, left = (
        hips - ankles,
        at[roles["head"]] - hips,
        -np.diff(pairs["UpperArm"], axis=0)[0],
    )
    up = nearest_axis(legs)
    bones = [units(pairs[above] - pairs[below]) @ up for above, below in pairwise(LEG)]
    if min(np.min(bones), units(trunk) @ up) < _UPRIGHT or abs(units(left) @ up) > 0.2:
        return False
    left = units(left)
    mirrored = [one - 2 * ((one - hips) @ left) * left - other for one, other in pairs.values()]
    return bool(np.linalg.norm(mirrored, axis=1).max() < _LOPSIDED * np.linalg.norm(legs))


def nearest_axis(direction: Floats) -> Floats:
    axis: Floats = np.sign(direction) * (np.arange(3) == np.argmax(abs(direction)))
    return axis


def opens_with_calibration(motion: Motion, roles: Roles) -> bool:
    """Whether its first frame is a T-pose or the like, which the second does not follow from."""
    if len(motion.times) < 3:
        return False
    places = motion.placed(motion.poses[:8])[:, motion.kinds != FRAME, :3]
    first, *others = np.linalg.norm(np.diff(places, axis=0), axis=2).max(axis=1)
    if first < max(_GAP * np.median(others), 0.1 * np.ptp(places[0], axis=0).max()):
        return False
    agreement = abs((motion.poses[0, :, ROTATION] * motion.rest[:, ROTATION]).sum(axis=1))
    at_rest = (agreement[motion.parents >= 0] > 0.9999).all() and motion.moving[
        :, ROTATION
    ].sum() > 16
    return bool(at_rest or (roles and stands(skeleton_in(motion, motion.poses[0]), roles)))


def straightened(motion: Motion, roles: Roles) -> Floats:
    """A standing pose for a skeleton that has none: its mean pose, with its limbs drawn out."""
    pose, hips = mean_pose(motion), roles["hips"]

    def rotate(joint: int, by: Rotation) -> None:
        own = Rotation.from_quat(skeleton_in(motion, pose).rotations[joint])
        pose[joint, ROTATION] = (
            Rotation.from_quat(pose[joint, ROTATION]) * own.inv() * by * own
        ).as_quat()

    def line(start: str, end: str) -> Floats:
        at = skeleton_in(motion, pose).positions
        direction: Floats = at[roles[end]] - at[roles[start]]
        return direction

    up, left = np.eye(3)[2], np.eye(3)[1]
    pose[: hips + 1, TRANSLATION] = motion.rest[: hips + 1, TRANSLATION]
    across = line("rightUpperLeg", "leftUpperLeg") + line("rightUpperArm", "leftUpperArm")
    rotate(hips, bases(up, left) * bases(line("hips", "head"), across).inv())
    for side, outward in zip(SIDES, (left, -left), strict=True):
        for parts, direction in ((ARM, outward), (LEG, -up)):
            for above, below in pairwise(side + part for part in parts):
                rotate(roles[above], arcs(line(above, below), direction))
        if len(tips := skeleton_in(motion, pose).children[roles[side + "Foot"]]) == 1:
            at = skeleton_in(motion, pose).positions
            rotate(
                roles[side + "Foot"],
                arcs(at[tips[0]] - at[roles[side + "Foot"]], np.array([1, 0, -0.55])),
            )
    return pose


def standing_pose(motion: Motion, roles: Roles, calibrated: bool) -> Floats:
    """The calibration frame or the rest pose, if either stands, or else a straightened pose."""
    for pose in (*motion.poses[: int(calibrated)], motion.rest):
        if stands(skeleton_in(motion, pose), roles):
            return pose.astype(float)
    return straightened(motion, roles)


def stature(motion: Motion, roles: Roles) -> float:
    """A humanoid's height, estimated from its bones, or the largest extent of anything else."""
    if not roles:
        return extent(motion, motion.placed(some_poses(motion)))
    skeleton = skeleton_in(motion, mean_pose(motion))
    line = [roles[role] for role in ("leftFoot", "leftLowerLeg", "leftUpperLeg", "head")]
    return 1.17 * sum(skeleton.distance(a, b) for a, b in pairwise(line))


def extent(motion: Motion, world: Floats) -> float:
    """The skeleton's usual size along its longest axis, in these world poses."""
    places = world[:: (len(world) - 1) // _SAMPLES + 1, motion.kinds != FRAME, :3]
    return float(np.median(np.ptp(places, axis=1).max(axis=1)))


def upward(motion: Motion, roles: Roles, is_stated: bool) -> Floats:
    """The world axis that is up for a humanoid: z, unless it clearly stands along another."""
    feet, usual = [roles[side + "Foot"] for side in SIDES], np.eye(3)[2]
    rest, first = skeleton_in(motion, motion.rest), skeleton_in(motion, motion.poses[0])
    opening, resting = (
        nearest_axis(one.positions[roles["head"]] - one.positions[feet].mean(axis=0))
        for one in (first, rest)
    )
    resting *= is_stated or stands(rest, roles)  # a BVH's zero pose may be any tangle
    if opening @ resting > 0:
        return opening
    places = motion.placed(some_poses(motion))[..., :3]
    rises = places[:, roles["head"]] - places[:, feet].mean(axis=1)
    mostly = nearest_axis(rises.mean(axis=0))
    if mostly @ usual or (is_stated and resting @ usual > 0):
        return cast(Floats, usual)
    if mostly @ resting > 0:
        return mostly
    # It lies down, or its root turns it to another axis. That is told by where the floor is.
    heights = [places[:, list(roles.values())] @ axis for axis in (mostly, usual)]
    other, own = (np.median(abs(one.min(axis=1))) for one in heights)
    size = np.linalg.norm(rises[0])
    lies = np.median(heights[1]) > _LYING * size and own < _ON_THE_FLOOR * size
    return cast(Floats, usual if opening @ usual > 0 or lies or own <= other else mostly)
