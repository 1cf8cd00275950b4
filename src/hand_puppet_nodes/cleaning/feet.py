"""Keeping planted feet where they were, and planting those that slide."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np
from scipy import ndimage

from hand_puppet_nodes.cleaning.settings import Plant
from hand_puppet_nodes.cleaning.subject import Scope, Subject, mixed, path, soles, translate
from hand_puppet_nodes.errors import PuppetError, listing
from hand_puppet_nodes.geometry.compiled import Flags, Floats
from hand_puppet_nodes.geometry.rotations import Rotation, blend, twists
from hand_puppet_nodes.geometry.signals import bridged, envelope, runs, slopes, smoothed, tidied
from hand_puppet_nodes.geometry.vectors import DOWN, UP
from hand_puppet_nodes.motion.joins.body import about_vertical
from hand_puppet_nodes.motion.joins.legs import MotionLeg, resting

Goals = Mapping[MotionLeg, tuple[Floats, Rotation]]  # for the end of each limb, on every frame

_FADE, _DIP = 0.2, 0.1  # seconds: for a correction to go in the air, and for the hips to sink
_GAP, _SHORTEST, _SKATE = 0.15, 0.08, 0.15  # seconds
_NOISE = 0.015  # seconds
_SAME = 2e-6
_PIVOT, _TWISTED = np.radians([20, 45])  # a turn of a flat foot that is meant; and all in a stance
_SOFT = 0.993  # of its length, at which a knee is bent enough not to snap
# In leg lengths.
_TOUCHING, _SHUFFLE, _TREADMILL, _MISSED = 0.015, 0.04, 0.4, 0.01


def reaching(subject: Subject, scope: Scope, goals: Goals, soft: bool = False) -> Subject:
    """Bends limbs to reach their `goals`, lowering the hips for planted feet if those are in scope.

    With `soft`, the hips go lower at those times, until no knee is straight.
    """
    if subject.hips in scope.joints and (dips := _dips(subject, goals)).any():
        if soft:
            near = ndimage.maximum_filter1d(dips > 0, 4 * round(_DIP * subject.motion.rate) + 1)
            dips = _dips(subject, goals, soft) * near
        dips = envelope(dips, _DIP * subject.motion.rate)
        poses = subject.motion.poses.copy()
        translate(
            subject.motion, subject.hips, np.outer(dips * scope.weights(_DIP / 2), DOWN), poses
        )
        goals = {leg: leg.foot(subject.motion) for leg in subject.legs} | {**goals}
        subject = subject.posed(poses)
    motion, poses = subject.motion, subject.motion.poses.copy()
    for limb, (places, rotations) in goals.items():
        now, turned = limb.foot(motion)
        misses = np.linalg.norm(places - now, axis=1) + (rotations * turned.inv()).magnitude()
        if len(frames := np.flatnonzero(scope.inside & (misses > _SAME))):
            bent, cells = motion.poses.copy(), (frames[:, None], [limb.top, limb.middle, limb.end])
            limb.reach(motion, places, rotations, bent)
            poses[cells] = bent[cells]
    return subject.posed(poses)


def _dips(subject: Subject, goals: Goals, soft: bool = False) -> Floats:
    dips = np.zeros(len(subject.motion.times))
    for leg, down in zip(subject.legs, subject.planted, strict=True):
        if leg in goals:
            way = path(subject.motion, leg.top) - goals[leg][0]
            longest = leg.longest(subject.motion)
            longest = np.full_like(longest, _SOFT * leg.length) if soft else longest
            room = np.sqrt(np.maximum(longest**2 - (way[:, :2] ** 2).sum(axis=1), longest**2 / 2))
            reaches = np.linalg.norm(way, axis=1) < longest + 1e-4 * leg.length
            near = ndimage.maximum_filter1d(down, 2 * round(_DIP / 2 * subject.motion.rate) + 1)
            dips = np.maximum(dips, (way[:, 2] - room) * (near & ~reaches))
    return dips


def kept_planted(
    was: Subject, poses: Floats, scope: Scope, carried: bool = False, soft: bool = False
) -> Subject:
    """The subject with these poses, but with each foot kept on its footprints and above the floor.

    If `carried`, a footprint that is wholly in the range moves to where the new poses put it.
    """
    now, goals, fade = was.posed(poses), {}, _FADE * was.motion.rate
    for leg, down in zip(was.legs, was.planted, strict=True):
        if not set(scope.joints) & set(was.rig.skeleton.lineage(leg.end)):
            continue
        (places, rotations), (moved, turned) = leg.foot(was.motion), leg.foot(now.motion)
        for run in runs(down) if carried else ():
            if scope.inside[run].all():
                middle = (run.start + run.stop) // 2
                rotation = turned[middle] * rotations[middle].inv()
                places[run] = moved[middle] + rotation.apply(places[run] - places[middle])
                rotations[run] = rotation * rotations[run]
        fixes = np.column_stack([places - moved, (rotations * turned.inv()).as_rotvec()])
        fixes = bridged(fixes, down | ~scope.inside, fade)
        places, rotations = moved + fixes[:, :3], Rotation.from_rotvec(fixes[:, 3:]) * turned
        if not carried:
            lowest = np.minimum(soles(was.motion, leg), was.level)
            places[:, 2] = np.maximum(places[:, 2], lowest - leg.sole(rotations))
        goals[leg] = places, rotations
        held = np.minimum(bridged(np.ones((len(down), 1)), down, fade)[:, 0], 1)
        own = was.motion.poses[:, leg.toes]
        poses[:, leg.toes] = np.where(
            poses[:, leg.toes] == own, own, mixed(poses[:, leg.toes], own, held)
        )
    return with_misses(reaching(now, scope, goals, soft), scope, goals) if goals else now


def with_misses(subject: Subject, scope: Scope, goals: Goals, always: bool = False) -> Subject:
    """Adds a note for each limb that misses its goal while planted, or at any time if `always`."""
    for limb, (places, _) in goals.items():
        counts = always or subject.down[:, subject.legs.index(limb)].any(axis=1)
        misses = np.linalg.norm(places - path(subject.motion, limb.end), axis=1)
        if (worst := (misses * (scope.inside & counts)).max()) > _MISSED * subject.size:
            name = end_name(subject, limb)
            subject = subject.noting(f"{name} falls {1000 * worst:.0f} mm short of its place")
    return subject


def end_name(subject: Subject, limb: MotionLeg) -> str:
    roles = (role for role, joint in subject.rig.roles.items() if joint == limb.end)
    return next(roles, subject.rig.skeleton.names[limb.end])


def plant(subject: Subject, tool: Plant) -> Subject:
    """Pins the chosen hands and feet. If the hips are chosen, it removes all foot slide instead."""
    scope, limbs = subject.scope(tool), [*subject.legs, *subject.arms]
    if subject.hips in scope.joints and subject.legs:
        return steadied(subject, scope)
    goals, motion = {}, subject.motion
    weights = replace(scope, first=0).weights(
        min(tool.ease, float(np.ptp(scope.times[scope.frames])) / 4)
    )
    down, pins = subject.down.copy(), (weights * scope.inside)[:, None]
    for limb in limbs:
        if {limb.end, *limb.toes} & {*scope.joints}:
            places, rotations = limb.foot(motion)
            pinned = places + (places[scope.first] - places) * pins
            goals[limb] = pinned, blend(rotations, rotations[scope.first], pins)
            if limb in subject.legs:
                down[pins[:, 0] == 1, subject.legs.index(limb)] = True
    if not goals:
        ends = listing(end_name(subject, limb) for limb in limbs) or "none on this skeleton"
        raise PuppetError(f"only a hand or a foot can be planted; there are {ends}")
    return with_misses(reaching(replace(subject, down=down), scope, goals), scope, goals, True)


def steadied(subject: Subject, scope: Scope) -> Subject:
    """Removes foot slide from every footstep in the scope, and lifts feet out of the floor."""
    goals, down, rate = {}, subject.down.copy(), subject.motion.rate
    for number, (leg, stance) in enumerate(zip(subject.legs, stances(subject), strict=True)):
        heel, ball = map(
            partial(_closed, subject), down[:, number].T, leg.paths(subject.motion).swapaxes(0, 1)
        )
        places, rotations = leg.foot(subject.motion)
        flat = heel & ball
        stance = stance | heel | ball
        spins = np.r_[0, twists(rotations[1:] * rotations[:-1].inv(), np.array(UP))] * flat
        for run in runs(flat):
            pivots = _pivots(spins[run], rate)
            spins[run] *= ~pivots
            heel[run] &= ~pivots  # it turns on its ball
        down[scope.inside, number] = np.column_stack([heel, ball])[scope.inside]
        undone = _undone(subject, scope, spins[:, None], stance, _TWISTED)[:, 0]
        rotations = about_vertical(undone) * rotations
        steps = slips(subject, leg, places, rotations, np.column_stack([heel, ball]))
        places[:, :2] += _undone(subject, scope, steps, stance, _TREADMILL * leg.length)
        sunk = subject.level - _TOUCHING * leg.length - places[:, 2] - leg.sole(rotations)
        places[:, 2] += envelope(np.maximum(sunk, 0), _DIP * rate / 2) * scope.weights(_DIP / 2)
        goals[leg] = places, rotations
    return with_misses(reaching(replace(subject, down=down), scope, goals), scope, goals)


def _pivots(spins: Floats, rate: float) -> Flags:
    """The frames in which a flat foot turns so far at once that the pivot must be intended."""
    turning = tidied(abs(smoothed(spins, _NOISE * rate)) * rate > _PIVOT / 2, _GAP * rate, 0)
    for run in runs(turning):
        turning[run] = np.ptp(np.r_[0, np.cumsum(spins[run])]) > _PIVOT
    return turning


def _closed(subject: Subject, flags: Flags, places: Floats) -> Flags:
    """Contact flags with each short gap closed, if this point of the foot hardly moves in it."""
    closed = tidied(flags, _GAP * subject.motion.rate, 0)
    for gap in runs(closed & ~flags):
        way = np.ptp(places[gap.start - 1 : gap.stop + 1], axis=0)
        closed[gap] = np.linalg.norm(way) < _SHUFFLE * subject.size
    return closed


def _undone(subject: Subject, scope: Scope, steps: Floats, stance: Flags, most: float) -> Floats:
    """Corrections that cancel each stance's drift. A drift of `most` or more is intended."""
    fixes, known = np.zeros_like(steps), stance | ~scope.inside
    easing = replace(scope, first=0).weights()[:, None]
    for run in runs(stance & scope.inside):
        drift = np.cumsum(steps[run], axis=0)
        if np.linalg.norm(np.ptp(drift, axis=0)) < most:
            # Where the stance goes on outside the range, it must meet that.
            before = run.start > 0 and stance[run.start - 1]
            after = run.stop < len(stance) and stance[run.stop]
            fixes[run] = (0 if before else drift[-1] if after else drift.mean(axis=0)) - drift
            fixes[run] *= easing[run] if before and after else 1
    return bridged(fixes, known, _FADE * subject.motion.rate)


