"""A character over a whole clip, while it is being posed."""

import numpy as np

from hand_puppet_nodes.geometry.compiled import (
    Floats,
    Indices,
    allocates_nothing,
    fast_math,
    kernel,
)
from hand_puppet_nodes.geometry.quaternions import IDENTITY, inverse, multiply, put_quat
from hand_puppet_nodes.geometry.rotations import Rotation
from hand_puppet_nodes.geometry.vectors import vec
from hand_puppet_nodes.ik.kernels import as_pose, place_joints
from hand_puppet_nodes.motion.retargeting.factors import Factors, Tables, in_chunks, rotation_in
from hand_puppet_nodes.motion.retargeting.lowest import Outline
from hand_puppet_nodes.rig.rig import Rig
from hand_puppet_nodes.rig.skin import Skin


class Figure:
    """A rig's pose on every frame.

    Rotations are away from rest, in the world's axes. A joint that has none follows its parent.
    """

    def __init__(self, rig: Rig, skin: Skin, frames: int) -> None:
        self.rig, self.rest, self._hips = rig, rig.skeleton.positions, rig.roles["hips"]
        self.rotations: dict[int, Rotation] = {}
        self.bends: dict[int, Rotation] = {}  # fixed ones, from their parents, as of idle fingers
        self.hips = np.zeros((frames, 3))
        self._unturned = Rotation.identity(frames)
        self.joints = rig.skeleton.subtree(self._hips)
        self._outline = Outline(rig, skin)

    def rotation(self, joint: int) -> Rotation:
        moving, bend = self._factors(joint)
        return moving if bend is None else moving * bend

    def _factors(self, joint: int) -> Factors:
        """The rotation of the nearest joint above that moves, and any fixed bend from that."""
        bend = None
        for one in self.rig.skeleton.lineage(joint)[::-1]:
            if one in self.rotations:
                return self.rotations[one], bend
            if one in self.bends:
                bend = self.bends[one] if bend is None else self.bends[one] * bend
        return self._unturned, bend

    def at(self, joint: int) -> Floats:
        places, start = self.hips.copy(), self._hips
        for link in self.rig.skeleton.chain(self._hips, joint):
            if link in self.rotations or link in self.bends or link == joint:
                places += self.rotation(start).apply(self.rest[link] - self.rest[start])
                start = link
        return places

    def move_pelvis_to(self, places: Floats) -> None:
        """Moves the figure so that the point midway between its hip joints follows these places."""
        self.hips += places - np.mean([self.at(top) for top in self.rig.pair("UpperLeg")], axis=0)

    def lowest(self, joints: list[int], ceiling: Floats | float = np.inf) -> Floats:
        """The height of the lowest point of these joints' skin, or `ceiling` if that is lower."""
        return self._outline.lowest(joints, self.hips[:, 2], self._factors, ceiling)

    def poses(self) -> Floats:
        """(frames, n, 7) float32, as a `RigClip` has them."""
        skeleton, count = self.rig.skeleton, len(self.rest)
        rest = np.ascontiguousarray(np.hstack([self.rest, skeleton.rotations]))
        body = skeleton.parents.astype(np.int64), rest, self._hips
        scratch = np.empty((count, 4)), np.empty((count, 7))
        poses = np.empty((len(self.hips), count, 7), np.float32)
        for some, rotations in in_chunks(map(self._factors, range(count))):
            _pose(*body, rotations, self.hips[some], *scratch, poses[some])
        return poses


@kernel
@allocates_nothing
@fast_math
def _pose(
    parents: Indices,
    rest: Floats,
    hips: int,
    rotations: Tables,
    path: Floats,
    own: Floats,
    world: Floats,
    poses: Floats,
) -> None:
    for frame in range(len(poses)):
        for joint in range(len(parents)):
            parent = parents[joint]
            above = rotation_in(rotations, parent, frame) if parent >= 0 else IDENTITY
            put_quat(own[joint], multiply(inverse(above), rotation_in(rotations, joint, frame)))
        place_joints(parents, rest, own, hips, vec(path[frame]), world)
        as_pose(parents, rest, own, world, poses[frame])
