"""The centre of mass: on a parabola in flight, and over the feet at rest."""

from itertools import combinations

import numpy as np

from hand_puppet_nodes.cleaning.settings import Physics
from hand_puppet_nodes.cleaning.subject import Subject, soles, translate
from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.rotations import dots
from hand_puppet_nodes.geometry.signals import runs
from hand_puppet_nodes.performance.marionette.support import joint_masses

_CLEAR, _NEAR = 0.03, 0.08  # leg lengths over the ground: of a foot in flight; of one that helps
_SHORTEST, _LONGEST = 0.1, 3.0  # seconds of flight


def centre_of_mass(subject: Subject) -> Floats:
    """(frames, 3): the centre of mass. A creature's mass is spread along its bones."""
    rig, skeleton = subject.rig, subject.rig.skeleton
    if rig.is_humanoid:
        masses = joint_masses(rig)
    else:
        masses = np.zeros(len(skeleton.names))
        masses[subject.hips] = 1e-9
        for joint in skeleton.subtree(subject.hips)[1:]:
            parent = int(skeleton.parents[joint])
            masses[[joint, parent]] += skeleton.distance(joint, parent)
    return np.asarray(masses / masses.sum() @ subject.motion.world[..., :3])


def flights(subject: Subject) -> list[tuple[int, int]]:
    """The frames of each take-off and its landing."""
    motion, found = subject.motion, []
    if subject.legs:
        lowest = np.min([soles(motion, leg) for leg in subject.legs], axis=0)
    else:
        lowest = motion.world[:, subject.rig.skeleton.subtree(subject.hips), 2].min(axis=1)
    held = subject.down.any(axis=(1, 2)) | subject.propped
    if not subject.legs:
        held = lowest < np.percentile(lowest, 5) + _CLEAR * subject.size / 2
    for gap in runs(~held):
        ends = [max(gap.start - 1, 0), min(gap.stop, len(held) - 1)]
        if not held[ends].any():  # as in a cycle on the spot, whose feet never rest
            continue
        levels = np.where(held[ends], lowest[ends], subject.level)
        ground = np.interp(motion.times[gap], motion.times[ends], levels)
        for run in runs(lowest[gap] > ground + _CLEAR * subject.size):
            first, last = gap.start + run.start - 1, gap.start + run.stop
            if first >= 0 and last < len(held):
                seconds = motion.times[last] - motion.times[first]
                found += [(first, last)] if _SHORTEST <= seconds <= _LONGEST else []
    return found


def physics(subject: Subject, tool: Physics) -> Subject:
    """Moves the hips so that the centre of mass follows a parabola through each flight."""
    scope, motion, centres = subject.scope(tool), subject.motion, centre_of_mass(subject)
    if subject.hips not in scope.joints:
        raise PuppetError("physics moves the whole body; leave the parts out")
    found = [(a, b) for a, b in flights(subject) if scope.first <= a and b <= scope.last]
    moves, poses = np.zeros_like(centres), motion.poses.copy()
    for first, last in found:
        air, (start, end) = slice(first + 1, last), motion.times[[first, last]]
        times = motion.times[air]
        line = np.outer((times - start) / (end - start), centres[last] - centres[first])
        moves[air] = centres[first] + line - centres[air]
        moves[air, 2] += tool.gravity / 2 * (times - start) * (end - times)
    translate(motion, subject.hips, moves, poses)
    return subject.posed(poses) if found else subject.noting("no whole flight is in the range")


def overhang(subject: Subject, points: Floats) -> Floats:
    """(frames, 2): the vector from each point to the feet's support polygon; 0 inside it."""
    motion = subject.motion
    heights = np.array([soles(motion, leg) for leg in subject.legs]).T
    helps = subject.down.any(axis=2) | (
        heights < heights.min(axis=1)[:, None] + _NEAR * subject.size
    )
    feet = np.stack([leg.paths(motion)[..., :2] for leg in subject.legs], axis=1)
    lowest = feet[np.arange(len(feet)), heights.argmin(axis=1)][:, None]
    corners = np.where(helps[..., None, None], feet, lowest).reshape(len(feet), -1, 2)
    corners = corners - points[:, None, :2]
    angles = np.sort(np.arctan2(corners[..., 1], corners[..., 0]), axis=1)
    is_outside = np.diff(angles, axis=1, append=angles[:, :1] + 2 * np.pi).max(axis=1) > np.pi
    ways = []
    for a, b in combinations(corners.transpose(1, 0, 2), 2):
        ways.append(a + (b - a) * np.clip(-dots(a, b - a) / (dots(b - a, b - a) + 1e-12), 0, 1))
    nearest = np.linalg.norm(ways, axis=2).argmin(axis=0)
    return np.asarray(np.array(ways)[nearest, np.arange(len(feet))] * is_outside[:, None])
