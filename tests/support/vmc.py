"""A VMC receiver, written from the OSC and VMC specifications alone."""

import io
import struct

import numpy as np
from scipy.spatial.transform import Rotation

_TRUNK = ["Hips", "Spine", "Chest", "UpperChest"]
_ARM = ["Shoulder", "UpperArm", "LowerArm", "Hand"]
_LINES = [[*_TRUNK, "Neck", "Head", end] for end in ("Jaw", "LeftEye", "RightEye")]
for side in ("Left", "Right"):
    _LINES.append(["Hips", *(side + part for part in ("UpperLeg", "LowerLeg", "Foot", "Toes"))])
    for finger in ("Thumb", "Index", "Middle", "Ring", "Little"):
        digit = [finger + bone for bone in ("Proximal", "Intermediate", "Distal")]
        _LINES.append([*_TRUNK, *(side + part for part in _ARM + digit)])
BONES = {name for line in _LINES for name in line}


def messages(bundle):
    stream = io.BytesIO(bundle)

    def text():
        word = stream.read(4)
        return word.rstrip(b"\0").decode() + (text() if word[-1] else "")

    def value(tag):
        return text() if tag == "s" else struct.unpack(f">{tag}", stream.read(4))[0]

    assert (text(), len(stream.read(8))) == ("#bundle", 8)
    while stream.tell() < len(bundle):
        end = value("i") + stream.tell()
        address, tags = text(), text().removeprefix(",")
        yield address, tags, [*map(value, tags)]
        assert stream.tell() == end


def sent_bones(bundles):
    return {
        values[0]: (np.array(values[1:4]), values[4:])
        for bundle in bundles
        for address, tags, values in messages(bundle)
        if (address, tags) == ("/VMC/Ext/Bone/Pos", "sfffffff")
    }


def rebuild(bones):
    """Each bone's place in Unity's world, for an avatar with no other nodes."""
    places = {}
    for line in _LINES:
        place, rotation = np.zeros(3), Rotation.identity()
        for name in (name for name in line if name in bones):
            places[name] = place = place + rotation.apply(bones[name][0])
            rotation = rotation * Rotation.from_quat(bones[name][1])
    return places
