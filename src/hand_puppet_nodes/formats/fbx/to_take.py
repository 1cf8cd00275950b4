"""Curves as an FBX take, in straight lines from key to key."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hand_puppet_nodes.formats.fbx.records import Record, fields, properties
from hand_puppet_nodes.formats.fbx.to_document import Document, Id
from hand_puppet_nodes.formats.fbx.transforms import Floats

TICKS = 46_186_158_000  # in a second

_LINEAR = np.array([0x104], np.int32)
# A key's slopes, weights and speeds, of no use to a straight line. The weights are a third each.
_TANGENTS = np.array([0, 0, 0x0D050D05, 0], np.int32).view(np.float32)


class Curve(NamedTuple):
    times: Floats  # (keys,), in seconds
    values: Floats  # (keys, 3) for a vector, or (keys, 1) for a number


def ticks_of(seconds: Floats | float) -> NDArray[np.int64]:
    return np.asarray(np.round(np.asarray(seconds, float) * TICKS), np.int64)


def add_take(
    document: Document, name: str, duration: float, curves: dict[tuple[Id, str], Curve]
) -> Record:
    """`curves` are by object and property. Returns the entry for the file's list of takes."""
    start, stop = np.int64(0), np.int64(ticks_of(duration))
    span = properties(
        ("LocalStart", "time", start),
        ("LocalStop", "time", stop),
        ("ReferenceStart", "time", start),
        ("ReferenceStop", "time", stop),
    )
    layer = document.add("AnimationLayer", name, "")
    document.connect(layer, document.add("AnimationStack", name, "", span))
    for (owner, slot), (times, values) in curves.items():
        is_vector = values.shape[1] == 3
        axes = dict(
            zip(("d|X", "d|Y", "d|Z") if is_vector else [f"d|{slot}"], values.T, strict=True)
        )
        firsts = properties(*((axis, "Number", float(track[0])) for axis, track in axes.items()))
        label = slot.removeprefix("Lcl ")[0] if is_vector else slot
        bundle = document.add("AnimationCurveNode", label, "", firsts)
        document.connect(bundle, layer)
        document.connect(bundle, owner, slot)
        for axis, track in axes.items():
            document.connect(_add_curve(document, ticks_of(times), track), bundle, axis)
    spans = [Record(kind, (start, stop)) for kind in ("LocalTime", "ReferenceTime")]
    return Record("Take", (name,), fields(FileName=f"{name}.tak") + spans)


def _add_curve(document: Document, ticks: NDArray[np.int64], values: Floats) -> Id:
    if len(ticks) > 2 and np.ptp(values) < 1e-6:
        ticks, values = ticks[[0, -1]], values[[0, -1]]
    keys = fields(
        Default=float(values[0]),
        KeyVer=4008,
        KeyTime=ticks,
        KeyValueFloat=values.astype(np.float32),
        KeyAttrFlags=_LINEAR,
        KeyAttrDataFloat=_TANGENTS,
        KeyAttrRefCount=np.array([len(ticks)], np.int32),
    )
    return document.add("AnimationCurve", "", "", *keys)
