"""A solved hand, back in its take's axes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.rotations import Rotation
from hand_puppet_nodes.performance.fingers.cluster import out_of
from hand_puppet_nodes.performance.fingers.shape import HandShape, PosedFingers, posed
from hand_puppet_nodes.performance.hands.frame import KNUCKLES, Hand, Side
from hand_puppet_nodes.performance.hands.model import local_joints

MIRRORS = {Side.RIGHT: np.array([1.0, 1.0, 1.0]), Side.LEFT: np.array([1.0, -1.0, 1.0])}
# Each finger's root, hinges and tip, in OpenXR's order.
CHAINS = np.add.outer((KNUCKLES[0] - 1, *KNUCKLES[1:]), range(4))


@dataclass(frozen=True, eq=False)
class Solved:
    """One hand's angles and palm on every frame of a take."""

    side: Side
    shape: HandShape
    scale: float
    angles: Floats  # (frames, 5, 5)
    offsets: Floats  # (frames, 5, 3)
    palm: tuple[Floats, Floats]  # rotations and places, of a right hand

    @cached_property
    def markers(self) -> Floats:
        """(frames, 5, 4, 3): where the solved hand puts its markers."""
        return self._placed(self._posed.markers + self.offsets[:, :, None])

    @cached_property
    def joints(self) -> Floats:
        """(frames, 26, 3): the joints, in OpenXR's order."""
        joints = np.tile(self.scale * local_joints(np.zeros(5)), (len(self.angles), 1, 1))
        joints[:, CHAINS] = self._posed.joints + self.offsets[:, :, None]
        return self._placed(joints)

    def hands(self, upright: Floats) -> list[Hand]:
        """A tracked hand for each frame. `upright` rotates the take's axes to the world's."""
        mirror = MIRRORS[self.side]
        palms = Rotation.from_matrix(upright @ (mirror[:, None] * self.palm[0] * mirror))
        joints, rotations = self.joints @ upright.T, palms.as_quat()
        pairs = zip(joints.astype(np.float32), rotations.astype(np.float32), strict=True)
        return [Hand(int(self.side), self.side, *pair) for pair in pairs]

    @cached_property
    def _posed(self) -> PosedFingers:
        return posed(self.shape, self.angles)

    def _placed(self, points: Floats) -> Floats:
        flat = out_of(points.reshape(len(points), -1, 3), *self.palm)
        return np.asarray(flat.reshape(points.shape) * MIRRORS[self.side])