def stances(subject: Subject) -> list[Flags]:
    """When each foot bears weight, whether or not it keeps still, with short gaps closed."""
    motion, rate, found = subject.motion, subject.motion.rate, []
    if not subject.legs:
        return []
    heights = np.array([(soles(motion, leg) - subject.level) / leg.length for leg in subject.legs])
    touching = heights < _TOUCHING
    slow = touching & [resting(motion, leg).any(axis=1) for leg in subject.legs]
    planted = subject.planted | slow
    paths = [smoothed(leg.paths(motion), _NOISE * rate) for leg in subject.legs]
    speeds = [np.linalg.norm(slopes(one, motion.times), axis=2).min(axis=1) for one in paths]
    slowest = np.where(touching, speeds, np.inf).argmin(axis=0)
    unsupported, hips = ~planted.any(axis=0) & ~subject.propped, path(motion, subject.hips)[:, :2]
    for number in range(len(subject.legs)):
        skating = tidied(unsupported & touching[number] & (slowest == number), 0, _SKATE * rate)
        for run in runs(skating):  # a foot that goes back under a still body is walking in place
            ways = (
                np.linalg.norm(one[run][-1] - one[run][0]) for one in (hips, paths[number][:, 1])
            )
            skating[run] = next(ways) > next(ways) / 2
        stance = planted[number] | skating
        closed = [_closed(subject, stance, point) for point in paths[number].swapaxes(0, 1)]
        found.append(tidied(closed[0] | closed[1], 0, _SHORTEST * rate))
    return found


def slips(
    subject: Subject, leg: MotionLeg, places: Floats, rotations: Rotation, down: Flags | None = None
) -> Floats:
    """(frames, 2): how far the stillest point of a sole moves along the floor in each frame.

    If only the heel or only the ball is `down`, the other does not count.
    """
    upright = Rotation.from_quat(subject.rig.skeleton.rotations[leg.end]).inv().apply(UP)
    heel = places - rotations.apply(upright) * (leg.rise + max(subject.level - subject.floor, 0))
    points = np.stack(
        [heel, (heel + places) / 2, places, places + rotations.apply(leg.ball)], axis=1
    )[..., :2]
    steps = np.diff(points, axis=0, prepend=points[:1])
    haste = smoothed((steps**2).sum(axis=2), _NOISE * subject.motion.rate)
    weights = 1 / (np.maximum(haste, 0) ** 2 + 1e-24)
    if down is not None:
        weights *= (down | ~down.any(axis=1, keepdims=True))[:, [0, 0, 0, 1]]
    return np.asarray((steps * weights[..., None]).sum(axis=1) / weights.sum(axis=1, keepdims=True))
