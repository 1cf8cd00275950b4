"""Standing retargeted local poses on the floor, with feet planted as the source's are."""

import numpy as np

from hand_puppet_nodes.geometry.compiled import Flags, Floats
from hand_puppet_nodes.geometry.quaternions import quat
from hand_puppet_nodes.geometry.rotations import Rotation
from hand_puppet_nodes.geometry.signals import runs
from hand_puppet_nodes.geometry.vectors import vec
from hand_puppet_nodes.posing import floor
from hand_puppet_nodes.posing.anatomy import Limb
from hand_puppet_nodes.posing.body import Body

_STEP = 0.03  # leg lengths between two local poses, beyond which a foot was put down elsewhere
_STILL = 5e-4  # metres, or the same difference between quaternions
_STRAIGHT = 0.998  # of a leg's length


class _Legs:
    """A body's two legs, through a series of local poses."""

    def __init__(self, body: Body, local_poses: Floats) -> None:
        self.body, self.limbs, self.rest = body, body.anatomy.limbs[:2], body.rig.skeleton.positions
        self.world = np.array([body.placed(local_pose) for local_pose in local_poses])
        self.heights = np.array([body.heights(local_pose) for local_pose in local_poses])

    def bottom(self, limb: Limb) -> Floats:
        return np.asarray(self.heights[:, limb.extremity].min(axis=1))

    def ankle_rise(self) -> Floats:
        """How far the lower ankle is above its rest height, in each pose."""
        ankles = [limb.end for limb in self.limbs]
        return np.asarray((self.world[:, ankles, 2] - self.rest[ankles, 2]).min(axis=1))

    def pivots(self, limb: Limb) -> Floats:
        """(3, poses, 2): the x and y of the ankle, of the sole under it, and of the ball."""
        ankle, sole = self.rest[limb.end], self.body.rig.collision_shapes.left_foot
        ball = (sole.centre[0] + 0.8 * sole.half[0], ankle[1], 0.0)
        spots = (ankle, ankle * (1, 1, 0), ball if limb.toes is None else self.rest[limb.toes])
        foot = self.world[:, limb.end]
        rotation = Rotation.from_quat(foot[:, 3:])
        return np.array([foot[:, :3] + rotation.apply(spot - ankle) for spot in spots])[..., :2]


def planted(was: Body, befores: Floats, body: Body, local_poses: Floats, times: Floats) -> Floats:
    """`local_poses` with their heights and footprints matched to `befores`, scaled to the body.

    `befores` are the same poses on the source, `was`.
    """
    old, new = _Legs(was, befores), _Legs(body, local_poses)
    scale, touching = body.rig.leg_length / was.rig.leg_length, floor.TOUCHING * was.rig.leg_length
    feet = [joint for limb in old.limbs for joint in limb.extremity]
    lies = np.delete(old.heights, feet, axis=1).min(axis=1) < touching
    local_poses = local_poses.copy()
    local_poses[:, -1, 2] += np.where(
        lies,
        scale * np.maximum(old.heights.min(axis=1), 0) - new.heights.min(axis=1),
        scale * old.ankle_rise() - new.ankle_rise(),
    )
    lifts, ends = local_poses[:, -1, 2] - new.world[:, body.anatomy.hips, 2], []
    drops = np.zeros(len(times))
    for theirs, limb in zip(old.limbs, new.limbs, strict=True):
        end, bottom = new.world[:, limb.end].copy(), np.maximum(old.bottom(theirs), 0)
        end[:, :2] += _slips(
            old.pivots(theirs), new.pivots(limb), bottom < touching, times, was, scale
        )
        # Near the floor a foot keeps its height, and farther from it the shape of its leg.
        near = np.clip(2 - bottom / (3 * touching), 0, 1)
        end[:, 2] += near * (scale * bottom - new.bottom(limb)) + (1 - near) * lifts
        moves = np.linalg.norm(np.diff(old.world[:, theirs.end], axis=0), axis=1)
        for run in runs((moves < _STILL) & (bottom[1:] < touching)):
            still = slice(run.start, run.stop + 1)  # though a heel's skin may follow its shin
            end[still, 2] = end[still, 2].max()
        drops = np.maximum(drops, near * np.maximum(_overreach(new, limb, end) + lifts, 0))
        ends.append(end)
    local_poses[:, -1, 2] -= drops
    for limb, end in zip(new.limbs, ends, strict=True):
        for local_pose, place in zip(local_poses, end, strict=True):
            body.put(local_pose, limb, vec(place), quat(place[3:]))
    return np.array([floor.grounded(body, local_pose) for local_pose in local_poses])


def _slips(old: Floats, new: Floats, down: Flags, times: Floats, was: Body, scale: float) -> Floats:
    """A foot's offset in each pose, so that its stillest pivot moves only as the source's did."""
    theirs, own = np.diff(old, axis=1), np.diff(new, axis=1)
    moves = np.linalg.norm(theirs, axis=2)
    stays = down[1:] & down[:-1] & (moves.min(axis=0) < _STEP * was.rig.leg_length)
    mends = (scale * theirs - own)[moves.argmin(axis=0), np.arange(len(stays))]
    offsets, known = np.zeros((len(times), 2)), np.zeros(len(times), bool)
    for run in runs(stays):
        path = np.vstack([np.zeros(2), np.cumsum(mends[run], axis=0)])
        span = slice(run.start, run.stop + 1)
        offsets[span], known[span] = path - path.mean(axis=0) * (run.start > 0), True
    if not known.any():
        return offsets
    return np.transpose([np.interp(times, times[known], axis) for axis in offsets[known].T])


def _overreach(legs: _Legs, limb: Limb, end: Floats) -> Floats:
    """How far a hip is above the highest place from which its leg reaches `end`."""
    top, knee, ankle = (legs.world[:, joint, :3] for joint in (limb.top, limb.middle, limb.end))
    thigh, shin, span = np.linalg.norm([knee - top, ankle - knee, ankle - top], axis=2)
    x, y, z = (top - end[:, :3]).T
    room = np.maximum(span, _STRAIGHT * (thigh + shin)) ** 2 - x * x - y * y
    return np.where(room > 0.25 * span**2, z - np.sqrt(abs(room)), -np.inf)  # unless it lies level
