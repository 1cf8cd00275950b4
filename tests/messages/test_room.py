import math
from types import SimpleNamespace

import numpy as np
import pytest

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.messages import topics
from hand_puppet_nodes.performance.hands.room import Infrared, Navigation, Room, Tracked

PICTURE = Infrared(7, np.arange(12, dtype=np.uint8).reshape(3, 4))


def build(kind, /, **values):
    return SimpleNamespace(**values)


@pytest.mark.parametrize(
    ("topic", "value"),
    [
        (topics.HEAD, Tracked(5, (0.1, 0.2, 1.6), (0.0, 0.6, 0.0, 0.8))),
        (topics.ROOM, Room((1.0, 2.0, -0.5), 3.0, 2.5, ("left",))),
        (topics.NAVIGATION, Navigation((1.0, -0.5, 0.0), (0.0, 0.25, -1.0))),
    ],
)
def test_a_value_survives_as_a_message(topic, value):
    assert topic.decode(topic.encode(value, build)) == value


def test_an_image_in_padded_rows():
    message = topics.INFRARED.encode(PICTURE, build)
    assert np.array_equal(topics.INFRARED.decode(message).pixels, PICTURE.pixels)
    message.width = 3
    assert np.array_equal(topics.INFRARED.decode(message).pixels, PICTURE.pixels[:, :3])


@pytest.mark.parametrize(
    "change", [{"encoding": "rgb8"}, {"height": 0}, {"width": 5}, {"data": b"1"}, {"height": 10**6}]
)
def test_a_malformed_image_is_refused(change):
    with pytest.raises(PuppetError):
        topics.INFRARED.decode(build("", **vars(topics.INFRARED.encode(PICTURE, build)) | change))


def test_navigation_is_at_most_full_speed():
    message = topics.NAVIGATION.encode(Navigation((9.0, -math.inf, 0.5)), build)
    assert topics.NAVIGATION.decode(message).linear == (1.0, -1.0, 0.5)


@pytest.mark.parametrize(
    ("topic", "value"),
    [
        (topics.HEAD, Tracked(0, (math.nan, 0.0, 0.0), (0.0, 0.0, 0.0, 1.0))),
        (topics.LEFT_POSE, Tracked(0, (0.0, 0.0, 0.0), (math.inf, 0.0, 0.0, 1.0))),
        (topics.NAVIGATION, Navigation(angular=(0.0, 0.0, math.nan))),
        (topics.ROOM, Room(scale=0.0)),
        (topics.ROOM, Room(heading=math.nan)),
        (topics.ROOM, Room(version=2)),
    ],
)
def test_nonsense_is_refused(topic, value):
    with pytest.raises(PuppetError):
        topic.decode(topic.encode(value, build))
