"""Optical markers as a cloud."""

import numpy as np

from hand_puppet_nodes.messages.fields import MOST_POINTS, Build, Message, Points, cloud, stamp_of
from hand_puppet_nodes.performance.fingers.markers import MarkerFrame
from hand_puppet_nodes.performance.hands.frame import FARTHEST, WORLD

_MARKER = np.dtype([("x", "<f4"), ("y", "<f4"), ("z", "<f4"), ("marker", "<u4")])


def encode(frame: MarkerFrame, build: Build) -> Message:
    points = np.rec.fromarrays([*frame.points.T, frame.indices], _MARKER)
    return cloud(build, frame.stamp, WORLD, np.asarray(points))


def decode(message: Message) -> MarkerFrame:
    """Decodes the markers that are visible.

    With no `marker` field, they are in the names' order.
    """
    points = Points(message, "xyz")
    places, indices = points.columns("xyz"), points.columns(["marker"])[:, 0]
    indices = np.where(np.isnan(indices), np.arange(len(indices)), indices)
    seen = (abs(places) < FARTHEST).all(axis=1) & (indices >= 0) & (indices < MOST_POINTS)
    named = indices[seen].astype(np.int64)
    return MarkerFrame(stamp_of(message), named, places[seen].astype(np.float32))
