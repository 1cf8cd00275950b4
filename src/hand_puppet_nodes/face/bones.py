"""Turning the joints that face channels drive: the eyes, jaw, neck and head."""

from functools import lru_cache

import numpy as np

from hand_puppet_nodes.face.channels import HEAD, LOOKS
from hand_puppet_nodes.face.links import JAW
from hand_puppet_nodes.geometry.compiled import Floats, Indices, kernel, portable
from hand_puppet_nodes.geometry.quaternions import (
    IDENTITY,
    Quat,
    from_euler,
    inverse,
    multiply,
    put_quat,
    quat,
    rotate,
    slerp,
)
from hand_puppet_nodes.geometry.vectors import add, put, sub, vec
from hand_puppet_nodes.rig.face import NO_FACE, FaceRig, Values
from hand_puppet_nodes.rig.rig import Rig

_WIDEST_JAW = 0.4  # radians
_NECK = 0.35  # the neck's fraction of the head's rotation


class FaceBones:
    """Applies face channels to one rig's joints. Poses are changed in place."""

    def __init__(self, rig: Rig) -> None:
        skeleton, face, roles = rig.skeleton, rig.face, rig.roles
        self._parents = skeleton.parents.astype(np.int64)
        self._rests = np.vstack([skeleton.rotations, IDENTITY]).astype(float)
        self._eyes = rig.pair("Eye") if face.eye_turn else ()
        self._jaw = roles.get("jaw") if JAW in face.shapes else None
        self._head = roles.get("head")
        self._neck = roles.get("neck")
        own = {*(LOOKS if self._eyes else ()), JAW}
        links = {c: {s: gain for s, gain in g.items() if s in own} for c, g in face.links.items()}
        links = {channel: gains for channel, gains in links.items() if gains}
        self._face = FaceRig(face.shapes, links, face.eye_turn) if links else NO_FACE

    def rotations(self, values: Values, head: bool = False) -> Floats | None:
        """(k, 6) rows of a joint, whether its rotation is additive, and a quaternion; or None.

        The eyes and the jaw are set outright, so applying a face twice changes nothing. The head
        and the neck, which are included only if `head`, are additive.
        """
        rows = []
        if head and self._head is not None and any(angles := [values.get(n, 0.0) for n in HEAD]):
            rotation = from_euler((angles[0], angles[1], angles[2]))
            if self._neck is not None:
                rows.append((self._neck, 1, *(part := slerp(IDENTITY, rotation, _NECK))))
                rotation = multiply(inverse(part), rotation)
            rows.append((self._head, 1, *rotation))
        amounts = self._face.amounts({n: values[n] for n in self._face.links if n in values})
        if self._jaw is not None and JAW in amounts:
            rows.append((self._jaw, 0, *from_euler((0.0, _WIDEST_JAW * amounts.pop(JAW), 0.0))))
        if amounts:
            up, down, left, right = (self._face.eye_turn * amounts.get(n, 0.0) for n in LOOKS)
            rotation = from_euler((0.0, down - up, left - right))
            rows += [(eye, 0, *rotation) for eye in self._eyes]
        return np.array(rows, float) if rows else None

    def apply(self, joints: Floats, rotations: Floats) -> None:
        _rotate_joints(self._parents, self._rests, joints, rotations)

    def show(self, joints: Floats, values: Values) -> None:
        """Turns the eyes and the jaw as these channels say."""
        if self._face is not NO_FACE and (rotations := self.rotations(values)) is not None:
            self.apply(joints, rotations)

    def warm_up(self) -> None:
        self.apply(np.ones((len(self._parents), 7), np.float32), np.empty((0, 6)))


bones_of = lru_cache(64)(FaceBones)


@kernel
def _rotate_joints(parents: Indices, rests: Floats, joints: Floats, rotations: Floats) -> None:
    for row in rotations:
        _rotate_joint(parents, rests, joints, int(row[0]), quat(row[2:]), row[1] > 0)


@portable
def _rotate_joint(
    parents: Indices, rests: Floats, joints: Floats, joint: int, rotation: Quat, adds: bool
) -> None:
    """Turns a joint and all below it. `rotation` is in the world's axes at rest."""
    own, old = quat(rests[joint]), quat(joints[joint, 3:])
    start = old if adds else multiply(inverse(quat(rests[parents[joint]])), own)
    new = multiply(start, multiply(inverse(own), multiply(rotation, own)))
    put_quat(joints[joint, 3:], new)
    above, parent = IDENTITY, parents[joint]
    while parent >= 0:
        above, parent = multiply(quat(joints[parent, 3:]), above), parents[parent]
    change = multiply(multiply(above, new), inverse(multiply(above, old)))
    pivot = vec(joints[joint])
    for below in range(joint + 1, len(parents)):
        parent = parents[below]
        while parent > joint:
            parent = parents[parent]
        if parent == joint:
            put(joints[below], add(pivot, rotate(change, sub(vec(joints[below]), pivot))))
