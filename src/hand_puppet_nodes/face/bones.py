"""The joints that channels turn: the eyes and the jaw, and in a performance the neck and head."""

from functools import lru_cache

import numpy as np

from hand_puppet_nodes.face.channels import HEAD, LOOKS
from hand_puppet_nodes.face.links import JAW
from hand_puppet_nodes.geometry.compiled import Floats, Indices, kernel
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
_NECK = 0.35  # its share of a turn of the head


class FaceBones:
    """Its methods change a pose's joints in place."""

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

    def show(self, joints: Floats, values: Values) -> None:
        """It sets the eyes and the jaw, so to do it again changes nothing."""
        if self._face is NO_FACE or not (amounts := self._face.amounts(values)):
            return
        if self._jaw is not None and JAW in amounts:
            self._turn(joints, self._jaw, from_euler((0.0, _WIDEST_JAW * amounts.pop(JAW), 0.0)))
        if amounts:
            up, down, left, right = (self._face.eye_turn * amounts.get(n, 0.0) for n in LOOKS)
            turn = from_euler((0.0, down - up, left - right))
            for eye in self._eyes:
                self._turn(joints, eye, turn)

    def turn_head(self, joints: Floats, values: Values) -> None:
        """From where the hands have it."""
        roll, pitch, yaw = (values.get(name, 0.0) for name in HEAD)
        if self._head is None or not (roll or pitch or yaw):
            return
        turn = from_euler((roll, pitch, yaw))
        if self._neck is not None:
            self._turn(joints, self._neck, part := slerp(IDENTITY, turn, _NECK), adds=True)
            turn = multiply(inverse(part), turn)
        self._turn(joints, self._head, turn, adds=True)

    def warm_up(self) -> None:
        self._turn(np.ones((len(self._parents), 7), np.float32), 0, IDENTITY)

    def _turn(self, joints: Floats, joint: int, turn: Quat, adds: bool = False) -> None:
        _turn_joint(self._parents, self._rests, joints, joint, turn, adds)


bones_of = lru_cache(64)(FaceBones)


@kernel
def _turn_joint(
    parents: Indices, rests: Floats, joints: Floats, joint: int, turn: Quat, adds: bool
) -> None:
    """`turn` is in the world's axes at rest. What hangs from the joint goes with it."""
    own, old = quat(rests[joint]), quat(joints[joint, 3:])
    start = old if adds else multiply(inverse(quat(rests[parents[joint]])), own)
    new = multiply(start, multiply(inverse(own), multiply(turn, own)))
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
