"""Taking jitter and single-frame pops out, with no lag."""

from collections.abc import Iterable
from itertools import combinations_with_replacement

import numpy as np
from scipy import ndimage
from scipy.linalg import solveh_banded

from hand_puppet_nodes.cleaning.feet import reaching, slips
from hand_puppet_nodes.cleaning.settings import Smooth
from hand_puppet_nodes.cleaning.subject import Subject
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.rotations import Rotation, dots, units, unroll
from hand_puppet_nodes.geometry.signals import bridged, runs
from hand_puppet_nodes.motion.joins.legs import resting
from hand_puppet_nodes.motion.motion import ROTATION, TRANSLATION, Motion, spans_of

_JERK = (-1.0, 3.0, -3.0, 1.0)
_STIFFEST = 1e11  # beyond which the equations are too ill-conditioned
_EDGE, _STRIKE = 0.02, 0.1  # seconds: to ease in; and before a contact, in which a foot strikes
_POP, _NEIGHBOURS = 4, 11  # times the median acceleration, among so many frames


def smooth(subject: Subject, tool: Smooth) -> Subject:
    """Low-pass filters the chosen parts, keeping footsteps sharp and steady."""
    scope, motion = subject.scope(tool), subject.motion
    edge = min(tool.ease, _EDGE)
    poses = scope.blended(motion.poses, smoothed_poses(motion, scope.joints, tool.cutoff), edge)
    now, goals, weights = subject.posed(poses), {}, scope.weights(edge)[:, None]
    # A foot's own path is smoothed in the world, and keeps its corner where it lands and leaves.
    for leg, down in zip(subject.legs, subject.planted, strict=True):
        if not set(scope.joints) & set(subject.rig.skeleton.lineage(leg.end)):
            continue
        places, rotations = leg.foot(motion)
        unroll(quaternions := rotations.as_quat())
        track = np.column_stack([without_pops(places), without_pops(quaternions)])
        corners = _corners(motion, track[:, :3], runs(down | resting(now.motion, leg).any(axis=1)))
        track = filtered(motion, track, tool.cutoff, corners)
        calm = track[:, :3], Rotation.from_quat(track[:, 3:])
        # A footstep that is steadier as it was, as a posed or a retargeted one is, stays so.
        old, new = (
            abs(slips(subject, leg, *foot)).sum(axis=1) for foot in ((places, rotations), calm)
        )
        steady = np.zeros(len(down), bool)
        for run in runs(down):
            steady[run] = old[run][1:].sum() <= new[run][1:].sum()
        changes = np.column_stack([calm[0] - places, (calm[1] * rotations.inv()).as_rotvec()])
        changes = (changes - bridged(changes, steady, _STRIKE * motion.rate)) * weights
        goals[leg] = places + changes[:, :3], Rotation.from_rotvec(changes[:, 3:]) * rotations
    return reaching(now, scope, goals) if goals else now


def smoothed_poses(motion: Motion, joints: list[int], cutoff: float) -> Floats:
    poses = motion.poses.copy()
    for joint in joints:
        for part in (TRANSLATION, ROTATION):
            if motion.moving[joint, part.start]:
                track = filtered(motion, without_pops(poses[:, joint, part].astype(float)), cutoff)
                poses[:, joint, part] = units(track) if part is ROTATION else track
    return poses


def filtered(motion: Motion, values: Floats, cutoff: float, corners: Iterable[int] = ()) -> Floats:
    """Whittaker's smoother, which halves a wave at `cutoff`. At `corners` the slope may jump."""
    if (count := len(values)) < len(_JERK):
        return values
    even = np.linspace(0, motion.duration, count)
    step = 2 * np.sin(np.pi * min(cutoff / motion.rate, 0.5))
    stiffness = np.full(count, min(step**-6, _STIFFEST))
    for corner in np.searchsorted(even, motion.times[[*corners]] - 0.5 / motion.rate):
        stiffness[max(corner - 2, 0) : corner] = 0
    bands, rows = np.zeros((len(_JERK), count)), count - len(_JERK) + 1
    bands[0] = 1
    for i, j in combinations_with_replacement(range(len(_JERK)), 2):
        bands[j - i, i : i + rows] += _JERK[i] * _JERK[j] * stiffness[:rows]
    is_even, mean = motion.is_even, values.mean(axis=0)
    values = values if is_even else _resampled(motion.times, values, even)
    values = mean + solveh_banded(bands, values - mean, lower=True, check_finite=False)
    return values if is_even else _resampled(even, values, motion.times)


def without_pops(values: Floats) -> Floats:
    """Repairs single-frame spikes, which show as neighbours that accelerate the other way."""
    if len(values) < 5:
        return values
    bends = np.diff(values, 2, axis=0)
    squares, own = dots(bends, bends)[:, 0], bends[1:-1]
    back = np.maximum(dots(own, bends[:-2]), dots(own, bends[2:]))[:, 0] < -0.3 * squares[1:-1]
    usual = ndimage.median_filter(squares, _NEIGHBOURS, mode="reflect")
    stands_out = (squares > _POP**2 * usual)[1:-1] & (
        squares[1:-1] > np.maximum(squares[:-2], squares[2:])
    )
    pops, values = np.flatnonzero(back & stands_out) + 2, values.copy()
    near, far = (values[pops - by] + values[pops + by] for by in (1, 2))
    values[pops] = (4 * near - far) / 6
    return values


def _corners(motion: Motion, places: Floats, contacts: list[slice]) -> list[int]:
    """The frames at which a foot's path may have a corner: each strike, and each lift-off."""
    corners, reach = [], round(_STRIKE * motion.rate)
    stops = np.linalg.norm(np.diff(filtered(motion, places, 20), 2, axis=0), axis=1)
    for run in contacts:
        if len(near := stops[(first := max(run.start - reach, 0)) : run.start + 1]) and run.start:
            corners.append(first + int(near.argmax()) + 1)
        corners.append(run.stop - 1)
    return corners


def _resampled(times: Floats, values: Floats, wanted: Floats) -> Floats:
    before, after, fraction = spans_of(times, wanted)
    return np.asarray(values[before] + (values[after] - values[before]) * fraction)
