"""Loops: finding that a motion ends as it begins, and keeping it so."""

from dataclasses import replace

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats, Indices
from hand_puppet_nodes.geometry.rotations import dots, units, unroll
from hand_puppet_nodes.motion.joins.body import FloorMove, JoinMotion, Plane, as_complex
from hand_puppet_nodes.motion.motion import FRAME, ROTATION, Motion

_SAME = 1e-3  # of the body's size, and in radians
AROUND = 3.0  # seconds of its neighbours, beyond which they have no bearing on a repeat
_NOTICEABLE = 0.001  # metres


def loop_step(motion: Motion) -> FloorMove | None:
    """The move along the floor that lays its first frame on its last, if it is a loop."""
    carried = _carried(motion)
    if len(motion.times) < 4 or len(carried) < 2 or not motion.moving[:, ROTATION].any():
        return None
    ends = motion.placed(motion.poses[[0, -1]])[:, carried].astype(float)
    first, last = as_complex(ends)
    yaw = float(np.angle(np.vdot(first - first.mean(), last - last.mean())))
    yaw *= abs(yaw) > _SAME
    offset = complex(last.mean() - first.mean() * np.exp(1j * yaw))
    gaps = np.hypot(abs(first * np.exp(1j * yaw) + offset - last), ends[1, :, 2] - ends[0, :, 2])
    below = [node for node in carried if motion.parents[node] in carried][1:]
    spins = np.linalg.norm(np.diff(abs(motion.poses[[0, -1]][:, below, ROTATION]), axis=0), axis=2)
    size = np.ptp(ends[0, :, :3], axis=0).max()
    if gaps.max() > _SAME * size or (spins > 10 * _SAME).sum() > 1:  # the hips may turn
        return None
    return FloorMove(yaw, offset * (abs(last.mean() - first.mean()) > _SAME * size or bool(yaw)))


def fitted_to_rate(motion: Motion, fps: float) -> Motion:
    """Stretches a loop that moves at its seam to whole frames, by under half of one."""
    duration = max(round(motion.duration * fps), 1) / fps
    if len(motion.times) < 4 or abs(duration - motion.duration) < 1e-4:
        return motion
    before, last = motion.placed(motion.poses[-2:])[..., :3]
    speed = np.linalg.norm(last - before, axis=1).max() / np.diff(motion.times[-2:])[0]
    if speed / fps < _NOTICEABLE or loop_step(motion) is None:
        return motion
    return replace(motion, times=motion.times * duration / motion.duration)


def surrounded(motion: Motion, hips: int, step: FloorMove) -> tuple[Motion, Indices, slice]:
    """A loop with some of its repeats on each side, its own frame for each frame, and its slice."""
    last, times = len(motion.times) - 1, motion.times
    more = min(round(AROUND * motion.rate), last)
    frames = np.r_[last - more : last, : last + 1, 1 : more + 1]
    repeats = np.repeat([-1, 0, 1], [more, last + 1, more])
    times = times[frames] + repeats * motion.duration
    offsets = np.array([0, step.offset, step.undone().offset])[repeats]
    whole = replace(motion, times=times - times[0], poses=motion.poses[frames])
    whole = moved(whole, hips, step.yaw * repeats, offsets)
    return whole, frames, slice(more, more + last + 1)


def closed(motion: Motion, hips: int, yaw: float, travels: bool) -> Motion:
    """Makes an exact loop of a motion that is nearly one, by spreading the gap over all of it."""
    start, end = as_complex(motion.placed(motion.poses[[0, -1]])[:, hips])
    offset = complex((end if travels else start) - start * np.exp(1j * yaw))
    wanted, last = moved(motion, hips, yaw, offset).poses[0], motion.poses[-1]
    wanted[:, ROTATION] *= np.where(dots(wanted[:, ROTATION], last[:, ROTATION]) < 0, -1, 1)
    fractions = (motion.times / motion.duration).astype(np.float32)
    poses = motion.poses + fractions[:, None, None] * (wanted - last)
    poses[..., ROTATION] = units(poses[..., ROTATION])
    return replace(motion, poses=poses)


def moved(motion: Motion, hips: int, yaws: Floats | float, offsets: Plane | complex) -> Motion:
    """Moves a motion along the floor as a `FloorMove` does, by one amount or one for each frame."""
    body = JoinMotion(motion, hips, [], np.zeros((len(motion.times), 0, 2), bool), 1.0, 0.0)
    unroll((motion := body.moved(yaws, offsets, 0.0).motion).poses[..., ROTATION])
    return motion


def _carried(motion: Motion) -> list[int]:
    """The joints that move, and all that hang from them."""
    moves = np.append(motion.moving.any(axis=1), False)
    for node, parent in enumerate(motion.parents.tolist()):
        moves[node] |= moves[parent]
    return [node for node, kind in enumerate(motion.kinds) if moves[node] and kind != FRAME]
