"""Bags written and read without the product's code."""

from collections import defaultdict

import numpy as np
from mcap.reader import NonSeekingReader, make_reader
from mcap_ros2.decoder import DecoderFactory
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from hand_puppet_nodes.messages.topics import RAW_HANDS

TYPES = get_typestore(Stores.ROS2_JAZZY)


def build(kind, **fields):
    if isinstance(fields.get("data"), bytes):
        fields["data"] = np.frombuffer(fields["data"], np.uint8)
    return TYPES.types[kind](**fields)


def write_hands(path, frames, topics=("/puppet/hands/raw",), delay=lambda frame: 0):
    """As `ros2 bag record` would, with no settings in it."""
    with Writer(path, version=9, storage_plugin=StoragePlugin.MCAP) as writer:
        for topic in topics:
            connection = writer.add_connection(topic, RAW_HANDS.ros_type, typestore=TYPES)
            for frame in frames:
                data = TYPES.serialize_cdr(RAW_HANDS.encode(frame, build), RAW_HANDS.ros_type)
                writer.write(connection, 10**18 + frame.stamp + delay(frame), data)
    return path


def read_mcap(folder, indexed=True):
    """Each topic's times and messages, decoded by the mcap library from the bag's definitions."""
    (path,) = folder.glob("*.mcap")
    topics = defaultdict(list)
    with path.open("rb") as file:
        reader = (make_reader if indexed else NonSeekingReader)(
            file, decoder_factories=[DecoderFactory()]
        )
        for _, channel, record, message in reader.iter_decoded_messages():
            topics[channel.topic].append((record.log_time, message))
    return topics
