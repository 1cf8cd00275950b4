"""Every actor's pose as one message."""

import numpy as np
from numpy.lib.recfunctions import unstructured_to_structured

from hand_puppet_nodes.errors import PuppetError
from hand_puppet_nodes.messages.fields import POSE_FIELDS, Build, Message, Points, cloud, stamp_of
from hand_puppet_nodes.performance.hands.frame import WORLD
from hand_puppet_nodes.shot.state import ActorPose, ShotPose

_SHARED = ("rig", "actor", "field_of_view", "seconds")
_ROW = np.dtype(
    [
        *((name, "<f4") for name in POSE_FIELDS),
        *zip(_SHARED, ("<u4", "<u4", "<f4", "<f8"), strict=True),
    ]
)


def encode(pose: ShotPose, build: Build) -> Message:
    tables = [
        np.hstack(
            [
                one.joints,
                np.tile((one.rig, actor, one.field_of_view, pose.seconds), (len(one.joints), 1)),
            ]
        )
        for actor, one in pose.actors.items()
    ]
    rows = np.vstack([np.empty((0, len(POSE_FIELDS) + len(_SHARED))), *tables])
    return cloud(build, pose.stamp, WORLD, unstructured_to_structured(rows, _ROW))


def decode(message: Message) -> ShotPose:
    rows = Points(message, (*POSE_FIELDS, *_SHARED)).columns((*POSE_FIELDS, *_SHARED))
    if not (abs(rows) < 2**32).all():
        raise PuppetError("a number is not finite, or is far too large")
    tables = np.split(rows, np.flatnonzero(np.diff(rows[:, 8])) + 1) if len(rows) else []
    actors = {
        int(t[0, 8]): ActorPose(int(t[0, 7]), t[:, :7].astype("f"), float(t[0, 9])) for t in tables
    }
    return ShotPose(stamp_of(message), float(rows[0, 10]) if len(rows) else 0.0, actors)
