"""A character over a whole clip, while it is being posed."""

import numpy as np

from hand_puppet_nodes.geometry.compiled import Floats
from hand_puppet_nodes.geometry.quaternions import IDENTITY
from hand_puppet_nodes.geometry.rotations import Rotation
from hand_puppet_nodes.motion.clip import RigClip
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

    def _factors(self, joint: int) -> tuple[Rotation, Rotation | None]:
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

    def clip(self, times: Floats) -> RigClip:
        skeleton, joints = self.rig.skeleton, np.empty((len(times), len(self.rest), 7), np.float32)
        rests = Rotation.from_quat(np.vstack([skeleton.rotations, IDENTITY]))
        for joint, parent in enumerate(skeleton.parents.tolist()):
            own, above = self._factors(joint)[0], self._factors(parent)[0]
            if own is above:
                local = self.bends.get(joint, Rotation.identity())
            else:
                local = self.rotation(parent).inv() * self.rotation(joint)
            joints[:, joint, :3] = self.at(joint) if joint in self.joints else self.rest[joint]
            joints[:, joint, 3:] = (rests[parent].inv() * local * rests[joint]).as_quat()
        return RigClip(times, joints)
