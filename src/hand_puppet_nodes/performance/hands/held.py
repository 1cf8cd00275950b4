"""Sending a controller or the Wiimote on `hands/raw`, so that it is recorded as hands are.

Its frame id is the device's name, and its pose is a lone palm. It is never taken for a hand.
"""

import numpy as np

from hand_puppet_nodes.performance.hands.frame import JOINTS, PALM, Hand, HandFrame, Side, unknown
from hand_puppet_nodes.performance.hands.room import Tracked

DEVICES = ("left controller", "right controller", "wiimote")


def device_frame(device: str, tracked: Tracked) -> HandFrame:
    joints = unknown(JOINTS, 3)
    joints[PALM] = tracked.position
    palm = Hand(0, Side.UNKNOWN, joints, np.array(tracked.rotation, np.float32))
    return HandFrame(tracked.stamp, device, (palm,))
