"""Offsetting, exaggerating, and adding overlap."""

from functools import partial

import numpy as np

from hand_puppet_nodes.cleaning.feet import kept_planted, reaching, with_misses
from hand_puppet_nodes.cleaning.settings import Exaggerate, Offset, Overlap
from hand_puppet_nodes.cleaning.subject import Scope, Subject, mixed, path, swing, translate
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.rotations import Rotation, arcs, dots, inverses, products, units
from hand_puppet_nodes.geometry.signals import bridged, smoothed
from hand_puppet_nodes.motion.joins.body import about_vertical
from hand_puppet_nodes.motion.joins.legs import MotionLeg
from hand_puppet_nodes.motion.motion import ROTATION, TRANSLATION, Motion, between_keys
from hand_puppet_nodes.motion.parts import BODY

_COURSE = 0.3  # seconds, over which the hips' mean is taken, so that their path stays
_SWING = 0.25  # seconds from a footstep
_FOLDED = np.radians(155)


def offset(subject: Subject, tool: Offset) -> Subject:
    """Moves and rotates the chosen parts by a fixed amount, easing in and out."""
    scope, move, angles = subject.scope(tool), tool.vector("move"), tool.vector("rotate")
    if not any(move + angles):
        raise PuppetError("give an offset something to move or to rotate by")
    rotvec = Rotation.from_euler("xyz", angles, degrees=True).as_rotvec()
    headings = subject.headings
    weights, everything = scope.weights()[:, None], len(subject.rig.skeleton.subtree(subject.hips))
    for name, joints in scope.parts.items():
        if subject.hips not in joints and len(scope.joints) == everything:
            continue  # it goes along with the hips
        own = Scope(scope.times, scope.first, scope.last, {name: joints}, scope.ease)
        axes = about_vertical(headings[scope.first] if name == BODY else headings)
        rotations = Rotation.from_rotvec(axes.apply(rotvec) * weights)
        subject = _offset(subject, own, axes.apply(move) * weights, rotations, name == BODY)
    return subject


def _offset(
    subject: Subject, scope: Scope, moves: Floats, rotations: Rotation, is_body: bool
) -> Subject:
    """Offsets one part. A limb turns at its top and moves its end; others swing their tip."""
    motion, joints, skeleton = subject.motion, scope.joints, subject.rig.skeleton
    poses, goals = motion.poses.copy(), {}
    tops = [joint for joint in joints if skeleton.parents[joint] not in joints]
    limbs = [limb for limb in (*subject.legs, *subject.arms) if limb.end in joints]
    if subject.hips in joints:
        if is_body and scope.is_whole:  # its path turns too
            way = path(motion, subject.hips) - path(motion, subject.hips)[0]
            moves = moves + rotations.apply(way) - way
        translate(motion, subject.hips, moves, poses)
        swing(motion, subject.hips, rotations, poses)
    elif len(limbs) == 1:
        swing(motion, limbs[0].top if limbs[0].top in joints else tops[0], rotations, poses)
        places, turned = limbs[0].foot(subject.posed(poses).motion)
        goals = {limbs[0]: (places + moves, turned)}
    else:
        for top in tops:
            tip = max(skeleton.subtree(top), key=partial(skeleton.distance, top))
            if subject.rig.is_humanoid and top == subject.rig.roles["spine"]:
                tip = subject.rig.roles["head"]  # and not a finger
            bone = path(motion, tip) - path(motion, top)
            if moves.any() and not bone.any():
                raise PuppetError(f"{skeleton.names[top]} has no length, so it can only be rotated")
            swing(
                motion,
                top,
                arcs(bone, bone + moves) * rotations if moves.any() else rotations,
                poses,
            )
    poses[~scope.inside] = motion.poses[~scope.inside]
    if goals:
        bent, hands = reaching(subject.posed(poses), scope, goals), [a.end for a in subject.arms]
        reached = bent.motion.poses.copy()
        reached[:, hands] = poses[:, hands]  # a hand goes with its forearm, and a foot stays level
        return with_misses(bent.posed(reached), scope, goals, True)
    return kept_planted(subject, poses, scope, carried=is_body)


