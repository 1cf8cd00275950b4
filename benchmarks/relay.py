"""The peer of the latency benchmark: five rclpy nodes that pass a pose along and do nothing."""

from contextlib import suppress

import rclpy
from rclpy.executors import ExternalShutdownException, SingleThreadedExecutor
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import PointCloud2

from hand_puppet_nodes.runtime.environment import stay_on_loopback

stay_on_loopback()
rclpy.init()
executor = SingleThreadedExecutor()
topics = [*(f"hop{number}" for number in range(5)), "pose"]
nodes = [rclpy.create_node(f"relay{number}", namespace="puppet") for number in range(6)]
publishers = [
    node.create_publisher(PointCloud2, topic, 64) for node, topic in zip(nodes, topics, strict=True)
]
for node, topic, publisher in zip(nodes[1:], topics, publishers[1:], strict=False):
    node.create_subscription(PointCloud2, topic, publisher.publish, qos_profile_sensor_data)
cloud = PointCloud2(height=1, width=65, point_step=28, row_step=65 * 28, data=bytes(65 * 28))


def send():
    cloud.header.stamp = nodes[0].get_clock().now().to_msg()
    publishers[0].publish(cloud)


nodes[0].create_timer(1 / 120, send)
for node in nodes:
    executor.add_node(node)
with suppress(KeyboardInterrupt, ExternalShutdownException):
    executor.spin()
