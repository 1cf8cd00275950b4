"""Refitting keys to an edited motion, keeping the old keys wherever it is unchanged."""

from dataclasses import replace

import numpy as np

from hand_puppet_nodes.geometry.compiled import Flags, Floats
from hand_puppet_nodes.motion.keys.curves import CurveShape
from hand_puppet_nodes.motion.keys.fitter import Fitter
from hand_puppet_nodes.motion.keys.optimal import around
from hand_puppet_nodes.posing import curves
from hand_puppet_nodes.posing.key import Key, signs_of
from hand_puppet_nodes.posing.motions import motion_to_key, timeline_of
from hand_puppet_nodes.posing.timeline import Timeline

_TOLERANCE = 0.001  # metres
_SAME = 1e-5


def rekeyed(timeline: Timeline, before: Floats, after: Floats, origins: Floats) -> Timeline:
    """The timeline with new keys wherever `after` differs from `before`.

    Both are local poses on every frame, and `origins` maps the new frames to the old.
    """
    grown, frames = len(after) - len(before), np.arange(len(after))
    olds = np.rint(origins).astype(int)
    differs = abs(after - _aligned(before[olds], after)).max(axis=2) > _SAME
    stays = [np.logical_and.accumulate(abs(origins - frames) < _SAME)]
    stays += [np.logical_and.accumulate((abs(origins + grown - frames) < _SAME)[::-1])[::-1]]
    differs[~(stays[0] | stays[1])] = True
    if grown:  # also where the two parts that stay meet
        differs[[stays[0].sum() - 1, -stays[1].sum()]] = True
    if not differs.any():
        return timeline
    changed, (first, last) = differs.any(axis=0), np.flatnonzero(differs.any(axis=1))[[0, -1]]
    order, keys = np.argsort(origins), dict[int, Key]()
    for key in timeline.keys:
        frame = round(float(np.interp(key.frame, origins[order], order)))
        keys[frame] = replace(key, frame=frame).over(keys.get(frame))
    patterns = np.array([key.rows for key in timeline.keys]).T
    for pattern in np.unique(patterns[changed], axis=0):
        rows = changed & (patterns == pattern).all(axis=1)
        _refit(timeline, keys, rows, after, int(first), int(last))
    kept = (keys[frame] for frame in sorted(keys))
    ordered = tuple(key for key in kept if key.rows.any() or key.values)
    return replace(timeline, keys=ordered, length=len(after) - 1)


def _refit(
    timeline: Timeline,
    keys: dict[int, Key],
    rows: Flags,
    local_poses: Floats,
    first: int,
    last: int,
) -> None:
    """Refits `rows`, which share their keys, from the key before `first` to that after `last`."""
    own = [frame for frame, key in keys.items() if key.rows[rows].any()]
    edges = max(first - 1, 0), min(last + 1, len(local_poses) - 1)
    start = max((frame for frame in own if frame < first), default=0)
    end = min((frame for frame in own if frame > last), default=edges[1])
    wanted = {start, *edges, end, *(frame for frame in own if start < frame < end)}
    motion = motion_to_key(timeline.rig, local_poses[start : end + 1], timeline.fps)
    nodes = np.flatnonzero(rows[:-1]).tolist() + [timeline.rig.roles["hips"]] * int(rows[-1])
    nodes += range(len(rows) - 1, len(motion.names))  # a prop's corners
    fitter = Fitter(motion, CurveShape.CUBIC, {}, nodes)
    frames = around(fitter, [frame - start for frame in wanted], _TOLERANCE)
    for new in timeline_of(
        timeline.rig, motion, fitter.curves(frames, _TOLERANCE), timeline.fps
    ).keys:
        frame, slopes = new.frame + start, np.zeros((2, *new.local_pose.shape))
        old = keys.get(frame) or replace(new, frame=frame, rows=np.zeros_like(rows), slopes=None)
        is_kept = frame in own and not first <= frame <= last
        local_pose = (
            old.local_pose if is_kept else np.where(rows[:, None], new.local_pose, old.local_pose)
        )
        signs = np.where(
            (_aligned(new.local_pose, local_pose) == new.local_pose).all(axis=1), 1, -1
        )
        slopes += 0 if old.slopes is None else old.slopes
        for side in [0] * (frame > start) + [1] * (frame < end):
            slopes[side, rows] = (np.asarray(new.slopes)[side] * signs[:, None])[rows]
        kinds = old.row_kinds
        if frame < end or frame not in own:
            kinds = np.where(rows, curves.FITTED, kinds)
        key = replace(old, local_pose=local_pose, rows=old.rows | rows, slopes=slopes)
        keys[frame] = key.with_kinds(kinds)


def _aligned(local_poses: Floats, others: Floats) -> Floats:
    """Local poses with each quaternion's sign flipped to agree with `others`."""
    return local_poses * signs_of(local_poses, others)
