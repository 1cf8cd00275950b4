"""Putting a tracker's space in the room, with the head over the animator's place and facing +x."""

from dataclasses import replace

import numpy as np

from hand_puppet_nodes.devices.openvr_session import VrFrame
from hand_puppet_nodes.geometry.quaternions import (
    IDENTITY,
    from_euler,
    multiply,
    rotate,
    to_euler,
)
from hand_puppet_nodes.geometry.vectors import ZERO, add
from hand_puppet_nodes.performance.hands.frame import Place
from hand_puppet_nodes.performance.hands.model import carried

_SEAT = -0.4  # the head's x once it is centred, in metres


class Centring:
    """Moves VR frames into the room's axes. Set `due` to centre again on the next head pose."""

    def __init__(self) -> None:
        self.due = True  # at the head's next pose
        self._offset, self._rotation = ZERO, IDENTITY

    def step(self, frame: VrFrame) -> VrFrame:
        if self.due and frame.head:
            self.due, self._rotation = False, from_euler((0.0, 0.0, -to_euler(frame.head[1])[2]))
            x, y, _ = rotate(self._rotation, frame.head[0])
            self._offset = (_SEAT - x, -y, 0.0)
        pose = np.array((*self._offset, *self._rotation))
        return replace(
            frame,
            hands=tuple(replace(hand, joints=carried(hand.joints, pose)) for hand in frame.hands),
            head=self._moved(frame.head),
            controllers={
                s: replace(c, tip=self._moved(c.tip)) for s, c in frame.controllers.items()
            },
        )

    def _moved(self, place: Place | None) -> Place | None:
        if place is None:
            return None
        return add(self._offset, rotate(self._rotation, place[0])), multiply(
            self._rotation, place[1]
        )
