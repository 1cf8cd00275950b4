"""Writing curves as an FBX take, with linear or cubic keys."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hand_puppet_nodes.formats.fbx.records import Record, fields, properties
from hand_puppet_nodes.formats.fbx.to_document import Document, Id
from hand_puppet_nodes.formats.fbx.transforms import Floats

TICKS = 46_186_158_000  # in a second

_LINEAR, _CUBIC = 0x104, 0xC08  # the second with tangents of the user's own, broken at the key
# The slopes out of a key and into the next, their weights, which are a third each, and speeds.
_TANGENTS = np.array([0, 0, 0x0D050D05, 0], np.int32).view(np.float32)


class FbxCurve(NamedTuple):
    times: Floats  # (keys,), in seconds
    values: Floats  # (keys, 3) for a vector, or (keys, 1) for a number
    slopes: Floats | None = None  # (2, keys, 3) a second, into and out of each cubic key


def ticks_of(seconds: Floats | float) -> NDArray[np.int64]:
    return np.asarray(np.round(np.asarray(seconds, float) * TICKS), np.int64)


def add_take(
    document: Document, name: str, duration: float, curves: dict[tuple[Id, str], FbxCurve]
) -> Record:
    """Adds a take whose `curves` are by object and property.

    Returns its entry for the take list.
    """
    start, stop = np.int64(0), np.int64(ticks_of(duration))
    span = properties(
        ("LocalStart", "time", start),
        ("LocalStop", "time", stop),
        ("ReferenceStart", "time", start),
        ("ReferenceStop", "time", stop),
    )
    layer = document.add("AnimationLayer", name, "")
    document.connect(layer, document.add("AnimationStack", name, "", span))
    for (owner, slot), (times, values, slopes) in curves.items():
        is_vector = values.shape[1] == 3
        axes = dict(
            zip(("d|X", "d|Y", "d|Z") if is_vector else [f"d|{slot}"], values.T, strict=True)
        )
        firsts = properties(*((axis, "Number", float(track[0])) for axis, track in axes.items()))
        label = slot.removeprefix("Lcl ")[0] if is_vector else slot
        bundle = document.add("AnimationCurveNode", label, "", firsts)
        document.connect(bundle, layer)
        document.connect(bundle, owner, slot)
        for column, (axis, track) in enumerate(axes.items()):
            own = None if slopes is None else slopes[..., column]
            document.connect(_add_curve(document, ticks_of(times), track, own), bundle, axis)
    spans = [Record(kind, (start, stop)) for kind in ("LocalTime", "ReferenceTime")]
    return Record("Take", (name,), fields(FileName=f"{name}.tak") + spans)


def _add_curve(
    document: Document, ticks: NDArray[np.int64], values: Floats, slopes: Floats | None
) -> Id:
    if np.ptp(values) < 1e-6 and (slopes is None or abs(slopes).max() < 1e-4):
        ends = np.unique([0, len(ticks) - 1])
        ticks, values, slopes = ticks[ends], values[ends], None
    tangents = np.tile(_TANGENTS, (1 if slopes is None else len(ticks), 1))
    if slopes is not None:
        tangents[:, 0], tangents[:-1, 1] = slopes[1], slopes[0, 1:]
    keys = fields(
        Default=float(values[0]),
        KeyVer=4008,
        KeyTime=ticks,
        KeyValueFloat=values.astype(np.float32),
        KeyAttrFlags=np.full(len(tangents), _LINEAR if slopes is None else _CUBIC, np.int32),
        KeyAttrDataFloat=tangents.ravel(),
        KeyAttrRefCount=np.full(len(tangents), len(ticks) // len(tangents), np.int32),
    )
    return document.add("AnimationCurve", "", "", *keys)
