"""Putting the live face on a pose, over the shot's.

The shot's comes as base faces, sent ahead of their stamps as base poses are.
"""

from collections import deque
from collections.abc import Iterable, Iterator

from hand_puppet_nodes.face.bones import bones_of
from hand_puppet_nodes.face.channels import HEAD, FaceFrame
from hand_puppet_nodes.geometry.clock import RESTART, SECOND
from hand_puppet_nodes.rig.face import NO_VALUES, Values
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.skeleton import RigPose

LIVE_FACE, LIVE_HEAD = "live=face", "live=head"  # in a base face, how far each is performed

_PATIENCE = SECOND  # in case their sender died
_MOST_WAITING = 1024


class FaceCompositor:
    def __init__(self, rig: Rig) -> None:
        self._waiting: deque[FaceFrame] = deque(maxlen=_MOST_WAITING)
        self._live = FaceFrame(0, "", NO_VALUES)
        self.change_rig(rig)

    def change_rig(self, rig: Rig) -> None:
        self._bones = bones_of(rig)
        self._bones.warm_up()
        self.hear_live(self._live)

    def hear_live(self, frame: FaceFrame) -> None:
        """Its rotations are worked out now, so that no frame of hands waits for that."""
        self._live, self._rotations = frame, self._bones.rotations(frame.values, head=True)

    def hear_base(self, frame: FaceFrame) -> None:
        """It replaces any that were sent for its stamp or later."""
        waiting = self._waiting
        while waiting and waiting[-1].stamp >= frame.stamp:
            waiting.pop()
        waiting.append(frame)

    def live(self, pose: RigPose) -> RigPose:
        if not self._live.values or abs(pose.stamp - self._live.stamp) > _PATIENCE:
            return pose
        joints = pose.joints
        if self._rotations is not None:
            self._bones.apply(joints := joints.copy(), self._rotations)
        return RigPose(pose.stamp, pose.rig, joints, self._live.values)

    def layered(self, pose: RigPose, live: Values) -> RigPose:
        """`pose` has been composed already, and is changed in place."""
        values = dict(self._base(pose.stamp))
        face, head = values.pop(LIVE_FACE, 0.0), values.pop(LIVE_HEAD, 0.0)
        for name, value in live.items():
            if weight := head if name in HEAD else face:
                values[name] = weight * value + (1 - weight) * values.get(name, 0.0)
        self._bones.show(pose.joints, values)
        return RigPose(pose.stamp, pose.rig, pose.joints, values)

    def whole(self, pose: RigPose) -> RigPose:
        """One of the shot's own. From another process, its face has come by itself."""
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
    """Poses that were solved again, with the face that was shown at each one's stamp."""
    compositor, waiting = FaceCompositor(rig), iter(faces)
    heard, face = 0, next(waiting, None)
    for pose in poses:
        while face and face.stamp <= pose.stamp:
            # One that goes back is from after a restart of the clock, and waits for the poses'.
            if face.stamp < heard - RESTART and pose.stamp >= heard - RESTART:
                break
            compositor.hear_live(face)
            heard, face = face.stamp, next(waiting, None)
        yield compositor.live(pose)
