"""Combining the live face with the shot's face, on a pose.

The shot's face arrives as base faces, which are sent ahead of their stamps as base poses are.
"""

from collections import deque
from collections.abc import Iterable, Iterator

from hand_puppet_nodes.face.bones import bones_of
from hand_puppet_nodes.face.channels import HEAD, FaceFrame
from hand_puppet_nodes.geometry.clock import RESTART, SECOND
from hand_puppet_nodes.rig.face import NO_VALUES, Values
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.skeleton import RigPose

LIVE_FACE, LIVE_HEAD = "live=face", "live=head"  # a base face's weights for the live face and head

_PATIENCE = SECOND  # after which a face is stale, in case its sender died
_MOST_WAITING = 1024


class FaceCompositor:
    """Keeps the newest live face and the queued base faces, and applies them to poses."""

    def __init__(self, rig: Rig) -> None:
        self._waiting: deque[FaceFrame] = deque(maxlen=_MOST_WAITING)
        self._live = FaceFrame(0, "", NO_VALUES)
        self.change_rig(rig)

    def change_rig(self, rig: Rig) -> None:
        self._bones = bones_of(rig)
        self._bones.warm_up()
        self.hear_live(self._live)

    def hear_live(self, frame: FaceFrame) -> None:
        """Takes a live face. Its rotations are computed now, so that no pose waits for them."""
        self._live, self._rotations = frame, self._bones.rotations(frame.values, head=True)

    def hear_base(self, frame: FaceFrame) -> None:
        """Queues a base face, replacing any with the same stamp or a later one."""
        waiting = self._waiting
        while waiting and waiting[-1].stamp >= frame.stamp:
            waiting.pop()
        waiting.append(frame)

    def live(self, pose: RigPose) -> RigPose:
        """The pose with the live face applied, unless that is stale."""
        if not self._live.values or abs(pose.stamp - self._live.stamp) > _PATIENCE:
            return pose
        joints = pose.joints
        if self._rotations is not None:
            self._bones.apply(joints := joints.copy(), self._rotations)
        return RigPose(pose.stamp, pose.rig, joints, self._live.values)

    def layered(self, pose: RigPose, live: Values) -> RigPose:
        """Blends the `live` face over the base face. The pose's joints are changed in place."""
        values = dict(self._base(pose.stamp))
        face, head = values.pop(LIVE_FACE, 0.0), values.pop(LIVE_HEAD, 0.0)
        for name, value in live.items():
            if weight := head if name in HEAD else face:
                values[name] = weight * value + (1 - weight) * values.get(name, 0.0)
        self._bones.show(pose.joints, values)
        return RigPose(pose.stamp, pose.rig, pose.joints, values)

    def whole(self, pose: RigPose) -> RigPose:
        """A finished pose of the shot with its face, which another process sends separately."""
        if pose.face or not (values := self._base(pose.stamp)) or LIVE_FACE in values:
            return pose
        return RigPose(pose.stamp, pose.rig, pose.joints, values)

    def _base(self, stamp: int) -> Values:
        waiting = self._waiting
        while len(waiting) > 1 and waiting[1].stamp <= stamp:
            waiting.popleft()
        is_fresh = waiting and 0 <= stamp - waiting[0].stamp < _PATIENCE
        return waiting[0].values if is_fresh else NO_VALUES


def with_faces(rig: Rig, poses: Iterable[RigPose], faces: Iterable[FaceFrame]) -> Iterator[RigPose]:
    """Gives each pose of an offline solve the face that was live at its stamp."""
    compositor, waiting = FaceCompositor(rig), iter(faces)
    heard, face = 0, next(waiting, None)
    for pose in poses:
        while face and face.stamp <= pose.stamp:
            # A face from after a restart of the clock waits until the poses restart too.
            if face.stamp < heard - RESTART and pose.stamp >= heard - RESTART:
                break
            compositor.hear_live(face)
            heard, face = face.stamp, next(waiting, None)
        yield compositor.live(pose)
