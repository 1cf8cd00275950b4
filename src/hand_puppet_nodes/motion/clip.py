"""A rig's poses over time."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import takewhile

import numpy as np

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.face.curves import Collector, Columns
from hand_puppet_nodes.geometry.clock import LONGEST, RESTART, SECOND
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.rig.skeleton import RigPose

Progress = Callable[[float], None]  # is told the fraction that is done

_JOIN = SECOND // 60


@dataclass(frozen=True, eq=False)
class RigClip:
    """A rig's pose and face on each frame. The frames need not be evenly spaced."""

    times: Floats  # (frames,), seconds, rising from 0
    joints: Floats  # (frames, n, 7): world x y z, local qx qy qz qw
    face: Columns = field(default_factory=dict)  # already applied to the eye and jaw joints

    @classmethod
    def of(cls, poses: Iterable[RigPose]) -> "RigClip":
        """A clip of stamped poses.

        It drops late ones, and closes the gap where the clock restarts.
        """
        times: list[int] = []
        joints, latest, face = [], 0, Collector()
        for pose in poses:
            step = pose.stamp - latest
            if times and -RESTART <= step <= 0:
                continue
            times.append(times[-1] + (step if 0 < step <= LONGEST else _JOIN) if times else 0)
            joints.append(pose.joints)
            face.add(pose.face)
            latest = pose.stamp
            if times[-1] > LONGEST + SECOND:
                raise PuppetError(
                    f"lasts longer than the limit of {LONGEST // SECOND // 60} minutes"
                )
        if not joints:
            raise PuppetError("holds no frames")
        return cls(np.array(times) / SECOND, np.array(joints), face.columns())

    @property
    def duration(self) -> float:
        return float(self.times[-1])


def within(
    poses: Iterable[RigPose], span: tuple[int, int], progress: Progress = lambda _: None
) -> Iterator[RigPose]:
    """The poses whose stamps are in `span`, ends included."""
    first, last = span
    for pose in takewhile(lambda pose: pose.stamp <= last, poses):
        if pose.stamp >= first:
            progress((pose.stamp - first) / max(last - first, 1))
            yield pose
