"""Retiming, trimming and reversing."""

from dataclasses import replace

import numpy as np
from scipy.optimize import brentq

from hand_puppet_nodes.cleaning.feet import kept_planted, reaching, steadied
from hand_puppet_nodes.cleaning.settings import Retime, Reverse, Trim
from hand_puppet_nodes.cleaning.subject import Scope, Subject, path
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.clock import LONGEST_CLIP
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.easing import through
from hand_puppet_nodes.geometry.vectors import UP
from hand_puppet_nodes.motion.motion import require_room, spans_of

_STAYS = 0.3  # leg lengths that the hips may travel, in a range that is reversed
_STEP = 0.08  # leg lengths: the least way for which a foot is lifted, and how high
_FINE = 8  # steps of the map of time to each frame


def trim(subject: Subject, tool: Trim) -> Subject:
    frames, motion = subject.scope(tool).frames, subject.motion
    times = motion.times[frames] - motion.times[frames][0]
    return _shown(subject, times, motion.times[frames], motion.poses[frames])


def retime(subject: Subject, tool: Retime) -> Subject:
    """Changes a range's speed. It lasts whole frames, so the frames after it are not resampled."""
    scope, motion = subject.scope(tool), subject.motion
    times, (start, end) = motion.times, motion.times[[scope.first, scope.last]]
    if start == end:
        return subject
    fine = np.linspace(start, end, _FINE * (scope.last - scope.first) + 1)
    middles, slowness = (fine[1:] + fine[:-1]) / 2, np.full(len(fine) - 1, tool.stretch)
    if curve := tool.curve():
        if len(curve) > 1 and (max(curve) <= start or min(curve) >= end):
            raise PuppetError("the speed curve lies wholly outside the range; give it in seconds")
        slowness /= through({min(curve) - 1: curve[min(curve)]} | curve, middles)
    count = max(round(slowness.mean() * (scope.last - scope.first)), 1)
    ratio = count / (scope.last - scope.first)
    if motion.duration + (ratio - 1) * (end - start) > LONGEST_CLIP:
        raise PuppetError(f"that would last over the limit of {LONGEST_CLIP // 60:g} minutes")
    require_room(len(times) + count - (scope.last - scope.first), len(motion.names))
    # It eases from the speed outside and back, and makes up for that in between.
    weights = replace(scope, times=np.r_[0, start, middles, end, times[-1]])
    weights = replace(
        weights, first=int(scope.first > 0), last=len(middles) + 2 + (end == times[-1])
    )
    exponents = weights.weights()[2:-2]
    power = brentq(lambda p: ((slowness * np.exp(p)) ** exponents).mean() - ratio, -200, 200)
    passed = np.r_[0, np.cumsum((slowness * np.exp(power)) ** exponents)]
    moments = np.interp(np.linspace(0, passed[-1], count + 1), passed, fine)[1:-1]
    finish, early, late = start + ratio * (end - start), scope.first + 1, scope.last
    within = motion.at(moments).poses if len(moments) else motion.poses[:0]
    return _shown(
        subject,
        np.r_[
            times[: scope.first],
            np.linspace(start, finish, count + 1)[:-1],
            times[late:] - end + finish,
        ],
        np.r_[times[:early], moments, times[late:]],
        np.concatenate([motion.poses[:early], within, motion.poses[late:]]),
    )


def reverse(subject: Subject, tool: Reverse) -> Subject:
    scope, motion = subject.scope(tool), subject.motion
    if scope.is_whole and covers_body(subject, scope):
        times = motion.times if motion.is_even else motion.duration - motion.times[::-1]
        return _shown(subject, times, motion.times[::-1], motion.poses[::-1].copy())
    start, end = motion.times[[scope.first, scope.last]]
    moments = np.where(scope.inside, start + end - motion.times, motion.times)
    back = _shown(subject, motion.times, moments, motion.at(moments).poses)
    poses = scope.blended(motion.poses, back.motion.poses)
    if subject.hips not in scope.joints:
        return kept_planted(subject, poses, scope)
    hips = path(motion, subject.hips)
    travel = np.linalg.norm(hips[scope.last, :2] - hips[scope.first, :2])
    if travel > _STAYS * subject.size and not scope.is_whole:
        raise PuppetError(
            f"the body travels {travel:.2f} m in that range, so reversed it would not meet the "
            "rest; trim it to the range, or choose parts such as the arms"
        )
    return replanted(subject, back, poses, scope)


def replanted(subject: Subject, other: Subject, poses: Floats, scope: Scope) -> Subject:
    """Makes the feet step, and not glide, where `poses` ease into the `other` motion and back."""
    weights, now, goals = scope.weights(), subject.posed(poses), {}
    down = np.where(weights[:, None, None] < 0.5, subject.down, other.down)
    for number, leg in enumerate(subject.legs):
        apart = np.linalg.norm(path(subject.motion, leg.end) - path(other.motion, leg.end), axis=1)
        lifts = np.clip(apart / leg.length - _STEP, 0, _STEP) * np.sin(np.pi * weights) * leg.length
        places, rotations = leg.foot(now.motion)
        goals[leg] = places + np.outer(lifts, UP), rotations
        down[lifts > 1e-9, number] = False
    return steadied(reaching(replace(now, down=down), scope, goals), scope)


def covers_body(subject: Subject, scope: Scope) -> bool:
    return len(scope.joints) == len(subject.rig.skeleton.subtree(subject.hips))


def _shown(subject: Subject, times: Floats, moments: Floats, poses: Floats) -> Subject:
    """The subject with these poses at `times`. Their contacts come from its old `moments`."""
    before, after, fraction = spans_of(subject.motion.times, moments)
    # A foot rests only where it did on the frames on either side.
    before, after = (
        np.where(fraction[:, 0] > 0.999, after, before),
        np.where(fraction[:, 0] < 0.001, before, after),
    )
    return replace(
        subject,
        motion=replace(subject.motion, times=times),
        down=subject.down[before] & subject.down[after],
        propped=subject.propped[before],
        origins=np.interp(moments, subject.motion.times, subject.origins),
    ).posed(poses)
