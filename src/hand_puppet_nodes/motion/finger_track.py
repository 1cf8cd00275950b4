"""Captured fingers, laid over any motion of a humanoid."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.easing import eased
from hand_puppet_nodes.geometry.rotations import Rotation, blend, unroll
from hand_puppet_nodes.ik.fingers import SHAPE, FingerIk
from hand_puppet_nodes.motion.motion import ROTATION, Motion, between_keys, spans_of
from hand_puppet_nodes.motion.standing import skeleton_in
from hand_puppet_nodes.performance.hands.frame import GRACE, Hand, HandFrame, Side
from hand_puppet_nodes.performance.hands.shape import SteadyShape
from hand_puppet_nodes.rig.roles import Roles

_FADE = 0.3  # seconds


@dataclass(frozen=True, eq=False)
class FingerTrack:
    """One hand on each of the frames in which it was seen."""

    side: str
    times: Floats  # seconds
    hands: list[Hand]

    def shapes(self, times: Floats) -> Floats:
        """The hand's shape at these times, interpolated across gaps and held at the ends."""
        steady, steps = SteadyShape(self.hands[0]), np.diff(self.times, prepend=self.times[0])
        seen = [
            steady.follow(hand, dt).flatten() for hand, dt in zip(self.hands, steps, strict=True)
        ]
        return between_keys(self.times, np.array(seen), times).reshape(-1, *SHAPE)

    def presence(self, times: Floats) -> Floats:
        """The track's weight at these times: 1 if seen or briefly lost, and else fading to 0."""
        before, after, _ = spans_of(self.times, times)
        since, until = times - self.times[before], self.times[after] - times
        bridged = (since >= 0) & (until >= 0) & (since + until <= GRACE)
        return np.where(bridged, 1.0, eased(1 - np.minimum(abs(since), abs(until)) / _FADE))


def tracks_of(frames: Sequence[HandFrame]) -> list[FingerTrack]:
    tracks = []
    for side in (Side.LEFT, Side.RIGHT):
        seen = [
            (frame.stamp / SECOND, hand)
            for frame in frames
            for hand in frame.hands
            if hand.side is side and np.isfinite([*hand.rotation, *hand.joints[0]]).all()
        ]
        if seen:
            times, hands = zip(*seen, strict=True)
            tracks.append(FingerTrack(side.name.lower(), np.array(times), list(hands)))
    return tracks


def with_fingers(
    motion: Motion, roles: Roles, standing: Floats, track: FingerTrack, offset: float
) -> tuple[Motion, int]:
    """Returns the motion with the track's fingers, and the number of joints that they move.

    Where the hand is not seen, the motion keeps its own fingers.
    """
    skeleton, times = skeleton_in(motion, standing), motion.times - offset
    solver, presence = FingerIk(skeleton, roles, track.side), track.presence(times)
    poses, shown = motion.poses.copy(), presence > 0
    if not shown.any():
        return motion, len(solver.joints)
    rotations = np.array([solver.rotations(shape) for shape in track.shapes(times[shown])])
    for column, joint in enumerate(solver.joints):
        parent = Rotation.from_quat(skeleton.rotations[motion.parents[joint]])
        rotation = parent.inv() * Rotation.from_quat(rotations[:, column]) * parent
        own = Rotation.from_quat(poses[shown, joint, ROTATION])
        captured = rotation * Rotation.from_quat(standing[joint, ROTATION])
        poses[shown, joint, ROTATION] = blend(own, captured, presence[shown, None]).as_quat()
    unroll(poses[..., ROTATION])
    return replace(motion, poses=poses), len(solver.joints)
