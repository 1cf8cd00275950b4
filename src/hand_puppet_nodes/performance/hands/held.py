"""A controller or the Wiimote on `hands/raw`, where it is recorded and replayed as hands are.

Its frame is named after it, and holds its pose as a lone palm. It is never taken for a hand.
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
