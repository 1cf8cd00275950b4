"""A node such as a user would write, which knows only the documented message fields."""

import json
import time

import numpy as np
import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Point, PoseStamped
from rcl_interfaces.srv import SetParametersAtomically
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import PointCloud2, PointField
from std_msgs.msg import String

from tests.support.graph import until

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
BEST_EFFORT = QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT)
_TYPES = {2: "u1", 6: "<u4", 7: "<f4", 8: "<f8"}
# Not the product's order, with a field that it does not know, and without the optional ones.
_HAND = np.dtype(
    [
        *(("joint", "u1"), ("side", "u1"), ("warmth", "<f8"), ("hand", "<u4")),
        *((name, "<f4") for name in ("confidence", "qw", "qx", "qy", "qz", "z", "y", "x")),
    ]
)


def stamp(message):
    return message.header.stamp.sec * 10**9 + message.header.stamp.nanosec


def points(cloud):
    layout = {
        "names": [field.name for field in cloud.fields],
        "formats": [_TYPES[field.datatype] for field in cloud.fields],
        "offsets": [field.offset for field in cloud.fields],
        "itemsize": cloud.point_step,
    }
    return np.frombuffer(cloud.data, np.dtype(layout))


def joints(pose):
    table = points(pose)
    return np.array([table[name] for name in ("x", "y", "z", "qx", "qy", "qz", "qw")]).T


def tracked(place, when=0):
    message = PoseStamped()
    message.header.stamp.sec, message.header.stamp.nanosec = divmod(when, 10**9)
    message.pose.position = Point(**dict(zip("xyz", map(float, place), strict=True)))
    return message


def hand_cloud(frame):
    rows = [
        (joint, hand.side, 36.6, hand.id, 1.0, hand.rotation[3], *hand.rotation[:3], *place[::-1])
        for hand in frame.hands
        for joint, place in enumerate(hand.joints)
        if np.isfinite(place).all()
    ]
    table, codes = np.array(rows, _HAND), {np.dtype(kind): code for code, kind in _TYPES.items()}
    cloud = PointCloud2(height=1, width=len(rows), point_step=_HAND.itemsize, row_step=table.nbytes)
    cloud.data, cloud.header.frame_id = table.tobytes(), frame.frame_id
    cloud.header.stamp.sec, cloud.header.stamp.nanosec = divmod(frame.stamp, 10**9)
    cloud.fields = [
        PointField(name=name, offset=offset, datatype=codes[kind], count=1)
        for name, (kind, offset) in _HAND.fields.items()
    ]
    return cloud


class Probe:
    def __init__(self, domain, namespace):
        self._context = rclpy.Context()
        rclpy.init(
            args=[],
            context=self._context,
            domain_id=domain,
            signal_handler_options=SignalHandlerOptions.NO,
        )
        self.node = rclpy.create_node("probe", namespace=namespace, context=self._context)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self._clients = {}

    def close(self):
        self._executor.shutdown()
        self.node.destroy_node()
        self._context.shutdown()

    def until(self, condition, **options):
        return until(condition, lambda: self._executor.spin_once(0.02), **options)

    def spin(self, seconds):
        end = time.monotonic() + seconds
        self.until(lambda: time.monotonic() > end)

    def repeat(self, send, condition):
        """As a device does."""
        timer = self.node.create_timer(0.01, send)
        self.until(condition)
        self.node.destroy_timer(timer)

    def collect(self, topic, kind=PointCloud2, qos=5000):
        messages = []
        self.node.create_subscription(kind, topic, messages.append, qos)
        return messages

    def latched(self, topic):
        """A function that gives the topic's newest JSON."""
        messages = self.collect(topic, String, LATCHED)
        self.until(lambda: messages)
        return lambda: json.loads(messages[-1].data)

    def statuses(self):
        """Each node's newest diagnostics, by name, kept up to date."""
        newest = {}
        self.node.create_subscription(
            DiagnosticArray,
            "/diagnostics",
            lambda m: newest.update({s.name: s for s in m.status}),
            50,
        )
        return newest

    def publisher(self, topic, kind=PointCloud2, qos=BEST_EFFORT):
        publisher = self.node.create_publisher(kind, topic, qos)
        self.until(publisher.get_subscription_count)
        self.spin(0.5)  # the other end finds us a moment after we find it
        return publisher

    def call(self, kind, service, request=None):
        if service not in self._clients:
            self._clients[service] = self.node.create_client(kind, service)
            self.until(self._clients[service].service_is_ready)
            self.spin(0.2)
        future = self._clients[service].call_async(request or kind.Request())
        self.until(future.done)
        return future.result()

    def ask(self, service, **values):
        parameters = [Parameter(name, value=v).to_parameter_msg() for name, v in values.items()]
        request = SetParametersAtomically.Request(parameters=parameters)
        return self.call(SetParametersAtomically, service, request).result

    def set(self, node, **values):
        return self.ask(f"{node}/set_parameters_atomically", **values)
