"""Exchanging left and right."""

from dataclasses import replace

import numpy as np

from hand_puppet_nodes.cleaning.feet import kept_planted, reaching
from hand_puppet_nodes.cleaning.settings import Mirror
from hand_puppet_nodes.cleaning.subject import Scope, Subject, facing, path, swing, translate
from hand_puppet_nodes.cleaning.timing import replanted
from hand_puppet_nodes.geometry.compiled import Floats, Indices
from hand_puppet_nodes.geometry.rotations import Rotation, inverses, products
from hand_puppet_nodes.motion.joins.body import about_vertical
from hand_puppet_nodes.motion.motion import ROTATION, SCALE, STILL, TRANSLATION
from hand_puppet_nodes.posing.anatomy import Anatomy

_ACROSS, _ROTATION_ACROSS = np.array([1, -1, 1]), np.array([-1, 1, -1, 1])
_TRAVELS = 0.3  # leg lengths
_SYMMETRIC = 1e-4  # leg lengths


def mirror(subject: Subject, tool: Mirror) -> Subject:
    """Gives each joint in the scope the mirror image of its counterpart's motion."""
    scope, twins = subject.scope(tool), Anatomy(subject.rig).twins
    old, poses = subject.motion.poses, _exchanged(subject, twins)
    if subject.hips not in scope.joints:
        return kept_planted(subject, scope.blended(old, poses), scope)
    image = _reflected(subject, poses, twins, scope)
    movers = subject.rig.skeleton.lineage(subject.hips)
    scope = replace(scope, parts=scope.parts | {"": movers})
    poses = scope.blended(old, image.motion.poses)
    if scope.is_whole and all(leg.end in scope.joints for leg in subject.legs):
        return image.posed(poses)
    return replanted(subject, image, poses, scope)


def _exchanged(subject: Subject, twins: Indices) -> Floats:
    """Poses in which each joint below the hips has its counterpart's motion, reflected."""
    motion, standing, skeleton = subject.motion, subject.standing, subject.rig.skeleton
    poses = motion.poses.copy()
    axes = skeleton.rotations[:, None]
    rests = standing[:, None, ROTATION]
    # To put a quaternion between two fixed ones is a linear map of it.
    changes = products(axes, inverses(rests), np.eye(4), inverses(axes))[twins] * _ROTATION_ACROSS
    matrices = products(rests, inverses(axes), changes, axes)
    frames = Rotation.from_quat(skeleton.rotations[skeleton.parents]).as_matrix()
    scales = np.where(standing[:, SCALE], standing[:, SCALE], 1)
    strays = np.maximum(motion.poses.max(axis=0) - standing, standing - motion.poses.min(axis=0))
    is_rigid = np.delete(strays <= STILL * np.maximum(abs(standing), 1), ROTATION, axis=1).all(
        axis=1
    )
    for joint in skeleton.subtree(subject.hips)[1:]:
        its = motion.poses[:, twin := twins[joint]]
        poses[:, joint, ROTATION] = its[:, ROTATION] @ matrices[joint]
        if not is_rigid[[joint, twin]].all():
            moved = (
                (its - standing[twin])[:, TRANSLATION] @ frames[twin].T * _ACROSS @ frames[joint]
            )
            poses[:, joint, TRANSLATION] = standing[joint, TRANSLATION] + moved
            poses[:, joint, SCALE] = its[:, SCALE] * (scales[joint] / scales[twin])
    return poses


def _reflected(subject: Subject, poses: Floats, twins: Indices, scope: Scope) -> Subject:
    """The subject with the hips' path reflected too, and each foot on its counterpart's image."""
    motion, skeleton = subject.motion, subject.rig.skeleton
    plane, origin = _plane(subject, scope)

    def image(joint: int) -> tuple[Floats, Rotation]:
        twin = int(twins[joint])
        places = origin + plane.apply(plane.inv().apply(path(motion, twin) - origin) * _ACROSS)
        rotations = Rotation.from_quat(
            (plane.inv() * subject.rotation(twin)).as_quat() * _ROTATION_ACROSS
        )
        return places, plane * rotations * Rotation.from_quat(skeleton.rotations[joint])

    now = motion
    for joint in skeleton.lineage(subject.hips):
        if joint == subject.hips or motion.moving[joint].any():
            places, rotations = image(joint)
            translate(now, joint, places - path(now, joint), poses)
            swing(now, joint, rotations * facing(now, joint).inv(), poses)
            now = replace(motion, poses=poses)  # which is placed before they change again
    ends = [leg.end for leg in subject.legs]
    order = [ends.index(twins[end] if twins[end] in ends else end) for end in ends]
    mirrored = subject.posed(poses, down=subject.down[:, order])
    goals = {leg: image(leg.end) for leg in subject.legs if twins[leg.end] != leg.end}
    misses = [abs(goal[0] - path(mirrored.motion, leg.end)).max() for leg, goal in goals.items()]
    if max(misses, default=0) < _SYMMETRIC * subject.size:
        return mirrored
    return reaching(mirrored, replace(scope, first=0, last=len(poses) - 1), goals)


def _plane(subject: Subject, scope: Scope) -> tuple[Rotation, Floats]:
    """The mirror plane, as the yaw from +x to its line on the floor, and a point on that line.

    For a whole motion it is the rig's own middle. For a range, it lets both ends meet the rest.
    """
    if scope.is_whole:
        own = subject.motion.placed(subject.standing[None])[0, subject.hips, 3:]
        stood = Rotation.from_quat(subject.rig.skeleton.rotations[subject.hips])
        x, y, _ = (Rotation.from_quat(own) * stood.inv()).apply((1, 0, 0))
        return about_vertical(round(np.arctan2(y, x) / (np.pi / 2)) * np.pi / 2), np.zeros(3)
    ends = [frame for frame in (scope.first, scope.last) if not scope.inside[frame]]
    places, heading = path(subject.motion, subject.hips)[ends], subject.headings[ends].mean()
    x, y, _ = places[-1] - places[0]
    if np.hypot(x, y) > _TRAVELS * subject.size and abs(np.cos(np.arctan2(y, x) - heading)) > 0.7:
        heading = np.arctan2(y, x)
    return about_vertical(float(heading)), places.mean(axis=0)
