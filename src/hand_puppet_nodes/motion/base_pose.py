"""The step that puts the armed parts of a live pose over the playback of the layers.

The playback comes as base poses, each sent a little before its stamp. So no frame waits for one,
and a recording of them gives the same poses again.
"""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from hand_puppet_nodes.geometry.clock import SECOND
from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.quaternions import IDENTITY, inverse, multiply, quat, rotate
from hand_puppet_nodes.geometry.vectors import LEFT
from hand_puppet_nodes.motion.blending import LIVE, armature_of, compose
from hand_puppet_nodes.motion.parts import root_of
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.skeleton import RigPose

WIDTH = LIVE + 1
_PATIENCE = SECOND  # in case their sender died
_MOST_WAITING = 1024


@dataclass(frozen=True, eq=False, slots=True)
class BasePose:
    """One frame of the layers' playback. An empty table means that nothing is playing."""

    stamp: int
    rig: int
    table: Floats  # (n + 1, WIDTH) float32: a pose, and then the mark that the live root stands on

    def heading(self, rig: Rig) -> tuple[float, float]:
        """Returns the character's heading in radians, and the weight of the live heading on top."""
        if self.rig != rig.id or len(self.table) != len(rig.skeleton.names) + 1:
            return 0.0, 1.0
        root, rests = root_of(rig), rig.skeleton.rotations
        if is_live := self.table[root, LIVE] >= 0.5:
            rotation = quat(self.table[-1, 3:])
        else:
            parent = rig.skeleton.parents[root]
            above = quat(rests[parent]) if parent >= 0 else IDENTITY
            rotation = multiply(
                multiply(above, quat(self.table[root, 3:])), inverse(quat(rests[root]))
            )
        x, y, _ = rotate(rotation, LEFT)  # which a bow leaves level
        return math.atan2(-x, y), float(is_live)


class Compositor:
    """Queues base poses, and blends each live pose over the two around its stamp."""

    def __init__(self, rig: Rig) -> None:
        self._waiting: deque[BasePose] = deque(maxlen=_MOST_WAITING)
        self.change_rig(rig)

    def change_rig(self, rig: Rig) -> None:
        """Keeps the queue, since a replay sends the next character's base poses early."""
        self._id, self._armature = rig.id, armature_of(rig)
        self._rows = len(rig.skeleton.names) + 1
        table, pose = np.ones((self._rows, WIDTH), "f"), np.ones((self._rows - 1, LIVE), "f")
        compose(self._armature, table, table, 0.0, pose)  # compile now, not on the first frame

    def hear(self, base_pose: BasePose) -> None:
        """Queues a base pose, replacing any with the same stamp or a later one."""
        while self._waiting and self._waiting[-1].stamp >= base_pose.stamp:
            self._waiting.pop()
        self._waiting.append(base_pose)

    def step(self, live: RigPose) -> RigPose:
        """The live pose over the base pose, or `live` itself if there is no base pose."""
        waiting, stamp = self._waiting, live.stamp
        while len(waiting) > 1 and waiting[1].stamp <= stamp:
            waiting.popleft()
        if not waiting or not 0 <= stamp - (before := waiting[0]).stamp < _PATIENCE:
            return live
        if not self._fits(before):
            return live
        after = waiting[1] if len(waiting) > 1 and self._fits(waiting[1]) else before
        fraction = 0.0 if after is before else (stamp - before.stamp) / (after.stamp - before.stamp)
        joints = live.joints.copy()
        compose(self._armature, before.table, after.table, fraction, joints)
        return RigPose(stamp, live.rig, joints)

    def _fits(self, base_pose: BasePose) -> bool:
        return base_pose.rig == self._id and len(base_pose.table) == self._rows
