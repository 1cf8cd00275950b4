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


_WIDTH = len(POSE_FIELDS) + len(_SHARED)
_CHANNEL = "face/"  # begins the name of a channel's field, which is NaN for an actor without it


def encode(pose: ShotPose, build: Build) -> Message:
    names = sorted({name for one in pose.actors.values() for name in one.face})
    layout = np.dtype([*_ROW.descr, *((_CHANNEL + name, "<f4") for name in names)])
    tables = [
        np.hstack(
            [
                one.joints,
                np.tile((one.rig, actor, one.field_of_view, pose.seconds), (len(one.joints), 1)),
                np.tile([one.face.get(name, np.nan) for name in names], (len(one.joints), 1)),
            ]
        )
        for actor, one in pose.actors.items()
    ]
    rows = np.vstack([np.empty((0, _WIDTH + len(names))), *tables])
    return cloud(build, pose.stamp, WORLD, unstructured_to_structured(rows, layout))


def decode(message: Message) -> ShotPose:
    fields = [field.name for field in message.fields if field.name.startswith(_CHANNEL)]
    names = [name.removeprefix(_CHANNEL) for name in fields]
    rows = Points(message, (*POSE_FIELDS, *_SHARED)).columns((*POSE_FIELDS, *_SHARED, *fields))
    if not (abs(rows[:, :_WIDTH]) < 2**32).all():
        raise PuppetError("a number is not finite, or is far too large")
    tables = np.split(rows, np.flatnonzero(np.diff(rows[:, 8])) + 1) if len(rows) else []
    actors = {}
    for table in tables:
        rig, actor, lens, _, *values = table[0, len(POSE_FIELDS) :].tolist()
        face = {n: value for n, value in zip(names, values, strict=True) if abs(value) < 2**32}
        actors[int(actor)] = ActorPose(int(rig), table[:, :7].astype("f"), lens, face)
    return ShotPose(stamp_of(message), float(rows[0, 10]) if len(rows) else 0.0, actors)
