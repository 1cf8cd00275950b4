#!/usr/bin/env python3
"""A driver for an imaginary glove: handpuppet launch live driver:=examples/glove_driver.py"""

import math
import struct

import rclpy
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from sensor_msgs.msg import PointCloud2, PointField

RIGHT, PALM, INDEX_TIP, MIDDLE_TIP = 2, 0, 10, 15
NAMES = ("x", "y", "z", "qx", "qy", "qz", "qw", "side", "joint")
POINT = struct.Struct("<9f")
FLOAT = PointField.FLOAT32
FIELDS = [PointField(name=n, offset=4 * i, datatype=FLOAT, count=1) for i, n in enumerate(NAMES)]


def read_glove(seconds):
    """Read your device here. This is synthetic: a hand settles, bobs, lifts a finger and leaves."""
    moving = max(seconds % 12 - 2, 0)
    if moving > 3 * math.pi:
        return []  # keep sending while no hand is in view
    z = 0.2 - 0.07 * math.sin(moving) ** 2
    lift = 0.06 * max(math.sin(2 * moving), 0)
    level = (0, 0, 0, 1)  # fingers forward, palm down
    return [  # metres from the sensor: x away from the user, y left, z up
        (0, -0.12, z, *level, RIGHT, PALM),
        (0.09, -0.096, z - 0.025 + lift, *level, RIGHT, INDEX_TIP),
        (0.1, -0.12, z - 0.025, *level, RIGHT, MIDDLE_TIP),
    ]


class GloveDriver(Node):
    def __init__(self):
        super().__init__("glove_driver")
        self.hands = self.create_publisher(PointCloud2, "hands/raw", 10)
        self.began = self.get_clock().now()
        self.create_timer(1 / 60, self.send)

    def send(self):
        now = self.get_clock().now()
        points = read_glove((now - self.began).nanoseconds / 1e9)
        cloud = PointCloud2(height=1, width=len(points), fields=FIELDS, point_step=POINT.size)
        cloud.header.stamp, cloud.header.frame_id = now.to_msg(), "glove"
        cloud.data = b"".join(POINT.pack(*point) for point in points)
        cloud.row_step = len(cloud.data)
        self.hands.publish(cloud)


if __name__ == "__main__":
    rclpy.init()
    try:
        rclpy.spin(GloveDriver())
    except (KeyboardInterrupt, ExternalShutdownException, RuntimeError) as error:
        if rclpy.ok() and isinstance(error, RuntimeError):  # not a call cut short by Ctrl-C
            raise
    rclpy.try_shutdown()