def exaggerate(subject: Subject, tool: Exaggerate) -> Subject:
    """Scales each joint's departure from its mean pose, keeping feet planted."""
    scope, motion = subject.scope(tool), subject.motion
    poses, sigma = motion.poses.copy(), _COURSE * motion.rate
    for joint in scope.joints:
        track = motion.poses[:, joint].astype(float)
        mean = smoothed(track, sigma) if joint == subject.hips else track[scope.frames].mean(axis=0)
        if motion.moving[joint, TRANSLATION.start]:
            poses[:, joint, TRANSLATION] += (tool.amount - 1) * (track - mean)[:, TRANSLATION]
        if motion.moving[joint, ROTATION.start]:
            centre = units(mean[..., ROTATION])
            away = products(inverses(centre), track[:, ROTATION])
            away *= np.where(away[:, 3:] < 0, -1, 1)
            axes = units(away[:, :3])
            halves = tool.amount * np.arctan2(dots(axes, away[:, :3]), away[:, 3:])
            poses[:, joint, ROTATION] = products(
                centre, np.hstack([axes * np.sin(halves), np.cos(halves)])
            )
    for limb in (*subject.legs, *subject.arms) if tool.amount > 1 else ():
        if limb.middle in scope.joints:
            was, hinge = bends(motion, limb), [limb.middle]
            gain = (tool.amount - 1) * (was - was[scope.frames].mean())
            # A knee or an elbow goes ever more slowly towards straight or folded, and never past.
            room = np.maximum(np.where(gain < 0, was, _FOLDED - was), 1e-9)
            need = np.maximum(abs(gain) / room, 1e-6)
            poses[:, hinge] = mixed(motion.poses[:, hinge], poses[:, hinge], np.tanh(need) / need)
    # A leg's swing changes between its footsteps, so that it still lands and leaves with ease.
    for leg, down in zip(subject.legs, subject.planted, strict=True):
        joints = subject.rig.skeleton.subtree(leg.top)
        free = 1 - np.minimum(bridged(np.ones((len(down), 1)), down, _SWING * motion.rate), 1)
        poses[:, joints] = mixed(motion.poses[:, joints], poses[:, joints], free[:, 0])
    return kept_planted(subject, scope.blended(motion.poses, poses), scope, soft=tool.amount > 1)


def bends(motion: Motion, limb: MotionLeg) -> Floats:
    """A knee's or an elbow's bend on each frame, in radians from straight."""
    top, middle, end = (path(motion, joint) for joint in (limb.top, limb.middle, limb.end))
    upper, lower = middle - top, end - middle
    sines = np.linalg.norm(np.cross(upper, lower), axis=1)
    return np.asarray(np.arctan2(sines, dots(upper, lower)[:, 0]))


def overlap(subject: Subject, tool: Overlap) -> Subject:
    """Delays each bone's world rotation, by more the farther along its chain it is."""
    scope, motion, skeleton = subject.scope(tool), subject.motion, subject.rig.skeleton
    bearing = {subject.hips}.union(*(skeleton.lineage(leg.end) + leg.toes for leg in subject.legs))
    joints = [j for j in scope.joints if j not in bearing]
    if not (joints := joints or [j for j in scope.joints if j != subject.hips]):
        raise PuppetError("the root has no parent to lag behind; choose another part")
    above, below = dict.fromkeys(joints, 0.0), dict.fromkeys(joints, 0.0)
    for joint in joints:
        if (parent := int(skeleton.parents[joint])) in above:
            above[joint] = above[parent] + skeleton.distance(parent, joint)
    for joint in joints[::-1]:
        if (parent := int(skeleton.parents[joint])) in below:
            below[parent] = max(below[parent], below[joint] + skeleton.distance(parent, joint))
    poses, times, lags, late = motion.poses.copy(), motion.times, dict[int, float](), {}
    for joint in joints:
        parent = int(skeleton.parents[joint])
        bone = max((skeleton.distance(joint, j) for j in skeleton.children[joint]), default=0.0)
        whole = above[joint] + below[joint]
        fraction = min((above[joint] + bone) / whole, 1) if whole else 1.0
        lags[joint] = lag = max(tool.lag * fraction, lags.get(parent, 1e-9))
        moments = times + lag * np.expm1(-times / lag)  # it falls behind from the first frame
        world, under = (motion.world[:, one, 3:].astype(float) for one in (joint, parent))
        late[joint] = between_keys(times, world, moments)
        if motion.moving[joint].any() or skeleton.children[joint]:
            change = inverses(world), under, inverses(late.get(parent, under)), late[joint]
            poses[:, joint, ROTATION] = products(poses[:, joint, ROTATION], *change)
    return kept_planted(subject, scope.blended(motion.poses, poses), scope)
