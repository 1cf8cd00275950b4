"""First on the path of a launch on the local bus, which must never import ROS."""

import os

print("rclpy was imported", flush=True)
os._exit(70)
