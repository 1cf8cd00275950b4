"""The bytes of a point cloud, as ROS and another library read them."""

from importlib.util import find_spec

import numpy as np
import pytest

from hand_puppet_nodes.messages.fields import CLOUD, cloud, plain
from hand_puppet_nodes.ros.clouds import CloudReader, CloudWriter
from tests.support import bags
from tests.support.data import need

LAYOUTS = [np.dtype([("x", "<f4"), ("side", "u1")]), np.dtype([("x", "<f4"), ("joint", "i1")])]
# Each differs from the one before in one thing, and the names need every padding.
CLOUDS = [
    (stamp, frame_id, np.arange(count).astype(LAYOUTS[layout]))
    for stamp, frame_id, count, layout in [
        *((0, "", 0, 0), (0, "", 3, 0), (2**62, "", 3, 0), (10**9 + 7, "a", 3, 0)),
        *((5, "é", 3, 0), (5, "é", 3, 1), (5, "abc", 3, 1), (5, "abc", 2, 1)),
    ]
]


@pytest.fixture
def written():
    writer = CloudWriter()
    return [writer.write(cloud(plain, *parts)) for parts in CLOUDS]


def test_they_are_the_bytes_that_another_library_writes(written):
    assert written == [bags.TYPES.serialize_cdr(cloud(bags.build, *p), CLOUD) for p in CLOUDS]


def test_ros_reads_them(written):
    need(find_spec("rclpy"), "rclpy")
    from rclpy.serialization import deserialize_message

    from hand_puppet_nodes.ros.interfaces import build, ros_type

    read = [deserialize_message(one, ros_type(CLOUD)) for one in written]
    assert read == [cloud(build, *parts) for parts in CLOUDS]


def test_a_cloud_shaped_as_the_last_is_read_without_the_library_and_as_by_it():
    asked = []

    def library(content):
        asked.append(content)
        return bags.TYPES.deserialize_cdr(content, CLOUD)

    reader, writer = CloudReader(library), CloudWriter()
    for stamp, frame_id, points in CLOUDS:
        for later in (0, 1, 2):
            sent = writer.write(cloud(plain, stamp + later, frame_id, np.roll(points, later)))
            assert CloudWriter().write(reader.read(sent)) == sent
    assert len(asked) == len(CLOUDS) - 1  # two differ only in their stamps


@pytest.mark.parametrize("damage", [lambda sent: sent[:-1], lambda sent: b"\0\0" + sent[2:]])
def test_a_cloud_that_is_cut_short_or_big_endian_is_left_to_the_library(written, damage):
    asked = []
    reader = CloudReader(lambda content: asked.append(content) or cloud(plain, *CLOUDS[1]))
    reader.read(written[1])
    reader.read(damage(written[1]))
    assert asked == [written[1], damage(written[1])]
